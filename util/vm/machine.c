// SPDX-License-Identifier: GPL-2.0-only
#include "vm/machine.h"

#include <fcntl.h>

#include "base/log.h"
#include "base/text.h"

static const struct machine machines[] = {
	{
		.elf_machine = EM_X86_64,
		.name = "amd64",
		.arch = ARCH_X86_64,
		.qemu = "qemu-system-x86_64",
		.package = "qemu-system-x86",
		/*
		 * With acpi=off among its own arguments the kernel would give up the APIC, and wake
		 * perf's readers only at ticks. qboot comes with QEMU, and starts sooner than a BIOS.
		 */
		.board = "pc,acpi=off,firmware=qboot.rom",
		/*
		 * Only ACPI's tables tell of further CPUs. Its timer and its devices stay unused. Without
		 * lpj=, each CPU would spin for 100 ms to find its speed.
		 */
		.smp_board = "pc,firmware=qboot.rom",
		.smp_args = "maxcpus=1 pmtmr=0 lpj=4000000 initcall_blacklist=acpi_init",
		/* QEMU counts each step of a string instruction, so copies had better go by words. */
		.cpu = "max,erms=off,fsrm=off,la57=off",
		/*
		 * With another timer to go by, the kernel would "refine" the TSC's frequency. Taking
		 * out its lock prefixes for one CPU is slow, and would save no instruction.
		 */
		.kernel_args = "console=ttyS0 nokaslr tsc=reliable tsc_early_khz=1000000 "
			       "no_timer_check noapictimer nohpet noreplace-smp",
		.magic_at = 0x202,
		.magic = "HdrS",
	},
	{
		.elf_machine = EM_AARCH64,
		.name = "arm64",
		.arch = ARCH_ARM64,
		.qemu = "qemu-system-aarch64",
		.package = "qemu-system-arm",
		.board = "virt",
		/* The older interrupt controller ends at 8 CPUs. */
		.smp_board = "virt,gic-version=3",
		.smp_args = "maxcpus=1",
		/* By default the clock moves in steps of 16. */
		.cpu = "cortex-a72,cntfrq=1000000000",
		/* ARMv8.2. The kernel's atomics are others there, so bench's counts would change. */
		.command_cpu = "neoverse-n1,cntfrq=1000000000",
		/*
		 * KASLR stays on, from a fixed seed. Without it addresses have 16 zero bits, and
		 * the JIT loads the odd one that has 16 more with an instruction less.
		 */
		.kernel_args = "console=ttyAMA0 kpti=off",
		.magic_at = 0x38,
		.magic = "ARM\x64",
	},
};

int file_head__read(union file_head *head, const char *path)
{
	__close int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	memset(head, 0, sizeof(*head));
	return fd < 0 || read(fd, head, sizeof(*head)) < 0 ? -errno : 0;
}

const char *file_head__decompressor(const union file_head *head)
{
	static const struct {
		const char *magic, *tool;
	} formats[] = {
		{ "\x1f\x8b", "gzip" },	       { "\x28\xb5\x2f\xfd", "zstd" },
		{ "\xfd\x37\x7a\x58", "xz" },  { "\x02\x21\x4c\x18", "lz4" },
		{ "\x04\x22\x4d\x18", "lz4" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		if (text__after(head->bytes, formats[i].magic))
			return formats[i].tool;
	}
	return NULL;
}

static bool is_elf_for(const union file_head *head, const struct machine *machine)
{
	return !memcmp(head->bytes, ELFMAG, SELFMAG) && head->elf.e_machine == machine->elf_machine;
}

const struct machine *machine__for_program(const char *path)
{
	union file_head head;
	int err = file_head__read(&head, path);

	for (size_t i = 0; !err && i < ARRAY_SIZE(machines); i++) {
		if (is_elf_for(&head, &machines[i]))
			return &machines[i];
	}
	log__print(LOG_ERROR, "cannot run '%s' in a guest: %s", path,
		   err ? strerror(-err) : "it is not a program for amd64 or arm64");
	return NULL;
}

bool machine__boots(const struct machine *machine, const union file_head *head)
{
	return is_elf_for(head, machine) ||
	       !memcmp(head->bytes + machine->magic_at, machine->magic, strlen(machine->magic));
}

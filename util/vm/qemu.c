// SPDX-License-Identifier: GPL-2.0-only
#include "vm/qemu.h"

#include <fcntl.h>
#include <signal.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "os/loop.h"
#include "vm/init.h"
#include "vm/initramfs.h"

/*
 * A crash ends QEMU at once. Mitigations are off because they depend on the CPU that QEMU's version
 * presents. The rest saves time.
 */
#define KERNEL_ARGS                                                               \
	"quiet panic=-1 oops=panic nowatchdog mitigations=off cryptomgr.notests " \
	"randomize_kstack_offset=off norandmaps LD_LIBRARY_PATH=" GUEST_LIBRARIES

/*
 * These take long to start, and neither a program nor a hook depends on them: self-tests and keys
 * of the crypto code, the block tracer, the slab's files in sysfs, and devices that stay idle. A
 * kernel ignores the names that it does not have.
 */
#define UNNEEDED_INITCALLS                                                                  \
	"jent_mod_init,blake2s_mod_init,crypto_kdf108_init,init_encrypted,init_blk_tracer," \
	"slab_sysfs_init,slab_late_init,i8042_init,vga_arb_device_init"

/* A guest that only loads programs and test-runs them does without these as well. */
#define TRACING_INITCALLS "tracer_init_tracefs,trace_eval_init,ftrace_check_for_weak_functions"
#define MODULE_INITCALLS  "load_system_certificate_list,param_sysfs_builtin_init"
#define DEVICE_INITCALLS                                                                \
	"pci_subsys_init,pty_init,cmos_init,add_rtc_cmos,hpet_init,mcheck_init_device," \
	"snapshot_device_init,udmabuf_dev_init,dmi_id_init"
#define PROCESS_INITCALLS                                                             \
	"hugetlb_init,ksm_init,aio_setup,userfaultfd_init,ext4_init_fs,journal_init," \
	"init_ima,aa_create_aafs"

/* A kernel that protects its code from writes also checks each page for that. */
#define BARE_ARGS                                                                 \
	"rodata=off initcall_blacklist=" UNNEEDED_INITCALLS "," TRACING_INITCALLS \
	"," MODULE_INITCALLS "," DEVICE_INITCALLS "," PROCESS_INITCALLS
#define FULL_ARGS "initcall_blacklist=" UNNEEDED_INITCALLS

/* The versions of QEMU's interface that the plugin can ask for. Each QEMU takes only some. */
static const int plugin_api_versions[] = { 1, 2, 7 };

/* Two fds for QEMU to inherit: the plugin as a file, and its socket. */
struct plugin_fds {
	int file, socket;
};

static int spawn(struct qemu *qemu, char *const *argv, struct workload_io io)
{
	int pipe[2], err;

	if (pipe2(pipe, O_CLOEXEC))
		return -errno;
	qemu->output = pipe[0];
	io.output = pipe[1];
	err = workload__prepare(&qemu->process, argv, &io);
	close(pipe[1]);
	return err ?: workload__exec(&qemu->process);
}

static int start(struct qemu *qemu, const struct qemu_guest *guest, struct plugin_fds fds)
{
	const struct machine *machine = guest->machine;
	bool is_smp = guest->nr_cpus > 1;
	/* Test runs and the start of more CPUs need the tick to be the only timer; see os/ticks.h. */
	bool highres = guest->needs_timers && !is_smp;
	__free char *plugin = xasprintf("/proc/self/fd/%d,fd=%d", fds.file, fds.socket);
	__free char *memory = xasprintf("%zu", guest->memory);
	__free char *cpus = xasprintf("%ld", guest->nr_cpus);
	__free char *initramfs = xasprintf("/proc/self/fd/%d", guest->initramfs_fd);
	__free char *args = xasprintf("%s %s %s highres=%s " KERNEL_ARGS " " GUEST_VARIABLE "=%d",
				      machine->kernel_args, is_smp ? machine->smp_args : "",
				      guest->needs_hooks ? FULL_ARGS : BARE_ARGS,
				      highres ? "on" : "off", log__verbosity());
	/* clang-format off */
	const char *const argv[] = {
		machine->qemu, "-nodefaults", "-no-user-config", "-no-reboot",
		"-display", "none", "-nic", "none", "-serial", "stdio",
		"-machine", is_smp ? machine->smp_board : machine->board,
		"-cpu", guest->cpu, "-smp", cpus, "-m", memory,
		/* Nothing of the host gets in: not its speed, its time or its random numbers. */
		"-accel", "tcg", "-icount", "shift=0,sleep=off",
		"-rtc", "base=2020-01-01,clock=vm", "-seed", "1",
		"-kernel", guest->kernel, "-initrd", initramfs, "-append", args,
		fds.file ? "-plugin" : NULL, plugin,
		NULL,
	};
	/* clang-format on */
	int err = spawn(
		qemu, (char *const *)argv,
		(struct workload_io){ .keep = { guest->initramfs_fd, fds.file, fds.socket } });

	if (err == -ENOENT || err == -EACCES)
		return pr_err(err,
			      "--emulate needs QEMU, and %s is not on PATH" HINT
			      "install it; on Debian and Ubuntu the package is %s",
			      machine->qemu, machine->package);
	return err ? pr_err(err, "cannot start %s: %s", machine->qemu, strerror(-err)) : 0;
}

static int start_with_plugin(struct qemu *qemu, const struct qemu_guest *guest, struct tap *tap,
			     int api_version)
{
	__close int file = tap__open_plugin(api_version);
	__close int socket = file < 0 ? file : tap__connect(tap);

	return socket < 0 ? socket : start(qemu, guest, (struct plugin_fds){ file, socket });
}

/*
 * QEMU loads plugins before all else, and ends at once if it refuses one. Returns 0 if it has, and 1
 * if it has not. That a QEMU is silent for @timeout seconds is left to its listener to report.
 */
static int wait_for_plugin(struct tap *tap, long timeout)
{
	__cleanup(loop__exit) struct loop loop = {};
	int event = loop__init(&loop);

	loop__watch_input(&loop, tap->fd);
	loop.deadline.next = clock__now() + timeout * NSEC_PER_SEC;
	event = event ?: loop__wait(&loop);
	if (event == LOOP_INPUT)
		return tap__read(tap);
	if (event == LOOP_SIGNAL)
		return -EINTR;
	return event < 0 ? event : 1;
}

static void show_output(const struct qemu *qemu)
{
	char text[BUFSIZ] = "";

	if (fd__is_ready(qemu->output, POLLIN) && read(qemu->output, text, sizeof(text) - 1) > 0)
		pr_debug("qemu: %s", text__trim(text));
}

int qemu__start(struct qemu *qemu, const struct qemu_guest *guest, struct tap *tap)
{
	for (size_t i = 0; tap && i < ARRAY_SIZE(plugin_api_versions); i++) {
		int result = start_with_plugin(qemu, guest, tap, plugin_api_versions[i]);

		if (!result)
			result = wait_for_plugin(tap, guest->timeout);
		if (result) {
			tap->arch = guest->machine->arch;
			qemu->tap = tap;
			return MIN(result, 0);
		}
		show_output(qemu);
		qemu__stop(qemu);
	}
	if (tap && tap->required)
		return pr_err(-ENOTSUP,
			      "%s does not load the plugin through which perf-bpf counts" HINT
			      "this takes " QEMU_VERSIONS
			      ", as Debian's are; -v shows what it has said",
			      guest->machine->qemu);
	return start(qemu, guest, (struct plugin_fds){});
}

void qemu__stop(struct qemu *qemu)
{
	/* Kill the whole group, since what is on PATH may be a script that starts QEMU. */
	if (qemu->process.pid)
		kill(-qemu->process.pid, SIGKILL);
	workload__stop(&qemu->process, SIGKILL);
	workload__exit(&qemu->process);
	if (qemu->output)
		close(qemu->output);
	*qemu = (struct qemu){};
}

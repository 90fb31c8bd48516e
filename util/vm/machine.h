/* SPDX-License-Identifier: GPL-2.0-only */
/* The emulated machine of each architecture. */
#ifndef VM_MACHINE_H
#define VM_MACHINE_H

#include <elf.h>

#include "model/block.h"

struct machine {
	u16 elf_machine;
	const char *name;
	enum guest_arch arch;
	const char *qemu;
	const char *package; /* Debian's, for QEMU */
	const char *board, *cpu;
	const char *command_cpu; /* for a user's command, if ->cpu might be too old for it */
	const char *smp_board,
		*smp_args; /* for several CPUs: another board, and further arguments */
	const char *kernel_args;
	size_t magic_at; /* in a kernel image that is not ELF */
	const char *magic;
};

/* Finds the machine that runs the program at @path, or logs an error and returns NULL. */
const struct machine *machine__for_program(const char *path);

/* The first bytes of a file, which tell what it is. Those past its end are zero. */
union file_head {
	Elf64_Ehdr elf;
	char bytes[1024];
};

int file_head__read(union file_head *head, const char *path);

/* The program that decompresses the file, or NULL. */
const char *file_head__decompressor(const union file_head *head);

/* Whether this is a kernel for @machine that QEMU can start as it is. */
bool machine__boots(const struct machine *machine, const union file_head *head);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives a guest the files of this machine that its fetcher asks for, and those that --copy names. */
#ifndef VM_FILES_HOST_FILES_H
#define VM_FILES_HOST_FILES_H

#include "vm/initramfs.h"
#include "vm/tap.h"

#define GUEST_FILES_MAX (1024 * MIB)

struct host_files {
	struct tap tap;		     /* for a rehearsal */
	struct initramfs *initramfs; /* gets all that a rehearsal gets */
	char *workdir;
	struct hashmap directories; /* here, by the hash of their paths, that have given a file */
	FILE *answer;
	size_t nr_given;
	char *too_large, *unreadable; /* lists of the files that were asked for in vain */
};

/* All of these report their errors. */
int host_files__init(struct host_files *files, struct initramfs *initramfs);
void host_files__exit(struct host_files *files);

/* What --copy SRC[:DST] names: a file, a directory, or a program on PATH. */
int host_files__add_copy(struct host_files *files, const char *spec);

/* Fails unless the guest will find the program @name. */
int host_files__check_program(const struct host_files *files, const char *name);

/* After a rehearsal: names all that the guest has asked for and not got. */
int host_files__check_complete(const struct host_files *files);

/* Those of the @directories, with colons between them, of which the guest has a file. */
char *host_files__used_of(const struct host_files *files, const char *directories);

/* Where a name that the command uses is in the guest: an absolute path without "." and "..". */
char *guest_path(const char *name);

/* The program that this machine's PATH gives for @name, or NULL. */
char *find_on_path(const char *name);

#endif

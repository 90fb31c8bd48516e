/* SPDX-License-Identifier: GPL-2.0-only */
/* Debian and Ubuntu kernel packages, which dpkg-deb unpacks into a temporary directory. */
#ifndef VM_KERNEL_PACKAGE_H
#define VM_KERNEL_PACKAGE_H

#include "base/base.h"

#define DEB_MAGIC "!<arch>\ndebian-binary"

/* A zeroed one is none. */
struct kernel_package {
	char *root;
	char *unfinished; /* the package's path, if only its /boot was needed so far */
	int cleaner;	  /* the process that removes ->root, even if we are killed */
	int in_use;	  /* a pipe, whose end of file tells it when */
};

/*
 * Unpacks the package at @path, and those beside it that have the other parts of the same kernel.
 * The modules may be missing until they are asked for. Both log their errors, except -EINTR.
 * Remove the package after a failure too.
 */
int kernel_package__unpack(struct kernel_package *package, const char *path);
int kernel_package__unpack_modules(const struct kernel_package *package);
void kernel_package__remove(struct kernel_package *package);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* A guest's kernel: finding it, and bringing it into a form that every version of QEMU starts. */
#ifndef VM_KERNEL_IMAGE_H
#define VM_KERNEL_IMAGE_H

#include "vm/kernel_package.h"
#include "vm/machine.h"

/* A zeroed image is none. */
struct kernel_image {
	char *path;	 /* of the file, near which its config and its modules are */
	char *boot_path; /* the same file, or an uncompressed copy that children inherit */
	int copy_fd;
	struct kernel_package package; /* if it came in one */
};

/*
 * @given is an image, a package, a directory that has either, or NULL to look in /boot. It reports
 * its errors, except -EINTR. Close the image after a failure too.
 */
int kernel_image__open(struct kernel_image *image, const struct machine *machine,
		       const char *given);
void kernel_image__close(struct kernel_image *image);

/* Returns the path of the kernel's config, or NULL if there is none. */
char *kernel_image__find_config(const struct kernel_image *image);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* A guest's root file system: a cpio archive in memory, so that nothing can be left behind. */
#ifndef VM_INITRAMFS_H
#define VM_INITRAMFS_H

#include <stdint.h>

#include "base/keymap.h"

/* Where the libraries go, wherever they are on the host. */
#define GUEST_LIBRARIES "/libraries"

struct initramfs {
	FILE *file;
	size_t size;
	u32 nr_entries;
	struct keymap paths; /* of its entries */
};

/* All of these functions log their errors. Call initramfs__exit() after a failure too. */
int initramfs__init(struct initramfs *initramfs);
void initramfs__exit(struct initramfs *initramfs);

/*
 * Paths are absolute, and their directories are created. A later file replaces one of the same
 * path. A copy is cut off after @len bytes.
 */
void initramfs__add(struct initramfs *initramfs, const char *path, mode_t mode, u32 mtime,
		    const void *data, size_t len);
void initramfs__add_file(struct initramfs *initramfs, const char *path, const void *data,
			 size_t len);
int initramfs__copy(struct initramfs *initramfs, const char *path, const char *source, size_t len);

void initramfs__add_link(struct initramfs *initramfs, const char *path, const char *target);
void initramfs__add_directory(struct initramfs *initramfs, const char *path);
bool initramfs__has(const struct initramfs *initramfs, const char *path);

/* Makes this program /init, and adds the shared libraries that it has mapped. */
int initramfs__add_self(struct initramfs *initramfs);

/* After this, ->file is a whole archive. What is added then makes a second one. */
int initramfs__finish(struct initramfs *initramfs);

#endif

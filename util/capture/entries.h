/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies the entries of a live map to a stream, quickly and without changing the map. */
#ifndef CAPTURE_ENTRIES_H
#define CAPTURE_ENTRIES_H

#include "kernel/map.h"
#include "os/progress.h"

/* Whether a map of this type holds data, or the ids of programs, maps or devices. */
bool entries__can_be_read(const struct bpf_map_info *map);

/*
 * Writes each key once, with its values after it, and counts them in *@nr. The zeroes of an array
 * are left out. It logs no error, and does not check @out. @watcher hears of it as @name.
 */
int entries__copy(int fd, const struct bpf_map_info *map, FILE *out, u64 *nr,
		  struct watcher *watcher, const char *name);

#endif

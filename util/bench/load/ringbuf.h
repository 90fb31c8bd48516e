/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stands in for the reader of an object's ring buffers. Without one they are full within the
 * warm-up, and all that is measured is a program that finds no room.
 */
#ifndef BENCH_LOAD_RINGBUF_H
#define BENCH_LOAD_RINGBUF_H

#include "base/vec.h"

struct ring_positions {
	unsigned long *consumer, *producer;
};

/* A zeroed list is empty. */
struct ringbufs {
	VEC(struct ring_positions) all;
};

/* Logs its errors, after which the list can only be exited. */
int ringbufs__add(struct ringbufs *ringbufs, const char *name, int fd);
void ringbufs__exit(struct ringbufs *ringbufs);

/* Discards what has been written. @ringbufs may be NULL. */
void ringbufs__drain(const struct ringbufs *ringbufs);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel says of a loaded program: the verifier's work, its code, and its maps. */
#ifndef BENCH_STATIC_EVENTS_H
#define BENCH_STATIC_EVENTS_H

#include "results/results.h"

struct static_values {
	s64 of[NR_STATIC_EVENTS]; /* -1 where the kernel does not say */
};

struct static_values static_events__read(int prog_fd);

/* Adds those that have their bit in @events. */
void static_events__add(struct result *result, u32 events, struct static_values values,
			enum source source);

/*
 * prog_code.c: for the program @id and its tail calls: adds their sizes if asked, and a doubt for
 * callbacks.
 */
void result__describe_code(struct result *result, u32 id, bool sizes);

#endif

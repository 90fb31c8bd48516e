/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The instructions with which the loaded programs name a map, write to one or read their context, and which of
 * them the runs have reached. Only the emulator's trace tells that. Without it, any may have run.
 */
#ifndef BENCH_LOAD_USES_H
#define BENCH_LOAD_USES_H

#include "bench/load/insn_editor.h"
#include "format/json.h"
#include "kernel/reach.h"

/* Sets of members have a bit for each 32-bit word of the context. */
#define WORD_AT(offset)	 (1ULL << MIN((offset) / sizeof(u32), 63))
#define SKB_MEMBER(name) WORD_AT(offsetof(struct __sk_buff, name))
#define XDP_MEMBER(name) WORD_AT(offsetof(struct xdp_md, name))

/* For a program that is about to be loaded. */
void uses__add(const struct insn_editor *editor);
void uses__forget(void);

/* Takes the line_col of each line record that the last trace has run, or no list if that is unknown. */
void uses__observe(const json_t *records);

bool uses__missed_map(u32 id);

/* Whether the runs may have written to a map that all CPUs have in common. */
bool uses__wrote_shared_map(void);

/* The members of the context that the programs of @reach may have read. */
u64 uses__members_read(const struct reach *reach);

#endif

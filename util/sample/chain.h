/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the call chain of a sample into stacks of the programs that were running. */
#ifndef SAMPLE_CHAIN_H
#define SAMPLE_CHAIN_H

#include "kernel/ksyms.h"
#include "sample/programs.h"

struct sample {
	const u64 *ips; /* the innermost first */
	u64 nr;
	u64 link_register; /* on arm64 */
	u64 cgroup;
	u64 weight;
	bool is_charged; /* it goes into the profile */
	bool is_check;	 /* it is counted against the run statistics */
};

/* To start, set ->progs, open ->ksyms and zero the rest. */
struct chain_reader {
	struct sampled_progs *progs;
	struct ksyms ksyms;
	struct hashmap symbols, cgroup_names; /* from an address or id to a frame */
	u64 missed;			      /* samples in programs that we could not read */
	bool nameless;			      /* a kernel function had no name */
	bool new_prog;			      /* a program has got its first sample */
};

void chain_reader__add(struct chain_reader *reader, const struct sample *sample);
void chain_reader__exit(struct chain_reader *reader);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* Saves the packets and the state of a live program as a suite that bench can replay. */
#ifndef CAPTURE_CAPTURE_H
#define CAPTURE_CAPTURE_H

#include "base/vec.h"
#include "kernel/prog.h"
#include "kernel/test_run.h"

struct capture_config {
	const struct prog *prog;
	const char *directory;
	char *const *command;		 /* or NULL */
	str_list_t skipped;		 /* patterns for the names of maps */
	long count, timeout_ms, snaplen; /* 0 for no limit */

	bool probes;	  /* they record the packets */
	const char *pcap; /* or else this file has them, or there are none */
};

struct capture_result {
	int status; /* of a command that has ended by itself */
	u64 nr_packets, nr_entries;
	size_t nr_maps, nr_variables;
	struct retvals verdicts;
};

/* Reports a program that cannot be replayed. Otherwise *@recordable tells if we have probes for it. */
int capture__check_prog(const struct prog *prog, bool *recordable);

/* @remedy may be NULL. */
void capture__warn_unrecorded(const struct prog *prog, const char *reason, const char *remedy);

/* It logs its errors, after which nothing is left of the capture. */
int capture__run(const struct capture_config *config, struct capture_result *result);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes that record a program's packets, and the buffers in which those reach us. */
#ifndef CAPTURE_PROBES_H
#define CAPTURE_PROBES_H

#include "bpf_skel/capture.h"
#include "kernel/prog.h"

struct packet_probes;

/* @data has record->captured bytes. */
typedef void (*record_visit_t)(const struct capture_record *record, const u8 *data, void *ctx);

struct packet_probes_config {
	const struct prog *prog;
	enum bpf_prog_type type; /* for an extension, that of the program which it extends */
	u32 snaplen;
	record_visit_t visit;
	void *ctx;
};

/* Whether there is a probe that finds the packet in the context of such a program. */
bool packet_probes__support(enum bpf_prog_type type);

/* Attaches them, but they record nothing yet. It logs no error. */
int packet_probes__new(const struct packet_probes_config *config, struct packet_probes **result);
void packet_probes__free(struct packet_probes *probes);

/* Records the next @limit runs. */
void packet_probes__start(struct packet_probes *probes, u64 limit);
bool packet_probes__reached_limit(const struct packet_probes *probes);

/* Visits what has arrived. Call it every few milliseconds, and when the fd is readable. */
void packet_probes__poll(struct packet_probes *probes);
int packet_probes__fd(const struct packet_probes *probes);

/* Visits the last records, and returns the number of runs for which none has arrived. */
u64 packet_probes__stop(struct packet_probes *probes);

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The probes that record a program's packets, and the buffers in which those reach us. */
#ifndef CAPTURE_PROBES_H
#define CAPTURE_PROBES_H

#include "capture/recording.h"
#include "kernel/prog.h"

struct packet_probes;

/* Whether there is a probe that finds the packet in the context of such a program. */
bool packet_probes__support(enum bpf_prog_type type);

/* Attaches them, but they add nothing to @recording yet. It logs no error. */
int packet_probes__new(const struct prog *prog, struct recording *recording,
		       struct packet_probes **result);
void packet_probes__free(struct packet_probes *probes);

/* Records the next runs, up to the recording's limit. */
void packet_probes__start(struct packet_probes *probes);
bool packet_probes__reached_limit(const struct packet_probes *probes);

/* Takes in what has arrived. Call it every few milliseconds, and when the fd is readable. */
void packet_probes__poll(struct packet_probes *probes);
int packet_probes__fd(const struct packet_probes *probes);

/* Takes in the last records, and returns the number of runs for which none has arrived. */
u64 packet_probes__stop(struct packet_probes *probes);

#endif

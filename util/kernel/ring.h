/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring buffer of one perf event. libperf's maps only events that it has opened itself, and keeps
 * their fds from us, who need them to change a period and to wait for other things too.
 */
#ifndef KERNEL_RING_H
#define KERNEL_RING_H

#include <linux/bpf.h>
#include <linux/perf_event.h>

#include "base/base.h"

/* A zeroed ring is closed. */
struct perf_ring {
	struct perf_event_mmap_page *page;
	int fd;
	char *copy;	 /* of a record that wraps around */
	bool overflowed; /* it has been full, and the kernel has yet to say what that cost */
};

/* A PERF_RECORD_BPF_EVENT. */
struct bpf_record {
	struct perf_event_header header;
	u16 type, flags;
	u32 id;
	u8 tag[BPF_TAG_SIZE];
	u32 pid, tid; /* only with PERF_SAMPLE_TID and sample_id_all */
};

/* Takes @fd over, also on failure. @size is a power of two. It logs no error. */
int perf_ring__open(struct perf_ring *ring, int fd, size_t size);
void perf_ring__close(struct perf_ring *ring);

/* Returns the oldest record or NULL. It is valid until the next call. */
const struct perf_event_header *perf_ring__peek(struct perf_ring *ring);
void perf_ring__consume(struct perf_ring *ring, const struct perf_event_header *record);

#endif

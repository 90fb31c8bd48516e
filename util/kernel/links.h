/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's BPF links. */
#ifndef KERNEL_LINKS_H
#define KERNEL_LINKS_H

#include <linux/bpf.h>

#include "base/base.h"

struct link {
	struct bpf_link_info info;
	char tracepoint[128]; /* of a raw tracepoint link */
};

/* Fills in the link that follows link->info.id; zero @link to start. Returns false at the end. */
bool link__next(struct link *link);

/* The id of the BPF program that @link probes or extends, or 0. */
u32 link__target_prog(const struct link *link);

/* Whether it replaces a function of that program, and does not probe it. */
static inline bool link__is_freplace(const struct link *link)
{
	return link->info.type == BPF_LINK_TYPE_TRACING && !link->info.tracing.attach_type;
}

#endif

/* SPDX-License-Identifier: GPL-2.0-only */
/* The types of program that the kernel can test-run, and how each wants that done. */
#ifndef KERNEL_TEST_RUN_H
#define KERNEL_TEST_RUN_H

#include <linux/bpf.h>
#include <linux/if_ether.h>

#include "kernel/synthetic_prog.h"
#include "model/retvals.h"
#include "os/on_cpu.h"

enum test_run_input {
	INPUT_FRAME,
	INPUT_IP,	  /* an IP packet, as at a netfilter hook */
	INPUT_CONNECTION, /* its addresses and ports */
	INPUT_ZEROES,	  /* no packet; nor does the kernel time such a run */
};

struct prog_type_info {
	struct prog_load_info load;
	enum test_run_input input;
	const char *const *verdicts; /* their names, from ->first_verdict on, and then NULL */
	int first_verdict;
	u32 context_size; /* for INPUT_ZEROES */
};

/* NULL if such programs cannot be run. */
const struct prog_type_info *prog_type_info__find(enum bpf_prog_type type);

/* Why not, as the end of a sentence. */
char *test_run__why_unsupported(enum bpf_prog_type type);

/* False if the kernel is older than this type. Without permission to ask, it is true. */
bool prog_type_info__is_known_to_kernel(const struct prog_type_info *type_info);

#define RUN_CONTEXT_ARGS 12

/* The members of a context that a test run can set. Each type of program takes those that it has. */
struct run_context {
	u64 args[RUN_CONTEXT_ARGS]; /* of raw_tp programs, and the start of a syscall program's */
	u64 tstamp, hwtstamp;
	u32 mark, priority, ifindex, cb[5], wire_len, gso_segs, gso_size; /* of struct __sk_buff */
	u32 ingress_ifindex; /* of that and struct xdp_md */
	u32 rx_queue_index;  /* of struct xdp_md */
	u32 unused;
};

/* Returns where the member @name, such as "mark" or "cb[2]", is, and its size; or NULL. */
void *run_context__member(struct run_context *context, const char *name, size_t *size);

/* The names of the members, and then NULL. */
extern const char *const run_context_names[];

/* Whether test runs of this type are given the context's member @name, with or without an index. */
bool prog_type_info__takes(const struct prog_type_info *type_info, const char *name);

/* The type in an Ethernet header, in host order. */
static inline u16 frame__protocol(const u8 *frame)
{
	return frame[ETH_HLEN - 2] << 8 | frame[ETH_HLEN - 1];
}

struct run_input {
	const u8 *frame;
	u32 len;
	const struct run_context *context; /* NULL leaves it to the kernel */
	u32 cpu;			   /* see os/on_cpu.h */
};

struct run_result {
	u32 verdict;
	u64 time;	    /* in nanoseconds, with a share of the kernel's work around the run */
	u32 missing_device; /* that the loopback device has stood in for, or 0 */
	u32 missing_queue;  /* that queue 0 has stood in for, or 0 */
};

/*
 * Runs a program once. Repeating in the kernel would be quicker, but that leaves each run with the
 * packet as the one before has changed it. -EINVAL means that it takes no such packet.
 * It logs no error.
 */
int test_run__once(const struct prog_type_info *type_info, int fd, const struct run_input *input,
		   struct run_result *result);

/* The same, and the frame as the program has left it goes to @out, which has room for *@len bytes. */
int test_run__output(const struct prog_type_info *type_info, int fd, const struct run_input *input,
		     u8 *out, u32 *len, struct run_result *result);

/* Reads a verdict's name, or a number. Without @type_info, any type's names will do. */
int prog_type_info__parse_verdict(const struct prog_type_info *type_info, const char *text,
				  u32 *verdict);

void prog_type_info__name_verdict(const struct prog_type_info *type_info, u32 verdict,
				  char name[RETVAL_NAME_MAX]);

#endif

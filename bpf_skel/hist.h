/* SPDX-License-Identifier: GPL-2.0-only */
/* A histogram that the probe fills and user space reads. */
#ifndef BPF_SKEL_HIST_H
#define BPF_SKEL_HIST_H

#include <linux/types.h>

/* Each power of two is cut into 32 buckets, so values in one bucket differ by 3.1% at most. */
#define HIST_SUB_BITS	5
#define HIST_VALUE_BITS 36
#define HIST_BUCKETS	((HIST_VALUE_BITS - HIST_SUB_BITS + 1) << HIST_SUB_BITS)
#define HIST_VALUE_MAX	((1ULL << HIST_VALUE_BITS) - 1)

struct hist {
	__u64 count;
	__u64 min;
	__u64 max;
	__u64 pad[5];
	struct {
		__u64 count;
		__u64 sum; /* so that a bucket of equal values gives that value back exactly */
	} buckets[HIST_BUCKETS];
};

/* Without branches, since each would double the paths that the verifier walks. */
static inline __attribute__((always_inline)) __u64 hist__bucket(__u64 value)
{
	__u64 shift = 0;

	for (int step = 16; step; step /= 2) {
		__u64 above = value >> (shift + step + HIST_SUB_BITS);
		__u64 negated = -above;

		asm volatile("" : "+r"(negated));
		shift += (negated >> 63) * step;
	}
	return (shift << HIST_SUB_BITS) + (value >> shift);
}

static inline __attribute__((always_inline)) void hist__record(struct hist *hist, __u64 value)
{
	__u64 bucket = hist__bucket(value > HIST_VALUE_MAX ? HIST_VALUE_MAX : value);

	asm volatile("" : "+r"(bucket));
	if (bucket >= HIST_BUCKETS)
		return;
	if (!hist->count++ || value < hist->min)
		hist->min = value;
	if (value > hist->max)
		hist->max = value;
	hist->buckets[bucket].count++;
	hist->buckets[bucket].sum += value;
}

#endif

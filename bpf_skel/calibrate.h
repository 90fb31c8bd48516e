/* SPDX-License-Identifier: GPL-2.0-only */
/* The sizes that calibrate's programs and their caller agree on. */
#ifndef BPF_SKEL_CALIBRATE_H
#define BPF_SKEL_CALIBRATE_H

/* How often a run repeats what it measures. */
#define CHAIN_STEPS 3072
#define FAST_STEPS  256
#define SLOW_STEPS  64
#define BRANCHES    32
#define TAIL_CALLS  33 /* the kernel's limit */

#define MIX_LENGTH 8 /* instructions in a step of perf_bpf_mix */

#endif

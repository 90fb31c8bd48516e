// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever disturbs a program makes it slower. So each is timed in many short rounds, and the least
 * time counts. The rounds are spread over several sweeps, whose agreement shows how busy the machine is.
 */
#include "bench/native/calibrate.h"

#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <math.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/log.h"
#include "bpf_skel/calibrate.h"
#include "bpf_skel/calibrate.skel.h"
#include "estimate/chip.h"
#include "estimate/fit.h"
#include "os/affinity.h"

#define SWEEPS	   5
#define ROUND_TIME (100 * NSEC_PER_USEC)

/* For each program in a sweep. A table needs the time to fill the caches. */
#define PROBE_TIME (30 * NSEC_PER_MSEC)
#define TABLE_TIME (200 * NSEC_PER_MSEC)

#define PAGE_SPREAD 65

/* The machine is busy if others have this share of our CPU, or if a sweep is typically so much slower. */
#define BUSY_SHARE 0.1

DEFINE_CLEANUP(struct calibrate_bpf, calibrate_bpf__destroy)

struct probe {
	const struct bpf_program *prog;
	int steps;
	u32 mask, spread;
};

static u32 table_lines(int table)
{
	return (u32)table_kib(table) * LINES_PER_KIB;
}

static struct probe probe_for(const struct calibrate_bpf *skel, int time)
{
	const struct probe probes[TIME_TABLE] = {
		[TIME_ADD] = { skel->progs.perf_bpf_chain, .steps = CHAIN_STEPS },
		[TIME_LOAD] = { skel->progs.perf_bpf_load, .steps = FAST_STEPS },
		[TIME_FORWARD] = { skel->progs.perf_bpf_forward, .steps = FAST_STEPS },
		[TIME_SPILL] = { skel->progs.perf_bpf_spill, .steps = FAST_STEPS },
		[TIME_DIVIDE] = { skel->progs.perf_bpf_divide, .steps = SLOW_STEPS },
		[TIME_MIX] = { skel->progs.perf_bpf_mix, .steps = FAST_STEPS * MIX_LENGTH },
		[TIME_ATOMIC] = { skel->progs.perf_bpf_atomic, .steps = SLOW_STEPS },
		[TIME_JUMP] = { skel->progs.perf_bpf_jump, .steps = FAST_STEPS },
		[TIME_CALL] = { skel->progs.perf_bpf_call, .steps = SLOW_STEPS },
		[TIME_CLOCK] = { skel->progs.perf_bpf_clock, .steps = SLOW_STEPS },
		[TIME_DIRECT] = { skel->progs.perf_bpf_direct, .steps = TAIL_CALLS },
		[TIME_INDIRECT] = { skel->progs.perf_bpf_indirect, .steps = TAIL_CALLS },
		[TIME_PREDICTED] = { skel->progs.perf_bpf_branch, BRANCHES, .mask = 0 },
		[TIME_RANDOM] = { skel->progs.perf_bpf_branch, BRANCHES, .mask = ~0U },
		[TIME_EMPTY] = { skel->progs.perf_bpf_empty, .steps = 1 },
		[TIME_PAGES] = { skel->progs.perf_bpf_chase, SLOW_STEPS,
				 table_lines(PAGES_TABLE) - 1, PAGE_SPREAD },
	};

	if (time < TIME_TABLE)
		return probes[time];
	return (struct probe){ skel->progs.perf_bpf_chase, SLOW_STEPS,
			       table_lines(time - TIME_TABLE) - 1, 1 };
}

/* Returns the least time of a run in nanoseconds, or a negative errno. */
static double time_runs(const struct bpf_program *prog, u64 duration)
{
	static const u8 frame[ETH_ZLEN];
	u64 end = clock__now() + duration;
	double least = INFINITY;
	int repeat = 1;

	do {
		LIBBPF_OPTS(bpf_test_run_opts, opts, .data_in = frame,
			    .data_size_in = sizeof(frame), .repeat = repeat);

		if (bpf_prog_test_run_opts(bpf_program__fd(prog), &opts))
			return pr_errno("a test run of %s has failed", bpf_program__name(prog));
		if (repeat > 1)
			least = MIN(least, opts.duration);
		repeat = (int)(ROUND_TIME / (opts.duration + 1)) + 2;
	} while (clock__now() < end || isinf(least));
	return least;
}

static int sweep(struct calibrate_bpf *skel, double *ns)
{
	double empty = time_runs(skel->progs.perf_bpf_empty, PROBE_TIME);

	for (int time = 0; time < NR_TIMES && empty >= 0; time++) {
		struct probe probe = probe_for(skel, time);
		bool is_large = time > TIME_TABLE + PAGES_TABLE;
		double run;

		skel->bss->mask = probe.mask;
		skel->bss->spread = probe.spread;
		run = time_runs(probe.prog, is_large ? TABLE_TIME : PROBE_TIME);
		if (run < 0)
			return (int)run;
		ns[time] = time == TIME_EMPTY ? run : MAX(run - empty, 1) / probe.steps;
	}
	return (int)MIN(empty, 0);
}

/* Returns by what share the middle sweep is slower than the best, for the mean program. */
static double take_least(double sweeps[SWEEPS][NR_TIMES], double *least)
{
	double excess = 0;

	for (int time = 0; time < NR_TIMES; time++) {
		double sorted[SWEEPS];

		for (int i = 0; i < SWEEPS; i++)
			sorted[i] = sweeps[i][time];
		qsort(sorted, SWEEPS, sizeof(*sorted), compare_doubles);
		least[time] = sorted[0];
		excess += sorted[SWEEPS / 2] / sorted[0] - 1;
		pr_debug("probe %d takes %.3f ns a step, and %.3f in the middle sweep", time,
			 sorted[0], sorted[SWEEPS / 2]);
	}
	return excess / NR_TIMES;
}

static int measure(struct calibrate_bpf *skel, double *ns)
{
	u64 start = clock__now(), cpu_start = clock__read(CLOCK_THREAD_CPUTIME_ID);
	double sweeps[SWEEPS][NR_TIMES], lost, excess;

	for (int i = 0; i < SWEEPS; i++) {
		int err = sweep(skel, sweeps[i]);

		if (err)
			return err;
	}
	lost = 1 - (double)(clock__read(CLOCK_THREAD_CPUTIME_ID) - cpu_start) /
			   (double)(clock__now() - start);
	excess = take_least(sweeps, ns);
	if (lost > BUSY_SHARE || excess > BUSY_SHARE)
		pr_warn("the machine was too busy for a good description: others had %.0f%% of the CPU, and times varied by %.0f%%" HINT
			"calibrate again when it is idle",
			100 * MAX(lost, 0), 100 * excess);
	return 0;
}

/* The kernel lists a CPU's caches by level, with the one for data first. */
static void read_cache_size(struct hardware *hardware, enum parameter size, int cpu, int index)
{
	__free char *text = fs__read("/sys/devices/system/cpu/cpu%d/cache/index%d/size", cpu,
				     index);
	double kib = text ? strtod(text, NULL) : 0;

	hardware->of[size] = kib > 0 ? kib : parameters[size].typical;
	if (kib <= 0)
		pr_warn("the kernel does not tell the size of a cache, so %s is a typical one" HINT
			"correct it in the file",
			parameters[size].key);
}

static void measure_transfer(struct hardware *hardware, u64 other_cpus)
{
	const struct parameter_info *info = &parameters[HW_TRANSFER];
	double cycles = transfer__time(other_cpus) * hardware->of[HW_GHZ];
	bool measured = cycles >= info->least && cycles <= info->most;

	hardware->of[HW_TRANSFER] = measured ? cycles : info->typical;
	if (!measured)
		pr_warn("no second CPU was free, so %s is a typical one", info->key);
}

static int load(struct calibrate_bpf *skel)
{
	const struct bpf_program *hops[] = { skel->progs.perf_bpf_direct,
					     skel->progs.perf_bpf_indirect };
	int err = bpf_map__set_max_entries(skel->maps.table, table_lines(NR_TABLES - 1)) ?:
			  calibrate_bpf__load(skel);

	for (u32 key = 0; key < ARRAY_SIZE(hops) && !err; key++)
		err = bpf_map_update_elem(bpf_map__fd(skel->maps.hops), &key,
					  &(int){ bpf_program__fd(hops[key]) }, BPF_ANY);
	if (err)
		return pr_err(-EIO,
			      "cannot load the programs that measure the machine: %s" HINT "%s",
			      strerror(-err),
			      err == -ENOMEM ? "they need 256 MiB for a table" : "run as root");
	skel->bss->one = 1;
	skel->bss->unknown = 65521;
	return 0;
}

int hardware__calibrate(struct hardware *hardware)
{
	__cleanup(calibrate_bpf__destroy_p) struct calibrate_bpf *skel = calibrate_bpf__open();
	__cleanup(affinity__restore) struct affinity affinity = {};
	u64 cpus = affinity__first_cpus();
	int cpu = sched_getcpu(), err;
	double ns[NR_TIMES];

	if (!skel)
		return pr_errno("cannot open the programs that measure the machine");
	/* The table is then on this CPU's node. */
	affinity__pin(&affinity, cpu);
	err = load(skel) ?: measure(skel, ns);
	if (err)
		return err;
	read_cache_size(hardware, HW_L1_KIB, cpu, 0);
	read_cache_size(hardware, HW_L2_KIB, cpu, 2);
	hardware__fit(hardware, ns);
	measure_transfer(hardware, cpu < 64 ? cpus & ~(1ULL << cpu) : cpus);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever disturbs a program makes it slower. So each is timed in many short rounds, and the least
 * time counts. The rounds are spread over several sweeps, whose agreement shows how busy the machine is.
 *
 * Where the JIT has put a program can double its time, in every round, and so can pages of data that
 * crowd some sets of a cache. So each sweep has its own copy of the programs, and its own small tables.
 *
 * Others also take a share of the last level of cache, which comes and goes. So the best sweep of a
 * large table may be a lucky moment, and the second best counts.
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

#define SWEEPS	   7
#define ROUND_TIME (100 * NSEC_PER_USEC)

/* For each program in a sweep. A table needs the time to fill the caches. */
#define PROBE_TIME (20 * NSEC_PER_MSEC)
#define TABLE_TIME (170 * NSEC_PER_MSEC)

/* A host chooses an idle core for a virtual CPU that wakes, and else leaves it beside a busy thread. */
#define REST_USEC 2000

#define PAGE_SPREAD 65
#define TABLE_PARTS 8 /* a power of two, and one for each sweep at least */

/* The machine is busy if others have this share of our CPU, or if a sweep is typically so much slower. */
#define BUSY_SHARE 0.1

/* Between sweeps, the size of the last level of cache may differ by this factor. */
#define STEADY_CACHE 1.25

/* The programs of each sweep. They all have the first one's table. */
struct copies {
	struct calibrate_bpf *of[SWEEPS];
};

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

static bool is_large_table(int time)
{
	return time > TIME_TABLE + PAGES_TABLE;
}

static int sweep(struct calibrate_bpf *skel, double runs[NR_TIMES][SWEEPS], int number)
{
	skel->bss->part = number * (table_lines(NR_TABLES - 1) / TABLE_PARTS);
	for (int time = 0; time < NR_TIMES; time++) {
		struct probe probe = probe_for(skel, time);
		double run;

		skel->bss->mask = probe.mask;
		skel->bss->spread = probe.spread;
		usleep(REST_USEC);
		run = time_runs(probe.prog, is_large_table(time) ? TABLE_TIME : PROBE_TIME);
		if (run < 0)
			return (int)run;
		runs[time][number] = run;
	}
	return 0;
}

static void sort_sweeps(double runs[NR_TIMES][SWEEPS])
{
	for (int time = 0; time < NR_TIMES; time++) {
		qsort(runs[time], SWEEPS, sizeof(double), compare_doubles);
		pr_debug("a run of probe %d takes %.0f to %.0f ns", time, runs[time][0],
			 runs[time][SWEEPS - 1]);
	}
}

/* By what share the middle sweep is slower than the best, for the mean program without a large table. */
static double excess_of(double runs[NR_TIMES][SWEEPS])
{
	double sum = 0;
	int time;

	for (time = 0; !is_large_table(time); time++)
		sum += runs[time][SWEEPS / 2] / runs[time][0] - 1;
	return sum / time;
}

static int measure(const struct copies *copies, u64 other_cpus, double runs[NR_TIMES][SWEEPS],
		   struct samples *transfers)
{
	u64 start = clock__now(), cpu_start = clock__read(CLOCK_THREAD_CPUTIME_ID);
	u64 rest = NSEC_PER_USEC * REST_USEC * SWEEPS * NR_TIMES;
	double lost;

	for (int i = 0; i < SWEEPS; i++) {
		int err = sweep(copies->of[i], runs, i);

		if (err)
			return err;
		transfer__time(other_cpus, transfers);
	}
	lost = 1 - (double)(clock__read(CLOCK_THREAD_CPUTIME_ID) - cpu_start) /
			   (double)(clock__now() - start - rest);
	sort_sweeps(runs);
	if (lost > BUSY_SHARE || excess_of(runs) > BUSY_SHARE)
		pr_warn("the machine was too busy for a good description: others had %.0f%% of the CPU, and times varied by %.0f%%" HINT
			"calibrate again when it is idle",
			100 * MAX(lost, 0), 100 * excess_of(runs));
	return 0;
}

/* The large tables count with the sweep of that @rank. Returns the size of the last level of cache. */
static double fit_to_rank(struct hardware *hardware, const struct calibrate_bpf *skel,
			  double runs[NR_TIMES][SWEEPS], int rank)
{
	double empty = runs[TIME_EMPTY][0], ns[NR_TIMES];

	for (int time = 0; time < NR_TIMES; time++) {
		double run = runs[time][is_large_table(time) ? rank : 0];

		ns[time] = MAX(run - empty, 1) / probe_for(skel, time).steps;
	}
	ns[TIME_EMPTY] = empty;
	hardware__fit(hardware, ns);
	return hardware->of[HW_L3_KIB];
}

static void fit(struct hardware *hardware, const struct calibrate_bpf *skel,
		double runs[NR_TIMES][SWEEPS])
{
	double least = fit_to_rank(hardware, skel, runs, SWEEPS - 1);
	double most = fit_to_rank(hardware, skel, runs, 0);

	fit_to_rank(hardware, skel, runs, 1);
	if (most > STEADY_CACHE * least)
		pr_warn("others use the last level of cache, of which a program had %.0f to %.0f KiB, so estimates for larger tables are rough" HINT
			"calibrate again when the machine is idle, and in a virtual machine also its host",
			least, most);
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

static void set_transfer(struct hardware *hardware, struct samples *times)
{
	const struct parameter_info *info = &parameters[HW_TRANSFER];
	double cycles = times->all.nr ? samples__median(times) * hardware->of[HW_GHZ] : 0;
	bool measured = cycles >= info->least && cycles <= info->most;

	hardware->of[HW_TRANSFER] = measured ? cycles : info->typical;
	if (!measured)
		pr_warn("no second CPU was free, so %s is a typical one", info->key);
}

static int load(struct calibrate_bpf *skel, const struct calibrate_bpf *first)
{
	const struct bpf_program *hops[] = { skel->progs.perf_bpf_direct,
					     skel->progs.perf_bpf_indirect };
	int err;

	if (skel == first)
		err = bpf_map__set_max_entries(skel->maps.table, table_lines(NR_TABLES - 1));
	else
		err = bpf_map__reuse_fd(skel->maps.table, bpf_map__fd(first->maps.table));
	err = err ?: calibrate_bpf__load(skel);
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

static int copies__load(struct copies *copies)
{
	int err = 0;

	for (int i = 0; i < SWEEPS && !err; i++) {
		copies->of[i] = calibrate_bpf__open();
		if (!copies->of[i])
			return pr_errno("cannot open the programs that measure the machine");
		err = load(copies->of[i], copies->of[0]);
	}
	return err;
}

static void copies__exit(struct copies *copies)
{
	for (int i = 0; i < SWEEPS; i++)
		calibrate_bpf__destroy(copies->of[i]);
}

int hardware__calibrate(struct hardware *hardware)
{
	__cleanup(copies__exit) struct copies copies = {};
	__cleanup(affinity__restore) struct affinity affinity = {};
	__cleanup(samples__exit) struct samples transfers = {};
	u64 other_cpus = affinity__first_cpus();
	int cpu = sched_getcpu(), err;
	double runs[NR_TIMES][SWEEPS];

	/* The table is then on this CPU's node. */
	affinity__pin(&affinity, cpu);
	if (cpu < 64)
		other_cpus &= ~(1ULL << cpu);
	err = copies__load(&copies) ?: measure(&copies, other_cpus, runs, &transfers);
	if (err)
		return err;
	read_cache_size(hardware, HW_L1_KIB, cpu, 0);
	read_cache_size(hardware, HW_L2_KIB, cpu, 2);
	fit(hardware, copies.of[0], runs);
	set_transfer(hardware, &transfers);
	return 0;
}

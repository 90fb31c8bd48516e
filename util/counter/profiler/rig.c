// SPDX-License-Identifier: GPL-2.0-only
#include "counter/profiler/rig.h"

#include <bpf/bpf.h>
#include <math.h>
#include <sched.h>

#include "base/clock.h"
#include "event/pmu.h"
#include "os/affinity.h"
#include "os/clock_step.h"

/* The runs are made in rounds, so that those that an interrupt has hit can be left out. */
#define ROUNDS	     15
#define RUNS	     24
#define WARM_UP_RUNS 8

/* If the first rounds all agree, as counts of instructions do, more of them would add nothing. */
#define FIRST_ROUNDS 3
#define AGREEMENT    0.005

/* For each context, a type of program that test runs call in that context. */
static const enum bpf_prog_type empty_types[] = {
	[CONTEXT_MIGRATE_OFF] = BPF_PROG_TYPE_SOCKET_FILTER,
	[CONTEXT_ATOMIC] = BPF_PROG_TYPE_RAW_TRACEPOINT,
	[CONTEXT_SLEEPABLE] = BPF_PROG_TYPE_SYSCALL,
	[PROBE_PASSED_OVER] = BPF_PROG_TYPE_SOCKET_FILTER,
};

/* One use of a rig. */
struct trial {
	struct rig *rig;
	const struct probe_template *template;
	const struct schedule *schedule;
	const struct overhead_key *key;
	int cpu;
};

/* Moves to a CPU of the target, ours if possible, and returns its number. */
static int pin_to_core_kind(struct affinity *affinity, const struct cpus *cpus, int core_kind)
{
	int first = MAX(sched_getcpu(), 0);

	for (int i = 0; i < cpus->nr; i++) {
		int cpu = (first + i) % cpus->nr;

		if (cpus__active(cpus, cpu) && pmu__core_kind(cpu) == core_kind &&
		    !affinity__pin(affinity, cpu))
			return cpu;
	}
	return -ENODEV;
}

/* The probes cannot see all of themselves, so for a whole pair we read their counters from here. */
static int read_sums(const struct trial *trial, struct probe_totals *totals)
{
	if (!trial->key->whole) {
		*totals = probe__totals(&trial->rig->probe, trial->cpu);
		return 0;
	}
	for (int slot = 0; slot < trial->schedule->nr_slots; slot++) {
		int fd = schedule__fd(trial->schedule, trial->cpu, trial->key->batch, slot);
		struct event_count count;
		int err = event_fd__read(fd, &count);

		if (err)
			return err;
		totals->sum[slot] = count.value;
	}
	if (trial->template->config.timed)
		totals->sum[PROBE_CLOCK] = clock__now();
	return 0;
}

/*
 * The mean of the rounds that are near the median. On a coarse clock, rounds that are a whole @step
 * apart are equally right, and only their mean is unbiased.
 */
static struct run_cost run_cost__of(double *rounds, int nr, double step)
{
	double noise, sum = 0;
	int near = 0;

	qsort(rounds, nr, sizeof(*rounds), compare_doubles);
	noise = (rounds[nr - 1 - nr / 4] - rounds[nr / 4]) / 2;
	for (int i = 0; i < nr; i++) {
		if (fabs(rounds[i] - rounds[nr / 2]) > noise + step)
			continue;
		sum += rounds[i];
		near++;
	}
	return (struct run_cost){ sum / near, noise };
}

static bool rounds_agree(double rounds[PROBE_SLOTS][ROUNDS], int nr)
{
	for (int slot = 0; slot < PROBE_SLOTS; slot++) {
		for (int i = 1; i < nr; i++) {
			if (fabs(rounds[slot][i] - rounds[slot][0]) > AGREEMENT * rounds[slot][0])
				return false;
		}
	}
	return true;
}

/* Returns how many runs are in @sums. */
static int run_round(const struct trial *trial, struct probe_totals *sums,
		     struct probe_overhead *overhead)
{
	struct probe_totals before = {};
	u64 start = clock__now(), took;
	int err = first_of(read_sums(trial, &before), empty_prog__run(&trial->rig->empty, RUNS),
			   read_sums(trial, sums));

	if (err)
		return err;
	took = clock__now() - start;
	overhead->took += took;
	overhead->run_time = MIN(overhead->run_time, (double)took / RUNS);
	probe_totals__subtract(sums, &before);
	return trial->key->whole ? RUNS : (int)probe_totals__measured(sums);
}

static int run_rounds(const struct trial *trial, struct probe_overhead *overhead)
{
	double rounds[PROBE_SLOTS][ROUNDS];
	int nr = 0, err = empty_prog__run(&trial->rig->empty, WARM_UP_RUNS);
	bool timed = trial->template->config.timed, settled = false;

	if (err)
		return err;
	overhead->run_time = INFINITY;
	for (int round = 0; round < ROUNDS && !settled; round++) {
		struct probe_totals sums = {};
		int runs = run_round(trial, &sums, overhead);

		if (runs < 0)
			return runs;
		if (!runs)
			continue;
		for (int slot = 0; slot < PROBE_SLOTS; slot++)
			rounds[slot][nr] = (double)sums.sum[slot] / runs;
		nr++;
		settled = nr == FIRST_ROUNDS && rounds_agree(rounds, nr);
	}
	if (!settled && nr <= ROUNDS / 2)
		return -EBUSY;
	for (int slot = 0; slot < trial->schedule->nr_slots; slot++)
		overhead->slots[slot] = run_cost__of(rounds[slot], nr, 0);
	if (timed)
		overhead->slots[PROBE_CLOCK] = run_cost__of(rounds[PROBE_CLOCK], nr, clock__step());
	return 0;
}

/* For a whole pair, @bare gets what a test run costs before the probes are attached. */
static int load(const struct trial *trial, struct probe_overhead *bare)
{
	const struct overhead_key *key = trial->key;
	const struct prog_func func = { .nr_args = key->nr_args, .is_main = key->is_main };
	struct rig *rig = trial->rig;
	int err = empty_prog__load(&rig->empty, empty_types[key->context], &func);

	if (err)
		return err;
	err = first_of(probe__load(&rig->probe, trial->template, rig->empty.fd, rig->empty.func_id,
				   PROBE_FOR_CALIBRATION | (key->whole ? PROBE_WITH_HISTS : 0)),
		       key->whole ? run_rounds(trial, bare) : 0, probe__attach(&rig->probe));
	if (err)
		rig__unload(rig);
	return err;
}

static int run_probed(const struct trial *trial, struct probe_overhead *overhead)
{
	const struct probe *probe = &trial->rig->probe;
	struct probe_state *state = &probe->states[trial->cpu];
	struct prog_stats before, after;
	int err;

	state->base = schedule__base(trial->schedule, trial->cpu, trial->key->batch);
	state->span = 1;
	state->countdown = trial->key->context == PROBE_PASSED_OVER ? INT64_MAX : 0;
	err = first_of(prog__stats(probe->prog_fds[PROBE_EXIT], &before),
		       run_rounds(trial, overhead),
		       prog__stats(probe->prog_fds[PROBE_EXIT], &after));
	if (err)
		return err;
	/* Someone may have switched the statistics on in the meantime. */
	return (after.runs != before.runs) == trial->key->stats_on ? 0 : -EAGAIN;
}

int rig__measure(struct rig *rig, const struct probe_template *template,
		 const struct schedule *schedule, struct probe_overhead *overhead)
{
	const struct overhead_key *key = &overhead->key;
	__cleanup(affinity__restore) struct affinity affinity = {};
	__close int stats_fd = key->stats_on ? bpf_enable_stats(BPF_STATS_RUN_TIME) : -1;
	struct trial trial = { rig, template, schedule, key, -1 };
	struct probe_overhead bare = {};
	int err;

	if (key->stats_on && stats_fd < 0)
		return stats_fd;
	if (!key->stats_on && probe_template__stats_on(template))
		return -EAGAIN;
	trial.cpu = pin_to_core_kind(&affinity, schedule->cpus, key->core_kind);
	if (trial.cpu < 0)
		return trial.cpu;
	err = first_of(rig->probe.template ? 0 : load(&trial, &bare), run_probed(&trial, overhead));
	for (int slot = 0; slot < PROBE_SLOTS; slot++) {
		overhead->slots[slot].cost -= bare.slots[slot].cost;
		overhead->slots[slot].noise += bare.slots[slot].noise;
	}
	return err;
}

void rig__unload(struct rig *rig)
{
	if (!rig->probe.template)
		return;
	probe__close(&rig->probe);
	empty_prog__unload(&rig->empty);
}

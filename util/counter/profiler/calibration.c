// SPDX-License-Identifier: GPL-2.0-only
/*
 * An overhead moves with the CPU's clock rate and with what its neighbours do, so it is measured
 * again while runs occur. That is done in the first context only, whose test runs take few system
 * calls and so hardly show in a tracing program's runs. The others follow in proportion.
 */
#include "counter/profiler/calibration.h"

#include <math.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/vec.h"

/* Calibration is repeated at most this often, and in at most this fraction of the time. */
#define REPEAT_PERIOD (90 * NSEC_PER_MSEC)
#define REPEAT_ONE_IN 500

#define COSTLY_RUN (3 * NSEC_PER_USEC)

struct known_overhead {
	struct probe_overhead overhead;

	/* Only of those that are measured again. */
	u64 measured_at;
	int nr_changes;
	double squares[PROBE_SLOTS]; /* of the changes from one calibration to the next */
};

/* They last as long as the process, so that the repeats of a measurement share them. */
static VEC(struct known_overhead) known;

/* The key whose overhead is measured again on behalf of @key. */
static struct overhead_key reference_of(struct overhead_key key)
{
	key.context = FIRST_CONTEXT;
	key.whole = false;
	return key;
}

static bool same_key(struct overhead_key a, struct overhead_key b)
{
	return a.nr_args == b.nr_args && a.is_main == b.is_main && a.stats_on == b.stats_on &&
	       a.whole == b.whole && a.context == b.context && a.core_kind == b.core_kind &&
	       a.batch == b.batch && a.slots == b.slots;
}

static struct known_overhead *find(struct overhead_key key)
{
	return vec__find(&known, it, same_key(it->overhead.key, key));
}

static int measure(const struct calibration *calibration, struct rig *rig, struct overhead_key key,
		   struct probe_overhead *overhead)
{
	int err;

	*overhead = (struct probe_overhead){ .key = key };
	err = rig__measure(rig, calibration->template, calibration->schedule, overhead);
	pr_debug("calibration (%scontext %d, %d arguments, statistics %s, batch %d): %s; "
		 "slot 0 %.1f +- %.1f, clock %.1f +- %.1f",
		 key.whole ? "a whole pair, " : "", key.context, key.nr_args,
		 key.stats_on ? "on" : "off", key.batch, strerror(-err), overhead->slots[0].cost,
		 overhead->slots[0].noise, overhead->slots[PROBE_CLOCK].cost,
		 overhead->slots[PROBE_CLOCK].noise);
	return err;
}

static void explain_cost(const struct calibration *calibration, double run_time)
{
	if (run_time < COSTLY_RUN || calibration->template->config.sampled || calibration->emulated)
		return;
	pr_note("the probes slow each run down by about %.1f us, which is not in the figures" HINT
		"--sample 64 measures one run in 64; in a virtual machine, each read of a "
		"hardware counter can leave the guest",
		run_time / NSEC_PER_USEC);
}

static int find_or_measure(const struct calibration *calibration, struct overhead_key key,
			   struct probe_overhead *overhead)
{
	__cleanup(rig__unload) struct rig rig = {};
	const struct known_overhead *found = find(key);
	int err;

	if (found) {
		*overhead = found->overhead;
		return 0;
	}
	err = measure(calibration, &rig, key, overhead);
	if (err)
		return err;
	if (!known.nr)
		explain_cost(calibration, overhead->run_time);
	*vec__push(&known) = (struct known_overhead){ *overhead, .measured_at = clock__now() };
	return 0;
}

/* Moves a slot of @reference to @now, and that of the overheads that it stands for in proportion. */
static void follow(struct known_overhead *reference, int slot, struct run_cost now)
{
	double before = reference->overhead.slots[slot].cost, noise;

	if (!before || !now.cost)
		return;
	reference->squares[slot] += (now.cost - before) * (now.cost - before);
	noise = MAX(now.noise, sqrt(reference->squares[slot] / reference->nr_changes));
	vec__for_each(&known, it) {
		struct run_cost *cost = &it->overhead.slots[slot];
		double share = cost->cost / before;

		if (same_key(reference_of(it->overhead.key), reference->overhead.key))
			*cost = (struct run_cost){ share * now.cost, share * noise };
	}
}

static void measure_again(struct calibration *calibration, struct overhead_key key)
{
	struct known_overhead *reference = find(key);
	struct probe_overhead now;

	if (!reference || calibration->emulated ||
	    clock__now() - reference->measured_at <
		    MAX(REPEAT_PERIOD, REPEAT_ONE_IN * reference->overhead.took))
		return;
	reference->measured_at = clock__now();
	if (measure(calibration, &calibration->rigs[key.nr_args][key.is_main], key, &now))
		return;
	reference->overhead.took = now.took;
	reference->nr_changes++;
	for (int slot = 0; slot < PROBE_SLOTS; slot++)
		follow(reference, slot, now.slots[slot]);
}

/*
 * An overhead without run statistics cannot be measured once someone has switched them on. But they
 * add the same in every context, and the first context has been measured without them.
 */
static int derive(const struct calibration *calibration, struct overhead_key key)
{
	struct overhead_key first_key = key, key_with = key, first_key_with;
	struct probe_overhead overhead, first, first_with;
	int err;

	key_with.stats_on = true;
	first_key_with = key_with;
	first_key.context = first_key_with.context = FIRST_CONTEXT;
	err = first_of(find_or_measure(calibration, first_key, &first),
		       find_or_measure(calibration, first_key_with, &first_with),
		       find_or_measure(calibration, key_with, &overhead));
	if (err)
		return err;
	overhead.key = key;
	for (int slot = 0; slot < PROBE_SLOTS; slot++) {
		overhead.slots[slot].cost -= first_with.slots[slot].cost - first.slots[slot].cost;
		overhead.slots[slot].noise += first_with.slots[slot].noise +
					      first.slots[slot].noise;
	}
	vec__push(&known)->overhead = overhead;
	return 0;
}

const struct probe_overhead *calibration__get(struct calibration *calibration,
					      struct overhead_key key)
{
	const struct known_overhead *found;
	struct probe_overhead overhead;

	key.slots = calibration->slots;
	if (!find_or_measure(calibration, reference_of(key), &overhead))
		measure_again(calibration, reference_of(key));
	if (find_or_measure(calibration, key, &overhead) == -EAGAIN && !key.stats_on &&
	    key.context != FIRST_CONTEXT)
		derive(calibration, key);
	found = find(key);
	return found ? &found->overhead : NULL;
}

bool calibration__has_context(const struct calibration *calibration, enum probe_context context)
{
	const int *offsets = calibration->template->task_offsets;

	if (context == CONTEXT_ATOMIC)
		return offsets[TASK_MIGRATION];
	return context != CONTEXT_SLEEPABLE || offsets[TASK_RCU];
}

void calibration__init(struct calibration *calibration, const struct probe_template *template,
		       const struct schedule *schedule, bool emulated)
{
	const struct probe_config *config = &template->config;
	u64 hash = HASH_START +
		   (config->timed | config->sampled << 1 | config->hist << 2 | config->nests << 3);

	for (int i = 0; i < schedule->nr_events; i++) {
		const struct schedule_event *event = &schedule->events[i];

		hash = hash__add(hash, &event->batch, sizeof(event->batch));
		hash = hash__add(hash, &event->slot, sizeof(event->slot));
		hash = hash__add(hash, &event->evsel->parts[0].attr,
				 sizeof(struct perf_event_attr));
	}
	*calibration = (struct calibration){ template, schedule, hash, .emulated = emulated };
}

void calibration__exit(struct calibration *calibration)
{
	for (int nr_args = 0; nr_args <= PROBE_MAX_ARGS; nr_args++) {
		rig__unload(&calibration->rigs[nr_args][false]);
		rig__unload(&calibration->rigs[nr_args][true]);
	}
}

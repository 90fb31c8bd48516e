// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes profiles of what a sampler has kept: one for each name, with its tail calls.
 *
 * A sample tells which program was running, but not whose run that was, since a tail call leaves no
 * trace in a call chain. The program arrays tell who can call whom. A program with one caller goes
 * into that caller's profile, and one with several gets a profile of its own. The run statistics
 * have timed the same runs, so they show whether a profile has too few samples to be believed.
 */
#include "sample/sampler.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"

#define NAMES_SHOWN 4

/* A program that should have had this many samples is not overlooked by chance. */
#define SURE_SAMPLES 20

/* The run statistics also time the interrupts that arrive in a run, which samples leave out. */
#define ENOUGH_SEEN 0.8

typedef VEC(const struct sampled_prog *) prog_list_t;

/* The programs whose runs a profile's figures are for. */
struct basis {
	prog_list_t progs;
	u64 check_samples;
	bool partial;  /* the profile has only a part of those runs */
	bool callback; /* it is of a function that the kernel calls outside the runs */
};

struct summary {
	const struct sampler *sampler;
	struct profiles *profiles;
	prog_list_t *callers;	 /* for each program: those whose runs can reach it */
	VEC(struct basis) bases; /* for each profile */
};

static u64 runs_of(const struct sampled_prog *prog)
{
	return prog->latest.runs - prog->first.runs;
}

static void add_once(prog_list_t *list, const struct sampled_prog *prog)
{
	if (!vec__has(list, prog))
		*vec__push(list) = prog;
}

/* Marks all that can be reached from the program at @at as called by @root. */
static void reach(struct summary *summary, const struct sampled_prog *root, size_t at)
{
	const struct sampled_progs *progs = &summary->sampler->progs;
	prog_list_t *callers = &summary->callers[at];

	if (callers->nr && callers->items[callers->nr - 1] == root)
		return;
	*vec__push(callers) = root;
	vec__for_each(&progs->all.items[at]->arrays, array) {
		vec__for_each(&progs->arrays.items[*array].targets, id) {
			if (sampled_progs__find(progs, *id))
				reach(summary, root, sampled_progs__position(progs, *id));
		}
	}
}

/* Without run statistics, runs are taken to begin in the programs that no array holds. */
static void find_callers(struct summary *summary)
{
	const struct sampled_progs *progs = &summary->sampler->progs;

	summary->callers = xcalloc(progs->all.nr + 1, sizeof(*summary->callers));
	for (size_t i = 0; i < progs->all.nr; i++) {
		const struct sampled_prog *prog = progs->all.items[i];

		if (progs->run_stats ? runs_of(prog) : !sampled_progs__is_target(progs, prog->id))
			reach(summary, prog, i);
	}
}

static struct profile *profile_of(struct summary *summary, const char *name)
{
	struct profile *profile = profiles__find(summary->profiles, NULL, name);

	if (profile)
		return profile;
	vec__push(&summary->bases);
	return profiles__add(summary->profiles, NULL, name);
}

static struct basis *basis_of(const struct summary *summary, const struct profile *profile)
{
	return &summary->bases.items[profile - summary->profiles->all.items];
}

static void add_samples(struct summary *summary, struct profile *profile,
			const struct sampled_prog *prog, const struct sampled_part *part,
			bool tail_called)
{
	const struct sampled_progs *progs = &summary->sampler->progs;
	struct stack_builder stacks = { &summary->profiles->frames, &profile->stacks };
	struct stack_builder cgroups = { &summary->profiles->frames, &profile->cgroups };
	u32 root = STACK_NONE;

	if (tail_called)
		root = stack_builder__named(&stacks, root, FRAME_PROG, profile->prog);
	stack_builder__graft(&stacks, root, &part->stacks, &progs->frames);
	stack_builder__graft(&cgroups, STACK_NONE, &part->cgroups, &progs->frames);
	profile->samples += part->samples;
	basis_of(summary, profile)->check_samples += prog->check_samples;
	if (prog->lacks_lines && !progs->hidden)
		notes__add(&profile->notes, NOTE_NO_LINES, prog->name);
	if (prog->has_hidden_lookups)
		notes__add(&profile->notes, NOTE_HIDDEN_LOOKUPS);
	if (progs->run_stats && prog->unread && !prog->loaded && prog->chosen && !tail_called &&
	    !part->callback)
		notes__add(
			&profile->notes,
			"it was unloaded before its last runs could be counted, so the figures for a run are too high");
	if (!prog->jited)
		notes__add(
			&profile->notes,
			"the interpreter runs it, where samples cannot be placed; set net.core.bpf_jit_enable to 1, and load it again");
}

static char *list_names(const prog_list_t *progs)
{
	char *names = NULL;

	for (size_t i = 0; i < MIN(progs->nr, NAMES_SHOWN); i++)
		text__append(&names, ", ", "%s (id %u)", progs->items[i]->name,
			     progs->items[i]->id);
	if (progs->nr > NAMES_SHOWN)
		text__append(&names, " ", "and %zu more", progs->nr - NAMES_SHOWN);
	return names;
}

/* It gets a profile of its own, since its samples cannot be shared out among its callers. */
static void add_shared(struct summary *summary, const struct sampled_prog *prog,
		       const prog_list_t *callers)
{
	struct profile *profile = profile_of(summary, prog->name);
	__free char *names = list_names(callers);

	add_samples(summary, profile, prog, &prog->runs, false);
	basis_of(summary, profile)->partial = true;
	notes__add(&profile->notes,
		   "it is reached by tail calls, and its figures are for the runs of %s together",
		   names);
	vec__for_each(callers, caller)
		add_once(&basis_of(summary, profile)->progs, *caller);
	vec__for_each(callers, caller) {
		if (!(*caller)->chosen || *caller == prog)
			continue;
		profile = profile_of(summary, (*caller)->name);
		basis_of(summary, profile)->partial = true;
		notes__add(
			&profile->notes,
			"tail calls into programs that others call too are not included, since a sample does not tell the caller; those have profiles of their own");
	}
}

/* The kernel does not count its calls, and they need not go with the program's runs. */
static void add_callback(struct summary *summary, const struct sampled_prog *prog,
			 const struct sampled_part *part)
{
	__free char *name = xasprintf("%s/%s", prog->name, part->callback);
	struct profile *profile = profile_of(summary, name);

	add_samples(summary, profile, prog, part, false);
	basis_of(summary, profile)->callback = true;
	notes__add(
		&profile->notes,
		"a timer or work queue calls %s outside the runs of %s, so its figures are totals; 'perf-bpf stat --func %s' counts the calls",
		part->callback, prog->name, part->callback);
}

static void add_prog(struct summary *summary, const struct sampled_prog *prog,
		     const prog_list_t *callers)
{
	bool one_owner = true, wanted = prog->chosen;
	struct profile *profile;

	vec__for_each(callers, caller) {
		one_owner &= (*caller)->chosen && streq((*caller)->name, callers->items[0]->name);
		wanted |= (*caller)->chosen;
	}
	if (!wanted)
		return;
	vec__for_each(&prog->callbacks, part)
		add_callback(summary, prog, part);
	if (prog->chosen && runs_of(prog))
		add_once(&basis_of(summary, profile_of(summary, prog->name))->progs, prog);

	if (!callers->nr || (callers->nr == 1 && callers->items[0] == prog)) {
		if (prog->runs.samples || runs_of(prog) ||
		    !progs__is_all(&summary->sampler->progs.selected))
			add_samples(summary, profile_of(summary, prog->name), prog, &prog->runs,
				    false);
	} else if (one_owner && prog->runs.samples) {
		profile = profile_of(summary, callers->items[0]->name);
		add_samples(summary, profile, prog, &prog->runs, !streq(prog->name, profile->prog));
	} else if (!one_owner && (prog->runs.samples || prog->chosen)) {
		add_shared(summary, prog, callers);
	}
}

static bool may_run_without_interrupts(const struct summary *summary, const char *name)
{
	return vec__any(&summary->sampler->progs.all, prog,
			streq((*prog)->name, name) &&
				((*prog)->tracing || (*prog)->type == BPF_PROG_TYPE_STRUCT_OPS));
}

static void give_up(struct profile *profile)
{
	profile->unmeasured = true;
	stacks__exit(&profile->stacks);
	stacks__exit(&profile->cgroups);
}

/* The root of a count varies by 0.5. Chance alone passes this test in under 1% of the tries. */
static bool is_too_few(double seen, double expected)
{
	return sqrt(seen + 1) + 1 < sqrt(ENOUGH_SEEN * MAX(expected, 0));
}

static const char *why_unseen(const struct sampler_events *events, bool blind)
{
	if (!blind)
		return "the rest is time off the CPU, or in tail calls that were gone too soon to be found";
	if (sampler_events__have_timer(events))
		return "it runs with interrupts off, or sleeps; this machine's PMU misses that as the timer does, unless it has pseudo-NMIs";
	return "it runs with interrupts off, or sleeps; only a PMU's NMI, as with cycles on x86, sees the former";
}

/* The run statistics have timed the same runs, and so tell how many samples there should be. */
static void check_against_stats(const struct summary *summary, struct profile *profile, double time)
{
	const struct sampler *sampler = summary->sampler;
	const struct sampler_events *events = &sampler->events;
	double runs = (double)profile->runs;
	double net = MAX(time - runs * sampler->empty_time, 0);
	double least_seconds = (net - runs * sampler->empty_time) / NSEC_PER_SEC;
	double rate = (double)events->check_frequency;
	double seen = (double)(basis_of(summary, profile)->check_samples + sampler->lost);
	bool overlooked = !seen && time / NSEC_PER_SEC * rate >= SURE_SAMPLES;
	bool blind = event_info__is_clock(&events->check->info) &&
		     may_run_without_interrupts(summary, profile->prog);

	if (!overlooked && !is_too_few(seen, least_seconds * rate))
		return;
	notes__add(&profile->notes,
		   "%s saw %.0f%% of the %.0f ns a run that the kernel's run statistics give: %s",
		   sampler_events__have_timer(events) ? "a timer" : "the sampler",
		   100 * seen / MAX(net / NSEC_PER_SEC * rate, 1), net / runs,
		   why_unseen(events, blind));
	if (blind && (double)profile->samples < least_seconds * (double)events->frequency / 10)
		give_up(profile);
}

static void scale(struct stacks *stacks, double factor)
{
	vec__for_each(&stacks->nodes, node) {
		node->self = (u64)round((double)node->self * factor);
		node->variance *= factor * factor;
	}
}

/* Other programs may have run while samples were lost, so only a program's own time tells its part. */
static void make_up_for_losses(const struct sampler *sampler, struct profile *profile, double time)
{
	double net = (time / (double)profile->runs - sampler->empty_time) * sampler->time_left;
	double most = 1 + (double)sampler->lost / (double)profile->samples;
	double factor = MIN(net / profile__total(profile), most);

	if (factor <= 1)
		return;
	scale(&profile->stacks, factor);
	scale(&profile->cgroups, factor);
	notes__add(&profile->notes,
		   "its figures are scaled up to the time that the kernel's run statistics give");
}

static void settle(const struct summary *summary, struct profile *profile)
{
	const struct sampler *sampler = summary->sampler;
	const struct basis *basis = basis_of(summary, profile);
	bool run_stats = sampler->progs.run_stats;
	double time = 0;

	if (basis->callback)
		return;
	vec__for_each(&basis->progs, prog) {
		profile->runs += runs_of(*prog);
		time += (double)((*prog)->latest.time - (*prog)->first.time);
	}
	if (profile->runs && !basis->partial && sampler->events.check)
		check_against_stats(summary, profile, time);
	if (profile->runs && !basis->partial && sampler->lost && profile__total(profile) &&
	    event_info__is_clock(&sampler->events.sampled->info))
		make_up_for_losses(sampler, profile, time);
	if (!run_stats && may_run_without_interrupts(summary, profile->prog))
		notes__add(
			&profile->notes,
			"runs with interrupts off may be missing, which only the run statistics would show");
	if (run_stats && !profile->runs && profile->samples)
		notes__add(
			&profile->notes,
			"the kernel has counted no runs of it, as for a replacement or the target of a tail call, so its figures are totals");
	if (profile->samples)
		return;
	if (run_stats && !profile->runs)
		notes__add(&profile->notes, "it did not run");
	else if (!profile->notes.nr)
		notes__add(&profile->notes,
			   "it got no sample; record for longer, or with a higher -F");
	give_up(profile);
}

static void note_losses(const struct sampler *sampler, struct profiles *profiles)
{
	notes_t *notes = &profiles->notes;

	if (sampler->lost)
		notes__add(
			notes,
			"%llu of %llu samples were lost, so figures can be too low, or off by more than their stated error; a lower -F loses fewer",
			sampler->lost, sampler->taken + sampler->lost);
	for (int cpu = 0; cpu < sampler->cpus.nr; cpu++) {
		const struct event_count *count = &sampler->rings[cpu].count;

		if ((double)count->running < 0.99 * (double)count->enabled)
			notes__add(
				notes,
				"the event took turns on the PMU with those of other tools, so the figures are too low; sample cpu-clock, or pin the event with :D");
		if (sampler->rings[cpu].samples.overflowed)
			notes__add(
				notes,
				"a buffer was full near the end, so more samples may have been lost, and the figures be too low; a lower -F loses fewer");
	}
	if (sampler->throttled)
		notes__add(
			notes,
			"the kernel throttled the sampling %llu times, so the figures are too low; give a lower -F",
			sampler->throttled);
	if (sampler->reader.missed)
		notes__add(
			notes,
			"%llu samples are left out: they fell in programs that were unloaded before they could be read",
			sampler->reader.missed);
	if (sampler->lost_programs)
		notes__add(
			notes,
			"programs were loaded faster than they could be followed, so some may be missing");
	if (sampler->progs.hidden)
		notes__add(
			notes,
			"the kernel hides the addresses of programs, so cost is by function, and identical programs count as one; for lines, set kernel.kptr_restrict to 1 or less and run with CAP_SYSLOG");
	if (sampler->reader.nameless)
		notes__add(
			notes,
			"the kernel does not name some functions; net.core.bpf_jit_harden and kernel.kptr_restrict hide them");
}

static int costliest_first(const void *left, const void *right)
{
	const struct profile *a = left, *b = right;

	return compare(b->samples, a->samples) ?: strcmp(a->prog, b->prog);
}

void sampler__summarize(const struct sampler *sampler, struct profiles *profiles)
{
	const struct event_info *event = &sampler->events.sampled->info;
	struct summary summary = { sampler, .profiles = profiles };
	size_t nr = sampler->progs.all.nr;

	profiles__init(profiles, event->name, event_info__is_clock(event) ? "ns" : "", false);
	find_callers(&summary);
	for (size_t i = 0; i < nr; i++)
		add_prog(&summary, sampler->progs.all.items[i], &summary.callers[i]);
	vec__for_each(&profiles->all, profile)
		settle(&summary, profile);
	note_losses(sampler, profiles);
	vec__sort(&profiles->all, costliest_first);

	for (size_t i = 0; i < nr; i++)
		vec__free(&summary.callers[i]);
	free(summary.callers);
	vec__for_each(&summary.bases, basis)
		vec__free(&basis->progs);
	vec__free(&summary.bases);
}

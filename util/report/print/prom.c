// SPDX-License-Identifier: GPL-2.0-only
#include "report/print/prom.h"

#include <math.h>

#include "base/text.h"

/* An event under one set of labels. */
struct total {
	double value; /* before event->scale */
	bool counted; /* at some time; until then there is no series, rather than a wrong 0 */
	bool partial; /* at some time it was estimated or missed */
	bool has_fraction;
	double fraction; /* the least of the latest report's members, since an idle one has 1 */
};

struct label_set {
	char *labels; /* as printed, so that no two sets can print alike */
	bool has_runs;
	int members; /* in the latest report */
	double seen_at;
	u64 skipped;
	struct memory_sum memory; /* of the members */
	struct total totals[];	  /* by event index */
};

enum family {
	RUNS,
	RUN_SECONDS,
	EVENTS,
	EVENT_SECONDS,
	EVENT_BYTES,
	EVENT_JOULES,
	MEASURED,
	SKIPPED,
	PROGRAMS,
	PROGRAM_BYTES,
	MAP_BYTES,
	MEMORY_BYTES,
	NR_FAMILIES
};

static const struct {
	const char *name;
	const char *help;
} families[] = {
	[RUNS] = { "perf_bpf_runs_total", "Runs of BPF programs." },
	[RUN_SECONDS] = { "perf_bpf_run_seconds_total", "Time spent in BPF programs." },
	[EVENTS] = { "perf_bpf_events_total", "Events counted." },
	[EVENT_SECONDS] = { "perf_bpf_event_seconds_total", "Time counted by an event." },
	[EVENT_BYTES] = { "perf_bpf_event_bytes_total", "Bytes counted by an event." },
	[EVENT_JOULES] = { "perf_bpf_event_joules_total", "Energy counted by an event." },
	[MEASURED] = { "perf_bpf_measured_ratio",
		       "Share of the last interval that was measured, the least of any copy." },
	[SKIPPED] = { "perf_bpf_skipped_runs_total",
		      "Runs that the kernel left out to avoid recursion." },
	[PROGRAMS] = { "perf_bpf_programs", "Programs loaded during the last interval." },
	[PROGRAM_BYTES] = { "perf_bpf_program_bytes", "Memory of the programs' code." },
	[MAP_BYTES] = { "perf_bpf_map_bytes", "Memory of the maps that the programs use." },
	[MEMORY_BYTES] = { "perf_bpf_memory_bytes",
			   "Memory of all programs and their maps, with each map counted once." },
};

const char *const prom_label_names[NR_PROM_LABELS] = { "owner", "hook", "device" };

/* Where an event goes, and what turns its counts into that family's base unit. */
struct conversion {
	enum family family;
	double factor;
};

static struct conversion conversion_of(const struct event_info *event)
{
	static const struct {
		const char *unit;
		struct conversion to;
	} units[] = {
		{ "ns", { EVENT_SECONDS, 1e-9 } }, { "msec", { EVENT_SECONDS, 1e-3 } },
		{ "Bytes", { EVENT_BYTES, 1 } },   { "MiB", { EVENT_BYTES, 1 << 20 } },
		{ "Joules", { EVENT_JOULES, 1 } },
	};

	if (event->id == TOOL_EVENT(RUN_CNT))
		return (struct conversion){ RUNS, 1 };
	if (event->id == TOOL_EVENT(RUN_TIME))
		return (struct conversion){ RUN_SECONDS, 1e-9 };
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (streq(event->unit, units[i].unit))
			return (struct conversion){ units[i].to.family,
						    units[i].to.factor * event->scale };
	}
	return (struct conversion){ EVENTS, event->scale };
}

/* The format can escape a line feed, and no other control character: those read \xNN. */
static char *quote(const char *value)
{
	char *quoted = xcalloc(strlen(value) + 1, strlen("\\\\xNN"));
	__free char *copy = xstrdup(value);
	char *out = quoted;

	for (char *rest = copy; rest;) {
		__free char *line = text__printable(strsep(&rest, "\n"));

		for (const char *in = line; *in; in++) {
			if (*in == '\\' || *in == '"')
				*out++ = '\\';
			*out++ = *in;
		}
		if (rest)
			out = stpcpy(out, "\\n");
	}
	return quoted;
}

static void add_label(char **labels, const char *name, const char *value)
{
	__free char *quoted = quote(value);

	text__append(labels, ",", "%s=\"%s\"", name, quoted);
}

/* None of them has a pid or an id, which would make new series at each restart. */
static void add_details(const struct prom *prom, char **labels, const struct prog_details *details)
{
	const char *const values[NR_PROM_LABELS] = {
		[PROM_OWNER] = details->owner && details->owner->id ? details->owner->name : NULL,
		[PROM_HOOK] = details->hook,
		[PROM_DEVICE] = details->device,
	};

	for (int i = 0; i < NR_PROM_LABELS; i++) {
		if (prom->labels[i])
			add_label(labels, prom_label_names[i], values[i] ?: "");
	}
}

static char *labels_of(const struct prom *prom, const struct row_group *group)
{
	static const char *const subjects[] = {
		[SUBJECT_PROG] = "name",
		[SUBJECT_THREAD] = "thread",
		[SUBJECT_CGROUP] = "cgroup",
		[SUBJECT_OWNER] = "owner",
	};
	const struct subject *subject = group->subject;
	char *labels = NULL;

	if (subject->kind != SUBJECT_WHOLE)
		add_label(&labels, subjects[subject->kind], subject->name);
	if (subject->kind == SUBJECT_PROG) {
		add_label(&labels, "type", subject->type);
		add_details(prom, &labels, &subject->details);
	}
	if (prom->func)
		add_label(&labels, "func", prom->func);
	if (*group->cpus.label)
		add_label(&labels, cpu_grouping__name(prom->layout->grouping), group->cpus.label);
	return labels ?: xstrdup("");
}

static struct label_set *label_set_of(struct prom *prom, const struct row_group *group)
{
	__free char *labels = labels_of(prom, group);
	size_t at = vec__bisect(&prom->sets, it, strcmp((*it)->labels, labels) < 0);
	struct label_set *set;

	if (at < prom->sets.nr && streq(prom->sets.items[at]->labels, labels))
		return prom->sets.items[at];
	set = xcalloc(1, sizeof(*set) + prom->layout->nr_events * sizeof(set->totals[0]));
	set->labels = take_ptr(labels);
	*vec__insert(&prom->sets, at) = set;
	return set;
}

/* An event that was asked for twice would be a series that appears twice. */
static bool is_repeated(const struct row_group *group, int index)
{
	const struct event_info *event = group->rows[index].event;

	for (const struct row *row = group->rows; row < &group->rows[index]; row++) {
		if (row->state != ROW_ABSENT &&
		    (event_info__is_run_stat(event) ? row->event->id == event->id :
						      streq(row->event->name, event->name)))
			return true;
	}
	return false;
}

static void add_group(struct prom *prom, const struct report *report, const struct row_group *group)
{
	struct label_set *set = label_set_of(prom, group);

	set->has_runs |= group->has_runs;
	set->members++;
	set->seen_at = prom->now;
	if (prom->layout->grouping == CPUS_TOGETHER) {
		memory_sum__add(&set->memory, group->subject);
		memory_sum__add(&prom->memory, group->subject);
	}
	for (int i = 0; i < prom->layout->nr_events; i++) {
		const struct row *row = &group->rows[i];
		struct total *total = &set->totals[i];
		double fraction = row->state == ROW_COUNTED ? row__fraction(row) : 0;

		if (row->state == ROW_ABSENT || is_repeated(group, i))
			continue;
		/* Probes read the clock only when they are asked to. */
		if (row->state != ROW_COUNTED && !row_group__shows(report, group, row))
			continue;
		total->counted |= row->state == ROW_COUNTED;
		total->value += row->value;
		total->partial |= fraction < 1;
		total->fraction = take(total->has_fraction, true) ? MIN(total->fraction, fraction) :
								    fraction;
		if (row->event->id == TOOL_EVENT(RUN_CNT))
			set->skipped += (u64)row->skipped;
	}
}

static void label_set__free(struct label_set *set)
{
	memory_sum__exit(&set->memory);
	free(set->labels);
	free(set);
}

/* The time before which a set must have been last seen to be dropped. */
static double cutoff(struct prom *prom)
{
	VEC(double) gone = {};
	double time = prom->now - PROM_KEPT_FOR;
	size_t limit;

	vec__for_each(&prom->sets, set) {
		if (!(*set)->members)
			*vec__push(&gone) = (*set)->seen_at;
	}
	prom->most_present = MAX(prom->most_present, prom->sets.nr - gone.nr);
	limit = MAX(prom->most_present, PROM_KEPT_LEAST);
	if (gone.nr > limit) {
		vec__sort(&gone, compare_doubles);
		time = MAX(time, nextafter(gone.items[gone.nr - limit - 1], INFINITY));
	}
	vec__free(&gone);
	return time;
}

static void drop_old_sets(struct prom *prom)
{
	double oldest = cutoff(prom);

	vec__remove_if(&prom->sets, set, !(*set)->members && (*set)->seen_at < oldest,
		       label_set__free(*set));
}

void prom__add(struct prom *prom, const struct report *report)
{
	prom->layout = report->layout;
	prom->now += report->elapsed;
	memory_sum__exit(&prom->memory);
	vec__for_each(&prom->sets, at) {
		struct label_set *set = *at;

		set->members = 0;
		memory_sum__exit(&set->memory);
		for (int i = 0; i < prom->layout->nr_events; i++)
			set->totals[i].has_fraction = false;
	}
	/* Not ->shown: a thread that is idle has not gone, and its totals must stay. */
	vec__for_each(&report->groups, group)
		add_group(prom, report, *group);
	drop_old_sets(prom);
}

struct writer {
	FILE *out;
	enum family family;
	bool introduced;
};

/* @event is a label, or "". */
static void print_sample(struct writer *writer, const char *labels, const char *event, double value)
{
	const char *name = families[writer->family].name;

	if (!writer->introduced)
		fprintf(writer->out, "# HELP %s %s\n# TYPE %s %s\n", name,
			families[writer->family].help, name,
			strstr(name, "_total") ? "counter" : "gauge");
	writer->introduced = true;
	if (*labels || *event)
		fprintf(writer->out, "%s{%s%s%s} ", name, labels, *labels && *event ? "," : "",
			event);
	else
		fprintf(writer->out, "%s ", name);

	if (value < 0x1p63 && value == floor(value))
		fprintf(writer->out, "%llu\n", (u64)value);
	else
		fprintf(writer->out, "%.9f\n", value);
}

static void print_event(const struct prom *prom, struct writer *writer, int index)
{
	const struct event_info *event = prom->layout->events[index];
	struct conversion to = conversion_of(event);
	__free char *label = NULL;

	if (writer->family != MEASURED && writer->family != to.family)
		return;
	if (writer->family == MEASURED || !event_info__is_run_stat(event))
		add_label(&label, "event", event->name);
	if (event->estimated)
		add_label(&label, "estimated", "true");

	vec__for_each(&prom->sets, set) {
		const struct total *total = &(*set)->totals[index];
		const char *labels = (*set)->labels;

		if (writer->family == to.family && total->counted)
			print_sample(writer, labels, label ?: "", total->value * to.factor);
		else if (writer->family == MEASURED && total->partial && total->has_fraction)
			print_sample(writer, labels, label, total->fraction);
	}
}

void prom__print(const struct prom *prom, FILE *out)
{
	for (enum family family = 0; prom->layout && family < NR_FAMILIES; family++) {
		struct writer writer = { out, family, false };

		for (int i = 0; i < prom->layout->nr_events; i++)
			print_event(prom, &writer, i);
		vec__for_each(&prom->sets, at) {
			const struct label_set *set = *at;

			if (set->has_runs && family == SKIPPED)
				print_sample(&writer, set->labels, "", (double)set->skipped);
			else if (set->has_runs && family == PROGRAMS &&
				 prom->layout->split != SUBJECT_OWNER)
				print_sample(&writer, set->labels, "", set->members);
			else if (set->memory.progs && family == PROGRAM_BYTES)
				print_sample(&writer, set->labels, "", (double)set->memory.progs);
			else if (set->memory.progs && family == MAP_BYTES)
				print_sample(&writer, set->labels, "", (double)set->memory.maps);
		}
		if (prom->memory.progs && family == MEMORY_BYTES)
			print_sample(&writer, "", "",
				     (double)(prom->memory.progs + prom->memory.maps));
	}
}

void prom__exit(struct prom *prom)
{
	vec__free_all(&prom->sets, label_set__free);
	memory_sum__exit(&prom->memory);
}

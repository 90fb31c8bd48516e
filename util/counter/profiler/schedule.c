// SPDX-License-Identifier: GPL-2.0-only
#include "counter/profiler/schedule.h"

#include "base/log.h"
#include "event/pmu.h"

/* Events that are on the PMU of one CPU of each kind, to see whether more will fit. */
struct pmu_fit {
	int cpus[EVSEL_MAX_PARTS]; /* by kind of core; -1 if the target has none */
	int fds[PROBE_EVENTS * EVSEL_MAX_PARTS];
	int nr_fds;
};

int schedule__add(struct schedule *schedule, const struct evsel *evsel)
{
	struct schedule_event *event;

	if (schedule->nr_events == PROBE_EVENTS)
		return pr_err(-E2BIG,
			      "at most %d events can be counted for a program at once" HINT
			      "split them over several measurements",
			      PROBE_EVENTS);
	event = &schedule->events[schedule->nr_events];
	event->evsel = evsel;
	event->batch = -1;
	event->fds = xcalloc(schedule->cpus->nr, sizeof(*event->fds));
	memset(event->fds, -1, schedule->cpus->nr * sizeof(*event->fds));
	return schedule->nr_events++;
}

void schedule__exit(struct schedule *schedule)
{
	for (int i = 0; i < schedule->nr_events; i++) {
		for (int cpu = 0; cpu < schedule->cpus->nr; cpu++)
			close_fd(&schedule->events[i].fds[cpu]);
		free(schedule->events[i].fds);
	}
	schedule->nr_events = 0;
}

static void pmu_fit__shrink(struct pmu_fit *pmu_fit, int nr_fds)
{
	while (pmu_fit->nr_fds > nr_fds)
		close_fd(&pmu_fit->fds[--pmu_fit->nr_fds]);
}

static bool pmu_fit__pin(struct pmu_fit *pmu_fit, const struct evsel *evsel, int cpu)
{
	struct event_site site = event_site(evsel__part_on(evsel, cpu), cpu, -1);
	struct event_count count;
	int fd;

	if (site.part < 0)
		return true;
	site.pinned = true;
	fd = pmu_fit->fds[pmu_fit->nr_fds++] = evsel__open(evsel, &site);
	return fd >= 0 && !event_fd__enable(fd) && !event_fd__read(fd, &count);
}

static bool is_hardware_of(const struct schedule_event *event, const struct evsel *leader)
{
	return event->evsel->class == EVSEL_CORE && (!leader || event->evsel->leader == leader);
}

/* Adds all hardware events of a group, or none. */
static bool pmu_fit__add(struct pmu_fit *pmu_fit, const struct schedule *schedule,
			 const struct evsel *leader)
{
	int before = pmu_fit->nr_fds;

	for (int i = 0; i < schedule->nr_events; i++) {
		for (int kind = 0; kind < EVSEL_MAX_PARTS; kind++) {
			if (!is_hardware_of(&schedule->events[i], leader) ||
			    pmu_fit->cpus[kind] < 0 ||
			    pmu_fit__pin(pmu_fit, schedule->events[i].evsel, pmu_fit->cpus[kind]))
				continue;
			pmu_fit__shrink(pmu_fit, before);
			return false;
		}
	}
	return true;
}

/* Picks, for each kind of core, the first CPU that has a free counter for @evsel. */
static void pmu_fit__init(struct pmu_fit *pmu_fit, const struct schedule *schedule,
			  const struct evsel *evsel)
{
	bool has_room[EVSEL_MAX_PARTS] = {};

	memset(pmu_fit->cpus, -1, sizeof(pmu_fit->cpus));
	for_each_cpu(schedule->cpus, cpu) {
		int kind = pmu__core_kind(cpu);

		if (has_room[kind])
			continue;
		pmu_fit->cpus[kind] = cpu;
		has_room[kind] = pmu_fit__pin(pmu_fit, evsel, cpu);
		pmu_fit__shrink(pmu_fit, 0);
	}
}

static void starve(struct schedule_event *event)
{
	const struct evsel *evsel = event->evsel;

	event->starved = true;
	pr_note("%s is not counted: no hardware counter is free for it%s" HINT
		"stop the tools that hold pinned events; the NMI watchdog is one "
		"(sysctl kernel.nmi_watchdog=0)",
		evsel->info.name, evsel->leader == evsel ? "" : " beside the rest of its group");
}

/* Finds room for a group: beside the events that are on the PMU, or else at the start of a new batch. */
static bool fit_group(struct schedule *schedule, struct pmu_fit *pmu_fit,
		      const struct evsel *leader, int *next_slot)
{
	if (!pmu_fit->nr_fds || !pmu_fit__add(pmu_fit, schedule, leader)) {
		pmu_fit__shrink(pmu_fit, 0);
		if (!pmu_fit__add(pmu_fit, schedule, leader))
			return false;
		schedule->nr_batches++;
		*next_slot = 0;
	}
	return true;
}

/* Interrupts land in a slot in proportion to its width, and matter most to an exact event. */
static void put_innermost(struct schedule *schedule, struct schedule_event *event)
{
	for (int i = 0; i < schedule->nr_events; i++) {
		if (schedule->events[i].batch == event->batch && !schedule->events[i].slot)
			schedule->events[i].slot = event->slot;
	}
	event->slot = 0;
}

void schedule__make(struct schedule *schedule)
{
	struct schedule_event *end = schedule->events + schedule->nr_events;
	const struct evsel *group = NULL;
	struct pmu_fit pmu_fit = {};
	bool fits = false;
	int slot = 0;

	for (struct schedule_event *event = schedule->events; event < end; event++) {
		if (!is_hardware_of(event, NULL))
			continue;
		if (!group)
			pmu_fit__init(&pmu_fit, schedule, event->evsel);
		if (event->evsel->leader != group)
			fits = fit_group(schedule, &pmu_fit, event->evsel->leader, &slot);
		group = event->evsel->leader;
		if (!fits) {
			starve(event);
			continue;
		}
		event->batch = schedule->nr_batches - 1;
		event->slot = slot++;
		schedule->nr_slots = MAX(schedule->nr_slots, slot);
		if (event->evsel->info.id == HARDWARE_EVENT(INSTRUCTIONS))
			put_innermost(schedule, event);
	}
	pmu_fit__shrink(&pmu_fit, 0);
	schedule->nr_batches = MAX(schedule->nr_batches, 1);

	/* In the outer slots, where the cost of reading them stays out of the hardware events. */
	for (struct schedule_event *event = schedule->events; event < end; event++) {
		if (!is_hardware_of(event, NULL))
			event->slot = schedule->nr_slots++;
	}
}

int schedule__fd(const struct schedule *schedule, int cpu, int batch, int slot)
{
	int filler = -1;

	for (int i = 0; i < schedule->nr_events; i++) {
		const struct schedule_event *event = &schedule->events[i];

		if (!schedule__in_batch(event, batch) || event->fds[cpu] < 0)
			continue;
		if (event->slot == slot)
			return event->fds[cpu];
		filler = event->fds[cpu];
	}
	return filler;
}

int schedule__install(const struct schedule *schedule, const struct probe_template *template,
		      int cpu)
{
	for (int batch = 0; batch < schedule->nr_batches; batch++) {
		for (int slot = 0; slot < schedule->nr_slots; slot++) {
			int err = probe_template__set_event(
				template, schedule__base(schedule, cpu, batch) + slot,
				schedule__fd(schedule, cpu, batch, slot));

			if (err)
				return pr_err(system_error(err),
					      "cannot give the probes an event of CPU %d: %s", cpu,
					      strerror(-err));
		}
	}
	return 0;
}

/* An event that fails to start shows as runs that could not be read. */
void schedule__switch(const struct schedule *schedule, int batch, int cpu, int (*flip)(int fd))
{
	for (int i = 0; i < schedule->nr_events; i++) {
		const struct schedule_event *event = &schedule->events[i];

		if (schedule__in_batch(event, batch) && event->fds[cpu] >= 0)
			flip(event->fds[cpu]);
	}
}

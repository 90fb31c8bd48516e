// SPDX-License-Identifier: GPL-2.0-only
/* Plain counting of tasks, cgroups and CPUs: an fd for each event, subject and CPU. */
#include "base/clock.h"
#include "base/log.h"
#include "counter/bpf_counter.h"
#include "model/doubts.h"

/* More CPU time than this, beyond half of all, was not simply spent before the exec. */
#define UNCOUNTED_LEAST (20 * NSEC_PER_MSEC)

/* An event for one subject on one CPU, or for one task everywhere. */
struct slot {
	struct subject *subject;
	int cpu;
	int fds[EVSEL_MAX_PARTS];
	struct event_count latest[EVSEL_MAX_PARTS];
	struct event_count retired; /* by fds that died with their CPU or cgroup */
	bool lost;		    /* it is pinned, and found no counter */
};

struct plain_counter {
	VEC(struct slot) slots;
	bool enabled;
};

struct plain_set {
	struct counter_set set;
	u64 earlier_time; /* the CPU time of our children before the command */
};

static int plain__load(struct bpf_counter *counter)
{
	counter->set->scope = OPEN_ON_TARGET;
	counter->priv = xcalloc(1, sizeof(struct plain_counter));
	return 0;
}

static struct slot *slot_for(struct plain_counter *plain, const struct opened_event *event)
{
	struct slot *slot;

	/* At the start, only the parts of one event share a slot, and they come in a row. */
	for (size_t i = plain->slots.nr; i--;) {
		slot = &plain->slots.items[i];
		if (slot->subject == event->subject && slot->cpu == event->cpu)
			return slot;
		if (!plain->enabled)
			break;
	}
	slot = vec__push(&plain->slots);
	slot->subject = event->subject;
	slot->cpu = event->cpu;
	memset(slot->fds, -1, sizeof(slot->fds));
	return slot;
}

static void add_count(struct event_count *sum, const struct event_count *count)
{
	sum->value += count->value;
	sum->enabled += count->enabled;
	sum->running += count->running;
}

static int plain__install_pe(struct bpf_counter *counter, const struct opened_event *event)
{
	struct plain_counter *plain = counter->priv;
	struct slot *slot = slot_for(plain, event);
	struct event_count *latest = &slot->latest[event->part];
	int *fd = &slot->fds[event->part];

	if (*fd >= 0) {
		event_fd__read(*fd, latest);
		add_count(&slot->retired, latest);
		memset(latest, 0, sizeof(*latest));
		close(*fd);
	}
	*fd = event->fd;
	if (!plain->enabled)
		return 0;
	if (counter->set->target->cpus.at[event->cpu].arrived)
		pr_note("CPU %d has come online and is counted from now on; what it did in up to 0.1 s "
			"before is missing",
			event->cpu);
	return event_fd__enable(*fd) ? pr_errno("cannot start %s", counter->evsel->info.name) : 0;
}

static int switch_all(struct bpf_counter *counter, int (*flip)(int fd))
{
	struct plain_counter *plain = counter->priv;

	vec__for_each(&plain->slots, slot) {
		for (int i = 0; i < EVSEL_MAX_PARTS; i++) {
			if (slot->fds[i] >= 0 && flip(slot->fds[i]))
				return pr_errno("cannot switch %s", counter->evsel->info.name);
		}
	}
	return 0;
}

static int plain__enable(struct bpf_counter *counter)
{
	const struct counter_set *set = counter->set;
	struct plain_counter *plain = counter->priv;

	plain->enabled = true;
	if (set->target->kind == TARGET_COMMAND && !set->config->delayed)
		return 0;
	return switch_all(counter, event_fd__enable);
}

static int plain__disable(struct bpf_counter *counter)
{
	return switch_all(counter, event_fd__disable);
}

static int read_slot(struct slot *slot, const struct evsel *evsel, struct counts *counts)
{
	struct event_count sum = slot->retired;
	u64 longest = 0;

	for (int i = 0; i < EVSEL_MAX_PARTS; i++) {
		int err = slot->fds[i] < 0 ? 0 : event_fd__read(slot->fds[i], &slot->latest[i]);

		if (err && err != -EBUSY)
			return pr_errno("cannot read %s", evsel->info.name);
		slot->lost |= err;
		add_count(&sum, &slot->latest[i]);
		longest = MAX(longest, slot->latest[i].enabled);
	}
	if (slot->lost)
		pr_note("%s is not counted: it is pinned, and no counter was free" HINT
			"drop the :D, or stop the other users of pinned events",
			evsel->info.name);

	/* On a hybrid CPU all parts are enabled all the time, and take turns as the task moves. */
	counts->value = sum.value;
	counts->enabled = slot->retired.enabled + longest;
	counts->running = MIN(sum.running, counts->enabled);
	/* Time on another kind of core is no gap in an event that is meant for one kind. */
	if (slot->cpu < 0 && evsel->info.core_pmu)
		counts->enabled = counts->running;
	return 0;
}

static int plain__read(struct bpf_counter *counter, struct readings *readings)
{
	struct plain_counter *plain = counter->priv;

	vec__for_each(&plain->slots, slot) {
		struct reading *reading = readings__add(readings, slot->subject, slot->cpu,
							counter->evsel->info.index);
		int err = read_slot(slot, counter->evsel, &reading->counts);

		if (err)
			return err;
		reading->unmeasurable = slot->lost;
	}
	return 0;
}

static void plain__destroy(struct bpf_counter *counter)
{
	struct plain_counter *plain = counter->priv;

	vec__for_each(&plain->slots, slot) {
		for (int i = 0; i < EVSEL_MAX_PARTS; i++)
			close_fd(&slot->fds[i]);
	}
	vec__free(&plain->slots);
	free(plain);
}

static u64 time_of_children(const struct target *target)
{
	struct task_times times = tasks__child_times(target->command_pid);

	return times.user + times.sys;
}

static int plain__start(struct counter_set *set)
{
	if (set->target->kind == TARGET_COMMAND)
		container_of(set, struct plain_set, set)->earlier_time =
			time_of_children(set->target);
	return 0;
}

/* The kernel takes its counters away from a task that gains privileges, and tells nobody. */
static void plain__finish(struct counter_set *set)
{
	const struct plain_counter *plain = set->counters.items[0].priv;
	const struct target *target = set->target;
	u64 used, counted = 0;

	if (target->kind != TARGET_COMMAND || target->config->no_inherit || set->config->delayed ||
	    !plain->slots.nr)
		return;
	used = time_of_children(target) - container_of(set, struct plain_set, set)->earlier_time;
	for (int i = 0; i < EVSEL_MAX_PARTS; i++)
		counted = MAX(counted, plain->slots.items[0].latest[i].enabled);
	if (used > 2 * counted + UNCOUNTED_LEAST)
		pr_doubt(
			NULL, DOUBT_OTHER,
			"only %llu of the command's %llu ms on a CPU were counted: the kernel stops counting a task that runs a set-user-ID program such as sudo" HINT
			"run perf-bpf itself as that user, or count with -a",
			counted / NSEC_PER_MSEC, used / NSEC_PER_MSEC);
}

const struct counter_backend perf_event_backend = {
	.name = "perf_event",
	.ops = {
		.load = plain__load,
		.enable = plain__enable,
		.disable = plain__disable,
		.read = plain__read,
		.install_pe = plain__install_pe,
		.destroy = plain__destroy,
	},
	.set_size = sizeof(struct plain_set),
	.start = plain__start,
	.finish = plain__finish,
};

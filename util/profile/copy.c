// SPDX-License-Identifier: GPL-2.0-only
#include "profile/copy.h"

/* The two sets may have their events in different orders. */
static void copy_values(const struct profiles *to, u64 *copy, const struct profiles *from,
			const u64 *values)
{
	for (int i = 0; i < to->nr_events; i++) {
		int position = profiles__find_event(from, to->events[i].name);

		copy[i] = position < 0 ? 0 : values[position];
	}
}

/* With @frames, two stacks may become alike. They stay apart, since only their sums are used. */
static struct stacks copy_stacks(struct profiles *to, const struct profiles *from,
				 const struct stacks *stacks, const u32 *frames)
{
	struct stacks copy = {};

	vec__for_each(&stacks->nodes, node) {
		const struct frame *old = profiles__frame(from, node->frame);
		u32 frame = frames ? frames[node->frame] : frames__intern(&to->frames, *old);
		u32 at = stacks__add(&copy, node->parent, frame);

		copy_values(to, copy.nodes.items[at].values, from, node->values);
		copy.nodes.items[at].calls = node->calls;
	}
	return copy;
}

struct profile profile__copy(struct profiles *to, const struct profiles *from,
			     const struct profile *profile, const u32 *frames)
{
	struct profile copy = { xstrdup(profile->prog), xstrdup(profile->scenario), profile->runs,
				profile->samples, .unmeasured = profile->unmeasured };

	copy_values(to, copy.empty, from, profile->empty);
	copy.stacks = copy_stacks(to, from, &profile->stacks, frames);
	copy.cgroups = copy_stacks(to, from, &profile->cgroups, frames);
	return copy;
}

static void start_like(struct profiles *profiles, const struct profiles *like)
{
	if (profiles->nr_events)
		return;
	*profiles = (struct profiles){ .exact = like->exact };
	for (int i = 0; i < like->nr_events; i++)
		profiles__add_event(profiles, like->events[i].name, like->events[i].unit);
}

void profiles__add_copy(struct profiles *to, const struct profiles *from,
			const struct profile *profile, const char *scenario)
{
	struct profile copy;

	start_like(to, from);
	copy = profile__copy(to, from, profile, NULL);
	free(take(copy.scenario, xstrdup(scenario)));
	vec__for_each(&profile->maps, size)
		map_usages__set(&copy.maps, size);
	vec__for_each(&profile->notes, note)
		notes__add(&copy.notes, "%s", *note);
	*vec__push(&to->all) = copy;
}

static void add_work(struct profiles *profiles, const char *scenario, const struct profiles *work,
		     const struct profile *from)
{
	struct profile *to = profiles__find(profiles, scenario, from->prog) ?:
				     profiles__add(profiles, scenario, from->prog);
	int event = profiles__find_event(profiles, work->events[0].name);
	__free u32 *copies = xcalloc(from->stacks.nodes.nr + 1, sizeof(*copies));

	for (size_t i = 0; i < from->stacks.nodes.nr; i++) {
		const struct stack_node *node = &from->stacks.nodes.items[i];
		u32 frame = frames__intern(&profiles->frames, *profiles__frame(work, node->frame));
		u32 parent = node->parent == STACK_NONE ? STACK_NONE : copies[node->parent];

		copies[i] = stacks__find_or_add(&to->stacks, parent, frame);
		to->stacks.nodes.items[copies[i]].values[event] = node->self * MAX(to->runs, 1);
	}
	vec__for_each(&from->notes, note)
		notes__add(&to->notes, "%s", *note);
}

void profiles__add_work(struct profiles *profiles, const struct profiles *work,
			const char *scenario)
{
	if (!work->all.nr)
		return;
	start_like(profiles, work);
	if (profiles__find_event(profiles, work->events[0].name) < 0)
		profiles__add_event(profiles, work->events[0].name, "");
	vec__for_each(&work->all, from)
		add_work(profiles, scenario ?: from->scenario, work, from);
}

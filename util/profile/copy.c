// SPDX-License-Identifier: GPL-2.0-only
#include "profile/copy.h"

/* The two may have their events in different orders. */
static void copy_values(const struct profiles *to, u64 *copy, const struct profiles *from,
			const u64 *values)
{
	for (int i = 0; i < to->nr_events; i++) {
		int position = profiles__find_event(from, to->events[i].name);

		copy[i] = position < 0 ? 0 : values[position];
	}
}

void profiles__add_copy(struct profiles *to, const struct profiles *from,
			const struct profile *profile, const char *scenario)
{
	struct profile *copy;

	if (!to->nr_events)
		profiles__init_like(to, from);
	copy = profiles__add(to, scenario, profile->prog);
	copy->runs = profile->runs;
	copy_values(to, copy->empty, from, profile->empty);
	copy->unmeasured = profile->unmeasured;
	vec__for_each(&profile->maps, size)
		map_usages__set(&copy->maps, size);
	vec__for_each(&profile->notes, note)
		notes__add(&copy->notes, "%s", *note);
	vec__for_each(&profile->stacks.nodes, node) {
		u32 frame = frames__intern(&to->frames, *profiles__frame(from, node->frame));
		u32 at = stacks__add(&copy->stacks, node->parent, frame);

		copy_values(to, copy->stacks.nodes.items[at].values, from, node->values);
		copy->stacks.nodes.items[at].calls = node->calls;
	}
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
	if (!profiles->nr_events)
		profiles__init_like(profiles, work);
	if (profiles__find_event(profiles, work->events[0].name) < 0)
		profiles__add_event(profiles, work->events[0].name, "");
	vec__for_each(&work->all, from)
		add_work(profiles, scenario ?: from->scenario, work, from);
}

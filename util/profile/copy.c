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

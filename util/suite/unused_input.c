// SPDX-License-Identifier: GPL-2.0-only
/* Finds packets and members of a context that no program would be given. */
#include "suite/input_reader.h"

static void add_prog(struct input_users *users, const struct objects *objects, const char *name)
{
	const struct bpf_program *prog = objects__find_prog(objects, name, NULL);

	users->first = users->first ?: bpf_program__name(prog);
	users->types |= 1ULL << bpf_program__type(prog);
}

void input_users__add(struct input_users *users, const struct objects *objects,
		      const struct scenario *scenario, const struct setup *setup)
{
	if (setup && setup->prog) {
		add_prog(users, objects, setup->prog);
		return;
	}
	users->unknown |= !scenario->progs.nr;
	vec__for_each(&scenario->progs, name)
		add_prog(users, objects, *name);
	for (size_t i = 0; !setup && i < scenario->setups.nr; i++)
		input_users__add(users, objects, scenario, &scenario->setups.items[i]);
}

/* @member is NULL for packets. */
static bool is_taken(const struct input_users *users, const char *member)
{
	for (u64 left = users->types; left; left &= left - 1) {
		const struct prog_type_info *type_info =
			prog_type_info__find(__builtin_ctzll(left));

		if (member && prog_type_info__takes(type_info, member))
			return true;
		if (!member && type_info->input != INPUT_ZEROES)
			return true;
	}
	return users->unknown || !users->first;
}

int input_users__check(const struct input_users *users, const struct node *mapping)
{
	const struct node *packets = input__find(mapping);

	if (packets && !is_taken(users, NULL)) {
		log__at_node(packets);
		return pr_err(-EINVAL,
			      "a test run of %s cannot be given a packet" HINT
			      "its input is its context, as in ctx: {args: [1, 2]}",
			      users->first);
	}
	node__for_each(node__get(mapping, "ctx"), members) {
		vec__for_each(&members->items, item) {
			log__at_node(item->key);
			if (!is_taken(users, item->key->text))
				return pr_err(-EINVAL, "a test run of %s cannot be given '%.64s'",
					      users->first, item->key->text);
		}
	}
	return 0;
}

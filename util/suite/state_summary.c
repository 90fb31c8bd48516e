// SPDX-License-Identifier: GPL-2.0-only
#include "suite/state_summary.h"

#include "base/hash.h"
#include "base/text.h"

static void state_tally__add(struct state_tally *tally, struct state_tally more)
{
	tally->nr += more.nr;
	tally->checksum += more.checksum;
}

void state_tally__count(struct state_tally *tally, size_t nr, const char *name, u64 checksum)
{
	state_tally__add(tally, (struct state_tally){ nr, hash__pair(hash__text(name), checksum) });
}

/* The checksum stands for the names that do not fit. */
static void add_names(struct state_summary *summary, const char *names)
{
	size_t len = strlen(summary->overridden_names);

	if (*names)
		snprintf(summary->overridden_names + len, sizeof(summary->overridden_names) - len,
			 "%s%s", len ? " " : "", names);
}

void state_summary__add_overridden(struct state_summary *summary, const char *name, u64 checksum)
{
	state_tally__count(&summary->overridden, 1, name, checksum);
	add_names(summary, name);
}

static struct state_tally tally_setups(const struct scenario *scenario)
{
	u64 sum = HASH_START;

	vec__for_each(&scenario->setups, setup) {
		const struct input *input = &setup->input;

		sum = hash__pair(sum, hash__text(setup->prog ?: "") + setup->feed);
		sum = hash__pair(sum, input->packets ? input->packets->checksum : 0);
		if (input->has_context)
			sum = hash__add(sum, &input->context, sizeof(input->context));
	}
	return (struct state_tally){ scenario->setups.nr, sum };
}

static void describe_tally(char **text, struct state_tally tally, const char *one, const char *many)
{
	if (tally.nr)
		text__append(text, ", ", "%zu %s (%08x)", tally.nr, tally.nr == 1 ? one : many,
			     tally.checksum);
}

char *state_summary__describe(const struct state_summary layers[NR_LAYERS],
			      const struct scenario *scenario)
{
	struct state_summary sum = {};
	char *text = NULL;

	for (int i = 0; i < NR_LAYERS; i++) {
		state_tally__add(&sum.variables, layers[i].variables);
		state_tally__add(&sum.entries, layers[i].entries);
		state_tally__add(&sum.sizes, layers[i].sizes);
		state_tally__add(&sum.overridden, layers[i].overridden);
		add_names(&sum, layers[i].overridden_names);
	}
	describe_tally(&text, sum.variables, "variable", "variables");
	describe_tally(&text, sum.entries, "map entry", "map entries");
	describe_tally(&text, sum.sizes, "map size", "map sizes");
	text = text ?: xstrdup("as compiled");
	describe_tally(&text, tally_setups(scenario), "set-up", "set-ups");
	if (scenario->has_clock)
		text__append(&text, ", ", "clock %llu", scenario->clock);
	if (sum.overridden.nr) {
		__free char *names = text__utf8(sum.overridden_names);

		text__append(&text, ", ", "overriding the defaults of %s (%08x)", names,
			     sum.overridden.checksum);
	}
	return text;
}

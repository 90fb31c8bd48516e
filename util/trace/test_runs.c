// SPDX-License-Identifier: GPL-2.0-only
#include "trace/test_runs.h"

#include <math.h>

#include "base/log.h"
#include "trace/attribute.h"
#include "vm/tap.h"

/* How far the clock may be off when an estimate of the timer's interrupts is taken off it. */
#define TICKED_TOLERANCE 0.002

/* The tables show no more decimals than this. */
#define VISIBLE_DIFFERENCE 0.005

json_t *test_runs__to_json(const struct test_runs *runs)
{
	return json_pack("[o o i i o o f b f f]", json__text(runs->prog),
			 json__text(runs->scenario ?: ""), runs->id, runs->empty_id,
			 json__u64(runs->runs), json__u64(runs->shims), runs->cost, runs->ticked,
			 runs->figure, runs->tolerance);
}

static struct test_runs from_json(const json_t *json)
{
	return (struct test_runs){
		.prog = json__text_at(json, 0),
		.scenario = json__text_at(json, 1),
		.id = json__u64_at(json, 2),
		.empty_id = json__u64_at(json, 3),
		.runs = json__u64_at(json, 4),
		.shims = json__u64_at(json, 5),
		.cost = json__number_at(json, 6),
		.ticked = json_is_true(json_array_get(json, 7)),
		.figure = json__number_at(json, 8),
		.tolerance = json__number_at(json, 9),
	};
}

static const struct prog_account *find_measured(const struct prog_accounts *accounts, u32 id)
{
	const struct prog_account *account = prog_accounts__find(accounts, id);

	return account && account->measured.runs ? account : NULL;
}

/* A run that has met a tick is made again. The trace has both, and then the sums cannot agree. */
static bool adds_up(const struct test_runs *runs, const struct measured_runs *measured, u64 empty)
{
	double counted = runs->cost + (double)(runs->runs * empty + runs->shims);
	double traced = (double)measured->costs.of[EMULATED_INSTRUCTIONS];
	double tolerance = runs->ticked ? counted * TICKED_TOLERANCE : 0.5;

	if (measured->runs > runs->runs ||
	    (measured->runs == runs->runs && fabs(traced - counted) <= tolerance))
		return true;
	pr_warn("%s has no profile: its trace has %.0f instructions in %llu runs, and the guest has counted %.0f in %llu" HINT
		"the figures do not depend on it; profiles are known to work with " QEMU_VERSIONS,
		runs->prog, traced, measured->runs, counted, runs->runs);
	return false;
}

static void add_notes(struct profile *profile, const struct test_runs *runs, u64 inserted)
{
	/* Only line records tell the instructions that bench inserts from the program's own. */
	double unplaced = (double)(runs->shims - MIN(inserted, runs->shims)) / (double)runs->runs;
	double cost = profile__total(profile) - (double)profile->empty[0] - unplaced;

	if (unplaced)
		notes__add(
			&profile->notes,
			"it includes %.1f instructions a run of bench's own shims, which only line information tells apart",
			unplaced);
	if (fabs(cost - runs->figure) > MAX(runs->tolerance, VISIBLE_DIFFERENCE))
		notes__add(
			&profile->notes,
			"the %llu runs of the profile cost %.2f instructions each beyond an empty program, where the measured figure is %.2f",
			profile->runs, cost, runs->figure);
}

static void add_profile(struct profiles *profiles, const struct prog_accounts *accounts,
			struct guest_code *code, const struct test_runs *runs)
{
	const struct prog_account *account = find_measured(accounts, runs->id);
	const struct prog_account *empty = find_measured(accounts, runs->empty_id);
	struct profile *profile;

	if (!account || !empty) {
		pr_warn("%s has no profile: the trace has no run of it" HINT
			"the guest's kernel has to tell where its programs are; try a distribution's, with --kernel",
			runs->prog);
		return;
	}
	if (!adds_up(runs, &account->measured, empty->measured.least.of[EMULATED_INSTRUCTIONS]))
		return;
	profile = profiles__add(profiles, runs->scenario, runs->prog);
	profiles__add_costs(profiles, profile->empty, &empty->measured.least);
	add_notes(profile, runs, attribute_runs(profiles, profile, account, code));
}

static void add_record(json_t *records, struct hashmap *known, const struct guest_code *code,
		       const struct jit_line *line)
{
	u32 record;

	if (!line || line->insn == INSN_INSERTED)
		return;
	record = code->objects.insns.items[line->insn].record_line << 10 | line->column;
	if (hashmap__mark(known, record))
		json_array_append_new(records, json_integer(record));
}

static json_t *list_records(const struct prog_account *account, const struct guest_code *code)
{
	__cleanup(hashmap__exit) struct hashmap known = {};
	json_auto_t *records = json_array();

	if (!account)
		return json_null();
	vec__for_each(&account->measured.tree.leaves, leaf) {
		const struct jit_func *func = leaf->site.func;
		const struct block *block = leaf->site.block;

		if (func && (!func->prog->id || !jit_func__has_lines(func)))
			return json_null();
		for (u32 i = 0; func && i < block->nr_insns; i++)
			add_record(records, &known, code,
				   jit_func__line(func, block__insn_address(block, i)));
	}
	return json_incref(records);
}

json_t *test_runs__add_profile(struct profiles *profiles, struct prog_accounts *accounts,
			       struct guest_code *code, json_t *json)
{
	struct test_runs runs = from_json(json);
	json_t *records = list_records(find_measured(accounts, runs.id), code);

	add_profile(profiles, accounts, code, &runs);
	vec__for_each(&accounts->all, account)
		measured_runs__exit(&(*account)->measured);
	return records;
}

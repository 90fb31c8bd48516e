// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verifier's work on a program, as a profile.
 *
 * The log tells which instruction the verifier is at, but not which call has led there. So each BPF
 * function stands directly below its program, and only inlined functions stand below their callers.
 */
#include "bench/verifier/verification.h"

#include "model/emulated_event.h"

#define EVENT "verified_insns"

_Static_assert(NR_EMULATED_EVENTS < STACK_EVENTS_MAX,
	       "a profile needs room for the verifier's work");

static u32 stack_of(const struct stack_builder *builder, u32 root, const struct linked_prog *linked,
		    u32 index)
{
	const struct object_func *func;
	const struct object_insn *insn = linked_prog__insn(linked, index, &func);
	u32 node;

	if (!insn)
		return root;
	node = stack_builder__function(builder, root, func->name,
				       &linked->code.insns.items[func->first].source);
	return stack_builder__source(builder, node, func->name, insn->inlined, &insn->source);
}

static void add_notes(const struct verification *verification, struct profile *profile)
{
	const struct verifier_log *log = &verification->log;
	const struct linked_func *first = verification->linked.funcs.items;
	char visits[NUMBER_MAX], processed[NUMBER_MAX];

	text__number(visits, (double)log->nr_visits, 0, true);
	text__number(processed, (double)log->processed, 0, true);
	if (!log->complete)
		notes__add(
			&profile->notes,
			"the verifier's log ends early, as it does at 1 GiB, so the profile has only the first %s instructions that it verified",
			visits);
	else if (llabs((s64)(log->processed - log->nr_visits)) > 1 + (s64)log->processed / 100)
		notes__add(
			&profile->notes,
			"this kernel's log cannot be read exactly: it shows %s instructions, and the verifier has counted %s",
			visits, processed);
	if (first && !first->func->has_lines)
		notes__add(&profile->notes, NOTE_NO_LINES, profile->prog);
}

void verification__profile(const struct verification *verification, struct profiles *work,
			   const char *prog)
{
	const struct verifier_log *log = &verification->log;
	struct stack_builder builder = { .frames = &work->frames };
	struct profile *profile;
	u32 root;

	profiles__init(work, EVENT, "", true);
	profile = profiles__add(work, NULL, prog);
	builder.stacks = &profile->stacks;
	root = stack_builder__named(&builder, STACK_NONE, FRAME_PROG, prog);
	for (u32 i = 0; i < log->visits.nr; i++) {
		u32 node;

		if (!log->visits.items[i])
			continue;
		node = stack_of(&builder, root, &verification->linked, i);
		profile->stacks.nodes.items[node].self += log->visits.items[i];
	}
	add_notes(verification, profile);
}

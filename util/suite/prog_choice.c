// SPDX-License-Identifier: GPL-2.0-only
#include "suite/prog_choice.h"

struct bpf_program *objects__find_named(const struct objects *objects, const struct node *name)
{
	struct nearest nearest = { .word = name->text };
	struct bpf_program *prog;

	if (node__expect(name, NODE_SCALAR, "prog"))
		return NULL;
	log__at(name->at.line ? name->at.source : NULL, name->at.line);
	prog = objects__find_prog(objects, name->text, &nearest);
	if (!prog)
		objects__lack(objects, "program", &nearest);
	return prog;
}

static bool is_tail_called(const struct suite *suite, const struct scenario *scenario,
			   const char *name)
{
	struct layers layers = suite__layers(suite, scenario);

	layers__for_each(&layers, maps, entries) {
		if (vec__any(&(*entries)->refs, ref, ref->name && streq(ref->name, name)))
			return true;
	}
	return false;
}

static bool measures(const struct scenario *scenario, const char *name)
{
	return vec__has_text(&scenario->progs, name) || vec__has_text(&scenario->unrun, name);
}

static int choose_prog(struct prog_choice choice, struct scenario *scenario,
		       const struct bpf_program *prog)
{
	const char *name = bpf_program__name(prog);
	__free char *reason = prog__why_not_runnable(prog);
	bool loadable = scenario->static_events && bpf_program__type(prog) != BPF_PROG_TYPE_UNSPEC;

	if (objects__find_prog(choice.objects, name, NULL) != prog)
		return pr_err(-EINVAL,
			      "two of the objects have a program named %s" HINT
			      "name the programs to measure with --prog; a name means the first",
			      name);
	if (measures(scenario, name))
		return 0;
	if (!scenario->demanded && !bpf_program__autoload(prog)) {
		if (is_tail_called(choice.suite, scenario, name))
			return 0;
		return prog__leave_out(name, false, "its section marks it as optional",
				       &scenario->doubts);
	}
	if (!reason && !choice.static_only) {
		*vec__push(&scenario->progs) = xstrdup(name);
		return 0;
	}
	if (loadable)
		*vec__push(&scenario->unrun) = xstrdup(name);
	if (loadable && (choice.static_only || scenario->demanded))
		return 0;
	return prog__leave_out(name, scenario->demanded, reason, &scenario->doubts);
}

static bool names_prog(struct node *names, const char *prog)
{
	node__for_each(names, name) {
		if (name->text && streq(name->text, prog))
			return true;
	}
	return !names;
}

/* They are measured in the order of the files. */
int prog_choice__apply(struct prog_choice choice, struct scenario *scenario)
{
	struct node *names = choice.selected ?: choice.named;
	int err = 0;

	scenario->demanded = !!names;
	node__for_each(names, name) {
		if (!objects__find_named(choice.objects, name))
			return -ENOENT;
	}
	vec__for_each(&choice.objects->progs, prog) {
		const char *name = bpf_program__name(*prog);

		if (!err && names_prog(names, name) && names_prog(choice.named, name) &&
		    (!names || objects__find_prog(choice.objects, name, NULL) == *prog))
			err = choose_prog(choice, scenario, *prog);
	}
	if (!err && !scenario->progs.nr && !scenario->unrun.nr)
		return pr_err(-ENOENT,
			      "'%s' has no program that can be test-run" HINT
			      "'perf-bpf stat -b' measures any program while it is in use",
			      choice.objects->all.items[0].path);
	return err;
}

bool prog_choice__is_wanted(struct prog_choice choice)
{
	node__for_each(choice.selected, name) {
		if (names_prog(choice.named, name->text))
			return true;
	}
	return !choice.selected;
}

int prog_choice__check_selected(struct prog_choice choice)
{
	if (!choice.objects->all.nr)
		return 0;
	node__for_each(choice.selected, name) {
		if (!objects__find_named(choice.objects, name))
			return -ENOENT;
		if (!vec__any(&choice.suite->scenarios, scenario, measures(scenario, name->text)))
			return pr_err(
				-ENOENT,
				"no scenario measures %s" HINT
				"with a suite, --prog selects among the programs that its scenarios name",
				name->text);
	}
	return 0;
}

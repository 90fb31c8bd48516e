// SPDX-License-Identifier: GPL-2.0-only
/* Tells of what else changes a program's count: other probes, freplace, tail calls and timers. */
#include "base/log.h"
#include "base/text.h"
#include "kernel/map.h"
#include "model/doubts.h"
#include "target/target.h"

static bool is_our_probe(const struct prog *target, u32 prog_id)
{
	const struct prog_state *state = prog__state(target);

	return state->method == PROG_PROBED &&
	       (state->probe_ids[0] == prog_id || state->probe_ids[1] == prog_id);
}

/*
 * Before Linux 5.13 a link does not name its target. Most fentry programs are on kernel functions, so
 * we speak only of those whose names show that they belong to perf-bpf, perf or bpftool.
 */
static void check_link_without_target(const struct link *link, const struct progs *progs)
{
	__cleanup(prog__free_p) struct prog *other = NULL;

	if (vec__any(&progs->all, prog, is_our_probe(*prog, link->info.prog_id)))
		return;
	if (prog__new(link->info.prog_id, &other) ||
	    (!text__after(other->subject->name, OWN_PROG_PREFIX "entry") &&
	     !streq(other->subject->name, "fentry_XXX")))
		return;
	pr_doubt(
		NULL, DOUBT_OTHER,
		"another profiler is probing a program, and this kernel does not tell which" HINT
		"if it is one that is measured here, the figures are too high until that one stops");
}

static void check_link(const struct link *link, const struct progs *progs)
{
	struct prog *target = progs__find(progs, link__target_prog(link));
	__cleanup(prog__free_p) struct prog *other = NULL;
	__free char *func = NULL;

	if (link->info.type == BPF_LINK_TYPE_TRACING && !link->info.tracing.target_obj_id)
		check_link_without_target(link, progs);
	if (!target || is_our_probe(target, link->info.prog_id) ||
	    prog__new(link->info.prog_id, &other))
		return;
	if (!link__is_freplace(link)) {
		prog__state(target)->contended = true;
		pr_doubt(target->subject->name, DOUBT_OTHER,
			 PROG_FMT " is also probed by another profiler, whose probes are counted "
				  "with it" HINT "the figures are too high until that one stops",
			 PROG_ARGS(target));
		return;
	}
	func = prog__func_name(target->btf_id, link->info.tracing.target_btf_id);
	if (!progs__is_all(progs))
		pr_note("in " PROG_FMT ", " PROG_FMT " replaces the function %s" HINT
			"-b %u measures the replacement alone",
			PROG_ARGS(target), PROG_ARGS(other), func ?: "?", other->subject->id);
}

static void check_tail_call(const struct progs *progs, u32 id, const char *map)
{
	struct prog *prog = progs__find(progs, id);

	if (!prog || prog__state(prog)->explained)
		return;
	prog__state(prog)->explained = true;
	if (progs__is_all(progs))
		pr_note("some programs are entered by tail calls; those runs and their cost go to "
			"the caller" HINT "'perf-bpf record' splits the cost by tail call");
	else
		pr_note(PROG_FMT
			" is in the program array '%s': when it is entered by a tail call, "
			"the run and its cost go to the caller" HINT
			"measure the program that makes the call; 'perf-bpf record' splits its cost by tail call",
			PROG_ARGS(prog), map);
}

static void check_array(int fd, const struct bpf_map_info *info, void *progs)
{
	for (u32 slot = 0, id; prog_array__next(fd, info, &slot, &id);)
		check_tail_call(progs, id, info->name);
}

static void check_callbacks(const struct prog *prog)
{
	__free char *names = NULL;

	if (prog__state(prog)->searched)
		return;
	prog__state(prog)->searched = true;
	names = prog__list_async_callbacks(prog);
	if (names)
		pr_doubt(
			prog->subject->name, DOUBT_OTHER,
			"the figures of " PROG_FMT
			" leave out %s, which a timer or work queue calls" HINT
			"'perf-bpf stat -b %u --func %.*s' measures a callback, and 'perf-bpf record' shows all",
			PROG_ARGS(prog), names, prog->subject->id, (int)strcspn(names, ","), names);
}

void target__check(struct target *target, bool thorough)
{
	if (target->kind != TARGET_PROGS)
		return;
	/* Only links that are new since the last call are looked at, so that is cheap. */
	while (link__next(&target->last_link))
		check_link(&target->last_link, &target->progs);
	vec__for_each(&target->progs.all, prog) {
		if (!target->config->func && !target->config->emulated)
			check_callbacks(*prog);
	}
	if (thorough)
		maps__for_each(check_array, &target->progs);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "target/target.h"

#include "base/text.h"

#define TITLE_MAX_PROGS 4

static void set_title(struct target *target, char *title)
{
	free(target->title);
	target->title = title;
}

/* A sum of programs has an id or a name only if they all share it. */
static void describe_progs(struct target *target)
{
	const struct progs *progs = &target->progs;
	static const struct subject none = { .name = "", .type = "" };
	const struct subject *first = progs->all.nr ? progs->all.items[0]->subject : &none;
	__free char *chosen = NULL;
	__free char *list = NULL;
	bool same_name = progs->all.nr, same_type = progs->all.nr;

	vec__for_each(&progs->all, prog) {
		const struct subject *subject = (*prog)->subject;

		same_name = same_name && streq(subject->name, first->name);
		same_type = same_type && streq(subject->type, first->type);
		if (progs->all.nr <= TITLE_MAX_PROGS)
			text__append(&list, ", ", "%u (%s)", subject->id, subject->name);
	}
	vec__for_each(&progs->selectors->all, selector) {
		if (selector < progs->selectors->all.items + TITLE_MAX_PROGS)
			text__append(&chosen, ",", "%s", selector->text);
		else if (selector == progs->selectors->all.items + TITLE_MAX_PROGS)
			text__append(&chosen, ",", "...");
	}

	subject__put(target->whole);
	target->whole = subject__new(SUBJECT_WHOLE, progs->all.nr == 1 ? first->id : 0,
				     same_name ? first->name : chosen);
	target->whole->type = same_type ? first->type : "mixed";

	if (progs__is_all(progs))
		set_title(target, xstrdup("all BPF programs"));
	else if (!progs->all.nr)
		set_title(target, xasprintf("BPF programs (%s)", chosen));
	else if (!list)
		set_title(target, xasprintf("%zu BPF programs (%s)", progs->all.nr, chosen));
	else
		set_title(target,
			  xasprintf("BPF program%s %s", progs->all.nr > 1 ? "s" : "", list));
	if (target->config->func)
		set_title(target, xasprintf("%s() in %s", target->config->func, target->title));
}

static void init_command(struct target *target, const struct target_command *command)
{
	target->kind = TARGET_COMMAND;
	tasks__add_one(&target->tasks, command->pid);
	free(take_ptr(target->title));
	for (char *const *word = command->argv; *word; word++)
		text__append(&target->title, " ", "%s", *word);
}

int target__init(struct target *target, struct target_config *config,
		 const struct target_command *command, size_t nr_events)
{
	int err;

	*target = (struct target){ .config = config, .kind = TARGET_CPUS };
	target->command_pid = command ? command->pid : 0;
	target->whole = subject__new(SUBJECT_WHOLE, 0, "");
	target->title = config->cpus ? xasprintf("CPU(s) %s", config->cpus) :
				       xstrdup("system wide");
	err = cpus__init(&target->cpus, config->cpus, config->grouping);
	if (err)
		return err;

	if (config->progs.all.nr) {
		target->kind = TARGET_PROGS;
		err = progs__init_for_command(&target->progs, &config->progs, target->command_pid);
		if (!err && config->emulated)
			err = progs__follow_loads(&target->progs, target->command_pid);
		if (!err)
			describe_progs(target);
	} else if (config->cgroups || config->each_cgroup) {
		target->kind = TARGET_CGROUPS;
		if (config->cgroups)
			err = cgroups__add_by_event(&target->cgroups, config->cgroups, nr_events);
		else
			err = cgroups__add_each(&target->cgroups, config->each_cgroup);
	} else if (config->pids || config->tids) {
		target->kind = TARGET_TASKS;
		set_title(target, config->pids ? xasprintf("process id %s", config->pids) :
						 xasprintf("thread id %s", config->tids));
		err = tasks__add_listed(&target->tasks, config->pids, config->tids);
	} else if (config->per_subject) {
		target->kind = TARGET_TASKS;
		tasks__add_all(&target->tasks);
	} else if (command && !config->system_wide && !config->cpus) {
		init_command(target, command);
	}
	return err;
}

void target__exit(struct target *target)
{
	progs__exit(&target->progs);
	cgroups__exit(&target->cgroups);
	tasks__exit(&target->tasks);
	cpus__exit(&target->cpus);
	subject__put(take_ptr(target->whole));
	free(take_ptr(target->title));
}

int target__refresh_progs(struct target *target)
{
	size_t before = target->progs.all.nr;
	int err = progs__refresh(&target->progs);

	if (target->progs.all.nr > before && !progs__is_all(&target->progs)) {
		describe_progs(target);
		/* Links that we have passed over may be on a program that is new to us. */
		memset(&target->last_link, 0, sizeof(target->last_link));
	}
	return err;
}

int target__refresh(struct target *target)
{
	int err = cpus__refresh(&target->cpus);

	cgroups__refresh(&target->cgroups, false);
	if (err || target->kind != TARGET_PROGS)
		return err;
	return target__refresh_progs(target);
}

static bool progs_ended(const struct progs *progs)
{
	if (vec__any(&progs->selectors->all, selector, selector->kind != SELECT_ID))
		return false;
	return !vec__any(&progs->all, prog, !prog__state(*prog)->gone);
}

bool target__ended(const struct target *target)
{
	if (target->kind == TARGET_PROGS)
		return progs_ended(&target->progs);
	return target->kind == TARGET_TASKS && tasks__exited(&target->tasks);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "target/selector.h"

#include <bpf/bpf.h>
#include <fnmatch.h>
#include <net/if.h>
#include <stdint.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/text.h"
#include "kernel/attach/netdev.h"

#define LIST_HINT "'perf-bpf prog list' shows them all"

static const char *const prefixes[] = {
	[SELECT_ID] = "id:",	     [SELECT_NAME] = "name:", [SELECT_TAG] = "tag:",
	[SELECT_PINNED] = "pinned:", [SELECT_DEV] = "dev:",   [SELECT_TYPE] = "type:",
	[SELECT_HOOK] = "hook:",     [SELECT_PID] = "pid:",   [SELECT_COMM] = "comm:",
	[SELECT_CGROUP] = "cgroup:",
};

int selectors__add(struct selectors *selectors, enum selector_kind kind, const char *text)
{
	struct selector *selector;
	u64 number = 0;

	if (selectors->all.nr == SELECTORS_MAX)
		return pr_err(-E2BIG,
			      "too many programs named: the limit is %d" HINT
			      "use a name with * in it, or 'all'",
			      SELECTORS_MAX);
	if (!*text)
		return pr_err(-EINVAL, "nothing follows '%s'", prefixes[kind]);
	if (kind == SELECT_ID && (text__to_u64(text, 10, &number) || !number || number > INT32_MAX))
		return pr_err(-EINVAL, "'%.64s' is not a program id" HINT LIST_HINT, text);
	if (kind == SELECT_TAG &&
	    (strlen(text) != 2UL * BPF_TAG_SIZE || text__to_u64(text, 16, &number)))
		return pr_err(-EINVAL,
			      "'%.64s' is not a tag, which has 16 hex digits" HINT LIST_HINT, text);
	if (kind == SELECT_PID &&
	    (text__to_u64(text, 10, &number) || !number || number > INT32_MAX))
		return pr_err(-EINVAL, "'%.64s' is not a process id" HINT "comm:NAME takes a name",
			      text);

	selector = vec__push(&selectors->all);
	selector->kind = kind;
	selector->text = xstrdup(text);
	if (kind == SELECT_ID)
		*vec__push(&selector->ids) = number;
	for (int i = 0; kind == SELECT_TAG && i < BPF_TAG_SIZE; i++)
		selector->tag[i] = number >> 8 * (BPF_TAG_SIZE - 1 - i);
	return 0;
}

static int parse_word(struct selectors *selectors, const char *word)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(prefixes); kind++) {
		const char *text = text__after(word, prefixes[kind]);

		if (text)
			return selectors__add(selectors, kind, text);
	}
	if (streq(word, "all"))
		return selectors__add(selectors, SELECT_ALL, word);
	if (streq(word, "children"))
		return selectors__add(selectors, SELECT_CHILDREN, word);
	if (strchr(word, ':') || strchr(word, '/') || word[0] == '-')
		return pr_err(
			-EINVAL,
			"'%.200s' does not choose a program" HINT
			"give an id, name:GLOB, tag:HEX, type:NAME, pinned:PATH, dev:GLOB, hook:GLOB, pid:N, comm:GLOB, cgroup:PATH, children or all",
			word);
	return selectors__add(selectors, word[strspn(word, "0123456789")] ? SELECT_NAME : SELECT_ID,
			      word);
}

static bool may_have_blanks(const char *word)
{
	return text__after(word, "pinned:") || text__after(word, "cgroup:") ||
	       text__after(word, "comm:") || text__after(word, "hook:");
}

int selectors__parse(struct selectors *selectors, const char *list)
{
	size_t before = selectors->all.nr;
	__free char *copy = NULL;
	char *rest;

	if (strlen(list) > SELECTORS_MAX_TEXT)
		return pr_err(-E2BIG, "the list of programs is longer than %d bytes",
			      SELECTORS_MAX_TEXT);
	rest = copy = xstrdup(list);
	while (rest) {
		char *word;
		int err;

		/* Blanks separate too, as in "$(cat ids)", but a path or a name may have them. */
		rest += strspn(rest, " \t\r\n");
		word = text__trim(strsep(&rest, may_have_blanks(rest) ? "," : ", \t\r\n"));
		err = *word ? parse_word(selectors, word) : 0;
		if (err)
			return err;
	}
	if (selectors->all.nr == before)
		return pr_err(-EINVAL, "the list of programs is empty" HINT LIST_HINT);
	return 0;
}

bool selectors__have(const struct selectors *selectors, enum selector_kind kind)
{
	return vec__any(&selectors->all, selector, selector->kind == kind);
}

void selectors__exit(struct selectors *selectors)
{
	vec__for_each(&selectors->all, selector) {
		free(selector->text);
		vec__free(&selector->ids);
	}
	vec__free(&selectors->all);
}

static int resolve_pinned(struct selector *selector)
{
	__close int fd = bpf_obj_get(selector->text);
	u32 id = fd < 0 ? 0 : prog__id_of_fd(0, fd);

	if (!id)
		return fd < 0 ? fd : -EBADF;
	*vec__push(&selector->ids) = id;
	return 0;
}

static void add_id(u32 id, const char *hook __maybe_unused, void *ctx)
{
	struct selector *selector = ctx;

	*vec__push(&selector->ids) = id;
}

static int resolve_dev(struct selector *selector)
{
	int ifindex = (int)if_nametoindex(selector->text), err = -ENODEV;
	struct if_nameindex *devices;

	if (ifindex)
		return netdev__for_each_prog(ifindex, add_id, selector);
	devices = strpbrk(selector->text, "*?[") ? if_nameindex() : NULL;
	for (const struct if_nameindex *device = devices; device && device->if_index; device++) {
		if (fnmatch(selector->text, device->if_name, 0))
			continue;
		/* One of many may have gone meanwhile. */
		if (!netdev__for_each_prog((int)device->if_index, add_id, selector))
			err = 0;
	}
	if (devices)
		if_freenameindex(devices);
	return err;
}

static int resolve_error(const struct selector *selector, int err)
{
	const char *text = selector->text;

	if (selector->kind == SELECT_DEV && err == -ENODEV)
		return pr_err(err, "there is no network device '%s'" HINT "'ip link' shows them",
			      text);
	if (selector->kind == SELECT_DEV)
		return pr_err(system_error(err), "cannot list the programs on '%s': %s", text,
			      strerror(-err));
	if (err == -EBADF)
		return pr_err(err, "what is pinned at '%s' is neither a program nor a link", text);
	return pr_err(err,
		      "cannot open a program pinned at '%s': %s" HINT
		      "give a path in a BPF file system, such as /sys/fs/bpf",
		      text, strerror(-err));
}

int selector__resolve(struct selector *selector, bool loudly)
{
	int err;

	if (selector->kind != SELECT_PINNED && selector->kind != SELECT_DEV)
		return 0;
	selector->ids.nr = 0;
	err = selector->kind == SELECT_DEV ? resolve_dev(selector) : resolve_pinned(selector);
	return err && loudly ? resolve_error(selector, err) : err;
}

bool selector__needs_scan(const struct selector *selector)
{
	return selector->kind >= SELECT_HOOK && selector->kind <= SELECT_CGROUP;
}

/* "system.slice/", "/system.slice" and "/sys/fs/cgroup/system.slice" are the same. */
static bool is_in_cgroup(int pid, const char *path)
{
	__free char *lines = fs__read("/proc/%d/cgroup", pid);
	size_t len;

	path = text__after(path, "/sys/fs/cgroup") ?: path;
	path += strspn(path, "/");
	for (len = strlen(path); len && path[len - 1] == '/';)
		len--;
	for (char *rest = lines; rest;) {
		const char *own = strstr(strsep(&rest, "\n"), ":/");

		if (own && !strncmp(own + 2, path, len) &&
		    (!len || !own[2 + len] || own[2 + len] == '/'))
			return true;
	}
	return false;
}

/* The kernel keeps 15 characters of a process's name. */
static bool has_comm(int pid, const char *pattern)
{
	__free char *comm = fs__read("/proc/%d/comm", pid);

	return comm &&
	       (!fnmatch(pattern, comm, 0) || (strlen(comm) == 15 && text__after(pattern, comm)));
}

static bool is_owner(const struct selector *selector, int pid)
{
	if (selector->kind == SELECT_PID)
		return pid == strtol(selector->text, NULL, 10);
	if (selector->kind == SELECT_COMM)
		return has_comm(pid, selector->text);
	return selector->kind == SELECT_CGROUP && is_in_cgroup(pid, selector->text);
}

bool selector__wants_loader(const struct selector *selector, int pid)
{
	return selector->kind == SELECT_CHILDREN || is_owner(selector, pid);
}

/* Of "uprobe:/bin/sh:main", the whole, the kind, and what follows either colon can match. */
static bool is_at_hook(const struct attached *attached, const char *pattern)
{
	vec__for_each(&attached->points, point) {
		__free char *kind = xstrndup(point->text, strcspn(point->text, ":"));

		if (!fnmatch(pattern, kind, 0))
			return true;
		for (const char *rest = point->text; rest; rest = strchr(rest, ':')) {
			rest += *rest == ':';
			if (!fnmatch(pattern, rest, 0))
				return true;
		}
	}
	return false;
}

void selector__resolve_scanned(struct selector *selector, const struct attachments *attachments)
{
	bool last_matched = false;
	int last_pid = 0;

	selector->ids.nr = 0;
	vec__for_each(&attachments->progs, attached) {
		bool matches = selector->kind == SELECT_HOOK &&
			       is_at_hook(attached, selector->text);

		vec__for_each(&attached->holders, pid) {
			if (last_pid != *pid)
				last_matched = is_owner(selector, *pid);
			last_pid = *pid;
			matches |= last_matched;
		}
		if (matches)
			*vec__push(&selector->ids) = attached->prog_id;
	}
}

bool selector__matches(const struct selector *selector, const struct prog *prog)
{
	if (prog__is_ours(prog))
		return false;
	if (selector->kind == SELECT_NAME)
		return !fnmatch(selector->text, prog->subject->name, 0);
	if (selector->kind == SELECT_TYPE)
		return !fnmatch(selector->text, prog->subject->type, 0);
	if (selector->kind == SELECT_TAG)
		return !memcmp(selector->tag, prog->tag, sizeof(prog->tag));
	return selector->kind == SELECT_ALL || vec__has(&selector->ids, prog->subject->id);
}

static int no_such_name(const char *name)
{
	struct nearest nearest = { .word = name };
	u32 nearest_id = 0;

	for (u32 id = 0; !prog__next_id(&id);) {
		__cleanup(prog__free_p) struct prog *prog = NULL;

		if (!prog__new(id, &prog) && !prog__is_ours(prog) &&
		    nearest__offer(&nearest, prog->subject->name))
			nearest_id = id;
	}
	if (nearest_id)
		return pr_err(-ENOENT,
			      "no BPF program is named '%s'" HINT
			      "did you mean '%s' (id %u)? " LIST_HINT,
			      name, nearest.best, nearest_id);
	return pr_err(-ENOENT, "no BPF program is named '%.200s'" HINT LIST_HINT, name);
}

int selector__no_match(const struct selector *selector)
{
	const char *text = selector->text;

	switch (selector->kind) {
	case SELECT_NAME:
		return no_such_name(text);
	case SELECT_ID:
		return pr_err(-ENOENT, "no BPF program has the id %s" HINT LIST_HINT, text);
	case SELECT_TAG:
		return pr_err(-ENOENT, "no BPF program has the tag %s" HINT LIST_HINT, text);
	case SELECT_DEV:
		return pr_err(-ENOENT, "'%s' has no XDP or tc program" HINT LIST_HINT, text);
	case SELECT_TYPE:
		return pr_err(-ENOENT,
			      "no BPF program has the type '%s'" HINT
			      "hook: takes kinds such as uprobe and fentry; " LIST_HINT,
			      text);
	case SELECT_HOOK:
		return pr_err(-ENOENT, "no BPF program was found at a hook '%s'" HINT LIST_HINT,
			      text);
	case SELECT_PID:
		return pr_err(-ENOENT, "process %s %s" HINT LIST_HINT, text,
			      fs__exists("/proc/%s", text) ? "holds no BPF program" :
							     "does not exist");
	case SELECT_COMM:
		return pr_err(-ENOENT, "no process named '%s' holds a BPF program" HINT LIST_HINT,
			      text);
	case SELECT_CGROUP:
		return pr_err(
			-ENOENT,
			"no process in the cgroup '%s' holds a BPF program" HINT
			"hook:GLOB chooses programs by the cgroup that they are attached to; " LIST_HINT,
			text);
	case SELECT_CHILDREN:
		return pr_err(
			-ENOENT,
			"the command has loaded no BPF program" HINT
			"if it has a service load them, choose them with comm:NAME or by their names");
	default:
		return pr_err(-ENOENT, "'%s' stands for no BPF program" HINT LIST_HINT, text);
	}
}

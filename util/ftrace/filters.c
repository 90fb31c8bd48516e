// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/filters.h"

#include <fnmatch.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "ftrace/instance.h"

#define PATTERN_MAX	200
#define SUGGESTIONS_MAX 3

static const struct {
	const char *option;
	const char *file;
} kinds[] = {
	[FILTER_TRACE] = { "-T", "set_ftrace_filter" },
	[FILTER_NOTRACE] = { "-N", "set_ftrace_notrace" },
	[FILTER_GRAPH] = { "-G", "set_graph_function" },
	[FILTER_NOGRAPH] = { "-g", "set_graph_notrace" },
};

static size_t count_lines(const char *text)
{
	size_t nr = text && *text;

	for (; text && *text; text++)
		nr += *text == '\n';
	return nr;
}

/*
 * The same files take commands, such as "vfs_read:traceoff", which would outlive us. A number
 * would choose a function by its position, and a leading '!' would take one out.
 */
static bool is_pattern(const char *word, enum filter_kind kind)
{
	const char *colon = strchr(word, ':');
	const char *module = colon ? text__after(colon, ":mod:") : NULL;

	if (strlen(word) > PATTERN_MAX || strchr("!0123456789", *word))
		return false;
	for (const char *c = word; *c; c++) {
		if (*c <= ' ' || *c > '~')
			return false;
	}
	return !colon || (kind <= FILTER_NOTRACE && module && *module && !strchr(module, ':'));
}

int filters__add(struct filters *filters, enum filter_kind kind, const char *list)
{
	bool any = false;

	for_each_word(word, list, ", \t\n") {
		if (!*word)
			continue;
		if (!is_pattern(word, kind))
			return pr_err(-EINVAL,
				      "%s takes kernel functions, and '%.64s' is none" HINT
				      "write a name or a glob, such as 'vfs_*'%s",
				      kinds[kind].option, word,
				      kind <= FILTER_NOTRACE ? " or '*:mod:ext4'" : "");
		if (count_lines(filters->patterns[kind]) == FILTER_PATTERNS_MAX)
			return pr_err(-E2BIG, "%s takes at most %d patterns" HINT "use globs",
				      kinds[kind].option, FILTER_PATTERNS_MAX);
		text__append(&filters->patterns[kind], "\n", "%s", word);
		any = true;
	}
	return any ? 0 : pr_err(-EINVAL, "%s needs a function", kinds[kind].option);
}

void filters__exit(struct filters *filters)
{
	for (int kind = 0; kind < NR_FILTER_KINDS; kind++)
		free(take_ptr(filters->patterns[kind]));
}

/* @line is "NAME" or "NAME [MODULE]". */
static bool matches(const char *patterns, const char *line)
{
	__free char *name = xstrndup(line, strcspn(line, " \n"));
	const char *bracket = strchr(line, '[');
	__free char *module = bracket ? xstrndup(bracket + 1, strcspn(bracket + 1, "]")) : NULL;

	for_each_word(pattern, patterns, "\n") {
		const char *function = strsep(&pattern, ":");

		if (*function && fnmatch(function, name, 0))
			continue;
		if (!pattern || (module && !fnmatch(pattern + strlen("mod:"), module, 0)))
			return true;
	}
	return false;
}

int filters__list(const struct filters *filters, FILE *out)
{
	const char *patterns = filters->patterns[FILTER_TRACE], *dir = fs__tracefs();
	__free char *path = xasprintf("%s/available_filter_functions",
				      dir ?: "/sys/kernel/tracing");
	__fclose FILE *file = fopen(path, "re");
	__free char *line = NULL;
	size_t size = 0, nr = 0;

	if (!file && errno == EPERM && privilege__locked_down())
		return pr_err(-EPERM,
			      "cannot list functions: " LOCKDOWN_REASON HINT LOCKDOWN_REMEDY);
	if (!file)
		return pr_err(
			-errno,
			"cannot read %s: %m" HINT
			"that takes root, a mounted tracefs, and a kernel with CONFIG_DYNAMIC_FTRACE",
			path);
	while (getline(&line, &size, file) > 0) {
		if (text__after(line, "__ftrace_invalid_address__") ||
		    (patterns && !matches(patterns, line)))
			continue;
		fputs(line, out);
		nr++;
	}
	if (!nr)
		pr_note("no function that can be traced matches; inlined ones are not among them");
	return 0;
}

struct suggestion {
	size_t distance;
	const char *name;
};

static int nearest_first(const void *left, const void *right)
{
	const struct suggestion *a = left, *b = right;

	return compare(a->distance, b->distance) ?: strcmp(a->name, b->name);
}

/* The functions of the list @all that are spelt most like @pattern, or NULL. */
static char *suggest(const char *pattern, char *all)
{
	const char *start = pattern + strspn(pattern, "*");
	__free char *word = xstrndup(start, strcspn(start, "*:"));
	VEC(struct suggestion) near = {};
	size_t len = strlen(word), nr = 0;
	char *text = NULL;

	for (char *line; (line = strsep(&all, "\n"));) {
		struct nearest nearest = { .word = word };
		const char *name = strsep(&line, " ");

		if (*name && strstr(name, word))
			*vec__push(&near) = (struct suggestion){ strlen(name) - len, name };
		else if (*name && strlen(name) <= len + len / 3 + 1 &&
			 nearest__offer(&nearest, name))
			*vec__push(&near) = (struct suggestion){ nearest.distance, name };
	}
	vec__sort(&near, nearest_first);
	vec__for_each(&near, it) {
		if (nr < SUGGESTIONS_MAX && (it == near.items || !streq(it->name, it[-1].name)))
			text__append(&text, nr++ ? ", " : "", "'%s'", it->name);
	}
	vec__free(&near);
	return text;
}

static int no_match(const struct ftrace_instance *ftrace, enum filter_kind kind,
		    const char *pattern)
{
	__free char *all = control__text(ftrace->top, "available_filter_functions");
	__free char *near = strchr(pattern, ':') ? NULL : suggest(pattern, all);

	return pr_err(-ENOENT,
		      "%s '%s' matches no function that can be traced" HINT
		      "%s%s%s%s/available_filter_functions lists them; inlined ones are not there",
		      kinds[kind].option, pattern, near ? "did you mean " : "", near ?: "",
		      near ? "? " : "", tracefs_instance_get_trace_dir(ftrace->top));
}

/* Stores the functions that were chosen in *@chosen. */
static int apply(const char *patterns, enum filter_kind kind, struct ftrace_instance *ftrace,
		 char **chosen)
{
	const char *file = kinds[kind].file;
	struct tracefs_instance *instance = ftrace_instance__locate(ftrace, file);
	__free char *refused = NULL;
	const char *module;
	int err;

	if (!patterns)
		return ftrace_instance__set(ftrace, file, "");
	err = ftrace_instance__prepare(ftrace, file);
	if (err)
		return err;
	pr_debug("setting %s to the functions of %s", file, kinds[kind].option);
	err = control__write(instance, file, patterns, &refused);
	if (err == -EINVAL && refused)
		return no_match(ftrace, kind, refused);
	if (err)
		return pr_err(-EIO, "cannot set %s: %s", file, strerror(-err));

	*chosen = control__read(instance, file);
	if (!*chosen)
		return pr_errno("cannot read %s", file);
	/* The kernel keeps a pattern for a module that is not there, in case it comes. */
	module = strstr(*chosen, ":mod:");
	if (module)
		return pr_err(-ENOENT,
			      "%s names the module '%.*s', which is not loaded" HINT
			      "'lsmod' shows those that are",
			      kinds[kind].option, (int)strcspn(module + strlen(":mod:"), "\n"),
			      module + strlen(":mod:"));
	return 0;
}

/* The kernel writes all lists of functions in one order. */
static bool all_among(const char *some, const char *others)
{
	while (*some && *others) {
		size_t len = strcspn(some, "\n"), other_len = strcspn(others, "\n");

		if (len == other_len && !memcmp(some, others, len))
			some += len + !!some[len];
		others += other_len + !!others[other_len];
	}
	return !*some;
}

static int check_overlaps(const struct filters *chosen)
{
	static const enum filter_kind pairs[][2] = {
		{ FILTER_TRACE, FILTER_NOTRACE },
		{ FILTER_TRACE, FILTER_NOGRAPH },
		{ FILTER_GRAPH, FILTER_NOTRACE },
		{ FILTER_GRAPH, FILTER_NOGRAPH },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		enum filter_kind in = pairs[i][0], out = pairs[i][1];

		if (chosen->patterns[in] && chosen->patterns[out] &&
		    all_among(chosen->patterns[in], chosen->patterns[out]))
			return pr_err(-EINVAL,
				      "%s leaves out every function that %s chooses" HINT
				      "give %s a narrower pattern",
				      kinds[out].option, kinds[in].option, kinds[out].option);
	}
	return 0;
}

/* Writes each of @patterns after @prefix to the list of @kind, if that is in use. */
static int amend(const struct filters *filters, struct ftrace_instance *ftrace,
		 enum filter_kind kind, const char *prefix, const char *patterns)
{
	const char *file = kinds[kind].file;
	__free char *lines = NULL;
	int err;

	if (!filters->patterns[kind] || !patterns)
		return 0;
	for_each_word(line, patterns, "\n")
		text__append(&lines, "\n", "%s%s", prefix, line);
	err = control__append(ftrace_instance__locate(ftrace, file), file, lines);
	return err ? pr_err(-EIO, "cannot set %s: %s", file, strerror(-err)) : 0;
}

/* -G and -g act only on functions that are traced, so -T and -N have to let those through. */
static int trace_graph_functions(const struct filters *filters, struct ftrace_instance *ftrace)
{
	const char *roots = filters->patterns[FILTER_GRAPH];
	const char *excluded = filters->patterns[FILTER_NOGRAPH];

	return first_of(amend(filters, ftrace, FILTER_TRACE, "", roots),
			amend(filters, ftrace, FILTER_TRACE, "", excluded),
			amend(filters, ftrace, FILTER_NOTRACE, "!", excluded));
}

int filters__apply(const struct filters *filters, struct ftrace_instance *ftrace,
		   struct filters *chosen)
{
	char **lists = chosen->patterns;
	size_t nr;
	int err = 0;

	for (int kind = 0; !err && kind < NR_FILTER_KINDS; kind++)
		err = apply(filters->patterns[kind], kind, ftrace, &lists[kind]);
	err = err ?: first_of(check_overlaps(chosen), trace_graph_functions(filters, ftrace));
	if (err)
		return err;
	nr = count_lines(lists[FILTER_TRACE]);
	if (nr)
		nr += count_lines(lists[FILTER_GRAPH]) + count_lines(lists[FILTER_NOGRAPH]);

	/*
	 * An old kernel marks a task while it is in a function of -g. If the session ends or the task
	 * forks meanwhile, the mark stays, and no tool can trace that task or its children again.
	 */
	if (ftrace_instance__at_top(ftrace))
		err = ftrace_instance__set(ftrace, kinds[FILTER_NOGRAPH].file, "");
	else
		free(take_ptr(lists[FILTER_NOGRAPH]));
	return err ?: (int)nr;
}

static bool look_up(const struct func_set *set, u64 address)
{
	__free char *name = ksyms__name(set->ksyms, address);

	if (!name) {
		pr_warn("-G and -g may let too much through: the kernel does not name its functions" HINT
			"run as root, or lower kernel.kptr_restrict");
		return set->has_nameless;
	}
	for (const char *at = set->names; (at = strstr(at, name)); at++) {
		if ((at == set->names || at[-1] == '\n') && strchr(" \n", at[strlen(name)]))
			return true;
	}
	return false;
}

bool func_set__has(struct func_set *set, u64 address)
{
	u32 answer = hashmap__find(&set->answers, address);

	if (answer != HASHMAP_NONE)
		return answer;
	return hashmap__add(&set->answers, address, look_up(set, address));
}

void func_set__exit(struct func_set *set)
{
	hashmap__exit(&set->answers);
}

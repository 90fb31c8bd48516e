// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf-bpf complete -- WORD...: for the shells' scripts, what the last word could become. The
 * first line is "files" or "commands", which a shell knows best, or "words". Those follow, one a
 * line and whole, some with a tab and a description. One that ends in : or = is to be continued.
 */
#include <net/if.h>

#include "base/log.h"
#include "base/text.h"
#include "builtin.h"
#include "cli/complete.h"
#include "event/catalog.h"
#include "kernel/prog.h"

#define SAFE "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.:/="

/* The candidates for the end of ->word, from ->start on. */
struct offers {
	const char *word;
	size_t start;
	const char *kind;
	VEC(char *) lines;
};

/* A shell puts a candidate on the command line as it is, so none may mean anything to it. */
static void offer(struct offers *offers, const char *text, const char *description)
{
	__free char *printable = text__printable(description ?: "");

	if (*text && !text[strspn(text, SAFE)] && text__after(text, offers->word + offers->start))
		*vec__push(&offers->lines) = xasprintf("%.*s%s%s%s", (int)offers->start,
						       offers->word, text, *printable ? "\t" : "",
						       printable);
}

/* Passes over @prefix, if that is what comes next. */
static bool skip(struct offers *offers, const char *prefix)
{
	bool there = text__after(offers->word + offers->start, prefix);

	offers->start += there ? strlen(prefix) : 0;
	return there;
}

static void skip_to_last_item(struct offers *offers)
{
	for (size_t i = offers->start; offers->word[i]; i++) {
		if (strchr(",{", offers->word[i]))
			offers->start = i + 1;
	}
}

static void offer_choices(struct offers *offers, const char *choices)
{
	for_each_word(choice, choices, "|")
		offer(offers, choice, NULL);
}

static void offer_commands(struct offers *offers, const char *group)
{
	__free char *prefix = group ? xasprintf("%s ", group) : xstrdup("");

	for (const struct command *const *command = all_commands; *command; command++) {
		const char *rest = text__after((*command)->name, prefix);
		__free char *word = rest ? xstrndup(rest, strcspn(rest, " ")) : NULL;

		if (rest && (*command)->summary)
			offer(offers, word, streq(word, rest) ? (*command)->summary : NULL);
	}
	if (offers->word[0] == '-')
		offer_choices(offers, group ? "--help" : "--help|--version");
}

static void offer_options(struct offers *offers, const struct opt *table)
{
	for_each_opt(table, opt) {
		__free char *name = opt->name ? xasprintf("--%s", opt->name) : NULL;
		__free char *alias = opt->alias ? xasprintf("--%s", opt->alias) : NULL;

		if (!name || opt->type == OPT_REFUSED)
			continue;
		offer(offers, name, opt->help);
		if (alias)
			offer(offers, alias, opt->help);
		if (opt->letter)
			offer(offers, (char[]){ '-', opt->letter, '\0' }, opt->help);
	}
}

static void offer_event(const struct event_name *entry, void *offers)
{
	offer(offers, entry->name, NULL);
}

static void offer_events(struct offers *offers)
{
	skip_to_last_item(offers);
	event_catalog__for_each(false, offer_event, offers);
}

static void offer_limit(const struct event_name *entry, void *offers)
{
	__free char *text = xasprintf("%s=", entry->name);

	offer(offers, text, NULL);
}

enum prog_word {
	PROG_ID,
	PROG_NAME,
	PROG_TAG
};

/* Without privileges there are none. */
static void offer_progs(struct offers *offers, enum prog_word what)
{
	for (u32 id = 0; !prog__next_id(&id);) {
		__cleanup(prog__free_p) struct prog *prog = NULL;
		char text[NUMBER_MAX];

		if (prog__new(id, &prog) || prog__is_ours(prog))
			continue;
		snprintf(text, sizeof(text), "%u", id);
		for (size_t i = 0; what == PROG_TAG && i < sizeof(prog->tag); i++)
			snprintf(text + 2 * i, 3, "%02x", prog->tag[i]);
		if (what == PROG_NAME)
			offer(offers, prog->subject->name, prog->subject->type);
		else
			offer(offers, text, prog->subject->name);
	}
}

static void offer_devices(struct offers *offers)
{
	struct if_nameindex *devices = if_nameindex();

	for (const struct if_nameindex *device = devices; device && device->if_name; device++)
		offer(offers, device->if_name, NULL);
	if (devices)
		if_freenameindex(devices);
}

static void offer_selectors(struct offers *offers)
{
	skip_to_last_item(offers);
	if (skip(offers, "pinned:")) {
		offers->kind = "files";
	} else if (skip(offers, "dev:")) {
		offer_devices(offers);
	} else if (skip(offers, "tag:")) {
		offer_progs(offers, PROG_TAG);
	} else if (skip(offers, "name:")) {
		offer_progs(offers, PROG_NAME);
	} else if (skip(offers, "id:") || strspn(offers->word + offers->start, "0123456789")) {
		offer_progs(offers, PROG_ID);
	} else {
		offer_progs(offers, PROG_NAME);
		offer_choices(
			offers,
			"all|children|name:|tag:|type:|pinned:|dev:|hook:|pid:|comm:|cgroup:");
	}
}

static void offer_values(struct offers *offers, const struct opt *opt)
{
	if (streq(opt->name, "bpf-prog"))
		offer_selectors(offers);
	else if (text__after(opt->arg, "EVENT="))
		event_catalog__for_each(false, offer_limit, offers);
	else if (text__after(opt->arg, "EVENT"))
		offer_events(offers);
	else if (streq(opt->arg, "COMMAND"))
		offers->kind = "commands";
	else if (strstr(opt->arg, "FILE") || streq(opt->arg, "PATH") || streq(opt->arg, "DIR"))
		offers->kind = "files";
	else if (strchr(opt->arg, '|'))
		offer_choices(offers, opt->arg);
}

/* bpftool's way: a keyword, a program, and then metrics. */
static void offer_profile_operands(struct offers *offers, const struct cursor *cursor)
{
	const char *last = cursor->last_operand;

	if (!cursor->nr_operands)
		offer_choices(offers, "id|name|tag|pinned");
	else if (streq(last, "pinned"))
		offers->kind = "files";
	else if (streq(last, "id"))
		offer_progs(offers, PROG_ID);
	else if (streq(last, "name"))
		offer_progs(offers, PROG_NAME);
	else if (streq(last, "tag"))
		offer_progs(offers, PROG_TAG);
	else if (!streq(last, "duration"))
		offer_choices(offers, "duration|cycles|instructions|l1d_loads|llc_misses|"
				      "itlb_misses|dtlb_misses");
}

static void offer_operands(struct offers *offers, const struct cursor *cursor)
{
	const char *name = cursor->command->name;

	if (cursor->command->runs_command)
		offers->kind = cursor->nr_operands ? "files" : "commands";
	else if (streq(name, "prog profile"))
		offer_profile_operands(offers, cursor);
	else if (text__after(name, "prog "))
		offer_selectors(offers);
	else if (streq(name, "list"))
		offer_events(offers);
	else if (!streq(cursor->command->usage, "[OPTIONS]"))
		offers->kind = "files";
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void print_offers(struct offers *offers)
{
	const char *last = "";

	puts(offers->kind);
	vec__sort(&offers->lines, by_text);
	vec__for_each(&offers->lines, line) {
		size_t len = strcspn(*line, "\t");

		if (len != strcspn(last, "\t") || strncmp(*line, last, len) != 0)
			puts(*line);
		last = *line;
	}
	vec__free_all(&offers->lines, free);
}

static int cmd_complete(int argc, char **argv)
{
	struct offers offers = { .kind = "words" };
	struct cursor cursor;

	if (argc < 2 || !streq(argv[0], "--"))
		return pr_err(STATUS_USAGE, "complete is for the shells' scripts" HINT
					    "they call it as 'perf-bpf complete -- WORD...'");
	cursor = cursor__find(all_commands, argc - 1, argv + 1);
	offers.word = cursor.word;
	offers.start = cursor.start;

	if (cursor.kind == AT_NAME) {
		offer_commands(&offers, cursor.group);
	} else if (cursor.kind == AT_OPTION) {
		offer_options(&offers, cursor.command->opts);
		offer_options(&offers, common_opts);
	} else if (cursor.kind == AT_VALUE) {
		offer_values(&offers, cursor.opt);
	} else {
		offer_operands(&offers, &cursor);
	}
	print_offers(&offers);
	return STATUS_OK;
}

const struct command complete_command = { .name = "complete", .run = cmd_complete };

// SPDX-License-Identifier: GPL-2.0-only
/* perf-bpf prog list: the loaded programs, where they are attached, and whether probes fit. */
#include <limits.h>
#include <locale.h>
#include <sys/ioctl.h>

#include "base/log.h"
#include "builtin.h"
#include "counter/profiler/support.h"
#include "format/columns.h"
#include "format/line.h"
#include "target/details.h"

#define NOT_HERE "not on this machine"

/* The columns on a terminal. */
#define INDENT	    7
#define TYPE_WIDTH  16
#define FIXED_WIDTH (INDENT + TYPE_WIDTH + (int)strlen("  MEMORY PROBES"))

struct list_opts {
	bool json, pretty;
};

static const struct opt list_opts[] = {
	JSON_OPT(struct list_opts, json),
	PRETTY_OPT(struct list_opts, pretty),
	OPT_END(),
};

static const struct column columns[] = {
	{ "ID", "id" },
	{ "TYPE", "type" },
	{ "NAME", "name" },
	{ "ATTACHED", "attached" },
	{ "HELD BY", "owner" },
	{ "PROBES", "probeable" },
	{ "MEMORY", "memory" },
	{ "", "reason" },
	{},
};

static json_t *describe_maps(const struct prog_details *details)
{
	return json__array_of(
		&details->maps, map,
		json_pack("{sI sI}", "id", (json_int_t)map->id, "bytes", (json_int_t)map->bytes));
}

static json_t *describe(const struct prog *prog, bool machine_allows)
{
	const char *reason = machine_allows ? probe_support__on_prog(prog).reason : NOT_HERE;
	const struct subject *subject = prog->subject;
	const struct prog_details *details = &subject->details;
	char tag[2 * BPF_TAG_SIZE + 1], buf[NUMBER_MAX];
	const char *owner = prog_details__owner(details, buf);

	for (size_t i = 0; i < BPF_TAG_SIZE; i++)
		sprintf(tag + 2 * i, "%02x", prog->tag[i]);
	return json_pack("{sI ss so ss so so sb so sI sI so}", "id", (json_int_t)subject->id,
			 "type", subject->type, "name", json__text(subject->name), "tag", tag,
			 "attached", json__text_or_null(details->attached), "owner",
			 json__text_or_null(*owner ? owner : NULL), "probeable", !reason, "reason",
			 json__text_or_null(reason), "memory", (json_int_t)subject__memory(subject),
			 "prog-bytes", (json_int_t)details->bytes, "maps", describe_maps(details));
}

static json_t *describe_all(const struct progs *progs)
{
	struct probe_support machine = probe_support__on_machine();

	if (machine.reason)
		pr_note("%s, so only run_cnt and run_time can be counted" HINT "%s", machine.reason,
			machine.remedy);
	return json__array_of(&progs->all, prog, describe(*prog, !machine.reason));
}

/* As many of the items that ", " separates as fit into each line. */
static void print_indented(const char *text, int width)
{
	__free char *copy = xstrdup(text);
	struct line line;

	line__init(&line, INT_MAX);
	for (char *item = copy, *next; *item; item = next) {
		next = strstr(item, ", ");
		if (next)
			*++next = '\0';
		next = next ? next + 1 : item + strlen(item);
		if (line.width && line.width + 1 + line__measure(item) > width)
			line__print(&line, stdout);
		line__cell(&line, "", line.width ? 1 : INDENT);
		line__add(&line, item);
	}
	if (line.width)
		line__print(&line, stdout);
}

static void print_heads(const char *const cells[5], int name_width)
{
	const int widths[] = { 1 - INDENT, TYPE_WIDTH, name_width, -6, 0 };
	struct line line;

	line__init(&line, INT_MAX);
	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		if (widths[i] > 0)
			line__name_cell(&line, cells[i], widths[i]);
		else
			line__cell(&line, cells[i],
				   widths[i] ? MIN(widths[i], -line__measure(cells[i])) :
					       line__measure(cells[i]));
		line__add(&line, " ");
	}
	line__print(&line, stdout);
}

/* On a terminal, what is long goes below its program, so that nothing has to be cut off. */
static void print_for_terminal(json_t *rows, int width)
{
	int name_width = (int)strlen("NAME");
	char id[NUMBER_MAX], memory[NUMBER_MAX];

	json__for_each(rows, row)
		name_width = MAX(name_width, line__measure(json__text_of(row, "name")));
	name_width = MAX(MIN(name_width, width - FIXED_WIDTH), 16);
	print_heads((const char *[]){ "ID", "TYPE", "NAME", "MEMORY", "PROBES" }, name_width);
	json__for_each(rows, row) {
		const char *reason = json__text_of(row, "reason");
		__free char *rest = NULL;

		snprintf(id, sizeof(id), "%" JSON_INTEGER_FORMAT,
			 json_integer_value(json_object_get(row, "id")));
		short_bytes(memory, json_integer_value(json_object_get(row, "memory")));
		print_heads((const char *[]){ id, json__text_of(row, "type"),
					      json__text_of(row, "name"), memory,
					      *reason ? "no" : "yes" },
			    name_width);
		if (*json__text_of(row, "attached"))
			text__append(&rest, ", ", "%s", json__text_of(row, "attached"));
		if (*json__text_of(row, "owner"))
			text__append(&rest, ", ", "held by %s", json__text_of(row, "owner"));
		if (*reason && !streq(reason, NOT_HERE))
			text__append(&rest, ", ", "no probes: %s", reason);
		print_indented(rest ?: "", width);
	}
	json_decref(rows);
}

static void print_total(const struct progs *progs)
{
	__cleanup(memory_sum__exit) struct memory_sum sum = {};
	char own[NUMBER_MAX], maps[NUMBER_MAX];

	vec__for_each(&progs->all, prog)
		memory_sum__add(&sum, (*prog)->subject);
	printf("\nTotal: %s in %zu program%s, and %s in %zu map%s\n", short_bytes(own, sum.progs),
	       progs->all.nr, progs->all.nr == 1 ? "" : "s", short_bytes(maps, sum.maps),
	       sum.counted.nr, sum.counted.nr == 1 ? "" : "s");
}

static int cmd_prog_list(int argc, char **argv)
{
	__cleanup(selectors__exit) struct selectors selectors = {};
	__cleanup(progs__exit) struct progs progs = {};
	struct list_opts opts = {};
	struct winsize terminal;
	int nr = command__parse(&prog_list_command, argc, argv, &opts);
	int err = nr ? MIN(nr, 0) : selectors__parse(&selectors, "all");

	for (int i = 0; i < nr && !err; i++)
		err = selectors__parse(&selectors, argv[i]);
	if (err)
		return STATUS_USAGE;
	if (progs__init(&progs, &selectors))
		return STATUS_FAILED;
	progs__describe(&progs);

	setlocale(LC_CTYPE, "");
	if (opts.json || opts.pretty) {
		json__write(stdout, describe_all(&progs), opts.pretty);
	} else if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal)) {
		print_for_terminal(describe_all(&progs), terminal.ws_col ?: 80);
		print_total(&progs);
	} else {
		columns__print(stdout, columns, describe_all(&progs));
	}
	return STATUS_OK;
}

const struct command prog_list_command = {
	.name = "prog list",
	.summary = "Show the loaded BPF programs, and whether they can be probed",
	.usage = "[OPTIONS] [LIST]",
	.details = "LIST chooses programs as stat's -b does; the default is all.",
	.opts = list_opts,
	.run = cmd_prog_list,
};

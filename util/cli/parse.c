// SPDX-License-Identifier: GPL-2.0-only
/* Options to values. */
#include <ctype.h>
#include <limits.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"

const struct opt common_opts[] = {
	OPT_ENTRY(OPT_COUNT, 'v', "verbose", 0, NULL, "show details and libbpf's log (twice: all)"),
	OPT_ENTRY(OPT_FLAG, 'h', "help", 0, NULL, "show this help"),
	OPT_END(),
};

static const struct opt *const opt_verbose = &common_opts[0];
static const struct opt *const opt_help = &common_opts[1];

struct parser {
	const struct command *command;
	void *values;
	char **next;
	char **typed; /* a copy of argv, in which the operands stay where they were */
};

static const struct opt *find_letter(const struct command *command, char letter)
{
	const struct opt *const tables[] = { command->opts, common_opts };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for_each_opt(tables[i], opt) {
			if (opt->letter == letter)
				return opt;
		}
	}
	return NULL;
}

/* The long name of @opt that starts with @start, or NULL. One that is equal to it comes first. */
static const char *matching_name(const struct opt *opt, const char *start)
{
	if (opt->alias && streq(opt->alias, start))
		return opt->alias;
	if (opt->name && text__after(opt->name, start))
		return opt->name;
	if (opt->alias && text__after(opt->alias, start))
		return opt->alias;
	return NULL;
}

const struct opt *command__find_long(const struct command *command, const char *name,
				     char **candidates)
{
	const struct opt *const tables[] = { command->opts, common_opts };
	const struct opt *found = NULL;
	int nr_found = 0;

	for (size_t i = 0; *name && i < ARRAY_SIZE(tables); i++) {
		for_each_opt(tables[i], opt) {
			const char *match = matching_name(opt, name);

			if (!match)
				continue;
			if (streq(match, name))
				return opt;
			if (candidates)
				text__append(candidates, ", ", "--%s", match);
			found = opt;
			nr_found++;
		}
	}
	return nr_found == 1 ? found : NULL;
}

static void append_for_shell(char **line, const char *word)
{
	bool plain = *word;

	for (const char *at = word; *at; at++)
		plain &= isalnum((unsigned char)*at) || strchr("%+,-./:=@_", *at);
	if (plain) {
		text__append(line, " ", "%s", word);
		return;
	}
	text__append(line, " ", "'");
	while (*word) {
		int len = (int)strcspn(word, "'");

		text__append(line, "", "%.*s%s", len, word, word[len] ? "'\\''" : "");
		word += len + !!word[len];
	}
	text__append(line, "", "'");
}

int command__leave_to_perf(const struct command *command, const char *what, char *const *argv)
{
	__free char *line = xasprintf("perf %s", command->name);

	for (; *argv; argv++)
		append_for_shell(&line, *argv);
	return pr_err(-EINVAL, "%s is perf's job, and perf-bpf does not offer it" HINT "run: %s",
		      what, line);
}

static int refuse(const struct parser *parser, const struct opt *opt, const char *spelt)
{
	__free char *what = opt->letter ? xasprintf("'-%c' (--%s)", opt->letter, opt->name) :
					  xasprintf("'--%s'", opt->name);

	if (!opt->help)
		return command__leave_to_perf(parser->command, what, parser->typed);
	return pr_err(-EINVAL, "%s does not offer perf's option '%s' (--%s)" HINT "%s",
		      parser->command->name, spelt, opt->name, opt->help);
}

static int check_first_operand(const struct parser *parser, const char *word)
{
	const struct command *command = parser->command;

	for (const char *const *theirs = command->perf_words; theirs && *theirs; theirs++) {
		__free char *what = xasprintf("'%s %s'", command->name, *theirs);

		if (streq(word, *theirs))
			return command__leave_to_perf(command, what, parser->typed);
	}
	return 0;
}

static int unknown(const struct command *command, const char *spelt)
{
	struct nearest nearest = { .word = spelt + strspn(spelt, "-") };

	for_each_opt(command->opts, opt) {
		if (opt->name && opt->type != OPT_REFUSED)
			nearest__offer(&nearest, opt->name);
		if (opt->alias)
			nearest__offer(&nearest, opt->alias);
	}
	if (nearest.best[0] && strlen(nearest.word) > 1)
		return pr_err(-EINVAL, "%s has no option '%s'" HINT "did you mean '--%s'?",
			      command->name, spelt, nearest.best);
	return pr_err(-EINVAL, "%s has no option '%s'" HINT "'perf-bpf %s --help' lists them",
		      command->name, spelt, command->name);
}

static int store_number(const struct opt *opt, const char *spelt, const char *arg, long *value)
{
	bool negative = opt->min < 0 && *arg == '-';
	u64 magnitude;
	int err = text__to_u64(arg + negative, 10, &magnitude) || magnitude > LONG_MAX;

	if (!err)
		*value = negative ? -(long)magnitude : (long)magnitude;
	if (err || *value < opt->min || *value > opt->max)
		return pr_err(-EINVAL, "%s takes a whole number from %ld to %ld, not '%.64s'",
			      spelt, opt->min, opt->max, arg);
	return 0;
}

static int store(const struct opt *opt, const char *spelt, const char *arg, void *value)
{
	switch (opt->type) {
	case OPT_FLAG:
	case OPT_CLEAR:
		*(bool *)value = opt->type == OPT_FLAG;
		return 0;
	case OPT_COUNT:
		++*(int *)value;
		return 0;
	case OPT_NUMBER:
		return store_number(opt, spelt, arg, value);
	case OPT_STRING:
		if (opt->once && *(const char **)value)
			return pr_err(-EINVAL, "%s is given twice" HINT "run once with each",
				      spelt);
		*(const char **)value = arg;
		return 0;
	case OPT_LIST:
		*vec__push((str_list_t *)value) = arg;
		return 0;
	default:
		return opt->parse(arg, value);
	}
}

/* @arg is what was attached to the option, if anything. */
static int apply(struct parser *parser, const struct opt *opt, const char *spelt, const char *arg)
{
	const struct command *command = parser->command;

	if (!opt)
		return unknown(command, spelt);
	if (opt->type == OPT_REFUSED)
		return refuse(parser, opt, spelt);
	if (!opt->arg && arg)
		return pr_err(-EINVAL, "%s takes no value", spelt);
	arg = arg ?: opt->implied;
	if (opt->arg && !arg) {
		if (!*parser->next)
			return pr_err(-EINVAL, "%s needs a value: %s %s", spelt, spelt, opt->arg);
		arg = *parser->next++;
	}

	if (opt == opt_help) {
		command__help(command, stdout);
		exit(STATUS_OK);
	}
	if (opt == opt_verbose) {
		log__set_verbosity(log__verbosity() + 1);
		return 0;
	}
	return store(opt, spelt, arg, (char *)parser->values + opt->offset);
}

static int parse_long(struct parser *parser, const char *word)
{
	const char *equals = strchrnul(word, '=');
	__free char *spelt = xstrndup(word, equals - word);
	__free char *candidates = NULL;
	const struct opt *opt = command__find_long(parser->command, spelt + 2, &candidates);

	if (!opt && candidates)
		return pr_err(-EINVAL, "'%s' is ambiguous" HINT "it could be %s", spelt,
			      candidates);
	return apply(parser, opt, spelt, *equals ? equals + 1 : NULL);
}

static int parse_letters(struct parser *parser, const char *word)
{
	for (const char *letter = word + 1; *letter; letter++) {
		const struct opt *opt = find_letter(parser->command, *letter);
		const char spelt[] = { '-', *letter, '\0' };
		int err;

		if (opt && opt->arg)
			return apply(parser, opt, spelt, letter[1] ? letter + 1 : NULL);
		err = apply(parser, opt, spelt, NULL);
		if (err)
			return err;
	}
	return 0;
}

int command__parse(const struct command *command, int argc, char **argv, void *values)
{
	__free char **typed = memcpy(xcalloc(argc + 1, sizeof(*argv)), argv, argc * sizeof(*argv));
	struct parser parser = { command, values, .next = argv, .typed = typed };
	bool options_ended = false;
	int nr_operands = 0;

	while (parser.next < argv + argc) {
		char *word = *parser.next++;
		int err = 0;

		if (options_ended || word[0] != '-' || !word[1]) {
			if (!options_ended && !nr_operands)
				err = check_first_operand(&parser, word);
			argv[nr_operands++] = word;
			options_ended |= command->runs_command;
		} else if (streq(word, "--")) {
			options_ended = true;
		} else {
			err = word[1] == '-' ? parse_long(&parser, word) :
					       parse_letters(&parser, word);
		}
		if (err)
			return err;
	}
	argv[nr_operands] = NULL;
	return nr_operands;
}

void command__free_values(const struct command *command, void *values)
{
	for_each_opt(command->opts, opt) {
		if (opt->type == OPT_LIST)
			vec__free((str_list_t *)((char *)values + opt->offset));
	}
}

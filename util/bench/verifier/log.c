// SPDX-License-Identifier: GPL-2.0-only
/*
 * The verifier counts an instruction each time that a path comes to it. It then either logs the
 * instruction, or ends the path because it has seen the same state there before:
 *
 *	12: (07) r1 += 1
 *	12: safe
 *	from 30 to 12: safe
 *
 * So these lines add up to the number at the end of the log. Newer kernels list the program in the
 * same form before they walk it, and the walk begins with the first line that shows registers.
 * Nearly all other lines show registers or source, and what remains is the verifier's message.
 */
#include "bench/verifier/log.h"

#include <ctype.h>

#include "base/text.h"

/* Returns what follows the number, or NULL if there is none. @text may be NULL. */
static const char *read_number(const char *text, u64 *number)
{
	if (!text || !isdigit((u8)*text))
		return NULL;
	for (*number = 0; isdigit((u8)*text); text++)
		*number = MIN(*number * 10 + *text - '0', UINT_MAX);
	return text;
}

static const char *skip(const char *text, const char *prefix)
{
	return text ? text__after(text, prefix) : NULL;
}

static bool is_visit(const char *line, u64 *insn)
{
	const char *rest = read_number(line, insn);

	if (skip(rest, ": ("))
		return true;
	if (!rest) {
		rest = read_number(skip(line, "from "), insn);
		rest = read_number(skip(rest, " to "), insn);
	}
	return skip(rest, ": safe") || skip(rest, " (speculative execution): safe");
}

static void add_visit(struct verifier_log *log, u64 insn)
{
	if (insn >= VERIFIER_MAX_INSNS)
		return;
	*vec__extend_to(&log->visits, insn) += 1;
	log->nr_visits++;
	log->last_insn = insn;
	log->message[0] = '\0';
	log->explaining = false;
}

static void begin_walk(struct verifier_log *log)
{
	log->walking = true;
	log->visits.nr = 0;
	log->nr_visits = 0;
}

/* They are in one line, "stack depth 16+0+264", or each ends a line, "subprog 2 ... stack 264". */
static void read_stack_depths(struct verifier_log *log, const char *text)
{
	u64 depth;

	while (log->stack_depths.nr <= VERIFIER_MAX_FUNCS && (text = read_number(text, &depth))) {
		*vec__push(&log->stack_depths) = depth;
		text = skip(text, "+");
	}
}

static bool is_message(const char *line)
{
	static const char *const others[] = {
		"mark_precise", "regs=",   "last_idx",	 "parent ",	    "from ",
		"func#",	"caller:", "callee:",	 "returning ",	    "to caller",
		"propagating",	"frame ",  "cur state:", "old state:",	    "verification time",
		"Validating",	"Func#",   "Live regs",	 "insns processed",
	};

	if (!isalpha((u8)*line))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		if (*line == *others[i] && text__after(line, others[i]))
			return false;
	}
	return true;
}

static void add_message(struct verifier_log *log, const char *line)
{
	size_t len = strlen(log->message);

	if (log->explaining)
		return;
	snprintf(log->message + len, sizeof(log->message) - len, "%s%.*s", len ? "; " : "",
		 (int)sizeof(log->message), line);
}

static void read_line(struct verifier_log *log, const char *line)
{
	u64 number;

	if (is_visit(line, &number)) {
		add_visit(log, number);
	} else if (skip(read_number(skip(line, "processed "), &number), " insns")) {
		log->processed = number;
		log->complete = true;
	} else if (skip(line, "stack depth ")) {
		read_stack_depths(log, skip(line, "stack depth "));
	} else if (read_number(skip(line, "subprog "), &number) && strstr(line, " stack ")) {
		read_stack_depths(log, skip(strstr(line, " stack "), " stack "));
	} else if (!log->walking && skip(read_number(line, &number), ": R")) {
		begin_walk(log);
	} else if (skip(line, "Verification failed")) {
		log->explaining = true;
	} else if (is_message(line)) {
		add_message(log, line);
	}
}

void verifier_log__read(struct verifier_log *log, const char *text, size_t len)
{
	for (const char *end = text + len, *newline; text < end; text = newline + 1) {
		size_t kept;

		newline = memchr(text, '\n', end - text);
		kept = MIN((size_t)((newline ?: end) - text),
			   sizeof(log->line) - 1 - log->line_len);
		memcpy(log->line + log->line_len, text, kept);
		log->line_len += kept;
		if (!newline)
			return;
		log->line[take(log->line_len, 0)] = '\0';
		read_line(log, log->line);
	}
}

void verifier_log__exit(struct verifier_log *log)
{
	vec__free(&log->visits);
	vec__free(&log->stack_depths);
}

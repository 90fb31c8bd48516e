// SPDX-License-Identifier: GPL-2.0-only
#include "base/log.h"

#include <bpf/libbpf.h>

#include "base/hash.h"
#include "base/text.h"

#define MESSAGE_MAX 2048
#define REMEMBERED  256

static struct {
	int verbosity;
	log_handler_t handler;
	void *ctx;
	struct log_location location;
	u64 printed[REMEMBERED];
	size_t nr_printed;
} logger;

static bool printed_before(const char *text)
{
	u64 hash = hash__text(text);

	for (size_t i = 0; i < MIN(logger.nr_printed, REMEMBERED); i++) {
		if (logger.printed[i] == hash)
			return true;
	}
	logger.printed[logger.nr_printed++ % REMEMBERED] = hash;
	return false;
}

/* Where the hint starts in the formatted message. Only the format decides, never an argument. */
static size_t hint_offset(const char *fmt, va_list args)
{
	const char *marker = strstr(fmt, HINT);
	char head[MESSAGE_MAX];

	if (!marker)
		return MESSAGE_MAX;
	snprintf(head, sizeof(head), "%.*s", (int)(marker - fmt), fmt);
	return vsnprintf(NULL, 0, head, args);
}

const char *log__prefix(enum log_level level)
{
	static const char *const prefixes[] = { "error", "warning", "note", "debug" };

	return prefixes[level];
}

void log__to_stderr(enum log_level level, const char *text, const char *hint)
{
	fprintf(stderr, "%s: %s\n", log__prefix(level), text);
	if (hint)
		fprintf(stderr, "hint: %s\n", hint);
}

void log__discard(enum log_level level __maybe_unused, const char *text __maybe_unused,
		  const char *hint __maybe_unused, void *ctx __maybe_unused)
{
}

struct log_location log__locate(struct log_location location)
{
	return take(logger.location, location);
}

static char *add_location(enum log_level level, const char *message)
{
	const struct log_location *at = &logger.location;

	if (!at->source || level > LOG_WARNING)
		return xstrdup(message);
	if (!at->line)
		return xasprintf("%s: %s", at->source, message);
	return xasprintf("'%s', %s %zu: %s", at->source, at->unit ?: "line", at->line, message);
}

void log__print(enum log_level level, const char *fmt, ...)
{
	char message[MESSAGE_MAX];
	__free char *located = NULL;
	__free char *text = NULL;
	__free char *hint = NULL;
	int saved_errno = errno;
	va_list args, again;
	size_t split;

	if (level == LOG_DEBUG && !logger.verbosity)
		return;

	va_start(args, fmt);
	va_copy(again, args);
	vsnprintf(message, sizeof(message), fmt, args);
	errno = saved_errno;
	split = hint_offset(fmt, again);
	va_end(again);
	va_end(args);

	if ((level == LOG_WARNING || level == LOG_NOTE) && printed_before(message))
		return;
	if (split + strlen(HINT) <= strlen(message)) {
		message[split] = '\0';
		hint = text__printable(message + split + strlen(HINT));
	}
	/* That can make any call fail, and what its caller suspects is then beside the point. */
	if (level <= LOG_WARNING && strcasestr(message, strerror(EMFILE)))
		free(take(
			hint,
			xstrdup("raise the limit of open files with 'ulimit -n', or measure less at once")));
	located = add_location(level, message);
	text = text__printable(located);
	if (logger.handler)
		logger.handler(level, text, hint, logger.ctx);
	else
		log__to_stderr(level, text, hint);
	errno = saved_errno;
}

static int libbpf_message(enum libbpf_print_level level, const char *fmt, va_list args)
{
	__free char *message = NULL;

	if (logger.verbosity < (level == LIBBPF_DEBUG ? 2 : 1))
		return 0;
	message = xvasprintf(fmt, args);
	for_each_word(line, message, "\n") {
		if (*line)
			pr_debug("%s", line);
	}
	return 0;
}

void log__set_verbosity(int verbosity)
{
	logger.verbosity = verbosity;
	libbpf_set_print(libbpf_message);
}

int log__verbosity(void)
{
	return logger.verbosity;
}

void log__redirect(log_handler_t handler, void *ctx)
{
	logger.handler = handler;
	logger.ctx = ctx;
}

void log__forget(void)
{
	logger.nr_printed = 0;
}

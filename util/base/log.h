/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Messages for the user, on stderr. A message gives the cause, and after HINT the way out:
 *
 *	return pr_err(-ENOENT, "no event is named '%s'" HINT "did you mean '%s'?", name, near);
 *
 * Arguments may be untrusted text: control characters never reach the terminal. Whoever finds
 * an error reports it, and callers only pass the code on. A note or warning is printed once,
 * however often it is raised.
 */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/base.h"

#define HINT "\nhint: "

enum log_level {
	LOG_ERROR,
	LOG_WARNING,
	LOG_NOTE,
	LOG_DEBUG,
};

void log__print(enum log_level level, const char *fmt, ...) __printf(2, 3);

#define pr_err(err, ...)                            \
	({                                          \
		int pr_code = (err);                \
		log__print(LOG_ERROR, __VA_ARGS__); \
		pr_code;                            \
	})
#define pr_warn(...)  log__print(LOG_WARNING, __VA_ARGS__)
#define pr_note(...)  log__print(LOG_NOTE, __VA_ARGS__)
#define pr_debug(...) log__print(LOG_DEBUG, __VA_ARGS__)

/* Our -EINVAL and -E2BIG stand for bad usage. The same codes from the kernel do not. */
static inline int system_error(int err)
{
	return err == -EINVAL || err == -E2BIG ? -EIO : err;
}

/* Logs errno's failure of a call: "error: cannot open 'x': No such file or directory". */
#define pr_errno(fmt, ...) pr_err(system_error(-errno), fmt ": %m", ##__VA_ARGS__)

/* Where the input that is being read comes from: a line of a file, or an option if ->line is 0. */
struct log_location {
	const char *source;
	size_t line;
	const char *unit; /* what ->line counts, if not lines */
};

/* Starts each error and warning with @location from now on. Returns the one before it. */
struct log_location log__locate(struct log_location location);

static inline void log__relocate(const struct log_location *location)
{
	log__locate(*location);
}

/* The same until the end of the scope, as in log__at("suite.yaml", 7). */
#define log__at(...)                                                                 \
	__cleanup(log__relocate) __maybe_unused struct log_location outer_location = \
		log__locate((struct log_location){ .source = __VA_ARGS__ })

/* Debug messages, libbpf's among them, are shown from verbosity 1 on. */
void log__set_verbosity(int verbosity);
int log__verbosity(void);

/* Hands messages to @handler instead of stderr, until called with NULL. @hint may be NULL. */
typedef void (*log_handler_t)(enum log_level level, const char *text, const char *hint, void *ctx);
void log__redirect(log_handler_t handler, void *ctx);

/* The word that starts a message of this level: "error", "warning", "note" or "debug". */
const char *log__prefix(enum log_level level);

/* What is done with a message without a handler. */
void log__to_stderr(enum log_level level, const char *text, const char *hint);

/* A handler that drops them. */
void log__discard(enum log_level level, const char *text, const char *hint, void *ctx);

/* Lets notes and warnings that were printed be printed again. */
void log__forget(void);

#endif

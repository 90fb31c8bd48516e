// SPDX-License-Identifier: GPL-2.0-only
#include "os/progress.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "os/loop.h"

#define PERIOD	   (100 * NSEC_PER_MSEC)
#define CLEAR_LINE "\r\033[K"

static int show(struct watcher *watcher, const char *name, double fraction)
{
	struct progress *progress = container_of(watcher, struct progress, watcher);
	u64 now = clock__read(CLOCK_MONOTONIC_COARSE);
	__free char *printable = NULL;

	if (now < progress->next)
		return 0;
	progress->next = now + PERIOD;
	if (progress->shown) {
		printable = text__printable(name);
		fprintf(stderr, CLEAR_LINE "%3.0f%% %.60s", 100 * fraction, printable);
	}
	return signals__pending() ? -EINTR : 0;
}

static void print_message(enum log_level level, const char *text, const char *hint, void *ctx)
{
	((struct progress *)ctx)->next = 0;
	fputs(CLEAR_LINE, stderr);
	log__to_stderr(level, text, hint);
}

void progress__init(struct progress *progress)
{
	*progress = (struct progress){
		.watcher.progress = show,
		.shown = isatty(STDERR_FILENO) && !streq(getenv("TERM") ?: "", "dumb"),
	};
	signals__hold();
	if (progress->shown)
		log__redirect(print_message, progress);
}

void progress__exit(struct progress *progress)
{
	if (!progress->shown)
		return;
	progress->shown = false;
	fputs(CLEAR_LINE, stderr);
	log__redirect(NULL, NULL);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "event/tracepoint.h"

#include <event-parse.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"

int tracepoint__for_each(const char *system, const char *name, tracepoint_visit_t visit, void *ctx)
{
	__cleanup(globfree) glob_t paths = {};
	int err = 0, nr = 0;

	if (!fs__tracefs() || strpbrk(system, "./") || strpbrk(name, "./"))
		return 0;
	fs__glob(&paths, "%s/events/%s/%s/id", fs__tracefs(), system, name);
	for (; !err && (size_t)nr < paths.gl_pathc; nr++) {
		char *rest = paths.gl_pathv[nr] + strlen(fs__tracefs()) + strlen("/events/");
		const char *found_system = strsep(&rest, "/");

		err = visit(found_system, strsep(&rest, "/"), ctx);
	}
	return err ?: nr;
}

int tracepoint__id(const char *system, const char *name)
{
	__free char *format = fs__read("%s/events/%s/%s/format", fs__tracefs(), system, name);
	struct tep_event *event = NULL;
	struct tep_handle *tep;
	int id;

	if (!format)
		return pr_errno("cannot read the format of the tracepoint %s:%s", system, name);
	tep = tep_alloc();
	if (!tep)
		return pr_err(-ENOMEM, "out of memory");
	/* Counting needs only the header; the rest may be more than libtraceevent can parse. */
	tep_set_loglevel(TEP_LOG_NONE);
	tep_parse_format(tep, &event, format, strlen(format), system);
	id = event ? event->id : pr_err(-EINVAL, "cannot parse the tracepoint %s:%s", system, name);
	tep_free(tep);
	return id;
}

static int offer(const char *system, const char *name, void *nearest)
{
	__free char *full = xasprintf("%s:%s", system, name);

	nearest__offer(nearest, full);
	return 0;
}

int tracepoint__not_found(const char *system, const char *name)
{
	__free char *full = xasprintf("%s:%s", system, name);
	struct nearest nearest = { .word = full };

	if (privilege__locked_down())
		return pr_err(
			-EPERM,
			"cannot look up the tracepoint '%s': " LOCKDOWN_REASON HINT LOCKDOWN_REMEDY,
			full);
	if (!fs__tracefs())
		return pr_err(-EINVAL,
			      "cannot look up the tracepoint '%s': tracefs is not mounted" HINT
			      "mount -t tracefs tracefs /sys/kernel/tracing",
			      full);
	if (!fs__exists("%s/events", fs__tracefs()) && errno == EACCES)
		return pr_err(-EINVAL,
			      "cannot look up the tracepoint '%s': no permission to read %s" HINT
			      "run as root",
			      full, fs__tracefs());
	tracepoint__for_each("*", "*", offer, &nearest);
	if (nearest.best[0])
		return pr_err(-EINVAL, "no tracepoint matches '%s'" HINT "did you mean '%s'?", full,
			      nearest.best);
	return pr_err(-EINVAL, "no tracepoint matches '%s'" HINT "'perf-bpf list' shows them all",
		      full);
}

// SPDX-License-Identifier: GPL-2.0-only
#include "event/check.h"

#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "event/generic.h"
#include "event/pmu.h"

bool evsel__means_unsupported(int err)
{
	return err == -ENOENT || err == -EOPNOTSUPP || err == -EINVAL || err == -ENXIO ||
	       err == -ENODEV;
}

static long paranoia(void)
{
	long level = 2;

	fs__read_long(&level, "/proc/sys/kernel/perf_event_paranoid");
	return level;
}

bool perf_events__need_sys_admin(void)
{
	return paranoia() > 2 && !privilege__has(CAP_SYS_ADMIN);
}

static int permission_error(const char *name, const struct event_site *site, int err)
{
	long paranoid = paranoia();
	int enough = site->pid < 0 ? 0 : 1;

	if (perf_events__need_sys_admin())
		return pr_err(
			err,
			"no permission to count %s: kernel.perf_event_paranoid is %ld, at which only CAP_SYS_ADMIN may count" HINT
			"run as root, or sysctl kernel.perf_event_paranoid=%d",
			name, paranoid, privilege__has(CAP_PERFMON) ? 2 : enough);
	if (privilege__has(CAP_PERFMON))
		return pr_err(err,
			      "the kernel refuses to count %s, even with CAP_PERFMON" HINT
			      "in a container, allow perf_event_open in its seccomp profile",
			      name);
	return pr_err(err,
		      "no permission to count %s %s" HINT
		      "run as root or with CAP_PERFMON, or lower kernel.perf_event_paranoid from "
		      "%ld to %d",
		      name, site->pid < 0 ? "on whole CPUs" : "in this task", paranoid, enough);
}

int evsel__open_error(const struct evsel *evsel, const struct event_site *site, int err)
{
	const char *name = evsel->info.name;

	if (err == -EACCES || err == -EPERM)
		return permission_error(name, site, err);
	if (err == -EBADMSG)
		return pr_err(
			-EINVAL,
			"the kernel refuses the filter '%.200s' for %s" HINT
			"compare the fields that its format file in tracefs lists, as in 'fd == 1'",
			evsel->filter, name);
	if (err == -ESRCH)
		return pr_err(err, "cannot open %s: task %d has exited", name, site->pid);
	if (site->group_fd >= 0 && evsel__means_unsupported(err))
		return pr_err(err,
			      "%s does not fit into one group with %s" HINT
			      "a group must fit on one PMU at once; split it, or drop the braces",
			      name, evsel->leader->info.name);
	return pr_err(system_error(err), "cannot open %s: %s", name, strerror(-err));
}

static void note_unsupported(const struct evsel *evsel, const struct event_site *site, int err)
{
	if (evsel->silent)
		return;
	if (evsel->class == EVSEL_CORE && !pmu__nr_cores())
		pr_note("hardware events such as cycles are not supported: this machine has no PMU" HINT
			"virtual machines often lack one; enable its virtual PMU, or use bare metal");
	else if (evsel->class == EVSEL_UNCORE && site->pid >= 0)
		pr_note("%s is not supported for a task: it belongs to a package or device" HINT
			"count it with -a",
			evsel->info.name);
	else if (!evsel->optional)
		pr_note("%s is not supported by this machine (%s)" HINT
			"'perf-bpf list' shows the events that it can count",
			evsel->info.name, strerror(-err));
}

static void restrict_to_user(struct evsel *evsel)
{
	bool has_terms = evsel->info.name[strlen(evsel->info.name) - 1] == '/';
	__free char *name = xasprintf("%s%su", evsel->info.name, has_terms ? "" : ":");

	modifiers__apply("u", evsel);
	evsel__set_name(evsel, name);
	pr_note("only user space is counted (:u), as kernel.perf_event_paranoid demands" HINT
		"run as root or with CAP_PERFMON to count the kernel too");
}

static bool allowed_in_user_space(const struct evsel *evsel, const struct event_site *site)
{
	struct evsel trial = *evsel;
	__close int fd = -1;

	if (site->pid < 0 || evsel->info.excluded)
		return false;
	modifiers__apply("u", &trial);
	fd = evsel__open(&trial, site);
	return fd >= 0 || evsel__means_unsupported(fd);
}

int evsel__try(struct evsel *evsel, const struct event_site *site)
{
	int fd = evsel__open(evsel, site);

	if (fd == -ENOENT && generic_event__use_own_type(evsel, site->part))
		return evsel__open(evsel, site);
	return fd;
}

static int check_part(struct evsel *evsel, const struct event_site *site, bool may_restrict)
{
	__close int fd = evsel__try(evsel, site);

	if ((fd == -EACCES || fd == -EPERM) && may_restrict && allowed_in_user_space(evsel, site)) {
		restrict_to_user(evsel);
		fd = evsel__try(evsel, site);
	}
	return MIN(fd, 0);
}

static const struct pmu *core_of(const struct evsel_part *part)
{
	return pmu__core(pmu__core_kind(perf_cpu_map__cpu(part->cpus, 0).cpu));
}

/* The event is then like one that was written for those kinds of core: time on the others is no gap. */
static void keep_to_present_parts(struct evsel *evsel)
{
	__free char *kinds = NULL;

	for (int i = evsel->nr_parts; i--;) {
		if (evsel->parts[i].absent)
			continue;
		evsel->info.core_pmu = core_of(&evsel->parts[i])->type;
		text__append(&kinds, " and ", "%s", core_of(&evsel->parts[i])->name);
	}
	pr_note("%s is counted only on %s: the other cores lack it", evsel->info.name, kinds);
}

int evsel__check(struct evsel *evsel, const struct event_site *site)
{
	int absent = 0, reason = 0;

	for (int part = 0; part < evsel->nr_parts; part++) {
		struct event_site trial = *site;
		int err;

		/* We can stand in for a CPU of another kind, whether or not one is online. */
		if (site->cpu >= 0 && part != site->part)
			trial = event_site(part, -1, 0);
		trial.part = part;
		err = check_part(evsel, &trial, site->pid >= 0);
		if (err && !evsel__means_unsupported(err))
			return evsel__open_error(evsel, site, err);
		evsel->parts[part].absent = err && evsel->nr_parts > 1;
		absent += !!err;
		reason = err ?: reason;
	}
	if (absent == evsel->nr_parts) {
		evsel->info.unsupported = true;
		note_unsupported(evsel, site, reason);
	} else if (absent) {
		keep_to_present_parts(evsel);
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "event/evsel.h"

#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "event/modifiers.h"
#include "event/pmu.h"

struct evsel *evsel__new(void)
{
	struct evsel *evsel = xcalloc(1, sizeof(*evsel));

	evsel->leader = evsel;
	evsel__set_unit(evsel, "", 1);
	return evsel;
}

void evsel__free(struct evsel *evsel)
{
	for (int i = 0; i < evsel->nr_parts; i++)
		perf_cpu_map__put(evsel->parts[i].cpus);
	free(evsel->info.name);
	free(evsel->info.unit);
	free(evsel);
}

void evsel__set_name(struct evsel *evsel, const char *name)
{
	free(evsel->info.name);
	evsel->info.name = xstrdup(name);
}

void evsel__set_unit(struct evsel *evsel, const char *unit, double scale)
{
	free(evsel->info.unit);
	evsel->info.unit = xstrdup(unit);
	evsel->info.scale = scale;
}

struct perf_event_attr *evsel__add_part(struct evsel *evsel, u32 type, u64 config,
					struct perf_cpu_map *cpus)
{
	struct evsel_part *part = &evsel->parts[evsel->nr_parts++];

	part->attr.type = type;
	part->attr.config = config;
	part->cpus = cpus ? perf_cpu_map__get(cpus) : NULL;
	return &part->attr;
}

int evsel__part_on(const struct evsel *evsel, int cpu)
{
	for (int i = 0; i < evsel->nr_parts; i++) {
		const struct perf_cpu_map *cpus = evsel->parts[i].cpus;

		if (!cpus || perf_cpu_map__has(cpus, (struct perf_cpu){ cpu }))
			return i;
	}
	return -1;
}

static int perf_event_open(struct perf_event_attr *attr, const struct event_site *site)
{
	bool cgroup = site->cgroup_fd >= 0;
	long fd = syscall(SYS_perf_event_open, attr, cgroup ? site->cgroup_fd : site->pid,
			  site->cpu, site->group_fd,
			  PERF_FLAG_FD_CLOEXEC | (cgroup ? PERF_FLAG_PID_CGROUP : 0));

	return fd < 0 ? -errno : (int)fd;
}

int evsel__open(const struct evsel *evsel, const struct event_site *site)
{
	struct perf_event_attr attr = evsel->parts[site->part].attr;
	bool leads = site->group_fd < 0;
	int fd;

	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.inherit = site->inherit;
	attr.disabled = leads;
	attr.enable_on_exec = leads && site->enable_on_exec;
	attr.pinned = leads && (attr.pinned || site->pinned);
	attr.exclusive = leads && attr.exclusive;

	fd = perf_event_open(&attr, site);
	/* Some PMUs, such as Apple's, cannot count guests and want to be told so. */
	if (fd == -EOPNOTSUPP && !attr.exclude_guest && !attr.exclude_host) {
		attr.exclude_guest = 1;
		fd = perf_event_open(&attr, site);
	}
	pr_debug("perf_event_open(%s: type %u, config %#llx, pid %d, cpu %d) = %d",
		 evsel->info.name, attr.type, attr.config, site->pid, site->cpu, fd);
	return fd;
}

bool evsel__means_unsupported(int err)
{
	return err == -ENOENT || err == -EOPNOTSUPP || err == -EINVAL || err == -ENXIO ||
	       err == -ENODEV;
}

static int permission_error(const char *name, const struct event_site *site, int err)
{
	long paranoid = 2;

	fs__read_long(&paranoid, "/proc/sys/kernel/perf_event_paranoid");
	if (privilege__has(CAP_PERFMON))
		return pr_err(err,
			      "the kernel refuses to count %s, even with CAP_PERFMON" HINT
			      "in a container, allow perf_event_open in its seccomp profile",
			      name);
	return pr_err(err,
		      "no permission to count %s %s" HINT
		      "run as root or with CAP_PERFMON, or lower kernel.perf_event_paranoid from "
		      "%ld to %d",
		      name, site->pid < 0 ? "on whole CPUs" : "in this task", paranoid,
		      site->pid < 0 ? 0 : 1);
}

int evsel__open_error(const struct evsel *evsel, const struct event_site *site, int err)
{
	const char *name = evsel->info.name;

	if (err == -EACCES || err == -EPERM)
		return permission_error(name, site, err);
	if (err == -EMFILE)
		return pr_err(err,
			      "cannot open %s: too many open files" HINT
			      "count fewer events or targets, or raise the limit with 'ulimit -Hn'",
			      name);
	if (err == -ESRCH)
		return pr_err(err, "cannot open %s: task %d has exited", name, site->pid);
	if (site->group_fd >= 0 && evsel__means_unsupported(err))
		return pr_err(err,
			      "%s does not fit into one group with %s" HINT
			      "a group must fit on one PMU at once; split it, or drop the braces",
			      name, evsel->leader->info.name);
	return pr_err(err, "cannot open %s: %s", name, strerror(-err));
}

static void note_unsupported(const struct evsel *evsel, const struct event_site *site, int err)
{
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
	__free char *name = xasprintf("%s%su", evsel->info.name,
				      evsel->info.name[strlen(evsel->info.name) - 1] == '/' ? "" :
											      ":");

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

int evsel__check(struct evsel *evsel, const struct event_site *site)
{
	__close int fd = evsel__open(evsel, site);

	if ((fd == -EACCES || fd == -EPERM) && allowed_in_user_space(evsel, site)) {
		restrict_to_user(evsel);
		fd = evsel__open(evsel, site);
	}
	if (fd >= 0)
		return 0;
	if (!evsel__means_unsupported(fd))
		return evsel__open_error(evsel, site, fd);
	evsel->info.unsupported = true;
	note_unsupported(evsel, site, fd);
	return 0;
}

int event_fd__read(int fd, struct event_count *count)
{
	ssize_t len = read(fd, count, sizeof(*count));

	if (len < 0)
		return -errno;
	return len ? 0 : -EBUSY;
}

int event_fd__enable(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) ? -errno : 0;
}

int event_fd__disable(int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_DISABLE, 0) ? -errno : 0;
}

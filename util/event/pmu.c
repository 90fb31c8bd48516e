// SPDX-License-Identifier: GPL-2.0-only
#include "event/pmu.h"

#include "base/fs.h"
#include "base/text.h"

static struct {
	bool scanned;
	pmu_list_t all;
	const struct pmu *cores[EVSEL_MAX_PARTS];
	int nr_cores;
} pmus;

/* The kernel's own PMUs have no list of CPUs, and looking for one would be 2% of a short session. */
static char *read_cpus(const char *path, const char *file)
{
	static const char *const own[] = { "breakpoint", "kprobe", "software", "tracepoint",
					   "uprobe" };

	for (size_t i = 0; i < ARRAY_SIZE(own); i++) {
		if (streq(strrchr(path, '/') + 1, own[i]))
			return NULL;
	}
	return fs__read("%s/%s", path, file);
}

static void add_pmu(const char *path)
{
	__free char *core_cpus = read_cpus(path, "cpus");
	__free char *mask = read_cpus(path, "cpumask");
	const char *cpus = core_cpus ?: mask;
	struct pmu *pmu;
	long type;

	/* An empty list of CPUs means that they are all offline. */
	if (fs__read_long(&type, "%s/type", path) || (cpus && !*cpus))
		return;
	pmu = vec__push(&pmus.all);
	pmu->name = xstrdup(strrchr(path, '/') + 1);
	pmu->path = xstrdup(path);
	pmu->type = type;
	pmu->cpus = cpus ? perf_cpu_map__new(cpus) : NULL;
	if (core_cpus || streq(pmu->name, "cpu"))
		pmu->class = EVSEL_CORE;
	else
		pmu->class = mask ? EVSEL_UNCORE : EVSEL_SOFTWARE;
}

const pmu_list_t *pmu__all(void)
{
	__cleanup(globfree) glob_t paths = {};

	if (pmus.scanned)
		return &pmus.all;
	pmus.scanned = true;
	fs__glob(&paths, "%s/bus/event_source/devices/*", fs__sysfs());
	for (size_t i = 0; i < paths.gl_pathc; i++)
		add_pmu(paths.gl_pathv[i]);

	vec__for_each(&pmus.all, pmu) {
		if (pmu->class == EVSEL_CORE && pmus.nr_cores < EVSEL_MAX_PARTS)
			pmus.cores[pmus.nr_cores++] = pmu;
	}
	return &pmus.all;
}

const struct pmu *pmu__find(const char *name)
{
	return vec__find(pmu__all(), pmu, streq(pmu->name, name));
}

const struct pmu *pmu__of_type(u32 type)
{
	return vec__find(pmu__all(), pmu, pmu->type == type);
}

int pmu__nr_cores(void)
{
	pmu__all();
	return pmus.nr_cores;
}

const struct pmu *pmu__core(int index)
{
	return pmus.cores[index];
}

int pmu__core_kind(int cpu)
{
	for (int i = 1; i < pmu__nr_cores(); i++) {
		const struct perf_cpu_map *cpus = pmus.cores[i]->cpus;

		if (cpus && perf_cpu_map__has(cpus, (struct perf_cpu){ cpu }))
			return i;
	}
	return 0;
}

/* Files with a dot, such as NAME.scale, describe an event and are none. */
static bool is_event_name(const char *name)
{
	return *name && !strpbrk(name, "./");
}

bool pmu__has_event(const struct pmu *pmu, const char *name)
{
	return is_event_name(name) && fs__exists("%s/events/%s", pmu->path, name);
}

void pmu__for_each_event(event_visit_t visit, void *ctx)
{
	vec__for_each(pmu__all(), pmu) {
		__cleanup(globfree) glob_t paths;

		fs__glob(&paths, "%s/events/*", pmu->path);
		for (size_t i = 0; i < paths.gl_pathc; i++) {
			const char *event = strrchr(paths.gl_pathv[i], '/') + 1;
			__free char *name = xasprintf("%s/%s/", pmu->name, event);

			if (is_event_name(event))
				visit(&(struct event_name){ name, "pmu", .in_pmu = event }, ctx);
		}
	}
}

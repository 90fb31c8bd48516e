/* SPDX-License-Identifier: GPL-2.0-only */
/* The PMUs that sysfs describes, and their pmu/term=value/ events. */
#ifndef EVENT_PMU_H
#define EVENT_PMU_H

#include "base/vec.h"
#include "event/evsel.h"

struct pmu {
	char *name;
	char *path;
	u32 type;
	enum evsel_class class;
	struct perf_cpu_map *cpus; /* NULL for all */
};

typedef VEC(struct pmu) pmu_list_t;

/* The machine's PMUs, by name. They are read once and live as long as the process. */
const pmu_list_t *pmu__all(void);
const struct pmu *pmu__find(const char *name);
const struct pmu *pmu__of_type(u32 type);

/* The PMUs of the CPU itself: none in most virtual machines, several on a hybrid CPU. */
int pmu__nr_cores(void);
const struct pmu *pmu__core(int index);

/* Which kind of core @cpu is, as an index for pmu__core(); 0 unless the CPU is hybrid. */
int pmu__core_kind(int cpu);

bool pmu__has_event(const struct pmu *pmu, const char *name);
void pmu__for_each_event(event_visit_t visit, void *ctx);

/* Adds a part to @evsel for @terms, such as "event=0x3c,umask=1" or the name of a sysfs event. */
int pmu__configure(const struct pmu *pmu, const char *terms, struct evsel *evsel);

#endif

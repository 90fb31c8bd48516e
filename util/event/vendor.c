// SPDX-License-Identifier: GPL-2.0-only
#include "event/vendor.h"

#include <perfmon/pfmlib_perf_event.h>

#include "event/pmu.h"

static bool pfm_ready(void)
{
	return pfm_initialize() == PFM_SUCCESS;
}

bool vendor_event__configure(const char *name, struct evsel *evsel)
{
	struct perf_event_attr found = { .size = sizeof(found) }, *attr;
	pfm_perf_encode_arg_t arg = { .attr = &found, .size = sizeof(arg) };
	const struct pmu *pmu;

	if (!pfm_ready() || pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
						      &arg) != PFM_SUCCESS)
		return false;
	/* libpfm4 also knows the generic events, under names that are not perf's. */
	if (found.type < PERF_TYPE_RAW)
		return false;

	pmu = pmu__of_type(found.type);
	evsel->class = pmu ? pmu->class : EVSEL_CORE;
	if (pmu && pmu->class == EVSEL_CORE && pmu__nr_cores() < 2)
		pmu = NULL;
	if (pmu && pmu->class == EVSEL_CORE)
		evsel->info.core_pmu = pmu->type;
	attr = evsel__add_part(evsel, found.type, found.config, pmu ? pmu->cpus : NULL);
	attr->config1 = found.config1;
	attr->config2 = found.config2;
	return true;
}

static void visit_event(int index, event_visit_t visit, void *ctx)
{
	pfm_event_info_t event = { .size = sizeof(event) };
	bool has_masks = false;

	if (pfm_get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
		return;
	for (int i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		__free char *name = NULL;

		if (pfm_get_event_attr_info(index, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		has_masks = true;
		name = xasprintf("%s.%s", event.name, mask.name);
		visit(&(struct event_name){ name, "vendor", .description = mask.desc }, ctx);
	}
	if (!has_masks)
		visit(&(struct event_name){ event.name, "vendor", .description = event.desc }, ctx);
}

void vendor_event__for_each(event_visit_t visit, void *ctx)
{
	if (!pfm_ready())
		return;
	for (int id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int i = pmu.first_event; i >= 0; i = pfm_get_event_next(i))
			visit_event(i, visit, ctx);
	}
}

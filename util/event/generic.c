// SPDX-License-Identifier: GPL-2.0-only
#include "event/generic.h"

#include <sys/utsname.h>

#include "base/text.h"
#include "event/pmu.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define TOOL(name)     EVENT_TYPE_TOOL, TOOL_##name

#define MAX_SPELLINGS 5

static const struct generic_event events[] = {
	{ "cycles", "cpu-cycles", HARDWARE(CPU_CYCLES) },
	{ "instructions", NULL, HARDWARE(INSTRUCTIONS) },
	{ "cache-references", NULL, HARDWARE(CACHE_REFERENCES) },
	{ "cache-misses", NULL, HARDWARE(CACHE_MISSES) },
	{ "branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS) },
	{ "branch-misses", NULL, HARDWARE(BRANCH_MISSES) },
	{ "bus-cycles", NULL, HARDWARE(BUS_CYCLES) },
	{ "stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND) },
	{ "stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND) },
	{ "ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES) },
	{ "cpu-clock", NULL, SOFTWARE(CPU_CLOCK) },
	{ "task-clock", NULL, SOFTWARE(TASK_CLOCK) },
	{ "page-faults", "faults", SOFTWARE(PAGE_FAULTS) },
	{ "context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES) },
	{ "cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS) },
	{ "minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN) },
	{ "major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ) },
	{ "alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS) },
	{ "emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS) },
	{ "dummy", NULL, SOFTWARE(DUMMY) },
	{ "cgroup-switches", NULL, SOFTWARE(CGROUP_SWITCHES) },
	{ "cache-transfers", NULL, EVENT_TYPE_EMULATED, 0 },
	{ "run_cnt", NULL, TOOL(RUN_CNT) },
	{ "run_time", NULL, TOOL(RUN_TIME) },
	{ "duration_time", NULL, TOOL(DURATION_TIME) },
	{ "user_time", NULL, TOOL(USER_TIME) },
	{ "system_time", NULL, TOOL(SYSTEM_TIME) },
};

/* Cache events are spelt CACHE[-OP][-RESULT]. Rows are in the order of the kernel's enums. */
static const char *const caches[][MAX_SPELLINGS] = {
	{ "L1-dcache", "l1-d", "l1d", "L1-data" },
	{ "L1-icache", "l1-i", "l1i", "L1-instruction" },
	{ "LLC", "L2" },
	{ "dTLB", "d-tlb", "Data-TLB" },
	{ "iTLB", "i-tlb", "Instruction-TLB" },
	{ "branch", "bpu", "btb", "bpc" },
	{ "node" },
};

static const char *const cache_ops[][MAX_SPELLINGS] = {
	{ "load", "loads", "read" },
	{ "store", "stores", "write" },
	{ "prefetch", "prefetches", "speculative-read", "speculative-load" },
};

static const char *const cache_results[][MAX_SPELLINGS] = {
	{ "refs", "Reference", "ops", "access" },
	{ "misses", "miss" },
};

/* Takes a word of @table and its dash off the start of *@text. Returns its row, or -1. */
static int take_word(const char **text, const char *const table[][MAX_SPELLINGS], int nr_rows)
{
	for (int row = 0; row < nr_rows; row++) {
		for (const char *const *word = table[row]; *word; word++) {
			size_t len = strlen(*word);

			if (strncasecmp(*text, *word, len) != 0)
				continue;
			if (!(*text)[len] || ((*text)[len] == '-' && (*text)[len + 1])) {
				*text += len + !!(*text)[len];
				return row;
			}
		}
	}
	return -1;
}

static bool find_cache_event(const char *name, struct generic_event *event)
{
	const char *rest = name;
	int cache = take_word(&rest, caches, ARRAY_SIZE(caches));
	int op = take_word(&rest, cache_ops, ARRAY_SIZE(cache_ops));
	int result = take_word(&rest, cache_results, ARRAY_SIZE(cache_results));

	if (cache < 0 || *rest)
		return false;
	*event = (struct generic_event){ name, NULL, PERF_TYPE_HW_CACHE,
					 CACHE_CONFIG(cache, MAX(op, 0), MAX(result, 0)) };
	return true;
}

bool generic_event__find(const char *name, struct generic_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		if (streq(name, events[i].name) || streq(name, events[i].alias ?: events[i].name)) {
			*event = events[i];
			return true;
		}
	}
	return find_cache_event(name, event);
}

static const char *kind_of(const struct generic_event *event)
{
	if (event->type == PERF_TYPE_SOFTWARE)
		return "software";
	return event->type == EVENT_TYPE_TOOL ? "tool" : "hardware";
}

void generic_event__for_each(event_visit_t visit, void *ctx)
{
	char name[64];

	for (const struct generic_event *it = events; it < events + ARRAY_SIZE(events); it++)
		visit(&(struct event_name){ it->name, kind_of(it), .alias = it->alias }, ctx);

	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t op = 0; op < ARRAY_SIZE(cache_ops); op++) {
			for (size_t miss = 0; miss < ARRAY_SIZE(cache_results); miss++) {
				snprintf(name, sizeof(name), "%s-%s%s", caches[cache][0],
					 cache_ops[op][!miss], miss ? "-misses" : "");
				visit(&(struct event_name){ name, .kind = "cache" }, ctx);
			}
		}
	}
}

static void add_core_part(const struct generic_event *event, const struct pmu *core,
			  struct evsel *evsel)
{
	if (event->type == PERF_TYPE_RAW)
		evsel__add_part(evsel, core->type, event->config, core->cpus);
	else
		evsel__add_part(evsel, event->type,
				event->config | (u64)core->type << PERF_PMU_TYPE_SHIFT, core->cpus);
}

void generic_event__configure(const struct generic_event *event, struct evsel *evsel)
{
	if (event->type != PERF_TYPE_RAW)
		evsel->info.id = EVENT_ID(event->type, event->config);

	if (event->type == EVENT_TYPE_EMULATED) {
		evsel->class = EVSEL_TOOL;
		evsel->info.unsupported = true;
		return;
	}
	if (event->type == EVENT_TYPE_TOOL) {
		evsel->class = EVSEL_TOOL;
		if (event->config != TOOL_RUN_CNT)
			evsel__set_unit(evsel, "ns", 1);
		return;
	}
	if (event_info__is_clock(&evsel->info))
		evsel__set_unit(evsel, "msec", 1e-6);

	evsel->class = event->type == PERF_TYPE_SOFTWARE ? EVSEL_SOFTWARE : EVSEL_CORE;
	if (evsel->class == EVSEL_SOFTWARE || pmu__nr_cores() < 2) {
		evsel__add_part(evsel, event->type, event->config, NULL);
	} else {
		for (int i = 0; i < pmu__nr_cores(); i++)
			add_core_part(event, pmu__core(i), evsel);
	}
}

/* The events of the Arm architecture that the kernel takes the generic ones for. */
static const struct arm_event {
	u64 id;
	const char *name;
	u16 number;
} arm_events[] = {
	{ HARDWARE_EVENT(CPU_CYCLES), "cpu_cycles", 0x11 },
	{ HARDWARE_EVENT(INSTRUCTIONS), "inst_retired", 0x08 },
	{ HARDWARE_EVENT(CACHE_REFERENCES), "l1d_cache", 0x04 },
	{ HARDWARE_EVENT(CACHE_MISSES), "l1d_cache_refill", 0x03 },
	{ HARDWARE_EVENT(BRANCH_INSTRUCTIONS), "br_retired", 0x21 },
	{ HARDWARE_EVENT(BRANCH_INSTRUCTIONS), "pc_write_retired", 0x0c },
	{ HARDWARE_EVENT(BRANCH_MISSES), "br_mis_pred", 0x10 },
	{ HARDWARE_EVENT(BUS_CYCLES), "bus_cycles", 0x1d },
	{ HARDWARE_EVENT(STALLED_CYCLES_FRONTEND), "stall_frontend", 0x23 },
	{ HARDWARE_EVENT(STALLED_CYCLES_BACKEND), "stall_backend", 0x24 },
	{ CACHE_EVENT(L1D, READ, ACCESS), "l1d_cache", 0x04 },
	{ CACHE_EVENT(L1D, READ, MISS), "l1d_cache_refill", 0x03 },
	{ CACHE_EVENT(L1I, READ, ACCESS), "l1i_cache", 0x14 },
	{ CACHE_EVENT(L1I, READ, MISS), "l1i_cache_refill", 0x01 },
	{ CACHE_EVENT(LL, READ, ACCESS), "ll_cache_rd", 0x36 },
	{ CACHE_EVENT(LL, READ, MISS), "ll_cache_miss_rd", 0x37 },
	{ CACHE_EVENT(DTLB, READ, ACCESS), "l1d_tlb", 0x25 },
	{ CACHE_EVENT(DTLB, READ, MISS), "l1d_tlb_refill", 0x05 },
	{ CACHE_EVENT(ITLB, READ, ACCESS), "l1i_tlb", 0x26 },
	{ CACHE_EVENT(ITLB, READ, MISS), "l1i_tlb_refill", 0x02 },
};

/* The kernel takes any number, and counts 0 for one that the core lacks. All have the first two. */
static bool implements(const struct pmu *core, const struct arm_event *event)
{
	struct utsname machine;

	return !uname(&machine) && streq(machine.machine, "aarch64") &&
	       (event < arm_events + 2 || pmu__has_event(core, event->name));
}

bool generic_event__use_own_type(struct evsel *evsel, int part)
{
	struct perf_event_attr *attr = &evsel->parts[part].attr;
	const struct pmu *core = pmu__of_type(attr->config >> PERF_PMU_TYPE_SHIFT);

	if (pmu__nr_cores() < 2 || !core ||
	    (attr->type != PERF_TYPE_HARDWARE && attr->type != PERF_TYPE_HW_CACHE))
		return false;
	for (const struct arm_event *event = arm_events;
	     event < arm_events + ARRAY_SIZE(arm_events); event++) {
		if (event->id == evsel->info.id && implements(core, event)) {
			attr->type = core->type;
			attr->config = event->number;
			return true;
		}
	}
	return false;
}

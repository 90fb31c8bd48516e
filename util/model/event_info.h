/* SPDX-License-Identifier: GPL-2.0-only */
/* What reports need to know about an event. */
#ifndef MODEL_EVENT_INFO_H
#define MODEL_EVENT_INFO_H

#include <linux/perf_event.h>

#include "base/base.h"

/* Events that we count ourselves have this type, which no PMU has. */
#define EVENT_TYPE_TOOL 0xffffU

/* No PMU has this one either. It is for what only the emulator counts. */
#define EVENT_TYPE_EMULATED 0xfffeU

enum tool_event {
	TOOL_RUN_CNT,
	TOOL_RUN_TIME,
	TOOL_DURATION_TIME,
	TOOL_USER_TIME,
	TOOL_SYSTEM_TIME,
};

/* Names a generic event, however it was spelt. */
#define EVENT_ID(type, config) ((u64)((type) + 1) << 32 | (config))
#define HARDWARE_EVENT(name)   EVENT_ID(PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name)
#define SOFTWARE_EVENT(name)   EVENT_ID(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name)
#define TOOL_EVENT(name)       EVENT_ID(EVENT_TYPE_TOOL, TOOL_##name)
#define CACHE_TRANSFERS_EVENT  EVENT_ID(EVENT_TYPE_EMULATED, 0)

#define CACHE_CONFIG(cache, op, result) ((cache) | (op) << 8 | (result) << 16)
#define CACHE_EVENT(cache, op, result)                                                  \
	EVENT_ID(PERF_TYPE_HW_CACHE,                                                    \
		 CACHE_CONFIG(PERF_COUNT_HW_CACHE_##cache, PERF_COUNT_HW_CACHE_OP_##op, \
			      PERF_COUNT_HW_CACHE_RESULT_##result))

struct event_info {
	char *name;
	char *unit;   /* "" for a plain count */
	double scale; /* from a count to the unit */
	u64 id;	      /* EVENT_ID(), or 0 if the event is not a generic one */
	/* A ratio is only taken of events that agree in these two. */
	u32 excluded;  /* a bit for each privilege level left out */
	u32 core_pmu;  /* if it counts on some kinds of core only, the type of the first; or 0 */
	int index;     /* in its evlist */
	bool implicit; /* not asked for: only the table shows it */
	bool unsupported;
	bool estimated; /* by the model of --emulate */
};

static inline bool event_info__is_clock(const struct event_info *info)
{
	return info->id == SOFTWARE_EVENT(CPU_CLOCK) || info->id == SOFTWARE_EVENT(TASK_CLOCK);
}

static inline bool event_info__is_tool(const struct event_info *info)
{
	return info->id >= TOOL_EVENT(RUN_CNT);
}

/* run_cnt and run_time, which only BPF programs have. */
static inline bool event_info__is_run_stat(const struct event_info *info)
{
	return info->id == TOOL_EVENT(RUN_CNT) || info->id == TOOL_EVENT(RUN_TIME);
}

#endif

// SPDX-License-Identifier: GPL-2.0-only
#include "model/static_event.h"

#include "base/text.h"

#define COUNT_OF(name)                                 \
	{                                              \
		(char *)(name), (char *)"", .scale = 1 \
	}

const struct static_event_info static_events[NR_STATIC_EVENTS] = {
	[STATIC_VERIFIED_INSNS] = { COUNT_OF("verified_insns"), "Linux 5.16" },
	[STATIC_JIT_BYTES] = { COUNT_OF("jit_bytes"), "the JIT, and CAP_BPF" },
	[STATIC_MAP_BYTES] = { COUNT_OF("map_bytes"), "CAP_SYS_ADMIN" },
};

u32 static_event__bit(const char *name)
{
	for (int i = 0; i < NR_STATIC_EVENTS; i++) {
		if (streq(name, static_events[i].info.name))
			return 1U << i;
	}
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
#include "model/static_event.h"

#include "base/text.h"

#define COUNT_OF(name)                                 \
	{                                              \
		(char *)(name), (char *)"", .scale = 1 \
	}

const struct static_event_info static_events[NR_STATIC_EVENTS] = {
	[STATIC_VERIFIED_INSNS] = { COUNT_OF("verified_insns"), "Linux 5.16, or an object file",
				    VERIFIER_MAX_INSNS },
	[STATIC_JIT_BYTES] = { COUNT_OF("jit_bytes"), .needs = "the JIT, and CAP_BPF" },
	[STATIC_MAP_BYTES] = { COUNT_OF("map_bytes"), .needs = "CAP_SYS_ADMIN" },
	[STATIC_STACK_BYTES] = { COUNT_OF("stack_bytes"),
				 "an object file, with BTF if it has calls", VERIFIER_MAX_STACK },
};

u32 static_event__bit(const char *name)
{
	for (int i = 0; i < NR_STATIC_EVENTS; i++) {
		if (streq(name, static_events[i].info.name))
			return 1U << i;
	}
	return 0;
}

char *static_event__describe_use(const char *name, double value)
{
	u32 bit = static_event__bit(name);
	u32 limit = bit ? static_events[__builtin_ctz(bit)].limit : 0;
	char buf[NUMBER_MAX];

	if (!limit)
		return NULL;
	return xasprintf("%.1f%% of the kernel's limit of %s", 100 * value / limit,
			 text__number(buf, limit, 0, true));
}

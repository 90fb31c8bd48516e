// SPDX-License-Identifier: GPL-2.0-only
#include "bench/static_events.h"

#include <bpf/bpf.h>

#include "base/fs.h"
#include "base/log.h"
#include "kernel/prog.h"

#define MEMLOCK "\nmemlock:"

static s64 map_bytes(int prog_fd)
{
	struct used_maps used = prog__used_maps(prog_fd);
	s64 sum = 0;

	for (u32 i = 0; i < used.nr; i++) {
		__close int fd = bpf_map_get_fd_by_id(used.ids[i]);
		__free char *text = fd < 0 ? NULL : fs__read("/proc/self/fdinfo/%d", fd);
		const char *line = text ? strstr(text, MEMLOCK) : NULL;

		if (!line)
			return -1;
		sum += strtoll(line + strlen(MEMLOCK), NULL, 10);
	}
	return sum;
}

struct static_values static_events__read(int prog_fd)
{
	struct bpf_prog_info info = {};
	struct static_values values;

	for (int i = 0; i < NR_STATIC_EVENTS; i++)
		values.of[i] = -1;
	if (prog__info(prog_fd, &info))
		return values;

	if (info.verified_insns)
		values.of[STATIC_VERIFIED_INSNS] = info.verified_insns;
	if (info.jited_prog_len)
		values.of[STATIC_JIT_BYTES] = info.jited_prog_len;
	values.of[STATIC_MAP_BYTES] = map_bytes(prog_fd);
	return values;
}

void static_events__add(struct result *result, u32 events, struct static_values values,
			enum source source)
{
	for (int i = 0; i < NR_STATIC_EVENTS; i++) {
		struct event_result *cost;

		if (!(events & 1U << i))
			continue;
		cost = result__add(result, static_events[i].info.name, static_events[i].info.unit,
				   source);
		cost->state = values.of[i] < 0 ? ROW_NOT_SUPPORTED : ROW_COUNTED;
		cost->value = (double)MAX(values.of[i], 0);
		cost->exact = true;
		if (values.of[i] < 0)
			pr_note("%s is not supported: it needs %s", cost->event,
				static_events[i].needs);
	}
}

// SPDX-License-Identifier: GPL-2.0-only
/* What a result has to say of its program's code beyond the runs. */
#include "bench/static_events.h"

#include "base/text.h"
#include "kernel/prog.h"
#include "kernel/reach.h"

static void add_size(struct result *result, const struct prog *prog)
{
	__close int fd = prog__open(prog->subject->id);
	struct bpf_prog_info info = {};

	prog__info(fd, &info);
	*vec__push(&result->code) = (struct code_size){
		text__utf8(prog->subject->name), info.xlated_prog_len / sizeof(struct bpf_insn)
	};
}

void result__describe_code(struct result *result, u32 id, bool sizes)
{
	__cleanup(reach__exit) struct reach reach = {};

	reach__add(&reach, id);
	vec__for_each(&reach.progs, other) {
		__cleanup(prog__free_p) struct prog *prog = NULL;
		__free char *callbacks = NULL;

		if (prog__new(*other, &prog))
			continue;
		if (sizes)
			add_size(result, prog);
		callbacks = prog__list_async_callbacks(prog);
		if (callbacks)
			doubts__add(
				&result->doubts, DOUBT_OTHER,
				"the figure of %s lacks %s, which a timer or a work queue calls outside its runs; 'perf-bpf stat --emulate' counts that too",
				result->name, callbacks);
	}
}

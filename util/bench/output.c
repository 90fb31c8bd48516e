// SPDX-License-Identifier: GPL-2.0-only
/*
 * What programs leave in their packets, from runs of their own that are not measured.
 *
 * The measured runs will not do for this. How many there are depends on the program's cost, so a
 * counter would read differently, and natively they get real random numbers and the real time.
 * These runs come after all of those, on a new load whose shims fix both.
 */
#include "bench/trial.h"

#include "base/hash.h"
#include "results/output/digest.h"

bool output__can_differ(const struct prog_type_info *type_info)
{
	switch (type_info->load.type) {
	case BPF_PROG_TYPE_XDP:
	case BPF_PROG_TYPE_SCHED_CLS:
	case BPF_PROG_TYPE_SCHED_ACT:
	case BPF_PROG_TYPE_LWT_IN:
	case BPF_PROG_TYPE_LWT_XMIT:
	case BPF_PROG_TYPE_LWT_SEG6LOCAL:
		return true;
	default:
		return false;
	}
}

static u64 make_key(const struct packets *packets)
{
	u64 key = 0;

	packets__for_each(packets, packet)
		key = hash__pair(key, hash__add(HASH_START, packet->data, packet->len));
	return key;
}

/* With a scenario's own clock, captured packets come at the distances that they had. */
static u64 time_of(const struct bench_prog *prog, const struct packet *packet, size_t position)
{
	u64 first = packets__next(prog->input.packets, NULL)->time;

	if (prog->scenario->has_clock && first && packet->time >= first)
		return prog->start_time + packet->time - first;
	return prog->start_time + position * TIME_BETWEEN_RUNS;
}

int output__record(struct bench *bench, const struct bench_prog *prog)
{
	static u8 frame[2 * PACKET_MAX_LEN];
	const struct packets *packets = prog->input.packets;
	struct output_digest digest = { .key = make_key(packets) };
	const struct packet *packet = NULL;
	int err = 0;

	for (size_t i = 0; i < packets->nr && !err; i++) {
		struct run_context context;
		struct run_result result;
		struct run_input run;
		u32 len = sizeof(frame);

		packet = packets__next(packets, packet);
		run = input__for_run(&prog->input, packet, &context);
		shims__start_run(i, time_of(prog, packet, i));
		if (!test_run__output(prog->type_info, prog->fd, &run, frame, &len, &result))
			output_digest__add(&digest, packet->number, result.verdict,
					   (struct frame_bytes){ run.frame, run.len },
					   (struct frame_bytes){ frame, len });
		ringbufs__drain(&prog->loaded->ringbufs);
		if (i % RUNS_AT_ONCE == 0)
			err = bench->watcher->progress(bench->watcher, prog->name, 1);
	}
	results__add_in(bench->results, prog->scenario->name, prog->name)->output =
		output_digest__finish(&digest);
	return err;
}

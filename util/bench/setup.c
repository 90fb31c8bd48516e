// SPDX-License-Identifier: GPL-2.0-only
/* The runs that come before a program is measured. */
#include "bench/trial.h"

#include "base/log.h"

/* Appends to @out the packet as the run has left it. */
static int run_and_keep(const struct prog_type_info *type_info, int fd, const struct run_input *run,
			struct packets *out)
{
	static u8 frame[PACKET_MAX_LEN];
	u32 len = sizeof(frame);
	struct packet *packet;
	int err = test_run__output(type_info, fd, run, frame, &len, &(struct run_result){});

	if (!err && len < ETH_HLEN)
		return -ENODATA;
	if (!err && out->all.len > PACKETS_MAX_SIZE)
		return -EFBIG;
	if (err)
		return err;
	packet = packets__add(out, len);
	packet->cpu = run->cpu;
	memcpy(packet->data, frame, len);
	return 0;
}

static int run_setup(struct bench_prog *measured, const struct setup *setup,
		     struct watcher *watcher, struct packets *fed)
{
	const char *name = setup->prog ?: measured->name;
	struct bpf_program *prog = objects__find_prog(&measured->loaded->objects, name, NULL);
	const struct prog_type_info *type_info = prog_type_info__find(bpf_program__type(prog));
	__cleanup(packets__exit) struct packets out = {};
	const struct packet *packet = NULL;
	struct input input = setup->input;
	int fd = objects__prog_fd(&measured->loaded->objects, name);

	if (setup->feed && type_info->input != INPUT_FRAME)
		return pr_err(-EINVAL, "the set-up %s has no packet to feed on", name);
	input.packets = input.packets ?: fed;
	for (size_t i = 0; i < (type_info->input == INPUT_ZEROES ? 1 : input.packets->nr); i++) {
		int err = watcher->progress(watcher, "(setting up)", 0);
		struct run_context context;
		struct run_input run;

		if (err)
			return err;
		packet = packets__next(input.packets, packet);
		run = input__for_run(&input, packet, &context);
		shims__start_run(i, measured->start_time);
		measured->start_time += TIME_BETWEEN_RUNS;
		err = setup->feed ? run_and_keep(type_info, fd, &run, &out) :
				    test_run__once(type_info, fd, &run, &(struct run_result){});
		ringbufs__drain(&measured->loaded->ringbufs);
		if (err)
			return pr_err(-EIO, "the set-up %s has failed on packet %zu: %s", name,
				      i + 1, strerror(-err));
	}
	if (setup->feed)
		out = take(*fed, out);
	return 0;
}

int setups__run(struct bench_prog *prog, struct watcher *watcher, struct packets *fed)
{
	const struct scenario *scenario = prog->scenario;
	int err = 0;

	prog->start_time = scenario->has_clock ? scenario->clock : NSEC_PER_SEC;
	vec__for_each(&scenario->setups, setup)
		err = err ?: run_setup(prog, setup, watcher, fed);
	prog->input.packets = prog->input.packets ?: fed;
	return err;
}

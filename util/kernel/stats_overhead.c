// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/stats_overhead.h"

#include <bpf/bpf.h>

#include "base/log.h"
#include "model/doubts.h"
#include "os/clock_step.h"

#define ROUNDS 16
#define RUNS   128

static int time_round(struct timed_prog *timed)
{
	int fd = timed->link_fd >= 0 ? timed->fentry_fd : timed->trigger.fd;
	struct prog_stats before, after;
	int err = first_of(prog__stats(fd, &before), empty_prog__run(&timed->trigger, RUNS),
			   prog__stats(fd, &after));

	if (!err)
		quiet_mean__add(&timed->time, (double)(after.time - before.time) / RUNS,
				clock__step());
	return err;
}

static int load(struct timed_prog *timed, enum prog_caller caller)
{
	const struct prog_func func = { .nr_args = 1, .is_main = true };
	bool xdp = caller == CALLER_XDP_DISPATCHER;
	enum bpf_prog_type type = xdp ? BPF_PROG_TYPE_XDP : BPF_PROG_TYPE_SOCKET_FILTER;
	int err = empty_prog__load(&timed->trigger, type, &func);

	if (err || caller != CALLER_TRAMPOLINE)
		return err;
	timed->fentry_fd = empty_prog__load_fentry(&timed->trigger);
	if (timed->fentry_fd < 0)
		return timed->fentry_fd;
	timed->link_fd = bpf_raw_tracepoint_open(NULL, timed->fentry_fd);
	return MIN(timed->link_fd, 0);
}

static void calibrate(struct timed_prog *timed, enum prog_caller caller)
{
	static const char *const kinds[] = { "socket filter", "XDP", "fentry" };
	int err;

	*timed = (struct timed_prog){ .tried = true, .fentry_fd = -1, .link_fd = -1 };
	err = load(timed, caller);
	for (int i = 0; i < ROUNDS && !err; i++)
		err = time_round(timed);
	timed->exact = timed->time.nr_lowest >= ROUNDS / 2;
	pr_debug("run statistics: an empty %s program reads %.1f ns", kinds[caller],
		 timed->time.mean);
	if (err && caller == CALLER_KERNEL)
		pr_doubt(
			NULL, DOUBT_OTHER,
			"run_time includes the kernel's own clock reads, some tens of ns a run: an "
			"empty program to measure them on failed: %s",
			strerror(-err));
	else if (err)
		pr_warn("run_time of programs that are called as %s programs are includes a few ns "
			"for the call: an empty one to measure that on failed: %s",
			kinds[caller], strerror(-err));
}

/*
 * Our XDP program gets one run for each system call. On real hardware, cold caches add tens of ns to
 * that, and the few instructions by which its caller differs do not show.
 */
double stats_overhead__of_run(struct stats_overhead *overhead, enum prog_caller caller)
{
	struct timed_prog *timed = &overhead->progs[caller],
			  *usual = &overhead->progs[CALLER_KERNEL];

	if (!usual->tried)
		calibrate(usual, CALLER_KERNEL);
	if (!timed->tried && (caller != CALLER_XDP_DISPATCHER || usual->exact))
		calibrate(timed, caller);
	return timed->time.nr ? timed->time.mean : usual->time.mean;
}

void stats_overhead__refine(struct stats_overhead *overhead)
{
	for (int i = 0; i < NR_CALLERS; i++) {
		if (overhead->progs[i].time.nr)
			time_round(&overhead->progs[i]);
	}
}

void stats_overhead__exit(struct stats_overhead *overhead)
{
	for (struct timed_prog *timed = overhead->progs; timed < overhead->progs + NR_CALLERS;
	     timed++) {
		if (!timed->tried)
			continue;
		close_fd(&timed->link_fd);
		close_fd(&timed->fentry_fd);
		empty_prog__unload(&timed->trigger);
	}
}

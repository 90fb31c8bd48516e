// SPDX-License-Identifier: GPL-2.0-only
#include "counter/profiler/explain.h"

#include "base/fs.h"
#include "base/log.h"

#define FALLBACK "only run_cnt and run_time are counted"
#define UNPROBED(reason, hint, ...)                                                           \
	pr_note(PROG_FMT " cannot be probed, so " FALLBACK ": " reason hint, PROG_ARGS(prog), \
		##__VA_ARGS__)

void explain__no_probes(int err)
{
	long jit = 1;

	fs__read_long(&jit, "/proc/sys/net/core/bpf_jit_enable");
	if (err == -EPERM || err == -EACCES)
		pr_note("this kernel refuses fentry/fexit probes, so " FALLBACK HINT
			"that is its policy (lockdown, or a security module); other events need a "
			"machine that allows them");
	else if (!fs__exists("/sys/kernel/btf/vmlinux"))
		pr_note("this kernel has no BTF, which probes need, so " FALLBACK HINT
			"use a kernel built with CONFIG_DEBUG_INFO_BTF");
	else if (!jit)
		pr_note("the BPF JIT is off, and probes need it, so " FALLBACK HINT
			"sysctl net.core.bpf_jit_enable=1, and load the program again");
	else
		pr_note("the probes do not load (%s), so " FALLBACK HINT
			"-v shows the kernel's log",
			strerror(-err));
}

void explain__unprobed(const struct prog *prog, const char *func, int err)
{
	if (err == -ESRCH)
		return;
	if (err == -ENODATA)
		UNPROBED("it has no BTF", HINT "compile it with -g");
	else if (err == -ENOENT && func)
		pr_note(PROG_FMT " has no function %s, and is not counted", PROG_ARGS(prog), func);
	else if (prog->offloaded)
		UNPROBED("it runs on a network card", "");
	else if (!prog->jited)
		UNPROBED("it is not JIT-compiled",
			 HINT "sysctl net.core.bpf_jit_enable=1, and load it again");
	else if (err == -EBUSY)
		UNPROBED("another program replaces the function", HINT "measure that one instead");
	else if (err == -E2BIG)
		UNPROBED("it has as many probes as the kernel allows", HINT "stop other profilers");
	else if (err == -EINVAL && prog->type == BPF_PROG_TYPE_TRACING)
		UNPROBED("this kernel refuses probes on such a tracing program",
			 HINT "Linux 6.8 and later accept them, one level deep");
	else
		UNPROBED("the kernel says \"%s\"", "", strerror(-err));
}

void explain__losses(const struct watch *watch, const struct plan *plan, bool by_cpu)
{
	const struct watch_losses *losses = &watch->losses;
	const struct prog *prog = watch->prog;

	if (losses->disturbed > 0)
		pr_note("%lld runs of " PROG_FMT
			" were preempted, slept or overlapped another, and "
			"were discarded: they are in run_cnt, and the other figures are scaled",
			losses->disturbed, PROG_ARGS(prog));
	/* Between two batches no counter is on, and the share measured tells of that. */
	if (losses->unread && plan->nr_batches == 1)
		pr_note("%llu runs of " PROG_FMT
			" were not measured: their CPU had just come online, "
			"or pinned events of another tool held its counters",
			losses->unread, PROG_ARGS(prog));
	if (losses->uncalibrated)
		pr_warn("%llu runs of " PROG_FMT
			" were discarded because the probes' share of them "
			"could not be measured" HINT
			"allow perf-bpf to run on one of the measured CPUs, or use --raw",
			losses->uncalibrated, PROG_ARGS(prog));
	if (by_cpu && watch->exit_stats.skipped)
		pr_warn("%llu runs of " PROG_FMT
			" interrupted a probe, and are missing because their "
			"CPU is unknown" HINT "they are counted without -C, -A and the like",
			watch->exit_stats.skipped, PROG_ARGS(prog));
}

// SPDX-License-Identifier: GPL-2.0-only
#include "os/on_cpu.h"

#include "os/affinity.h"
#include "os/cpu_threads.h"
#include "os/ticks.h"

struct job {
	int (*work)(void *ctx);
	void *ctx;
};

static struct {
	bool enabled, emulated;
	u32 current; /* that the caller is on */
	struct cpu_threads threads;
	struct affinity affinity;
} cpus;

void on_cpu__enable(u32 home, bool emulated)
{
	cpus.enabled = true;
	cpus.current = home;
	cpus.emulated = emulated;
}

static int do_job(void *ctx)
{
	const struct job *job = ctx;

	if (cpus.emulated)
		ticks__wait_for_other_cpus();
	return job->work(job->ctx);
}

/* A real thread moves, so that its counters see the work. In the emulator its stack must not. */
int on_cpu__call(u32 cpu, int (*work)(void *ctx), void *ctx)
{
	struct job job = { work, ctx };

	if (!cpus.enabled || cpu == ANY_CPU || cpu == cpus.current)
		return do_job(&job);
	if (cpus.emulated && !cpu_threads__start(&cpus.threads, cpu, do_job, &job))
		return cpu_threads__wait(&cpus.threads, cpu);
	if (cpus.emulated || affinity__pin(&cpus.affinity, (int)cpu))
		return -ENXIO;
	cpus.current = cpu;
	return do_job(&job);
}

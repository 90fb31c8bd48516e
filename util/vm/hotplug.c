// SPDX-License-Identifier: GPL-2.0-only
/*
 * Before Linux 6.5, x86 waits for a new CPU in a loop that only calls the scheduler, and before 8.1
 * QEMU never gives the new one a turn meanwhile. So another thread on the same CPU passes the turn on.
 */
#include "vm/hotplug.h"

#include <sched.h>

#include "base/fs.h"
#include "base/log.h"
#include "os/cpu_threads.h"
#include "os/ticks.h"

static int pass_turns(void *done)
{
	while (!__atomic_load_n((bool *)done, __ATOMIC_RELAXED)) {
		ticks__wait_for_other_cpus();
		usleep(1);
	}
	return 0;
}

static void run_on(u64 cpus)
{
	sched_setaffinity(0, sizeof(cpus), (cpu_set_t *)&cpus);
}

static int start_cpu(long cpu)
{
	if (!fs__write("1", "/sys/devices/system/cpu/cpu%ld/online", cpu))
		return 0;
	return pr_err(-EIO,
		      "the guest cannot start CPU %ld: %m" HINT
		      "its kernel needs CONFIG_HOTPLUG_CPU; try a distribution's, with --kernel",
		      cpu);
}

int hotplug__start_cpus(u64 cpus)
{
	__cleanup(cpu_threads__exit) struct cpu_threads threads = {};
	long nr = sysconf(_SC_NPROCESSORS_CONF);
	bool done = false;
	int err;

	if (nr == 1)
		return 0;
	run_on(1);
	err = cpu_threads__start(&threads, 0, pass_turns, &done);
	if (err)
		return pr_err(err, "the guest cannot start a thread: %s", strerror(-err));
	for (long cpu = 1; cpu < nr && !err; cpu++)
		err = cpus >> cpu & 1 ? start_cpu(cpu) : 0;
	__atomic_store_n(&done, true, __ATOMIC_RELAXED);
	cpu_threads__wait(&threads, 0);
	run_on(~0ULL);
	return err;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where the shared programs are attached. Each link is held only by the sessions that need it, so
 * sessions on whole CPUs add nothing to a context switch.
 */
#include <bpf/bpf.h>
#include <sched.h>
#include <sys/utsname.h>

#include "base/fs.h"
#include "base/log.h"
#include "counter/shared/objects.h"
#include "event/evsel.h"
#include "kernel/prog.h"

#define ATTACH_TRIES	100
#define ATTACH_NAP_USEC 10000

#define CPUS	(1U << FOLLOWER_CPUS)
#define TASKS	(1U << FOLLOWER_TASKS)
#define CGROUPS (1U << FOLLOWER_CGROUPS)

static const struct hook {
	enum shared_object prog;
	u32 kinds;
	const char *targets[3]; /* the first of these that the kernel has */
	const char *without;	/* the warning if it is not attached; NULL if that is an error */
} hooks[SHARED_HOOKS] = {
	{ .prog = PROG_SWITCH, .kinds = TASKS | CGROUPS, .targets = { "sched_switch" } },
	{ .prog = PROG_END, .kinds = TASKS, .targets = { "sched_process_exit" } },
	{ .prog = PROG_FORK, .kinds = TASKS, .targets = { "task_newtask" } },
	{ .prog = PROG_EXEC, .kinds = TASKS, .targets = { "task_rename" } },
	{ .prog = PROG_MOVED, .kinds = CGROUPS, .targets = { "cgroup_attach_task" } },
	{
		.prog = PROG_MOVED,
		.kinds = CGROUPS,
		.targets = { "csd_function_entry", "call_function_single_entry", "ipi_entry" },
		.without = "a running task that is moved stays in its old cgroup until it sleeps",
	},
	{
		.prog = PROG_ENDING,
		.kinds = TASKS,
		.targets = { "perf_event_exit_task" },
		.without = "a task that exits is also charged with freeing its memory",
	},
	{
		.prog = PROG_PLUG,
		.kinds = CPUS | TASKS | CGROUPS,
		.targets = { "cpuhp_enter" },
		.without = "a CPU that goes offline loses its counts since the last reading",
	},
};

static bool is_needed(const struct hook *hook, enum follower_kind kind)
{
	struct utsname system;

	if (hook->prog == PROG_ENDING && !uname(&system) && strverscmp(system.release, "6.16") >= 0)
		return false;
	return hook->kinds >> kind & 1;
}

/* The program then runs on every CPU, although the event is on one and never enabled. */
static int attach_kprobe(int prog_fd, const char *function)
{
	__cleanup(evsel__free_p) struct evsel *evsel = evsel__new();
	struct event_site site = event_site(0, sched_getcpu(), -1);
	__close int fd = -1;
	long type;

	if (fs__read_long(&type, "/sys/bus/event_source/devices/kprobe/type"))
		return -ENOENT;
	evsel__set_name(evsel, function);
	evsel__add_part(evsel, type, 0, NULL)->kprobe_func = ptr_to_u64(function);
	fd = evsel__open(evsel, &site);
	return fd < 0 ? fd : bpf_link_create(prog_fd, fd, BPF_PERF_EVENT, NULL);
}

static int attach(const struct shared_objects *objects, const struct hook *hook)
{
	int prog_fd = objects->fds[hook->prog], fd = -ENOENT;

	if (hook->prog == PROG_ENDING)
		return attach_kprobe(prog_fd, hook->targets[0]);
	for (size_t i = 0; i < ARRAY_SIZE(hook->targets) && hook->targets[i] && fd == -ENOENT; i++)
		fd = bpf_raw_tracepoint_open(hook->targets[i], prog_fd);
	return fd;
}

static int get_link(const struct shared_objects *objects, int index)
{
	u32 *id = &objects->state->link_ids[index];
	int fd = *id ? bpf_link_get_fd_by_id(*id) : -ENOENT;

	if (fd != -ENOENT)
		return fd;
	/* A link that has lost its last holder stays attached for a moment. */
	for (int i = 0; (fd = attach(objects, &hooks[index])) == -EEXIST && i < ATTACH_TRIES; i++)
		usleep(ATTACH_NAP_USEC);
	*id = fd < 0 ? 0 : bpf_fd__id(fd);
	return fd;
}

int shared_objects__attach(struct shared_objects *objects, enum follower_kind kind)
{
	for (int i = 0; i < SHARED_HOOKS; i++) {
		const struct hook *hook = &hooks[i];
		int fd;

		if (!is_needed(hook, kind))
			continue;
		fd = objects->link_fds[i] = get_link(objects, i);
		if (fd < 0 && !hook->without)
			return pr_err(-EIO,
				      "cannot attach to the tracepoint %s: %s" HINT
				      "drop --bpf-counters and :b to count without it",
				      hook->targets[0], strerror(-fd));
		if (fd < 0)
			pr_warn("%s: cannot attach to %s (%s)", hook->without, hook->targets[0],
				strerror(-fd));
	}
	return 0;
}

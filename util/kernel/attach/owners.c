// SPDX-License-Identifier: GPL-2.0-only
/* What holds programs from user space: pins, and the fds of processes. */
#include <bpf/bpf.h>
#include <limits.h>

#include "base/fs.h"
#include "base/text.h"
#include "kernel/attach/attachments.h"
#include "kernel/prog.h"

/* Returns the program that is attached to a kprobe, uprobe or tracepoint event, or 0. */
static u32 add_perf_event(struct scan *scan, int pid, int fd)
{
	char name[PATH_MAX] = "";
	struct probe_place place = { .name = name, .pid = pid };
	u32 len = sizeof(name), prog_id;
	int err = bpf_task_fd_query(pid, fd, 0, name, &len, &prog_id, &place.fd_type, &place.offset,
				    &place.address);

	scan->has_perf_events |= err == -EOPNOTSUPP;
	if (err)
		return 0;
	scan__add_probe(scan, prog_id, &place);
	return prog_id;
}

/* Another session may be holding a program for a moment. */
static bool is_session(int pid)
{
	__free char *comm = fs__read("/proc/%d/comm", pid);

	return !comm || streq(comm, "perf-bpf");
}

static void scan_process(struct scan *scan, int pid)
{
	__free char *path = xasprintf("/proc/%d/fd", pid);
	__cleanup(closedir_p) DIR *dir = opendir(path);
	bool checked = false;

	for (struct dirent *entry; dir && (entry = readdir(dir));) {
		char target[32] = "";
		u32 prog_id = 0;
		u64 fd;

		if (text__to_u64(entry->d_name, 10, &fd) ||
		    readlinkat(dirfd(dir), entry->d_name, target, sizeof(target) - 1) < 0)
			continue;
		if (streq(target, "anon_inode:[perf_event]"))
			prog_id = add_perf_event(scan, pid, (int)fd);
		else if (text__after(target, "anon_inode:bpf") && !strstr(target, "map"))
			prog_id = prog__id_of_fd(pid, (int)fd);
		if (!prog_id)
			continue;
		if (!checked && is_session(pid))
			return;
		checked = true;
		attachments__add_holder(scan->attachments, prog_id, pid);
	}
}

static void add_pin(const char *path, const char *root __maybe_unused, void *ctx)
{
	__close int fd = bpf_obj_get(path);
	u32 prog_id = fd < 0 ? 0 : prog__id_of_fd(0, fd);

	if (prog_id)
		attachments__add_pin(ctx, prog_id, path);
}

void scan__owners(struct scan *scan)
{
	__cleanup(closedir_p) DIR *proc = opendir("/proc");

	for (struct dirent *entry; proc && (entry = readdir(proc));) {
		u64 pid;

		if (!text__to_u64(entry->d_name, 10, &pid))
			scan_process(scan, (int)pid);
	}
	fs__walk_mounts("bpf", false, add_pin, scan->attachments);
}

/* SPDX-License-Identifier: GPL-2.0-only */
/* Where BPF programs are attached, and which processes hold them. All of it is untrusted text. */
#ifndef KERNEL_ATTACH_ATTACHMENTS_H
#define KERNEL_ATTACH_ATTACHMENTS_H

#include "base/keymap.h"
#include "base/vec.h"
#include "kernel/caller.h"

struct attach_point {
	char *text;   /* "KIND:PLACE", as in "xdp:eth0" or "kprobe:do_sys_open" */
	char *hook;   /* the same without what comes and goes: a device, a cgroup, an id */
	char *device; /* may be NULL */
};

/* What is known of one program. */
struct attached {
	u32 prog_id;
	VEC(struct attach_point) points;
	VEC(char *) pins;
	VEC(int) holders; /* the processes that have an fd for it or a link, the lowest pid first */
};

/* Zeroed attachments are empty. */
struct attachments {
	VEC(struct attached) progs; /* by program id */
	struct keymap known_points;
};

/*
 * Makes one pass over links, devices, cgroups, maps, pins and the fds of all processes. What cannot
 * be read is left out. The kernel does not tell of programs on sockets and routes.
 */
void attachments__scan(struct attachments *attachments);

/* Adds the devices of each other network namespace that has a process, or a name from "ip netns". */
void attachments__scan_other_namespaces(struct attachments *attachments);

void attachments__exit(struct attachments *attachments);

/* Never returns NULL. */
const struct attached *attachments__of(const struct attachments *attachments, u32 prog_id);

/* Returns the first attach points, such as "xdp:eth0, pinned:/sys/fs/bpf/fw", or NULL. */
char *attached__describe(const struct attached *attached);

/* The rest is for the files that do the scan. An attach point is never added twice. */
enum place_kind {
	PLACE_HOOK, /* a function or an event */
	PLACE_DEVICE,
	PLACE_OTHER,
};

void attachments__add(struct attachments *attachments, u32 prog_id, const char *kind,
		      enum place_kind place_kind, const char *place_fmt, ...) __printf(5, 6);
void attachments__add_pin(struct attachments *attachments, u32 prog_id, const char *path);
void attachments__add_holder(struct attachments *attachments, u32 prog_id, int pid);

/* What the parts of a scan share. The names of the kernel are loaded when they are needed. */
struct scan {
	struct attachments *attachments;
	struct kernel_types types;
	struct ksyms *ksyms;
	bool has_perf_events; /* a process has a counter or timer that runs a program */
};

void scan__points(struct scan *scan);
void scan__owners(struct scan *scan);
void scan__links(struct scan *scan);
void scan__perf_events(struct scan *scan);

/* @name is a tracepoint, a function or a file, as BPF_TASK_FD_QUERY gives it with @fd_type. */
struct probe_place {
	u32 fd_type;
	const char *name;
	u64 offset, address;
	int pid; /* in whose root the file is; 0 for ours */
};

void scan__add_probe(struct scan *scan, u32 prog_id, const struct probe_place *place);
void scan__add_event(struct scan *scan, u32 prog_id, u32 type, u64 config, const char *rate);

/* The name of the function at @address, to be freed. */
char *scan__kernel_symbol(struct scan *scan, u64 address);

#endif

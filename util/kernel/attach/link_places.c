// SPDX-License-Identifier: GPL-2.0-only
/* Where each kind of link is attached. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <limits.h>

#include "base/btf.h"
#include "base/text.h"
#include "kernel/attach/attachments.h"
#include "kernel/links.h"
#include "kernel/prog.h"

/* Newer than libbpf 1.1. */
enum {
	LINK_NETFILTER = 10,
	LINK_TCX,
	LINK_UPROBE_MULTI,
	LINK_NETKIT,
	LINK_SOCKMAP
};

#define MAX_FUNCTIONS 100000
#define MAX_UPROBES   64 /* each costs a search of the file's symbols */

/* The parts of struct bpf_link_info that are newer than the oldest headers that we build with. */
struct link_details {
	u32 type, id, prog_id;
	union {
		struct {
			u32 family, hook;
		} netfilter;
		struct {
			u64 addresses;
			u32 count, returns;
		} kprobes;
		struct {
			u64 path, offsets, unused[2];
			u32 path_size, count, returns;
		} uprobes;
		struct {
			u32 kind;
			u64 name;     /* or the config of a counter */
			u32 name_len; /* or its type */
			u32 offset;
			u64 address;
		} event;
	};
};

static int read_details(int fd, struct link_details *details)
{
	return bpf_obj_get_info_by_fd(fd, details, &(u32){ sizeof(*details) });
}

static const char *attach_type_name(u32 type)
{
	return libbpf_bpf_attach_type_str(type) ?: "unknown";
}

static const char *link_type_name(u32 type)
{
	static const char *const newer[] = { "netfilter", "tcx", "uprobe_multi", "netkit",
					     "sockmap" };

	if (type >= LINK_NETFILTER && type <= LINK_SOCKMAP)
		return newer[type - LINK_NETFILTER];
	return libbpf_bpf_link_type_str(type) ?: "link";
}

/* Returns NULL if the kernel does not tell. */
static char *kernel_func_name(struct scan *scan, u32 btf_id, u32 type_id)
{
	__cleanup(btf__free_p) struct btf *module = kernel_types__module(&scan->types, btf_id,
									 type_id);
	const struct btf *btf = module ?: scan->types.vmlinux;
	const char *name;

	if (!btf || type_id >= btf__type_cnt(btf))
		return NULL;
	name = btf__name_of(btf, type_id);
	return xstrdup(text__after(name, "bpf_lsm_") ?: name);
}

static void add_tracing(struct scan *scan, const struct link *link)
{
	const struct bpf_link_info *info = &link->info;
	const char *kind = attach_type_name(info->tracing.attach_type);
	u32 target = link__target_prog(link);
	__free char *name = NULL;

	kind = text__after(kind, "trace_") ?: kind;
	if (link__is_freplace(link))
		kind = "freplace";
	if (target) {
		attachments__add(scan->attachments, info->prog_id, kind, PLACE_OTHER, "program %u",
				 target);
		return;
	}
	name = kernel_func_name(scan, info->tracing.target_obj_id, info->tracing.target_btf_id);
	attachments__add(scan->attachments, info->prog_id, kind, PLACE_HOOK, "%s", name ?: "?");
}

static void add_raw_tracepoint(struct scan *scan, const struct link *link)
{
	__close int fd = prog__open(link->info.prog_id);
	struct bpf_prog_info info = {};

	prog__info(fd, &info);
	attachments__add(scan->attachments, link->info.prog_id,
			 info.type == BPF_PROG_TYPE_TRACING ? "tp_btf" : "raw_tp", PLACE_HOOK, "%s",
			 link->tracepoint);
}

static void add_iterator(struct scan *scan, int fd)
{
	char target[64] = "";
	struct bpf_link_info info = { .iter = { .target_name = ptr_to_u64(target),
						.target_name_len = sizeof(target) } };
	u32 len = sizeof(info);

	if (!bpf_obj_get_info_by_fd(fd, &info, &len))
		attachments__add(scan->attachments, info.prog_id, "iter", PLACE_HOOK, "%s", target);
}

static void add_netfilter(struct scan *scan, const struct link_details *link)
{
	static const char *const hooks[] = { "prerouting", "input", "forward", "output",
					     "postrouting" };

	if (link->netfilter.hook < ARRAY_SIZE(hooks))
		attachments__add(scan->attachments, link->prog_id, "netfilter", PLACE_HOOK, "%s/%s",
				 link->netfilter.family == 2 ? "ip" : "ip6",
				 hooks[link->netfilter.hook]);
}

static void add_kprobes(struct scan *scan, int fd, struct link_details link)
{
	u32 count = MIN(link.kprobes.count, MAX_FUNCTIONS);
	__free u64 *addresses = xcalloc(count, sizeof(*addresses));

	link.kprobes.addresses = ptr_to_u64(addresses);
	if (!count || count < link.kprobes.count || read_details(fd, &link))
		return;
	for (u32 i = 0; i < count && addresses[i]; i++) {
		__free char *name = scan__kernel_symbol(scan, addresses[i]);

		attachments__add(scan->attachments, link.prog_id,
				 link.kprobes.returns & 1 ? "kretprobe.multi" : "kprobe.multi",
				 PLACE_HOOK, "%s", name);
	}
}

static void add_uprobes(struct scan *scan, int fd, struct link_details link)
{
	u32 count = link.uprobes.count;
	__free u64 *offsets = xcalloc(count, sizeof(*offsets));
	char path[PATH_MAX] = "";

	link.uprobes.path = ptr_to_u64(path);
	link.uprobes.path_size = sizeof(path);
	link.uprobes.offsets = ptr_to_u64(offsets);
	if (!count || read_details(fd, &link))
		return;
	for (u32 i = 0; i < MIN(count, MAX_UPROBES); i++)
		scan__add_probe(scan, link.prog_id,
				&(struct probe_place){ link.uprobes.returns & 1 ?
							       BPF_FD_TYPE_URETPROBE :
							       BPF_FD_TYPE_UPROBE,
						       path, offsets[i], 0, 0 });
}

/* This is for an event whose fd has been closed. Others were found with their processes. */
static void add_perf_event(struct scan *scan, int fd, struct link_details link)
{
	static const u32 fd_types[] = { BPF_FD_TYPE_UPROBE, BPF_FD_TYPE_URETPROBE,
					BPF_FD_TYPE_KPROBE, BPF_FD_TYPE_KRETPROBE,
					BPF_FD_TYPE_TRACEPOINT };
	u32 kind = link.event.kind;
	char name[PATH_MAX] = "";

	if (kind == ARRAY_SIZE(fd_types) + 1)
		scan__add_event(scan, link.prog_id, link.event.name_len, link.event.name, "");
	if (!kind || kind > ARRAY_SIZE(fd_types))
		return;
	link.event.name = ptr_to_u64(name);
	link.event.name_len = sizeof(name);
	if (!read_details(fd, &link))
		scan__add_probe(scan, link.prog_id,
				&(struct probe_place){ fd_types[kind - 1], name, link.event.offset,
						       link.event.address, 0 });
}

static void add_details(struct scan *scan, const struct link *link, bool is_placed)
{
	__close int fd = bpf_link_get_fd_by_id(link->info.id);
	struct link_details details = {};

	if (fd < 0 || read_details(fd, &details))
		return;
	if (details.type == BPF_LINK_TYPE_ITER)
		add_iterator(scan, fd);
	else if (details.type == LINK_NETFILTER)
		add_netfilter(scan, &details);
	else if (details.type == BPF_LINK_TYPE_KPROBE_MULTI)
		add_kprobes(scan, fd, details);
	else if (details.type == LINK_UPROBE_MULTI)
		add_uprobes(scan, fd, details);
	else if (details.type == BPF_LINK_TYPE_PERF_EVENT && !is_placed)
		add_perf_event(scan, fd, details);
}

static void add_link(struct scan *scan, const struct link *link, bool is_placed)
{
	const struct bpf_link_info *info = &link->info;

	switch ((u32)info->type) {
	case BPF_LINK_TYPE_RAW_TRACEPOINT:
		add_raw_tracepoint(scan, link);
		break;
	case BPF_LINK_TYPE_TRACING:
		add_tracing(scan, link);
		break;
	case BPF_LINK_TYPE_NETNS:
		attachments__add(scan->attachments, info->prog_id,
				 attach_type_name(info->netns.attach_type), PLACE_OTHER, "netns %u",
				 info->netns.netns_ino);
		break;
	default:
		add_details(scan, link, is_placed);
	}
	/* The place is in another namespace, or the kernel is too old to tell. */
	if (info->prog_id && !attachments__of(scan->attachments, info->prog_id)->points.nr)
		attachments__add(scan->attachments, info->prog_id, link_type_name(info->type),
				 PLACE_OTHER, "link %u", info->id);
}

void scan__links(struct scan *scan)
{
	__cleanup(hashmap__exit) struct hashmap placed = {};
	struct link link = {};

	vec__for_each(&scan->attachments->progs, prog) {
		if (prog->points.nr)
			hashmap__add(&placed, prog->prog_id, 0);
	}
	while (link__next(&link))
		add_link(scan, &link, hashmap__has(&placed, link.info.prog_id));
}

// SPDX-License-Identifier: GPL-2.0-only
/* The attach points that can be asked for their programs: devices, cgroups, maps, the namespace. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/hashmap.h"
#include "kernel/attach/attachments.h"
#include "kernel/attach/netdev.h"
#include "kernel/map.h"

#define MAX_QUERIED   64
#define OWN_NAMESPACE "/proc/thread-self/ns/net"

struct device_scan {
	struct attachments *attachments;
	const char *device;
};

static void add_device_prog(u32 prog_id, const char *hook, void *ctx)
{
	const struct device_scan *scan = ctx;

	attachments__add(scan->attachments, prog_id, hook, PLACE_DEVICE, "%s", scan->device);
}

static void scan_devices(struct attachments *attachments)
{
	struct if_nameindex *devices = if_nameindex();

	for (const struct if_nameindex *device = devices; device && device->if_index; device++)
		netdev__for_each_prog((int)device->if_index, add_device_prog,
				      &(struct device_scan){ attachments, device->if_name });
	if (devices)
		if_freenameindex(devices);
}

/* Asks @fd for each attach type that has @family in its name. */
static void query(struct attachments *attachments, int fd, const char *family, const char *place)
{
	const char *kind;

	for (u32 type = 0; fd >= 0 && (kind = libbpf_bpf_attach_type_str(type)); type++) {
		u32 ids[MAX_QUERIED], nr = ARRAY_SIZE(ids);

		if (!strstr(kind, family) || bpf_prog_query(fd, type, 0, NULL, ids, &nr))
			continue;
		for (u32 i = 0; i < nr; i++)
			attachments__add(attachments, ids[i], kind, PLACE_OTHER, "%s", place);
	}
}

static void add_cgroup_progs(const char *path, const char *root, void *ctx)
{
	__close int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	const char *name = path + strlen(root);

	query(ctx, fd, "cgroup", *name ? name : "/");
}

static void scan_namespace(struct attachments *attachments)
{
	__close int fd = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
	__free char *place = NULL;
	struct stat st;

	if (fd < 0 || fstat(fd, &st))
		return;
	place = xasprintf("netns %ju", (uintmax_t)st.st_ino);
	query(attachments, fd, "flow_dissector", place);
}

/* Read from user space, the map's value has a program's id in place of each function pointer. */
static void add_struct_ops(struct scan *scan, int fd, const struct bpf_map_info *info)
{
	const struct btf *btf = kernel_types__vmlinux(&scan->types);
	const struct btf_type *wrapper =
		btf ? btf__type_by_id(btf, info->btf_vmlinux_value_type_id) : NULL;
	__free u8 *value = xcalloc(info->value_size, 1);
	const struct btf_member *data;
	const struct btf_type *ops;

	if (!wrapper || !btf_is_struct(wrapper) || wrapper->size != info->value_size ||
	    bpf_map_lookup_elem(fd, &(u32){ 0 }, value))
		return;
	data = btf_members(wrapper) + btf_vlen(wrapper) - 1;
	ops = btf__type_by_id(btf, data->type);
	for (int i = 0; btf_is_struct(ops) && i < btf_vlen(ops); i++) {
		const struct btf_member *member = btf_members(ops) + i;
		const struct btf_type *type = btf__type_by_id(btf, member->type);
		u64 id;

		if (!btf_is_ptr(type) || !btf_is_func_proto(btf__type_by_id(btf, type->type)))
			continue;
		memcpy(&id, value + (data->offset + btf_member_bit_offset(ops, i)) / 8, sizeof(id));
		if (id)
			attachments__add(scan->attachments, id, "struct_ops", PLACE_HOOK, "%s.%s",
					 btf__name_by_offset(btf, ops->name_off),
					 btf__name_by_offset(btf, member->name_off));
	}
}

static void add_map_progs(int fd, const struct bpf_map_info *info, void *ctx)
{
	struct scan *scan = ctx;

	if (info->type == BPF_MAP_TYPE_STRUCT_OPS)
		add_struct_ops(scan, fd, info);
	if (info->type == BPF_MAP_TYPE_SOCKMAP || info->type == BPF_MAP_TYPE_SOCKHASH)
		query(scan->attachments, fd, "sk_", info->name);
	for (u32 slot = 0, id; prog_array__next(fd, info, &slot, &id);)
		attachments__add(scan->attachments, id, "tail call", PLACE_HOOK, "%s", info->name);
}

void scan__points(struct scan *scan)
{
	scan_devices(scan->attachments);
	scan_namespace(scan->attachments);
	fs__walk_mounts("cgroup2", true, add_cgroup_progs, scan->attachments);
	maps__for_each(add_map_progs, scan);
}

void attachments__scan_other_namespaces(struct attachments *attachments)
{
	__cleanup(hashmap__exit) struct hashmap seen = {};
	__close int own = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
	__cleanup(globfree) glob_t paths = {};
	struct stat st;

	if (fstat(own, &st))
		return;
	hashmap__add(&seen, st.st_ino, 0);
	glob("{/proc/[0-9]*/ns/net,/run/netns/*}", GLOB_BRACE, NULL, &paths);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		__close int fd = open(paths.gl_pathv[i], O_RDONLY | O_CLOEXEC);

		if (fstat(fd, &st) || hashmap__has(&seen, st.st_ino) || setns(fd, CLONE_NEWNET))
			continue;
		hashmap__add(&seen, st.st_ino, 0);
		scan_devices(attachments);
		scan_namespace(attachments);
	}
	setns(own, CLONE_NEWNET);
}

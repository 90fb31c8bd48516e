// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/links.h"

#include <bpf/bpf.h>

#include "kernel/prog.h"

static int read_link(u32 id, struct link *link)
{
	__close int fd = bpf_link_get_fd_by_id(id);
	u32 len = sizeof(link->info);
	int err;

	memset(link, 0, sizeof(*link));
	err = fd < 0 ? fd : bpf_obj_get_info_by_fd(fd, &link->info, &len);
	link->info.id = id;
	if (err || link->info.type != BPF_LINK_TYPE_RAW_TRACEPOINT)
		return err;
	link->info.raw_tracepoint.tp_name = ptr_to_u64(link->tracepoint);
	link->info.raw_tracepoint.tp_name_len = sizeof(link->tracepoint);
	bpf_obj_get_info_by_fd(fd, &link->info, &len);
	return 0;
}

bool link__next(struct link *link)
{
	for (u32 id = link->info.id; !bpf_link_get_next_id(id, &id);) {
		struct link found;
		int err = read_link(id, &found);

		/* It is still being attached, which takes milliseconds. */
		for (int tries = 0; err == -EAGAIN && tries < 100; tries++) {
			usleep(1000);
			err = read_link(id, &found);
		}
		if (!err) {
			*link = found;
			return true;
		}
	}
	return false;
}

/* A link on a kernel function tells the id of a BTF object in the same field. */
u32 link__target_prog(const struct link *link)
{
	struct bpf_prog_info info = {};
	__close int fd = -1;

	if (link->info.type != BPF_LINK_TYPE_TRACING)
		return 0;
	if (link__is_freplace(link))
		return link->info.tracing.target_obj_id;
	fd = prog__open(link->info.prog_id);
	if (fd < 0 || prog__info(fd, &info) || info.attach_btf_obj_id)
		return 0;
	return link->info.tracing.target_obj_id;
}

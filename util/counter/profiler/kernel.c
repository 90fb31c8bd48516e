// SPDX-License-Identifier: GPL-2.0-only
#include "counter/profiler/kernel.h"

#include <bpf/bpf.h>

#include "bpf_skel/prog_refs.lskel.h"
#include "bpf_skel/task_layout.lskel.h"

DEFINE_CLEANUP(struct task_layout_bpf, task_layout_bpf__destroy)
DEFINE_CLEANUP(struct prog_refs_bpf, prog_refs_bpf__destroy)

/* A light skeleton returns -1 for a failed system call, and a code for a failure of its loader. */
static int load_error(int err)
{
	return err == -1 && errno ? -errno : err;
}

int kernel__task_layout(struct task_layout *layout)
{
	__cleanup(task_layout_bpf__destroy_p) struct task_layout_bpf *skel =
		task_layout_bpf__open();
	LIBBPF_OPTS(bpf_test_run_opts, opts);

	if (!skel)
		return -ENOMEM;
	errno = 0;
	return first_of(
		load_error(task_layout_bpf__load(skel)),
		bpf_prog_test_run_opts(skel->progs.perf_bpf_fields.prog_fd, &opts),
		bpf_map_lookup_elem(skel->maps.perf_bpf_layout.map_fd, &(u32){ 0 }, layout));
}

int kernel__for_each_prog_refs(void (*visit)(u32 id, u32 refs, void *ctx), void *ctx)
{
	__cleanup(prog_refs_bpf__destroy_p) struct prog_refs_bpf *skel =
		prog_refs_bpf__open_and_load();
	__close int fd = -1;
	u32 records[512][2];
	ssize_t len;

	if (!skel || prog_refs_bpf__attach(skel))
		return -EOPNOTSUPP;
	fd = bpf_iter_create(skel->links.perf_bpf_refs_fd);
	if (fd < 0)
		return fd;
	while ((len = read(fd, records, sizeof(records))) > 0) {
		for (size_t i = 0; i < len / sizeof(records[0]); i++)
			visit(records[i][0], records[i][1], ctx);
	}
	return len ? -errno : 0;
}

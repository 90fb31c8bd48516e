// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/caller.h"

#include "base/btf.h"
#include "base/text.h"
#include "kernel/prog.h"

struct btf *kernel_types__vmlinux(struct kernel_types *types)
{
	types->vmlinux = types->vmlinux ?: btf__load_vmlinux_btf();
	return types->vmlinux;
}

struct btf *kernel_types__module(struct kernel_types *types, u32 btf_id, u32 type_id)
{
	if (!kernel_types__vmlinux(types) || type_id < btf__type_cnt(types->vmlinux))
		return NULL;
	return btf__load_from_kernel_by_id_split(btf_id, types->vmlinux);
}

void kernel_types__exit(struct kernel_types *types)
{
	btf__free(take_ptr(types->vmlinux));
}

/* A tp_btf program is bound to a typedef, and an iterator to a function that nobody calls. */
static bool is_traced_function(const struct btf *btf, u32 id)
{
	const struct btf_type *type = btf ? btf__type_by_id(btf, id) : NULL;

	return !type || (btf_is_func(type) &&
			 !text__after(btf__name_by_offset(btf, type->name_off), "bpf_iter_"));
}

/* The kernel does not give a program's attach type, and its link may have gone by now. */
static bool traces_function(const struct bpf_prog_info *info, struct kernel_types *types)
{
	__cleanup(btf__free_p) struct btf *module = NULL;

	/* Its target is another program. */
	if (!info->attach_btf_obj_id)
		return true;
	module = kernel_types__module(types, info->attach_btf_obj_id, info->attach_btf_id);
	return is_traced_function(module ?: types->vmlinux, info->attach_btf_id);
}

enum prog_caller prog__caller(int fd, struct kernel_types *types)
{
	struct bpf_prog_info info = {};

	prog__info(fd, &info);
	switch (info.type) {
	case BPF_PROG_TYPE_XDP:
		return CALLER_XDP_DISPATCHER;
	case BPF_PROG_TYPE_LSM:
	case BPF_PROG_TYPE_STRUCT_OPS:
		return CALLER_TRAMPOLINE;
	case BPF_PROG_TYPE_TRACING:
		return traces_function(&info, types) ? CALLER_TRAMPOLINE : CALLER_KERNEL;
	default:
		return CALLER_KERNEL;
	}
}

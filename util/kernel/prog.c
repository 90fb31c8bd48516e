// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/prog.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/btf.h"
#include "base/fs.h"
#include "base/log.h"
#include "base/privilege.h"
#include "base/text.h"
#include "kernel/call_sites.h"

#define TRIVIAL_INSNS 16

int prog__next_id(u32 *id)
{
	return bpf_prog_get_next_id(*id, id);
}

int prog__open(u32 id)
{
	return bpf_prog_get_fd_by_id(id);
}

int prog__info(int fd, struct bpf_prog_info *info)
{
	return bpf_obj_get_info_by_fd(fd, info, &(u32){ sizeof(*info) });
}

/* Maps, programs and links all begin their information with a type and an id. */
u32 bpf_fd__id(int fd)
{
	u32 info[2] = {}, len = sizeof(info);

	return bpf_obj_get_info_by_fd(fd, info, &len) ? 0 : info[1];
}

int prog__stats(int fd, struct prog_stats *stats)
{
	struct bpf_prog_info info = {};
	int err = prog__info(fd, &info);

	if (!err)
		*stats = (struct prog_stats){ info.run_cnt, info.run_time_ns,
					      info.recursion_misses };
	return err;
}

struct used_maps prog__used_maps(int fd)
{
	struct used_maps used = {};
	struct bpf_prog_info info = { .nr_map_ids = MAX_USED_MAPS,
				      .map_ids = ptr_to_u64(used.ids) };

	if (!prog__info(fd, &info))
		used.nr = MIN(info.nr_map_ids, MAX_USED_MAPS);
	return used;
}

struct bpf_insn *prog__read_insns(u32 id, size_t *nr)
{
	__close int fd = prog__open(id);
	__free struct bpf_insn *insns = NULL;
	struct bpf_prog_info info = {};

	if (prog__info(fd, &info) || !info.xlated_prog_len)
		return NULL;
	*nr = info.xlated_prog_len / sizeof(*insns);
	insns = xcalloc(*nr, sizeof(*insns));
	info = (struct bpf_prog_info){ .xlated_prog_len = *nr * sizeof(*insns),
				       .xlated_prog_insns = ptr_to_u64(insns) };
	if (prog__info(fd, &info) || !info.xlated_prog_insns)
		return NULL;
	return take_ptr(insns);
}

u64 fdinfo__number(int pid, int fd, const char *key)
{
	if (pid)
		return fs__read_field(key, 0, "/proc/%d/fdinfo/%d", pid, fd);
	return fs__read_field(key, 0, "/proc/self/fdinfo/%d", fd);
}

u32 prog__id_of_fd(int pid, int fd)
{
	return fdinfo__number(pid, fd, "\nprog_id:");
}

char *prog__func_name(u32 btf_id, u32 type_id)
{
	__cleanup(btf__free_p) struct btf *btf = btf__from_kernel(btf_id);

	return btf ? xstrdup(btf__name_of(btf, type_id)) : NULL;
}

/* The kernel keeps 15 characters of a name. BTF has the rest, or all of a name that is missing. */
static char *full_name(const struct bpf_prog_info *info, const struct bpf_func_info *main_func)
{
	__free char *name = NULL;

	if (info->nr_func_info && (!*info->name || strlen(info->name) == BPF_OBJ_NAME_LEN - 1))
		name = prog__func_name(info->btf_id, main_func->type_id);
	return name && text__after(name, info->name) ? take_ptr(name) : xstrdup(info->name);
}

static const char *prog_type_name(enum bpf_prog_type type)
{
	if ((int)type == TYPE_NETFILTER)
		return "netfilter";
	return libbpf_bpf_prog_type_str(type) ?: "unknown";
}

static bool is_tracing(enum bpf_prog_type type)
{
	switch (type) {
	case BPF_PROG_TYPE_KPROBE:
	case BPF_PROG_TYPE_TRACEPOINT:
	case BPF_PROG_TYPE_PERF_EVENT:
	case BPF_PROG_TYPE_RAW_TRACEPOINT:
	case BPF_PROG_TYPE_RAW_TRACEPOINT_WRITABLE:
	case BPF_PROG_TYPE_TRACING:
	case BPF_PROG_TYPE_LSM:
		return true;
	default:
		return false;
	}
}

int prog__new(u32 id, struct prog **result)
{
	struct bpf_func_info main_func = {};
	struct bpf_prog_info info = {
		.nr_func_info = 1,
		.func_info_rec_size = sizeof(main_func),
		.func_info = ptr_to_u64(&main_func),
	};
	__close int fd = prog__open(id);
	__free char *name = NULL;
	struct prog *prog;
	int err = fd < 0 ? fd : prog__info(fd, &info);

	if (err)
		return err;
	name = full_name(&info, &main_func);
	prog = xcalloc(1, sizeof(*prog));
	prog->subject = subject__new(SUBJECT_PROG, id, name);
	prog->subject->type = prog_type_name(info.type);
	prog->subject->tracing = is_tracing(info.type);
	prog->type = info.type;
	memcpy(prog->tag, info.tag, sizeof(prog->tag));
	prog->load_time = info.load_time;
	prog->btf_id = info.btf_id;
	prog->nr_funcs = info.nr_func_info;
	prog->jited = info.jited_prog_len;
	prog->offloaded = info.ifindex && !info.nr_jited_ksyms;
	/* libbpf has one such test with BTF. */
	prog->trivial = (!info.btf_id || streq(name, "det_arg_ctx")) &&
			info.xlated_prog_len <= TRIVIAL_INSNS * sizeof(struct bpf_insn);
	*result = prog;
	return 0;
}

struct bpf_func_info *prog__read_funcs(const struct prog *prog)
{
	__free struct bpf_func_info *funcs = xcalloc(prog->nr_funcs, sizeof(*funcs));
	struct bpf_prog_info info = {
		.nr_func_info = prog->nr_funcs,
		.func_info_rec_size = sizeof(*funcs),
		.func_info = ptr_to_u64(funcs),
	};
	__close int fd = prog__open(prog->subject->id);

	return fd < 0 || prog__info(fd, &info) ? NULL : take_ptr(funcs);
}

int prog__find_func(const struct prog *prog, const char *name, struct prog_func *func)
{
	__cleanup(btf__free_p) struct btf *btf = btf__from_kernel(prog->btf_id);
	__free struct bpf_func_info *funcs = prog__read_funcs(prog);

	if (!btf || !funcs || !prog->nr_funcs)
		return -ENODATA;
	for (u32 i = 0; i < prog->nr_funcs; i++) {
		const struct btf_type *type = btf__type_by_id(btf, funcs[i].type_id);

		if (!type || (name && !streq(name, btf__name_of(btf, funcs[i].type_id))))
			continue;
		func->type_id = funcs[i].type_id;
		func->nr_args = btf_vlen(btf__type_by_id(btf, type->type));
		func->is_main = !i;
		return 0;
	}
	return -ENOENT;
}

/* Without @chosen it lists all. */
static char *list_funcs(const struct prog *prog, const bool *chosen)
{
	__cleanup(btf__free_p) struct btf *btf = btf__from_kernel(prog->btf_id);
	__free struct bpf_func_info *funcs = prog__read_funcs(prog);
	char *names = NULL;

	for (u32 i = 0; btf && funcs && i < prog->nr_funcs; i++) {
		if (!chosen || chosen[i])
			text__append(&names, ", ", "%s", btf__name_of(btf, funcs[i].type_id));
	}
	return names;
}

char *prog__list_funcs(const struct prog *prog)
{
	return list_funcs(prog, NULL);
}

char *prog__list_async_callbacks(const struct prog *prog)
{
	__free struct bpf_insn *insns = NULL;
	__free bool *is_async = NULL;
	size_t nr_insns;

	if (prog->nr_funcs > 1)
		insns = prog__read_insns(prog->subject->id, &nr_insns);
	if (!insns)
		return NULL;
	is_async = xcalloc(prog->nr_funcs, sizeof(*is_async));
	async_callbacks__find(is_async, prog->nr_funcs, insns, nr_insns);
	if (!memchr(is_async, true, prog->nr_funcs))
		return NULL;
	return list_funcs(prog, is_async);
}

bool prog__is_ours(const struct prog *prog)
{
	const char *name = prog->subject->name;

	/* The second is the loader of a light skeleton, which lives for a moment. */
	return text__after(name, OWN_PROG_PREFIX) || streq(name, "__loader.prog");
}

void prog__free(struct prog *prog)
{
	subject__put(prog->subject);
	free(prog);
}

int prog__access_error(int err)
{
	if (err != -EPERM && err != -EACCES)
		return pr_err(system_error(err), "cannot look at BPF programs: %s", strerror(-err));
	if (privilege__has(CAP_SYS_ADMIN))
		return pr_err(
			err, "the kernel refuses to show BPF programs, even with CAP_SYS_ADMIN" HINT
			     "a container needs the capability in the host's user namespace, "
			     "and bpf() allowed by seccomp");
	return pr_err(err, "no permission to look at BPF programs" HINT
			   "run as root, or with CAP_SYS_ADMIN");
}

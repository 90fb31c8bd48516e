/* SPDX-License-Identifier: GPL-2.0-only */
/* One BPF program in the kernel. Holding its fd would keep it loaded, so this holds none. */
#ifndef KERNEL_PROG_H
#define KERNEL_PROG_H

#include <linux/bpf.h>

#include "model/subject.h"

/* The names of all programs that we load start with this, and no selector matches them. */
#define OWN_PROG_PREFIX "perf_bpf_"

/* Newer than the oldest headers that we build with. */
#define TYPE_NETFILTER	 32
#define ATTACH_NETFILTER 45

struct prog {
	struct subject *subject; /* its id, full name and type */
	enum bpf_prog_type type;
	u8 tag[BPF_TAG_SIZE];
	u64 load_time; /* on CLOCK_BOOTTIME */
	u32 btf_id;
	u32 nr_funcs;
	bool jited;
	bool offloaded;
	bool trivial; /* it looks like a loader's test of the kernel's features */
};

/* A function of a program, as a probe is attached to it. */
struct prog_func {
	u32 type_id;
	int nr_args;
	bool is_main;
};

/* What the kernel counts for a program. Runs and time only grow while run statistics are on. */
struct prog_stats {
	u64 runs;
	u64 time;
	u64 skipped;
};

/* These log no error. -ENOENT means that there is no such program, or no further one. */
int prog__next_id(u32 *id);
int prog__open(u32 id);
int prog__new(u32 id, struct prog **result);
int prog__info(int fd, struct bpf_prog_info *info);
int prog__stats(int fd, struct prog_stats *stats);

/* The verifier allows 64, and BPF_PROG_BIND_MAP can add more. */
#define MAX_USED_MAPS 256

struct used_maps {
	u32 ids[MAX_USED_MAPS];
	u32 nr;
};

/* Those that the program names itself. None, if it is not loaded. */
struct used_maps prog__used_maps(int fd);

/* Its instructions as the verifier has left them, and its functions; to be freed. NULL if kept from us. */
struct bpf_insn *prog__read_insns(u32 id, size_t *nr);
struct bpf_func_info *prog__read_funcs(const struct prog *prog);

/* Returns the id of a map, program or link, or 0 on failure. */
u32 bpf_fd__id(int fd);

/* The id of the program behind a program or link fd of process @pid (0 for this one), or 0. */
u32 prog__id_of_fd(int pid, int fd);

/* A NULL @name is the main function. Returns -ENODATA without BTF, -ENOENT for an unknown name. */
int prog__find_func(const struct prog *prog, const char *name, struct prog_func *func);

/* The names of its functions, separated by commas; NULL without BTF. */
char *prog__list_funcs(const struct prog *prog);

/* The same for those that the kernel calls outside its runs, as from a timer; NULL if there is none. */
char *prog__list_async_callbacks(const struct prog *prog);

/* The name of function @type_id in the BTF object @btf_id, or NULL. */
char *prog__func_name(u32 btf_id, u32 type_id);

/* The value of @key, such as "\nmemlock:", in the fdinfo of @pid's (0: our) @fd, or 0. */
u64 fdinfo__number(int pid, int fd, const char *key);

bool prog__is_ours(const struct prog *prog);
void prog__free(struct prog *prog);
DEFINE_CLEANUP(struct prog, prog__free)

/* Logs why programs cannot be looked at, and returns @err. */
int prog__access_error(int err);

/* For messages: "program 42 (xdp_filter)". */
#define PROG_FMT	"program %u (%s)"
#define PROG_ARGS(prog) (prog)->subject->id, (prog)->subject->name

#endif

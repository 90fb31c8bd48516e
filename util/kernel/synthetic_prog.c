// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/synthetic_prog.h"

#include <bpf/bpf.h>
#include <linux/if_ether.h>

#include "base/btf.h"
#include "kernel/insn.h"

#define MOV(reg, value) INSN(.code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = (reg), .imm = (value))
#define CALL(distance)	INSN(.code = OP_CALL, .src_reg = BPF_PSEUDO_CALL, .imm = (distance))
#define EXIT		INSN(.code = OP_EXIT)

/* A program that calls an empty function; the last two instructions alone are an empty program. */
static const struct bpf_insn insns[] = {
	MOV(BPF_REG_1, 0),
	MOV(BPF_REG_2, 0),
	MOV(BPF_REG_3, 0),
	MOV(BPF_REG_4, 0),
	MOV(BPF_REG_5, 0),
	CALL(1),
	EXIT,

	MOV(BPF_REG_0, 0),
	EXIT,
};

#define EMPTY_LEN   2
#define EMPTY_START (ARRAY_SIZE(insns) - EMPTY_LEN)

static int load(const struct prog_load_info *info, const char *name, const struct bpf_insn *code,
		size_t len, struct bpf_prog_load_opts *opts)
{
	opts->expected_attach_type = info->attach_type;
	opts->prog_flags = info->type == BPF_PROG_TYPE_SYSCALL ? BPF_F_SLEEPABLE : 0;
	return bpf_prog_load(info->type, name, "GPL", code, len, opts);
}

int synthetic_prog__load_adds(const struct prog_load_info *info, int adds)
{
	__free struct bpf_insn *code = xcalloc(adds + 2, sizeof(*code));
	LIBBPF_OPTS(bpf_prog_load_opts, opts);

	/* We add a register, since some CPUs fold additions of constants at no cost. */
	for (int i = 1; i < adds; i++)
		code[i] = INSN(.code = BPF_ALU64 | BPF_ADD | BPF_X);
	/* All of them return the same, because the kernel's own path can depend on it. */
	code[0] = code[adds] = MOV(BPF_REG_0, info->pass);
	code[adds + 1] = EXIT;
	return load(info, adds ? OWN_PROG_PREFIX "adds" : OWN_PROG_PREFIX "empty", code, adds + 2,
		    &opts);
}

static int add_func(struct btf *btf, const char *name, int int_id, int first_arg_id, int nr_args)
{
	int proto = btf__add_func_proto(btf, int_id);

	for (int i = 0; i < nr_args; i++)
		btf__add_func_param(btf, (char[]){ (char)('a' + i), '\0' },
				    i ? int_id : first_arg_id);
	return btf__add_func(btf, name, BTF_FUNC_GLOBAL, proto);
}

/* The kernel believes a prototype only if its first argument is the context. */
static int add_context(struct btf *btf, enum bpf_prog_type type)
{
	const char *name = "bpf_raw_tracepoint_args";

	if (type == BPF_PROG_TYPE_SOCKET_FILTER || type == BPF_PROG_TYPE_XDP)
		name = type == BPF_PROG_TYPE_XDP ? "xdp_md" : "__sk_buff";
	return btf__add_ptr(btf, btf__add_struct(btf, name, 0));
}

int empty_prog__load(struct empty_prog *prog, enum bpf_prog_type type, const struct prog_func *func)
{
	__cleanup(btf__free_p) struct btf *btf = btf__new_empty();
	struct bpf_func_info funcs[2] = { [1].insn_off = EMPTY_START };
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .func_info = funcs,
		    .func_info_rec_size = sizeof(funcs[0]), .func_info_cnt = func->is_main ? 1 : 2);
	size_t start = func->is_main ? EMPTY_START : 0;
	int int_id, err;

	*prog = (struct empty_prog){ .fd = -1, .type = type };
	if (!btf)
		return -ENOMEM;
	int_id = btf__add_int(btf, "int", sizeof(int), BTF_INT_SIGNED);
	funcs[0].type_id = add_func(btf, OWN_PROG_PREFIX "empty", int_id, add_context(btf, type),
				    func->is_main ? func->nr_args : 1);
	funcs[1].type_id = add_func(btf, "callee", int_id, int_id, func->nr_args);
	err = btf__load_into_kernel(btf);
	if (err)
		return err;

	opts.prog_btf_fd = btf__fd(btf);
	prog->func_id = funcs[!func->is_main].type_id;
	prog->fd = load(&(struct prog_load_info){ .type = type }, OWN_PROG_PREFIX "empty",
			insns + start, ARRAY_SIZE(insns) - start, &opts);
	return MIN(prog->fd, 0);
}

int empty_prog__run(const struct empty_prog *prog, int runs)
{
	static const u8 packet[ETH_ZLEN];
	LIBBPF_OPTS(bpf_test_run_opts, once);
	LIBBPF_OPTS(bpf_test_run_opts, repeated, .data_in = packet, .data_size_in = sizeof(packet),
		    .repeat = runs);
	int err = 0;

	if (prog->type == BPF_PROG_TYPE_SOCKET_FILTER)
		return bpf_prog_test_run_opts(prog->fd, &repeated);
	/* To repeat an XDP program, the kernel would rewrite the dispatcher that real packets use. */
	repeated.repeat = 1;
	while (runs-- && !err)
		err = bpf_prog_test_run_opts(prog->fd,
					     prog->type == BPF_PROG_TYPE_XDP ? &repeated : &once);
	return err;
}

int empty_prog__load_fentry(const struct empty_prog *target)
{
	static const struct prog_load_info info = { BPF_PROG_TYPE_TRACING, BPF_TRACE_FENTRY, 0 };
	LIBBPF_OPTS(bpf_prog_load_opts, opts, .attach_prog_fd = target->fd,
		    .attach_btf_id = target->func_id);

	return load(&info, OWN_PROG_PREFIX "empty", insns + EMPTY_START, EMPTY_LEN, &opts);
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * The stack that the deepest chain of calls in a program takes.
 *
 * The verifier logs the stack of each function, but its limit is for the sum along a chain of calls.
 * It has removed dead functions by then, so the calls are taken from the program as it is loaded.
 *
 * The kernel rounds each frame up before it adds them. Here the innermost frame is left as it is, so
 * the sum passes the limit just when the kernel's does, and tells how far that frame can still grow.
 */
#include "bench/verifier/log.h"

#include <bpf/bpf.h>

#include "kernel/call_sites.h"
#include "kernel/insn.h"
#include "kernel/prog.h"

struct call_graph {
	const u32 *depths;
	struct bpf_func_info funcs[VERIFIER_MAX_FUNCS];
	bool is_async[VERIFIER_MAX_FUNCS];
	/* The deepest from each function on, plus 1; 0 until known. */
	u32 chains[VERIFIER_MAX_FUNCS];
	u32 nr_funcs;
	const struct bpf_insn *insns;
	size_t nr_insns;
	bool coarse; /* frames take a multiple of 32 bytes and never none, as before Linux 6.9 */
	bool lost;   /* a call leads to no function */
};

#define STORE(offset)                                                                     \
	{                                                                                 \
		.code = BPF_ST | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_10, .off = (offset) \
	}

static bool has_coarse_frames(void)
{
	static const struct bpf_insn fits_by_16[] = {
		STORE(-496),
		{ .code = BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL, .imm = 1 },
		{ .code = BPF_JMP | BPF_EXIT },
		STORE(-8),
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	__close int fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, NULL, "GPL", fits_by_16,
				       ARRAY_SIZE(fits_by_16), NULL);

	return fd < 0;
}

static u32 frame_size(const struct call_graph *graph, u32 func)
{
	u32 depth = graph->depths[func];

	return graph->coarse ? roundup(MAX(depth, 1), 32) : roundup(depth, 16);
}

/* Most kernels dump the distance in ->off, which has only its low bits. */
static int called_at(struct call_graph *graph, size_t at)
{
	const struct bpf_insn *call = &graph->insns[at];

	for (u32 func = 1; func < graph->nr_funcs; func++) {
		long distance = (long)graph->funcs[func].insn_off - (long)at - 1;

		if (call->off ? call->off == (__s16)distance : call->imm == distance)
			return (int)func;
	}
	graph->lost = true;
	return -1;
}

/* Returns the function that the instruction calls, or has a helper call; or -1. */
static int callee_at(struct call_graph *graph, size_t at)
{
	const struct bpf_insn *insn = &graph->insns[at];

	if (insn__is_bpf_call(insn))
		return called_at(graph, at);
	if (!insn__loads(insn, BPF_PSEUDO_FUNC))
		return -1;
	if ((u32)insn[1].imm >= graph->nr_funcs || graph->is_async[insn[1].imm])
		return -1;
	return insn[1].imm;
}

static u32 deepest_from(struct call_graph *graph, u32 func)
{
	bool is_last = func + 1 == graph->nr_funcs;
	size_t end = is_last ? graph->nr_insns : graph->funcs[func + 1].insn_off;
	u32 deepest = graph->depths[func];

	if (graph->chains[func])
		return graph->chains[func] - 1;
	graph->chains[func] = deepest + 1;
	for (size_t at = graph->funcs[func].insn_off; at < MIN(end, graph->nr_insns); at++) {
		int callee = callee_at(graph, at);

		if (callee >= 0)
			deepest = MAX(deepest,
				      frame_size(graph, func) + deepest_from(graph, callee));
	}
	graph->chains[func] = deepest + 1;
	return deepest;
}

s64 prog__deepest_stack(int prog_fd, const struct verifier_log *log)
{
	struct call_graph graph = { .depths = log->stack_depths.items };
	struct bpf_prog_info info = { .nr_func_info = VERIFIER_MAX_FUNCS,
				      .func_info_rec_size = sizeof(graph.funcs[0]),
				      .func_info = ptr_to_u64(graph.funcs) };
	__free struct bpf_insn *insns = NULL;
	u32 deepest = 0;

	if (log->stack_depths.nr == 1)
		return graph.depths[0];
	if (prog__info(prog_fd, &info) || !info.func_info || !info.nr_func_info ||
	    info.nr_func_info > MIN(log->stack_depths.nr, VERIFIER_MAX_FUNCS))
		return -1;
	graph.insns = insns = prog__read_insns(info.id, &graph.nr_insns);
	if (!insns)
		return -1;
	graph.nr_funcs = info.nr_func_info;
	graph.coarse = has_coarse_frames();
	async_callbacks__find(graph.is_async, graph.nr_funcs, insns, graph.nr_insns);

	/* The callback of a timer or of an exception begins a chain too. */
	for (u32 func = 0; func < graph.nr_funcs; func++)
		deepest = MAX(deepest, deepest_from(&graph, func));
	return graph.lost ? -1 : (s64)deepest;
}

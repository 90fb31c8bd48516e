// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whether loaded programs can change their maps.
 *
 * A program writes to a map by storing through a pointer into it, or by passing the map or such a
 * pointer to a function of the kernel. Any function counts but those that are known only to read.
 */
#include "kernel/reach.h"

#include <fnmatch.h>

#include "kernel/dataflow/pointers.h"
#include "kernel/insn.h"
#include "kernel/ksyms.h"

#define REG_AX 11 /* the kernel's own */

/* Some take no pointer at all, but one may be left over in a register. */
static const char *const readers[] = {
	"*_lookup_elem*",
	"*_lookup_percpu_elem",
	"*_peek_elem",
	"bpf_*redirect*",
	"bpf_*_adjust_*",
	"bpf_*_store_bytes",
	"bpf_*csum_*",
	"bpf_ktime_*",
	"bpf_user_rnd_u32",
	"bpf_trace_printk",
	"bpf_get_smp_processor_id",
};

/* The kernel's dump gives a function as its distance from a base. */
struct functions {
	u64 base;
	struct ksyms ksyms;
};

static void functions__exit(struct functions *functions)
{
	ksyms__exit(&functions->ksyms);
}

static bool only_reads(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		if (!fnmatch(readers[i], name, 0))
			return true;
	}
	return false;
}

static void functions__read(struct functions *functions)
{
	__fclose FILE *file = fopen("/proc/kallsyms", "re");

	if (file)
		ksyms__read(&functions->ksyms, file);
	functions->base = ksyms__address(&functions->ksyms, "__bpf_call_base");
}

static bool is_reader(struct functions *functions, const struct bpf_insn *call)
{
	__free char *name = NULL;
	struct ksym found;

	if (call->src_reg == BPF_PSEUDO_CALL || call->imm == BPF_FUNC_tail_call)
		return true;
	if (!functions->base)
		functions__read(functions);
	name = ksyms__find(&functions->ksyms, functions->base + call->imm, &found);
	return name && found.start == functions->base + call->imm && only_reads(name);
}

static bool writes(struct functions *functions, const struct bpf_insn *insn,
		   const struct pointers *now)
{
	if (BPF_CLASS(insn->code) == BPF_ST || BPF_CLASS(insn->code) == BPF_STX)
		return now->regs[insn->dst_reg] & TO_MAP;
	if (insn->code == OP_CALL)
		return pointers__arguments(now) & TO_MAP && !is_reader(functions, insn);
	/* A hardened JIT hides constants in this way, and with them the maps. */
	return insn->code == (BPF_ALU64 | BPF_XOR | BPF_K) && insn->dst_reg == REG_AX;
}

/* The verifier has seen to it that they are only read. */
static void forget_constants(const struct reach *reach, struct bpf_insn *insns, size_t nr)
{
	for (struct bpf_insn *insn = insns; insn < insns + nr; insn++) {
		const struct bpf_map_info *map = reach__find_map(reach, insn->imm);

		if (insn__loads(insn, BPF_PSEUDO_MAP_VALUE) && map &&
		    map->map_flags & BPF_F_RDONLY_PROG)
			insn->src_reg = 0;
	}
}

static bool prog_may_write(const struct reach *reach, u32 id, struct functions *functions)
{
	__free struct pointers *before = NULL;
	size_t nr;
	__free struct bpf_insn *insns = prog__read_insns(id, &nr);
	bool lost;

	if (!insns)
		return true;
	forget_constants(reach, insns, nr);
	before = pointers__follow(insns, nr, &lost);
	for (size_t at = 0; at < nr; at++) {
		if (writes(functions, &insns[at], &before[at]))
			return true;
	}
	return lost;
}

bool reach__may_write(const struct reach *reach)
{
	__cleanup(functions__exit) struct functions functions = {};

	if (vec__any(&reach->maps, map, map->type == TYPE_ARENA))
		return true;
	if (vec__any(&reach->progs, id, reach->maps.nr && prog_may_write(reach, *id, &functions)))
		return true;
	return reach->partial;
}

// SPDX-License-Identifier: GPL-2.0-only
/* A traced object has a line record for each instruction, which thus names it to the host. */
#include "bench/load/uses.h"

#include "kernel/call_sites.h"
#include "kernel/dataflow/pointers.h"
#include "kernel/insn.h"
#include "kernel/prog.h"

struct use {
	const struct bpf_program *prog;
	u32 record; /* its line_col */
	u32 map_id;
	u64 member;
	bool writes_shared; /* to a map that is not known to be per-CPU */
	bool missed;
};

/* libbpf's handlers, from which we hear of the programs, are global. */
static VEC(struct use) uses;

static u32 map_named_by(const struct bpf_insn *insn)
{
	struct bpf_map_info info = {};

	if (insn__loads(insn, BPF_PSEUDO_MAP_FD))
		map__info(insn->imm, &info);
	return info.id;
}

static bool writes_to_map(const struct bpf_insn *insn, const struct pointers *now)
{
	if (BPF_CLASS(insn->code) == BPF_ST || BPF_CLASS(insn->code) == BPF_STX)
		return now->regs[insn->dst_reg] & TO_MAP;
	if (insn->code != OP_CALL || insn__is_bpf_call(insn))
		return false;
	if (insn->src_reg == BPF_PSEUDO_KFUNC_CALL)
		return pointers__arguments(now) & TO_MAP;
	/* A helper takes what it changes first, unless that is the context. */
	return now->regs[BPF_REG_1] & TO_MAP && insn->imm != BPF_FUNC_map_lookup_elem &&
	       insn->imm != BPF_FUNC_redirect_map && insn->imm != BPF_FUNC_trace_printk;
}

/* Before the load, the sites know a map by its fd. */
static bool is_on_per_cpu_map(const call_sites_t *sites, size_t insn)
{
	size_t at = vec__bisect(sites, site, site->insn < insn);
	struct bpf_map_info info;

	return at < sites->nr && sites->items[at].insn == insn && sites->items[at].map &&
	       !map__info((int)sites->items[at].map, &info) && map_type__is_per_cpu(info.type);
}

/* libbpf has appended the functions that the program calls. */
void uses__add(const struct insn_editor *editor)
{
	__free struct pointers *before = pointers__follow(editor->insns, editor->nr,
							  &(bool){ false });
	call_sites_t sites = {};

	call_sites__find(&sites, editor->insns, editor->nr, &(map_ids_t){});
	for (size_t at = 0; at < editor->nr; at++) {
		const struct bpf_insn *insn = &editor->insns[at];
		struct use use = { editor->prog, .map_id = map_named_by(insn) };
		const struct bpf_line_info *line;

		if (BPF_CLASS(insn->code) == BPF_LDX && before[at].regs[insn->src_reg] & TO_CONTEXT)
			use.member = WORD_AT((u16)insn->off);
		use.writes_shared = writes_to_map(insn, &before[at]) &&
				    !is_on_per_cpu_map(&sites, at);
		if (!use.map_id && !use.member && !use.writes_shared)
			continue;
		line = insn_editor__line_at(editor, at);
		use.record = line ? line->line_col : 0;
		*vec__push(&uses) = use;
	}
	vec__free(&sites);
}

void uses__forget(void)
{
	vec__free(&uses);
}

void uses__observe(const json_t *records)
{
	__cleanup(hashmap__exit) struct hashmap ran = {};

	for (size_t i = 0; i < json_array_size(records); i++)
		hashmap__add(&ran, json__u64_at(records, i), 0);
	vec__for_each(&uses, use)
		use->missed = ran.nr && !hashmap__has(&ran, use->record);
}

/* No instruction names an inner map, so it is not known to be missed. */
bool uses__missed_map(u32 id)
{
	bool named = false;

	vec__for_each(&uses, use) {
		if (use->map_id == id && !use->missed)
			return false;
		named |= use->map_id == id;
	}
	return named;
}

bool uses__wrote_shared_map(void)
{
	return vec__any(&uses, use, use->writes_shared && !use->missed);
}

u64 uses__members_read(const struct reach *reach)
{
	const struct bpf_program *prog = NULL;
	struct bpf_prog_info info = {};
	u64 members = 0;

	vec__for_each(&uses, use) {
		if (use->prog != prog) {
			prog = use->prog;
			info = (struct bpf_prog_info){};
			prog__info(bpf_program__fd(prog), &info);
		}
		if (!use->missed && reach__has_prog(reach, info.id))
			members |= use->member;
	}
	return members;
}

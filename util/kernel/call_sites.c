// SPDX-License-Identifier: GPL-2.0-only
#include "kernel/call_sites.h"

#include "base/hashmap.h"
#include "kernel/insn.h"

#define STACK_SLOTS    64
#define MAP_HEADER_MIN 128

/* A look-up in a map of maps finds the address of a slot, and loads the inner map from there. */
#define MAP_SLOT  (1ULL << 34)
#define ZERO	  (1ULL << 35)
#define MAP_VALUE (1ULL << 36) /* into a value of the map; global variables are such values */

/* Such a pointer also has its offset in the value. An index that is added to it counts as 0. */
#define OFFSET_SHIFT 40
#define NO_OFFSET    (~0ULL << OFFSET_SHIFT)

/* An inlined look-up has so many instructions for an entry that it has found, at most. */
#define FOUND_INSNS_MAX 4

/* In the kernel's code, a move with this offset turns a per-CPU address into this CPU's. */
#define PER_CPU_MOVE (-1)

/* The map that each register and each 8 bytes of the stack point to, or 0 if that is not known. */
struct pointers {
	u64 at[MAX_BPF_REG + STACK_SLOTS];
};

struct flow {
	struct hashmap targets; /* from the target of a jump to its position in ->states */
	VEC(struct pointers) states;
	bool changed;
	const map_ids_t *maps_of_maps;
	const struct bpf_insn *insns;
};

/* The stack slot that @insn reads or writes through @reg, or NULL. */
static u64 *stack_slot(struct pointers *now, const struct bpf_insn *insn, int reg)
{
	int slot = (-insn->off - 1) / 8;

	if (reg != BPF_REG_10 || insn->off >= 0 || slot >= STACK_SLOTS)
		return NULL;
	return &now->at[MAX_BPF_REG + slot];
}

/* What is left of @value when an offset is added to it, or when it is given to a look-up. */
static u64 slot_in(const struct flow *flow, u64 value)
{
	if (vec__any(flow->maps_of_maps, id, (value & ~MAP_SLOT) == *id))
		return value | MAP_SLOT;
	return (u32)value ? value | MAP_VALUE : 0;
}

static u64 advance(u64 pointer, int bytes)
{
	if ((pointer & NO_OFFSET) == NO_OFFSET)
		return pointer;
	return pointer + ((u64)bytes << OFFSET_SHIFT);
}

/* An inlined look-up in a hash table calls for the entry, and then skips its header and key. */
static bool ends_inlined_lookup(const struct flow *flow, const struct bpf_insn *insn)
{
	for (int back = 1; back <= FOUND_INSNS_MAX && insn - flow->insns > back; back++) {
		if (insn[-back].code == (BPF_JMP | BPF_JEQ | BPF_K) && insn[-back].off == back &&
		    insn[-back - 1].code == OP_CALL)
			return insn->dst_reg == BPF_REG_0;
	}
	return false;
}

static u64 compute(const struct flow *flow, const struct bpf_insn *insn, u64 dst, u64 src)
{
	switch (insn->code) {
	case BPF_ALU64 | BPF_MOV | BPF_X:
		return src;
	case BPF_ALU64 | BPF_MOV | BPF_K:
	case BPF_ALU | BPF_MOV | BPF_K:
		return insn->imm ? 0 : ZERO;
	case BPF_ALU64 | BPF_ADD | BPF_X:
		return slot_in(flow, dst & MAP_VALUE ? dst : src);
	case BPF_ALU64 | BPF_ADD:
		if (dst & MAP_VALUE && !ends_inlined_lookup(flow, insn))
			return advance(dst, insn->imm);
		return slot_in(flow, dst);
	default:
		return 0;
	}
}

static u64 load_map(const struct bpf_insn *insn)
{
	if (insn->src_reg == BPF_PSEUDO_MAP_VALUE)
		return advance((u32)insn->imm | MAP_VALUE, insn[1].imm);
	return insn->src_reg == BPF_PSEUDO_MAP_FD ? (u32)insn->imm : 0;
}

/* An inlined look-up in a per-CPU map loads the value's address from the entry. */
static bool loads_per_cpu_address(const struct bpf_insn *insn, u32 left)
{
	return left > 1 && insn[1].code == (BPF_ALU64 | BPF_MOV | BPF_X) &&
	       insn[1].off == PER_CPU_MOVE;
}

static void execute(const struct flow *flow, struct pointers *now, const struct bpf_insn *insn,
		    u32 left)
{
	bool whole = BPF_SIZE(insn->code) == BPF_DW && BPF_MODE(insn->code) == BPF_MEM;
	int class = BPF_CLASS(insn->code);
	u64 unused = 0, *slot;
	u64 *dst = insn->dst_reg < MAX_BPF_REG ? &now->at[insn->dst_reg] : &unused;
	u64 src = insn->src_reg < MAX_BPF_REG ? now->at[insn->src_reg] : 0;

	if (insn->code == OP_WIDE_LOAD) {
		*dst = load_map(insn);
	} else if (class == BPF_ALU || class == BPF_ALU64) {
		*dst = compute(flow, insn, *dst, src);
	} else if (class == BPF_LDX && src & MAP_SLOT) {
		*dst = (u32)src | MAP_INNER;
	} else if (class == BPF_LDX && loads_per_cpu_address(insn, left)) {
		*dst = src;
	} else if (class == BPF_LDX) {
		slot = stack_slot(now, insn, insn->src_reg);
		*dst = slot && whole ? *slot : 0;
	} else if (class == BPF_ST || class == BPF_STX) {
		slot = stack_slot(now, insn, insn->dst_reg) ?: &unused;
		*slot = class == BPF_STX && whole ? src : 0;
	} else if (insn->code == OP_CALL) {
		now->at[BPF_REG_0] = slot_in(flow, now->at[BPF_REG_1]);
		memset(&now->at[BPF_REG_1], 0, BPF_REG_5 * sizeof(now->at[0]));
	}
}

/* The verifier lets no null pointer reach a helper, so the path that has one does not count. */
static u64 merge(u64 a, u64 b)
{
	if (a == b || b == ZERO)
		return a;
	if (a == ZERO)
		return b;
	if (a & MAP_VALUE && (a | NO_OFFSET) == (b | NO_OFFSET))
		return a | NO_OFFSET;
	if (!a || !b || (a | b) & (MAP_SLOT | MAP_VALUE))
		return 0;
	if (a & b & MAP_INNER && (u32)a != (u32)b)
		return 0;
	if (a & MAP_INNER)
		return a | MAP_OR_OTHER;
	return b & MAP_INNER ? b | MAP_OR_OTHER : 0;
}

/* Keeps of what is known at @target only that which also holds on the path of @now. */
static const struct pointers *join(struct flow *flow, u32 target, const struct pointers *now)
{
	struct pointers *known = hashmap__item(&flow->targets, &flow->states, target);

	if (!known) {
		known = hashmap__push(&flow->targets, &flow->states, target);
		*known = *now;
		flow->changed = true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(known->at); i++) {
		u64 merged = merge(known->at[i], now->at[i]);

		flow->changed |= merged != known->at[i];
		known->at[i] = merged;
	}
	return known;
}

/* How the verifier's look-up in an array begins: it skips the map's header, and loads the key. */
static bool is_inlined_lookup(const struct bpf_insn *insn, u32 left)
{
	return left > 2 && insn->code == (BPF_ALU64 | BPF_ADD) && insn->dst_reg == BPF_REG_1 &&
	       insn->imm >= MAP_HEADER_MIN && insn[1].code == (BPF_LDX | BPF_MEM | BPF_W) &&
	       insn[1].dst_reg == BPF_REG_0 && insn[1].src_reg == BPF_REG_2 && !insn[1].off &&
	       BPF_CLASS(insn[2].code) == BPF_JMP && BPF_OP(insn[2].code) == BPF_JGE;
}

static u64 map_in(const struct pointers *now, int reg)
{
	return now->at[reg] & (MAP_SLOT | MAP_VALUE | ZERO) ? 0 : now->at[reg];
}

static void add_site(call_sites_t *sites, u32 index, u64 map, int kind)
{
	*vec__push(sites) = (struct call_site){ index, map, kind, .offset = -1 };
}

static void add_access(call_sites_t *sites, u32 index, u64 pointer)
{
	add_site(sites, index, pointer & MAP_VALUE ? pointer & ~(MAP_VALUE | NO_OFFSET) : 0,
		 SITE_ACCESS);
	sites->items[sites->nr - 1].offset = (int)((s64)pointer >> OFFSET_SHIFT);
}

static void note_access(call_sites_t *sites, const struct pointers *now,
			const struct bpf_insn *insn, u32 index)
{
	int class = BPF_CLASS(insn->code), base = class == BPF_LDX ? insn->src_reg : insn->dst_reg;

	if ((class == BPF_LDX || class == BPF_ST || class == BPF_STX) && base < BPF_REG_10)
		add_access(sites, index, advance(now->at[base], insn->off));
}

static void note_site(call_sites_t *sites, const struct pointers *now, const struct bpf_insn *insn,
		      u32 index, u32 left)
{
	u64 first = map_in(now, BPF_REG_1), second = map_in(now, BPF_REG_2);

	/* A helper takes its map first, or after the context. */
	if (insn__is_bpf_call(insn))
		add_site(sites, index, 0, SITE_CALL);
	else if (insn->code == OP_CALL && insn->imm == BPF_FUNC_tail_call)
		add_site(sites, index, second, SITE_TAIL_CALL);
	else if (insn->code == OP_CALL)
		add_site(sites, index, first ?: second, SITE_CALL);
	else if (is_inlined_lookup(insn, left))
		add_site(sites, index, first, SITE_LOOKUP);
	else
		note_access(sites, now, insn, index);
	/* That may be the value's lock. */
	if (insn->code == OP_CALL && now->at[BPF_REG_1] & MAP_VALUE)
		add_access(sites, index, now->at[BPF_REG_1]);
}

static void jump(struct flow *flow, const struct bpf_insn *insn, u32 index, struct pointers now)
{
	if (insn->code == (BPF_JMP | BPF_JEQ | BPF_K) && !insn->imm && insn->dst_reg < MAX_BPF_REG)
		now.at[insn->dst_reg] = ZERO;
	join(flow, index + 1 + insn__distance(insn), &now);
}

static void walk(struct flow *flow, call_sites_t *sites, const struct bpf_insn *insns, u32 nr_insns)
{
	struct pointers now = {};
	bool reached = true;

	for (u32 i = 0; i < nr_insns; i++) {
		const struct bpf_insn *insn = &insns[i];
		const struct pointers *known = hashmap__item(&flow->targets, &flow->states, i);

		if (known) {
			now = reached ? *join(flow, i, &now) : *known;
			reached = true;
		} else if (!reached) {
			now = (struct pointers){};
		}
		note_site(sites, &now, insn, i, nr_insns - i);
		execute(flow, &now, insn, nr_insns - i);
		if (!reached || !insn__ends_block(insn))
			continue;
		if (insn__is_jump(insn))
			jump(flow, insn, i, now);
		reached = insn__is_jump(insn) && !insn__is_goto(insn);
	}
}

void call_sites__find(call_sites_t *sites, const struct bpf_insn *insns, u32 nr_insns,
		      const map_ids_t *maps_of_maps)
{
	struct flow flow = { .maps_of_maps = maps_of_maps, .insns = insns };
	size_t before = sites->nr;

	do {
		flow.changed = false;
		sites->nr = before;
		walk(&flow, sites, insns, nr_insns);
	} while (flow.changed);
	hashmap__exit(&flow.targets);
	vec__free(&flow.states);
}

/*
 * A helper that keeps a callback for later must keep its program loaded too. So the verifier gives it
 * one more argument, the kernel's address for the program, in a load right before the call.
 */
static bool next_call_keeps_callback(const struct bpf_insn *insns, u32 at, u32 nr_insns)
{
	for (; at < nr_insns && insns[at].code != OP_CALL; at++) {
		if (insns[at].code == (BPF_JMP | BPF_JA) && insns[at].off > 0)
			at += insns[at].off;
	}
	return at < nr_insns && insn__loads(&insns[at - 2], 0) &&
	       insns[at - 2].dst_reg > BPF_REG_2 && insns[at - 1].imm >> 24 == -1;
}

void async_callbacks__find(bool *is_async, u32 nr_funcs, const struct bpf_insn *insns, u32 nr_insns)
{
	for (u32 i = 0; i + 1 < nr_insns; i++) {
		u32 func = insns[i + 1].imm;

		if (insn__loads(&insns[i], BPF_PSEUDO_FUNC) && func < nr_funcs)
			is_async[func] |= next_call_keeps_callback(insns, i + 2, nr_insns);
	}
}

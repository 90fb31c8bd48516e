// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each instruction passes what it knows on to those that can follow it, where it is added to what
 * other paths have brought. The sweep is repeated until nothing grows. A function's own stack is
 * followed slot by slot. A pointer to a map that is reached in another way, through a pointer to a
 * stack or as a function's result, is taken to be in all such places.
 */
#include "kernel/dataflow/pointers.h"

#include "kernel/insn.h"

struct sweep {
	const struct bpf_insn *insns;
	size_t nr;
	struct pointers *before;
	u8 spilled;  /* to any stack */
	u8 planted;  /* in a stack, through a pointer */
	u8 returned; /* by any function */
	bool again, lost;
};

static void widen(struct sweep *sweep, u8 *known, u8 more)
{
	more &= ~TO_CONTEXT;
	sweep->again |= more & ~*known;
	*known |= more;
}

static void flow(struct sweep *sweep, size_t from, long distance, const struct pointers *now)
{
	size_t to = from + 1 + distance;

	for (size_t i = 0; to < sweep->nr && i < sizeof(*now); i++) {
		u8 *known = (u8 *)&sweep->before[to] + i, more = ((const u8 *)now)[i];

		sweep->again |= to <= from && more & ~*known;
		*known |= more;
	}
}

/* Returns false if no function can start at that distance. */
static bool enter(struct sweep *sweep, size_t from, long distance, const struct pointers *now)
{
	size_t last = from + distance; /* of the function before */
	struct pointers arguments = {};

	if (last >= sweep->nr ||
	    (sweep->insns[last].code != OP_EXIT && !insn__is_goto(&sweep->insns[last])))
		return false;
	memcpy(arguments.regs, now->regs, BPF_REG_6);
	flow(sweep, from, distance, &arguments);
	return true;
}

static void follow_call(struct sweep *sweep, size_t at, struct pointers *now)
{
	const struct bpf_insn *insn = &sweep->insns[at];
	u8 result = pointers__arguments(now) & TO_MAP;

	/* libbpf has the distance in ->imm, and the kernel's dump may have it in ->off. */
	if (insn->src_reg == BPF_PSEUDO_CALL) {
		bool by_imm = enter(sweep, at, insn->imm, now);
		bool by_off = enter(sweep, at, insn->off, now);

		sweep->lost |= !by_imm && !by_off;
		result = sweep->returned;
	}
	memset(now->regs, 0, BPF_REG_6);
	now->regs[BPF_REG_0] = result;
	flow(sweep, at, 0, now);
}

static void follow_jump(struct sweep *sweep, size_t at, struct pointers *now)
{
	const struct bpf_insn *insn = &sweep->insns[at];

	if (BPF_OP(insn->code) == BPF_CALL) {
		follow_call(sweep, at, now);
	} else if (BPF_OP(insn->code) == BPF_EXIT) {
		widen(sweep, &sweep->returned, now->regs[BPF_REG_0]);
	} else if (insn__is_goto(insn)) {
		sweep->lost |= BPF_SRC(insn->code) == BPF_X;
		flow(sweep, at, insn__distance(insn), now);
	} else {
		flow(sweep, at, insn->off, now);
		flow(sweep, at, 0, now);
	}
}

/* Returns NULL unless @base and @offset name a place in the function's own stack. */
static u8 *stack_slot(struct pointers *now, int base, int offset)
{
	int slot = (-offset - 1) / 8;

	if (base != BPF_REG_10 || offset >= 0 || slot >= NR_STACK_SLOTS)
		return NULL;
	return &now->slots[slot];
}

static void store(struct sweep *sweep, const struct bpf_insn *insn, struct pointers *now)
{
	u8 value = insn->code == (BPF_STX | BPF_MEM | BPF_DW) ? now->regs[insn->src_reg] : 0;
	u8 *slot = stack_slot(now, insn->dst_reg, insn->off);

	widen(sweep, &sweep->spilled, value);
	if (slot)
		*slot = value;
	else if (now->regs[insn->dst_reg] & TO_STACK)
		widen(sweep, &sweep->planted, value);
}

/* A look-up that the verifier has inlined loads pointers from the map. */
static u8 load(const struct sweep *sweep, const struct bpf_insn *insn, struct pointers *now)
{
	const u8 *slot = stack_slot(now, insn->src_reg, insn->off);
	u8 base = now->regs[insn->src_reg];

	if (BPF_SIZE(insn->code) != BPF_DW)
		return 0;
	if (slot)
		return *slot | sweep->planted;
	return (base & TO_MAP) | (base & TO_STACK ? sweep->spilled : 0);
}

/* A helper gives a callback a pointer to its caller's stack. */
static u8 load_constant(struct sweep *sweep, size_t at)
{
	static const struct pointers callback = { .regs = { 0, 0, TO_STACK, 0, TO_STACK } };
	const struct bpf_insn *insn = &sweep->insns[at];

	if (insn->src_reg == BPF_PSEUDO_FUNC)
		sweep->lost |= !enter(sweep, at, insn->imm, &callback);
	return insn->src_reg == BPF_PSEUDO_MAP_FD || insn->src_reg == BPF_PSEUDO_MAP_VALUE ?
		       TO_MAP :
		       0;
}

static u8 compute(const struct bpf_insn *insn, const struct pointers *now)
{
	u8 source = BPF_SRC(insn->code) == BPF_X ? now->regs[insn->src_reg] : 0;
	int op = BPF_OP(insn->code);

	if (BPF_CLASS(insn->code) != BPF_ALU64)
		return 0;
	if (op == BPF_ADD || op == BPF_SUB)
		return (now->regs[insn->dst_reg] | source) & ~TO_CONTEXT;
	return op == BPF_MOV ? source : 0;
}

static void follow(struct sweep *sweep, size_t at)
{
	const struct bpf_insn *insn = &sweep->insns[at];
	struct pointers now = sweep->before[at];
	u8 *target = &now.regs[insn->dst_reg];

	now.regs[BPF_REG_10] = TO_STACK;
	switch (BPF_CLASS(insn->code)) {
	case BPF_JMP:
	case BPF_JMP32:
		follow_jump(sweep, at, &now);
		return;
	case BPF_ST:
	case BPF_STX:
		store(sweep, insn, &now);
		break;
	case BPF_LDX:
		*target = load(sweep, insn, &now);
		break;
	case BPF_LD:
		*target = load_constant(sweep, at);
		break;
	default:
		*target = compute(insn, &now);
	}
	flow(sweep, at, insn->code == OP_WIDE_LOAD, &now);
}

struct pointers *pointers__follow(const struct bpf_insn *insns, size_t nr, bool *lost)
{
	struct sweep sweep = { insns, nr, xcalloc(nr + 1, sizeof(struct pointers)), .again = true };

	sweep.before->regs[BPF_REG_1] = TO_CONTEXT;
	while (sweep.again) {
		sweep.again = false;
		for (size_t at = 0; at < nr; at++)
			follow(&sweep, at);
	}
	*lost = sweep.lost;
	return sweep.before;
}

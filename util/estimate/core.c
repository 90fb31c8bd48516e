// SPDX-License-Identifier: GPL-2.0-only
/*
 * Instructions enter a window in order, at the machine's width. Each starts when its registers and
 * the stores that it reads are ready, and they retire in order. So three times are worked out for each
 * instruction, once, and nothing is stepped cycle by cycle.
 *
 * An instruction is charged the cycles by which it moves the time of retirement on. That puts a stall
 * on the load that missed, and not on those that wait for it. A branch that holds up the following
 * instructions is charged that time too. The last cycles of waiting are free, since the kernel's work
 * after a run goes on meanwhile.
 */
#include "estimate/core.h"

#define MULTIPLY_TIME (3 * CYCLE)

struct core *core__new(struct chip *chip)
{
	struct core *core = xcalloc(1, sizeof(*core));

	memory__init(&core->memory, chip);
	predictor__init(&core->predictor);
	return core;
}

void core__free(struct core *core)
{
	if (!core)
		return;
	memory__exit(&core->memory);
	predictor__exit(&core->predictor);
	free(core);
}

static inline void delay(u64 *time, u64 until)
{
	*time = MAX(*time, until);
}

static u64 take_cycles(struct core *core)
{
	u64 overlap = core->memory.chip->time[HW_OVERLAP];
	u64 now = MAX(core->front + overlap, core->retired) - overlap;
	u64 before = take(core->charged, now / CYCLE);

	return core->charged - before;
}

static inline u64 when_ready(const struct core *core, u64 registers, u64 time)
{
	for (; registers; registers &= registers - 1)
		delay(&time, core->ready[__builtin_ctzll(registers)]);
	return time;
}

/* Returns when an instruction is done that has its operands at @start. */
static inline u64 execute(struct core *core, enum op_kind kind, u64 start)
{
	const u64 *time = core->memory.chip->time;

	switch (kind) {
	case OP_MOVE:
	case OP_JUMP:
	case OP_RETURN:
		return start;
	case OP_MULTIPLY:
		return start + MULTIPLY_TIME;
	case OP_DIVIDE:
		delay(&start, core->divider);
		core->divider = start + time[HW_DIVISION] / 2;
		return start + time[HW_DIVISION];
	case OP_ATOMIC:
		return core->front = MAX(start, core->retired + time[HW_ATOMIC]);
	case OP_FENCE:
		return core->front = MAX(start, core->retired) + CYCLE;
	case OP_CLOCK:
		return core->front = MAX(start, core->retired) + time[HW_CLOCK];
	default:
		return start + CYCLE;
	}
}

/* On arm64 only an atomic instruction both loads and stores, and Capstone does not know them all. */
static enum op_kind kind_of(const struct core *core, const struct op *op,
			    const struct access *first, const struct access *end)
{
	if (end - first > 1 && core->memory.chip->arch == ARCH_ARM64 && !first->is_store &&
	    end[-1].is_store)
		return OP_ATOMIC;
	return op->kind;
}

/* Returns when it is done. Its accesses are those from @first to before @end. */
static u64 run_with_memory(struct core *core, const struct op *op, const struct access *first,
			   const struct access *end)
{
	struct memory *memory = &core->memory;
	enum op_kind kind = kind_of(core, op, first, end);
	u64 forwarding = memory->chip->time[op->on_stack ? HW_STACK_FORWARDING : HW_FORWARDING];
	u64 addressed, start, done;

	if (end[-1].is_store)
		delay(&core->front, memory__has_room(memory));
	addressed = when_ready(core, op->address, core->front);
	start = when_ready(core, op->reads, addressed);
	for (const struct access *access = first; access < end; access++) {
		if (!access->is_store)
			delay(&start, memory__load(memory, access, addressed));
	}
	if (kind == OP_ATOMIC)
		delay(&start, memory__is_written(memory));

	done = execute(core, kind, start);
	for (const struct access *access = first; access < end; access++) {
		if (access->is_store)
			memory__store(memory, access, addressed, done + forwarding,
				      MAX(done, core->retired));
	}
	return done;
}

static inline u64 run_insn(struct core *core, const struct op *op, const struct access *first,
			   const struct access *end)
{
	u64 *slot = &core->window[core->nr_insns++ % CORE_WINDOW];
	u64 done;

	delay(&core->front, *slot);
	if (first < end)
		done = run_with_memory(core, op, first, end);
	else
		done = execute(core, op->kind, when_ready(core, op->reads, core->front));
	for (u64 registers = op->writes; registers; registers &= registers - 1)
		core->ready[__builtin_ctzll(registers)] = done;

	/* A conditional branch is fused with its comparison. */
	if (op->kind != OP_BRANCH)
		core->front += core->memory.chip->time[HW_WIDTH];
	delay(&core->retired, done);
	*slot = core->retired;
	return done;
}

/* What the accesses so far have come to. */
static struct costs access_costs(const struct memory *memory)
{
	return (struct costs){
		.of[EMULATED_CACHE_MISSES] = memory->misses,
		.of[EMULATED_CACHE_TRANSFERS] = memory->transfers,
		.of[EMULATED_FALSE_SHARING] = memory->false_transfers,
		.shared_accesses = memory->chip->directory.shared_accesses,
	};
}

/* Few instructions add to those, so it pays to look first. */
static inline void charge_accesses(const struct memory *memory, struct costs *so_far,
				   struct costs *insn, struct costs *sum)
{
	struct costs gain;

	if (memory->misses == so_far->of[EMULATED_CACHE_MISSES] && memory->chip->nr_cpus == 1)
		return;
	gain = access_costs(memory);
	costs__subtract(&gain, so_far);
	costs__add(so_far, &gain);
	costs__add(insn, &gain);
	costs__add(sum, &gain);
}

void core__run(struct core *core, const struct step *step, const struct op *ops,
	       struct costs *costs, struct costs *sum)
{
	struct costs so_far = access_costs(&core->memory);
	const struct access *access = step->accesses;
	const struct block *block = step->block;
	u64 done = 0, charged = core->charged;
	size_t left = step->nr_accesses;
	u32 last = step->nr_insns - 1;

	core->front += memory__fetch(&core->memory, block->address,
				     block__insn_address(block, step->nr_insns));
	for (u32 i = 0; i <= last; i++) {
		const struct access *first = access;

		for (; left && access->insn == i; left--)
			access++;
		if (ops[i].kind == OP_LEFT_OUT)
			continue;
		done = run_insn(core, &ops[i], first, access);
		costs[i].of[EMULATED_CYCLES] += take_cycles(core);
		if (first < access)
			charge_accesses(&core->memory, &so_far, &costs[i], sum);
	}
	sum->of[EMULATED_CYCLES] += core->charged - charged;
	core->branch = (struct open_branch){ ops[last], block__insn_address(block, last),
					     block__insn_address(block, last + 1), done };
}

/* Returns whether the branch was predicted. It may have been interrupted, and is then passed over. */
static bool follow_branch(struct core *core, enum op_kind kind, u64 address)
{
	const struct open_branch *branch = &core->branch;
	const u64 *time = core->memory.chip->time;
	bool taken = address != branch->end;

	if (kind < OP_BRANCH || kind == OP_LEFT_OUT ||
	    (kind == OP_BRANCH && taken && address != branch->op.target))
		return true;
	if (taken) {
		delay(&core->front, core->last_taken + time[HW_TAKEN_BRANCH]);
		core->last_taken = core->front;
	}

	if (kind == OP_BRANCH)
		return predictor__direction(&core->predictor, branch->address, taken);
	if (kind == OP_RETURN)
		core->front += time[HW_RETURN];
	if (kind != OP_INDIRECT)
		return true;
	core->front += time[HW_INDIRECT];
	return predictor__target(&core->predictor, branch->address, address);
}

struct costs core__go_to(struct core *core, u64 address)
{
	struct costs costs = {};

	if (!follow_branch(core, take(core->branch.op.kind, OP_PLAIN), address)) {
		delay(&core->front, core->branch.done + core->memory.chip->time[HW_BRANCH_MISS]);
		costs.of[EMULATED_BRANCH_MISSES] = 1;
	}
	costs.of[EMULATED_CYCLES] = take_cycles(core);
	return costs;
}

void core__drain(struct core *core)
{
	delay(&core->retired, MAX(core->front, memory__is_written(&core->memory)));
	core->retired = roundup(core->retired, CYCLE);
	core->front = core->retired;
	core->branch.op.kind = OP_PLAIN;
	take_cycles(core);
}

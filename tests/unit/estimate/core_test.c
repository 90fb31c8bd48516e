// SPDX-License-Identifier: GPL-2.0-only
/* The model on short pieces of machine code, whose cycles follow from the built-in description. */
#include "../test.h"

#include "estimate/core.h"

#define CODE  0xffffffffc0000000ULL
#define DATA  0xffffc90000000000ULL
#define TIMES 1000

struct insn {
	const char *code;
	size_t len;
};

#define INSN(code)                     \
	{                              \
		code, sizeof(code) - 1 \
	}

/* With a for rax or x0, b for rcx or x1, and c for rdx or x2. */
struct isa {
	enum guest_arch arch;
	struct insn chained;  /* a += b */
	struct insn apart;    /* a = b + c */
	struct insn multiply; /* a *= b */
	struct insn divide;   /* a /= b */
	struct insn chase;    /* a = *a */
	struct insn load;     /* a = *b */
	struct insn store;    /* *b = a */
	struct insn atomic;   /* *b += c */
	struct insn compare;  /* a with b */
	struct insn select;   /* a = c, by the flags */
	struct insn branch;   /* by the flags, over four bytes */
	struct insn ret, call_a;
};

static const struct isa isas[] = {
	{ ARCH_X86_64, INSN("\x48\x01\xc8"), INSN("\x48\x8d\x04\x11"), INSN("\x48\x0f\xaf\xc1"),
	  INSN("\x48\xf7\xf1"), INSN("\x48\x8b\x00"), INSN("\x48\x8b\x01"), INSN("\x48\x89\x01"),
	  INSN("\xf0\x48\x01\x11"), INSN("\x48\x39\xc8"), INSN("\x48\x0f\x42\xc2"),
	  INSN("\x74\x04"), INSN("\xc3"), INSN("\xff\xd0") },
	{ ARCH_ARM64, INSN("\x00\x00\x01\x8b"), INSN("\x20\x00\x02\x8b"), INSN("\x00\x7c\x01\x9b"),
	  INSN("\x00\x08\xc1\x9a"), INSN("\x00\x00\x40\xf9"), INSN("\x20\x00\x40\xf9"),
	  INSN("\x20\x00\x00\xf9"), INSN("\x3f\x00\x22\xf8"), INSN("\x1f\x00\x01\xeb"),
	  INSN("\x40\x30\x83\x9a"), INSN("\x40\x00\x00\x54"), INSN("\xc0\x03\x5f\xd6"),
	  INSN("\x00\x00\x3f\xd6") },
};

static struct chip chip;
static struct core *core;
static struct decoder *decoder;
static struct block *block;
static struct op *ops;
static struct costs costs[2]; /* of the block's instructions */

#define TYPICAL(name) parameters[HW_##name].typical

/* A typical one would hide behind the forwarding of its store. */
#define ATOMIC_CYCLES 20

static int stop(void **state __maybe_unused)
{
	core__free(take_ptr(core));
	chip__exit(&chip);
	decoder__free(take_ptr(decoder));
	free(take_ptr(block));
	free(take_ptr(ops));
	return 0;
}

/* Starts a new machine on a block of one or two instructions, which it has in its cache. */
static void start(const struct isa *isa, struct insn first, struct insn second)
{
	static u8 code[32];
	struct hardware hardware;

	stop(NULL);
	hardware__read(&hardware, NULL);
	hardware.of[HW_OVERLAP] = 0;
	hardware.of[HW_ATOMIC] = ATOMIC_CYCLES;
	chip__init(&chip, &hardware, isa->arch);
	core = core__new(&chip);
	decoder = decoder__new(isa->arch);
	assert_non_null(decoder);

	memcpy(mempcpy(code, first.code, first.len), second.code, second.len);
	block = xcalloc(1, sizeof(*block) + 3 * sizeof(*block->offsets));
	*block = (struct block){ CODE, .nr_insns = second.len ? 2 : 1, .code = code };
	block->offsets[1] = first.len;
	block->offsets[2] = first.len + second.len;
	ops = decoder__decode(decoder, block);
	memory__fetch(&core->memory, CODE, block__insn_address(block, block->nr_insns));
	memset(costs, 0, sizeof(costs));
}

static const struct insn none = INSN("");

/* Runs the block, and goes on so many bytes past its end. */
static void run(const struct access *accesses, size_t nr, u64 skip)
{
	struct costs more;

	core__run(core, &(struct step){ block, block->nr_insns, 0, accesses, nr }, ops, costs,
		  &(struct costs){});
	more = core__go_to(core, block__insn_address(block, block->nr_insns) + skip);
	costs__add(&costs[block->nr_insns - 1], &more);
}

static void forget_costs(void)
{
	core__drain(core);
	memset(costs, 0, sizeof(costs));
}

static double mean(enum emulated_event event)
{
	return (double)(costs[0].of[event] + costs[1].of[event]) / TIMES;
}

/* The cycles for each time that the block runs with these accesses, after a first time. */
static double repeat(const struct access *accesses, size_t nr, u64 skip)
{
	run(accesses, nr, skip);
	forget_costs();
	for (int i = 0; i < TIMES; i++)
		run(accesses, nr, skip);
	return mean(EMULATED_CYCLES);
}

static double cycles_of(const struct isa *isa, struct insn first, struct insn second)
{
	start(isa, first, second);
	return repeat(NULL, 0, 0);
}

#define assert_near(value, truth) assert_float_equal(value, truth, 0.03 * (truth) + 0.01)
#define for_each_isa(isa)	  for (const struct isa *isa = isas; isa < isas + ARRAY_SIZE(isas); isa++)

TEST(a_chain_takes_its_latencies_and_the_rest_goes_at_full_width)
{
	for_each_isa(isa)
	{
		assert_near(cycles_of(isa, isa->apart, none), 1 / TYPICAL(WIDTH));
		assert_near(cycles_of(isa, isa->chained, none), 1);
		assert_near(cycles_of(isa, isa->multiply, isa->chained), 3 + 1);
		assert_near(cycles_of(isa, isa->divide, none), TYPICAL(DIVISION));
		assert_near(cycles_of(isa, isa->compare, isa->select), 2);
	}
}

TEST(a_load_waits_for_the_store_of_its_data)
{
	const struct access same[] = { { DATA, 0, 8, true }, { DATA, 1, 8, false } };
	const struct access other[] = { { DATA, 0, 8, true }, { DATA + 8, 1, 8, false } };
	const struct access wider[] = { { DATA + 3, 0, 1, true }, { DATA, 1, 8, false } };
	const struct access both[] = { { DATA, 0, 8, false }, { DATA, 0, 8, true } };

	for_each_isa(isa)
	{
		start(isa, isa->store, isa->load);
		assert_near(repeat(same, 2, 0), TYPICAL(FORWARDING));
		assert_true(repeat(other, 2, 0) < 1);
		assert_true(repeat(wider, 2, 0) > 2 * TYPICAL(FORWARDING));
		start(isa, isa->atomic, none);
		assert_near(repeat(both, 2, 0), ATOMIC_CYCLES);
	}
}

/* Loads from lines at random, once the caches have seen as many as they will. */
static double look_up(u64 base, u64 kib)
{
	u64 lines = kib * LINES_PER_KIB, warm_up = MIN(16 * lines, 200000);

	for (u64 i = 0; i < warm_up + TIMES; i++) {
		if (i == warm_up)
			forget_costs();
		run(&(struct access){ base + (random_below(lines) << LINE_SHIFT), .size = 8 }, 1,
		    0);
	}
	return mean(EMULATED_CYCLES);
}

TEST(a_table_costs_the_latency_of_the_level_that_holds_it)
{
	double far = TYPICAL(MEMORY) + TYPICAL(PAGE_WALK) + TLB2_CYCLES;

	for_each_isa(isa)
	{
		start(isa, isa->chase, none);
		assert_near(look_up(DATA, 16), TYPICAL(L1));
		assert_near(look_up(DATA, 128), 0.25 * TYPICAL(L1) + 0.75 * TYPICAL(L2));
		assert_near(mean(EMULATED_CACHE_MISSES), 0);
		assert_near(look_up(DATA, 16 << 20), far);
		assert_near(mean(EMULATED_CACHE_MISSES), 1);
	}
}

TEST(misses_overlap_and_are_charged_to_the_load)
{
	for_each_isa(isa)
	{
		start(isa, isa->load, none);
		assert_near(look_up(DATA, 16 << 20), TYPICAL(MEMORY) / OPEN_MISSES);
		start(isa, isa->chase, isa->chained);
		look_up(DATA, 16 << 20);
		assert_int_equal(costs[1].of[EMULATED_CYCLES], TIMES);
		assert_int_equal(costs[1].of[EMULATED_CACHE_MISSES], 0);
	}
}

TEST(the_place_of_a_table_does_not_matter)
{
	u64 cycles[2];

	for (int i = 0; i < 2; i++) {
		u64 base = DATA + (i ? 0x12345000 : 0), seed = 1;

		start(isas, isas->chase, none);
		for (int step = 0; step < 20000; step++) {
			seed = seed * 6364136223846793005ULL + 1;
			run(&(struct access){ base + (seed >> 54) * 4096, .size = 8 }, 1, 0);
		}
		cycles[i] = costs[0].of[EMULATED_CYCLES];
	}
	assert_int_equal(cycles[0], cycles[1]);
}

/* With a period of 0, it goes either way at random. */
static void branch(int period)
{
	for (int i = 0; i < 2 * TIMES; i++) {
		if (i == TIMES)
			forget_costs();
		run(NULL, 0, (period ? i % period == 0 : random_below(2)) ? 4 : 0);
	}
}

TEST(patterns_are_learnt_and_chance_is_charged_to_the_branch)
{
	for_each_isa(isa)
	{
		for (int period = 1; period < 60; period += 7) {
			start(isa, isa->compare, isa->branch);
			branch(period);
			assert_int_equal(costs[1].of[EMULATED_BRANCH_MISSES], 0);
		}
		branch(0);
		assert_float_equal(mean(EMULATED_BRANCH_MISSES), 0.5, 0.05);
		assert_true((double)costs[1].of[EMULATED_CYCLES] >=
			    (double)costs[1].of[EMULATED_BRANCH_MISSES] * TYPICAL(BRANCH_MISS));
	}
}

TEST(mitigations_add_to_returns_and_indirect_calls)
{
	for_each_isa(isa)
	{
		start(isa, isa->ret, none);
		assert_near(repeat(NULL, 0, 100), TYPICAL(RETURN));
		start(isa, isa->call_a, none);
		assert_near(repeat(NULL, 0, 100), TYPICAL(INDIRECT));
	}
}

TEST(the_end_of_a_run_hides_behind_the_work_after_it)
{
	start(isas, isas->divide, none);
	chip.time[HW_OVERLAP] = 30 * CYCLE;
	for (int i = 0; i < 10; i++)
		run(NULL, 0, 0);
	assert_int_equal(costs[0].of[EMULATED_CYCLES], 10 * TYPICAL(DIVISION) - 30);
}

TEST(an_instruction_that_is_left_out_leaves_the_caches_alone)
{
	const struct access load = { DATA, .size = 8 };

	start(isas, isas->chase, none);
	ops->kind = OP_LEFT_OUT;
	assert_near(repeat(&load, 1, 0), 0);
	ops->kind = OP_MOVE;
	run(&load, 1, 0);
	assert_int_equal(costs[0].of[EMULATED_CACHE_MISSES], 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_chain_takes_its_latencies_and_the_rest_goes_at_full_width),
		cmocka_unit_test(a_load_waits_for_the_store_of_its_data),
		cmocka_unit_test(a_table_costs_the_latency_of_the_level_that_holds_it),
		cmocka_unit_test(misses_overlap_and_are_charged_to_the_load),
		cmocka_unit_test(the_place_of_a_table_does_not_matter),
		cmocka_unit_test(patterns_are_learnt_and_chance_is_charged_to_the_branch),
		cmocka_unit_test(mitigations_add_to_returns_and_indirect_calls),
		cmocka_unit_test(the_end_of_a_run_hides_behind_the_work_after_it),
		cmocka_unit_test(an_instruction_that_is_left_out_leaves_the_caches_alone),
	};

	return cmocka_run_group_tests(tests, NULL, stop);
}

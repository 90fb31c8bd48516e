// SPDX-License-Identifier: GPL-2.0-only
/* The tracker, on a made-up x86 guest whose blocks are NOPs and one instruction that ends them. */
#include "tests/unit/test.h"
#include "trace/tracker/tracker.h"

#define KERNEL	 0xffffffff81000000
#define HELPER	 (KERNEL + 0x1000)
#define TIMER	 (KERNEL + 0x2000)
#define FAULT	 (KERNEL + 0x3000)
#define SWITCH	 (KERNEL + 0x4000)
#define FORK	 (KERNEL + 0x5000)
#define EXEC	 (KERNEL + 0x6000)
#define IRQ_WORK (KERNEL + 0x7000)
#define PROG	 0xffffffffc0000000
#define CALLBACK (PROG + 0x1000)
#define OTHER	 (PROG + 0x2000)
#define USER	 0x400000

/* A block of NOPs and one of these has as many bytes as instructions. */
enum last_byte {
	JUMP = 0xeb,
	CALL = 0xe8,
	RET = 0xc3,
	IRET = 0xcf,
};

static struct tracker tracker;
static struct prog_account *prog, *other;
static VEC(struct block *) blocks;

static const struct block *block_at(u64 address, u32 nr_insns, enum last_byte last)
{
	struct block *block;

	vec__for_each(&blocks, known) {
		if ((*known)->address == address && (*known)->nr_insns == nr_insns &&
		    (*known)->code[nr_insns - 1] == last)
			return *known;
	}
	block = xcalloc(1, sizeof(*block) + (nr_insns + 1) * (sizeof(u16) + 1));
	*block = (struct block){ address, blocks.nr, nr_insns,
				 .code = (u8 *)&block->offsets[nr_insns + 1] };
	for (u32 i = 0; i <= nr_insns; i++)
		block->offsets[i] = i;
	memset(block->code, 0x90, nr_insns);
	block->code[nr_insns - 1] = last;
	return *vec__push(&blocks) = block;
}

static void run(u64 address, u32 nr_insns, enum last_byte last)
{
	tracker__step(&tracker,
		      &(struct step){ block_at(address, nr_insns, last), .nr_insns = nr_insns });
}

static void touch(u64 address, u64 data, bool is_store)
{
	const struct access access = { .address = data, .size = 8, .is_store = is_store };

	tracker__step(&tracker, &(struct step){ block_at(address, 1, JUMP), 1, .accesses = &access,
						.nr_accesses = 1 });
}

static void switch_to(u64 task)
{
	touch(SWITCH, task, false);
}

static void tick(void)
{
	run(TIMER, 300, IRET);
}

static void maybe_tick(void)
{
	while (!random_below(3))
		tick();
}

static struct prog_account *load(u32 id, u64 start, int nr_funcs)
{
	struct jit_prog *jit = xcalloc(1, sizeof(*jit));

	for (u64 at = start; nr_funcs--; at += 0x1000)
		*vec__push(&jit->funcs) = (struct jit_func){ jit, .start = at, .end = at + 0x1000 };
	return prog_accounts__add(&tracker.progs, id, jit);
}

static u64 instructions(const struct costs *costs)
{
	return costs->of[EMULATED_INSTRUCTIONS];
}

static u64 in_tree(const struct prog_account *account)
{
	u64 sum = 0;

	vec__for_each(&account->measured.tree.leaves, leaf) {
		for (u32 i = 0; i < leaf->site.block->nr_insns; i++)
			sum += instructions(&leaf->costs[i]);
	}
	return sum;
}

static void assert_counted(const struct prog_account *account, u64 runs, u64 cost)
{
	assert_int_equal(account->all.runs, runs);
	assert_int_equal(instructions(&account->all.costs), cost);
	assert_int_equal(in_tree(account), cost);
}

static int boot(void **state __maybe_unused)
{
	tracker = (struct tracker){ .arch = ARCH_X86_64, .measuring = true };
	tracker__restart(&tracker);
	assert_int_equal(hardware__read(&tracker.timing.hardware, NULL), 0);
	assert_true(timing__start(&tracker.timing, tracker.arch));
	landmarks__add(&tracker.landmarks, "asm_sysvec_apic_timer_interrupt", TIMER, TIMER + 64);
	landmarks__add(&tracker.landmarks, "asm_exc_page_fault", FAULT, FAULT + 64);
	landmarks__add(&tracker.landmarks, "__switch_to_asm", SWITCH, SWITCH + 64);
	landmarks__add(&tracker.landmarks, "copy_thread", FORK, FORK + 64);
	landmarks__add(&tracker.landmarks, "perf_event_exec", EXEC, EXEC + 64);
	landmarks__add(&tracker.landmarks, "arch_irq_work_raise", IRQ_WORK, IRQ_WORK + 64);
	prog = load(1, PROG, 2);
	other = load(2, OTHER, 1);
	return 0;
}

static int shut_down(void **state __maybe_unused)
{
	tracker__exit(&tracker);
	vec__for_each(&blocks, block)
		free(*block);
	vec__free(&blocks);
	return 0;
}

TEST(interrupts_between_any_two_blocks_are_left_out)
{
	for (int i = 0; i < 200; i++) {
		run(KERNEL, 7, CALL);
		maybe_tick();
		run(PROG, 20, CALL);
		maybe_tick();
		run(HELPER, 100, RET);
		maybe_tick();
		run(PROG + 20, 3, RET);
		maybe_tick();
		run(KERNEL + 7, 50, JUMP);
	}
	assert_counted(prog, 200, 200UL * 123);
}

TEST(a_program_inside_another_has_its_own_cost)
{
	run(KERNEL, 7, CALL);
	run(PROG, 20, CALL);
	run(HELPER, 10, CALL);
	run(OTHER, 400, RET);
	run(HELPER + 10, 5, RET);
	run(PROG + 20, 3, RET);
	run(KERNEL + 7, 50, JUMP);
	assert_counted(prog, 1, 38);
	assert_counted(other, 1, 400);
}

TEST(a_tail_call_goes_to_the_first_program)
{
	run(KERNEL, 7, CALL);
	run(PROG, 20, JUMP);
	run(OTHER + 12, 400, RET);
	run(KERNEL + 7, 50, JUMP);
	assert_counted(prog, 1, 420);
	assert_counted(other, 0, 0);
}

TEST(a_replacement_returns_for_the_program_that_it_replaces)
{
	run(KERNEL, 7, CALL);
	run(PROG, 1, JUMP);
	run(OTHER, 400, RET);
	run(KERNEL + 7, 50, JUMP);
	assert_counted(prog, 1, 1);
	assert_counted(other, 1, 400);
}

TEST(a_callback_is_a_cost_and_no_run_even_in_an_interrupt_of_its_own_program)
{
	run(KERNEL, 7, CALL);
	run(PROG, 20, JUMP);
	run(TIMER, 300, CALL);
	run(CALLBACK, 500, RET);
	run(TIMER + 300, 30, IRET);
	run(PROG + 40, 3, RET);
	run(KERNEL + 7, 50, JUMP);
	assert_counted(prog, 1, 523);
}

TEST(a_fault_counts_and_the_instruction_that_faults_does_not)
{
	run(KERNEL, 7, CALL);
	run(PROG, 20, CALL);
	tracker__step(&tracker, &(struct step){ block_at(HELPER, 10, RET), .nr_insns = 4 });
	run(FAULT, 200, IRET);
	run(HELPER + 100, 2, RET);
	run(PROG + 20, 3, RET);
	run(KERNEL + 7, 50, JUMP);
	assert_counted(prog, 1, 20 + 3 + 200 + 2 + 3);
}

TEST(the_trampoline_of_a_traced_program_is_not_its_cost)
{
	run(KERNEL, 7, CALL);
	run(PROG, 5, CALL);
	run(HELPER, 100, CALL);
	run(PROG + 5, 20, RET);
	run(HELPER + 100, 100, RET);
	run(KERNEL + 7, 50, JUMP);
	assert_counted(prog, 1, 25);
	assert_int_equal(instructions(&prog->measured.least), 25);
}

TEST(a_run_that_sleeps_is_not_charged_for_the_runs_of_other_tasks)
{
	switch_to(0x1000);
	run(KERNEL, 7, CALL);
	run(PROG, 20, CALL);
	run(HELPER, 10, JUMP);
	switch_to(0x2000);
	run(KERNEL, 7, CALL);
	run(PROG, 60, RET);
	run(KERNEL + 7, 50, JUMP);
	switch_to(0x1000);
	run(HELPER + 50, 10, RET);
	run(PROG + 20, 3, RET);
	run(KERNEL + 7, 50, JUMP);
	assert_counted(prog, 2, 60 + 20 + 10 + 1 + 10 + 3);
}

TEST(a_command_has_its_children_and_its_wake_ups_and_no_ticks)
{
	struct task_group group = { .inherited = true };

	switch_to(0x1000);
	run(KERNEL, 7, IRET);
	run(USER, 99, JUMP);
	touch(FORK, 0x2000, true);
	tracker.claim = &group;
	switch_to(0x2000);
	run(USER, 99, JUMP);

	run(EXEC, 10, JUMP);
	run(USER, 100, JUMP);
	tick();
	touch(FORK, 0x3000, true);
	switch_to(0x3000);
	run(USER, 200, JUMP);
	run(IRQ_WORK, 20, JUMP);
	tick();

	switch_to(0x1000);
	run(KERNEL, 7, CALL);
	run(PROG, 20, RET);
	run(USER, 99, JUMP);
	assert_int_equal(instructions(&group.user), 300);
	assert_int_equal(instructions(&group.kernel), 10 + 1 + 1 + 20 + 300);
	assert_counted(prog, 0, 0);
}

#define GUEST_TEST(name) cmocka_unit_test_setup_teardown(name, boot, shut_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		GUEST_TEST(interrupts_between_any_two_blocks_are_left_out),
		GUEST_TEST(a_program_inside_another_has_its_own_cost),
		GUEST_TEST(a_tail_call_goes_to_the_first_program),
		GUEST_TEST(a_replacement_returns_for_the_program_that_it_replaces),
		GUEST_TEST(a_callback_is_a_cost_and_no_run_even_in_an_interrupt_of_its_own_program),
		GUEST_TEST(a_fault_counts_and_the_instruction_that_faults_does_not),
		GUEST_TEST(the_trampoline_of_a_traced_program_is_not_its_cost),
		GUEST_TEST(a_run_that_sleeps_is_not_charged_for_the_runs_of_other_tasks),
		GUEST_TEST(a_command_has_its_children_and_its_wake_ups_and_no_ticks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

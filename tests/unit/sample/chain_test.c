// SPDX-License-Identifier: GPL-2.0-only
#include "sample/chain.h"

#include "base/text.h"
#include "tests/unit/test.h"

#define PROG_START   0x1000
#define KERNEL_START 0x2000

static void add_prog(struct sampled_progs *progs)
{
	struct sampled_prog prog = { 1, xstrdup("prog"), .chosen = true, .fd = -1 };
	struct jit_prog *jit = xcalloc(1, sizeof(*jit));

	*jit = (struct jit_prog){ 1, xstrdup("prog"), .described = true };
	*vec__push(&jit->funcs) = (struct jit_func){ jit, xstrdup("prog"), .start = PROG_START,
						     .end = KERNEL_START };
	jit_progs__add(&progs->jit, jit);
	*vec__push(&progs->all) = xmemdup(&prog, sizeof(prog));
}

/* @names are a call chain, the innermost first, in which "prog" is the BPF program. */
static bool is_charged(const char *const *names)
{
	__cleanup(sampled_progs__exit) struct sampled_progs progs = {};
	struct chain_reader reader = { .progs = &progs };
	u64 ips[16], nr;

	add_prog(&progs);
	for (nr = 0; names[nr]; nr++) {
		struct frame frame = { .kind = FRAME_KERNEL, .name = names[nr] };
		u64 address = streq(names[nr], "prog") ? PROG_START : KERNEL_START + nr;

		hashmap__add(&reader.symbols, address, frames__intern(&progs.frames, frame));
		ips[nr] = address + !!nr;
	}
	hashmap__add(&reader.cgroup_names, 0, 0);
	chain_reader__add(&reader, &(struct sample){ ips, nr, .is_charged = true });
	hashmap__exit(&reader.symbols);
	hashmap__exit(&reader.cgroup_names);
	return progs.all.items[0]->runs.samples;
}

#define CHAIN(...) ((const char *[]){ __VA_ARGS__, NULL })
#define FRED	   "asm_fred_entrypoint_kernel"

TEST(an_interrupt_is_not_charged_to_the_program_that_it_interrupts)
{
	assert_false(is_charged(CHAIN("net_rx_action", "asm_common_interrupt", "prog")));
	assert_false(is_charged(CHAIN("run_timer_softirq", "el1h_64_irq", "prog")));
	assert_false(is_charged(CHAIN("net_rx_action", "common_interrupt", FRED, "prog")));
	assert_false(is_charged(CHAIN("run_timer_softirq", "fred_extint", FRED, "prog")));
	assert_false(is_charged(CHAIN("exc_page_fault", FRED, "fred_extint", FRED, "prog")));
	assert_false(is_charged(CHAIN("fred_extint", FRED, "exc_page_fault", FRED, "prog")));
}

TEST(a_program_s_faults_and_its_runs_in_an_interrupt_are_charged)
{
	assert_true(is_charged(CHAIN("exc_page_fault", "asm_exc_page_fault", "prog")));
	assert_true(is_charged(CHAIN("fixup_exception", "exc_page_fault", FRED, "prog")));
	assert_true(is_charged(CHAIN("prog", "net_rx_action", "common_interrupt", FRED)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_interrupt_is_not_charged_to_the_program_that_it_interrupts),
		cmocka_unit_test(a_program_s_faults_and_its_runs_in_an_interrupt_are_charged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

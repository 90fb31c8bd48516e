// SPDX-License-Identifier: GPL-2.0-only
#include "bench/verifier/log.h"

#include "base/text.h"
#include "tests/unit/test.h"

#define NR_INSNS 300

static void read_in_pieces(struct verifier_log *log, const char *text)
{
	for (size_t left = strlen(text), len; left; left -= len, text += len) {
		len = 1 + random_below(MIN(left, 200));
		verifier_log__read(log, text, len);
	}
}

/* Each has a number in it that must not be counted. */
static void add_noise(FILE *out, int insn)
{
	switch (random_below(7)) {
	case 0:
		fprintf(out, "%d: R1=ctx() R10=fp0\n", insn);
		break;
	case 1:
		fprintf(out, "mark_precise: frame0: regs=r1 stack= before %d: (b7) r1 = 0\n", insn);
		break;
	case 2:
		fprintf(out, "; puts(\"%d: (95) exit\"); @ a.c:%d\n", insn, insn);
		break;
	case 3:
		fprintf(out, "\nfrom 3 to %d: R0=1\n", insn);
		break;
	case 4:
		fprintf(out, "%3d: .1........ (b7) r0 = 0\n", insn);
		break;
	case 5:
		fprintf(out, "%d: fp-8=%03000d%d: (95) exit\n", insn, 0, insn);
	}
}

TEST(visits_are_counted_however_the_log_is_cut)
{
	static const char *const forms[] = { "%d: (07) r1 += 1\n", "%d: (b7) r0 = 0 ; R0_w=0\n",
					     "%d: safe\n", "from 12 to %d: safe\n",
					     "from 1 to %d (speculative execution): safe\n" };

	for (int round = 0; round < 100; round++) {
		__cleanup(verifier_log__exit) struct verifier_log log = {};
		u32 visits[NR_INSNS] = {}, total = random_below(200);
		__free char *text = NULL;
		FILE *out = open_memstream(&text, &(size_t){ 0 });

		fputs("subprog#0 f:\n 99: (bf) r6 = r1\n100: (95) exit\n0: R1=ctx() R10=fp0\n",
		      out);
		for (u32 i = 0; i < total; i++) {
			int insn = (int)random_below(NR_INSNS);

			visits[insn]++;
			fprintf(out, random_pick(forms), insn);
			add_noise(out, (int)random_below(NR_INSNS));
		}
		fprintf(out, "processed %u insns (limit 1000000) total_states 3\n", total);
		fclose(out);

		read_in_pieces(&log, text);
		assert_true(log.complete);
		assert_int_equal(log.processed, total);
		assert_int_equal(log.nr_visits, total);
		assert_true(!total || !*log.message);
		for (u32 i = 0; i < NR_INSNS; i++)
			assert_int_equal(i < log.visits.nr ? log.visits.items[i] : 0, visits[i]);
	}
}

TEST(the_message_is_what_follows_the_last_instruction)
{
	__cleanup(verifier_log__exit) struct verifier_log log = {};

	read_in_pieces(&log, "an earlier remark\n"
			     "7: (71) r0 = *(u8 *)(r1 +0)\n"
			     "last_idx 7 first_idx 0\n"
			     " R1=pkt\n"
			     "one cause\n"
			     "R1 is another\n"
			     "verification time 12 usec\n"
			     "stack depth 16+0+264\n");
	assert_false(log.complete);
	assert_int_equal(log.last_insn, 7);
	assert_string_equal(log.message, "one cause; R1 is another");
	assert_int_equal(log.stack_depths.nr, 3);
	assert_int_equal(log.stack_depths.items[2], 264);
}

TEST(a_number_past_the_limit_takes_no_memory)
{
	__cleanup(verifier_log__exit) struct verifier_log log = {};

	read_in_pieces(&log, "1000000: (95) exit\n18446744073709551617: (95) exit\n");
	assert_int_equal(log.visits.nr, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(visits_are_counted_however_the_log_is_cut),
		cmocka_unit_test(the_message_is_what_follows_the_last_instruction),
		cmocka_unit_test(a_number_past_the_limit_takes_no_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

# SPDX-License-Identifier: GPL-2.0-only
#
# Runs that are preempted, sleep or are re-entered. Under -icount a nanosecond is an instruction.
#
# guest: amd64 6.1 6.12 --icount --append preempt=full

load progs

SHAPES=/progs/shapes.bpf.o
EVENTS=run_cnt,run_time,page-faults

teardown() { unload_all; }

assert_discards() {
	assert_contains "$stderr" 'were preempted, slept or overlapped another'
	[ "$(calc "$(of run_time pcnt-running) < 100")" = 1.00 ] || fail "the measured fraction is not shown"
}

test_long_runs_that_preempt_each_other() {
	local id alone

	needs_kernel 5.14 "syscall programs"
	id=$(fixture only $SHAPES preemptible)
	alone=$(true_time "$id" raw_tp 2)
	assert_near "$alone" 207000 2% "2,001 times 101 instructions and a loop"
	run perf-bpf stat -j -b "$id" -e $EVENTS -- \
		sh -c "for i in 1 2 3; do testrun run $id 150 & done; wait"
	assert_eq "$(of run_cnt counter-value)" 450
	assert_near "$(of run_time per-run)" "$alone" 1%
	assert_discards
}

test_runs_that_sleep() {
	local id

	needs_kernel 5.14 "syscall programs"
	id=$(fixture only $SHAPES sleepy)
	run perf-bpf stat -j -b "$id" -e $EVENTS -- hook fire sleep "$id" 25
	assert_eq "$(of run_cnt counter-value)" 100
	assert_near "$(of run_time pcnt-running)" 75 2
	assert_near "$(of run_time per-run)" 500 400 "the time of a run, without a millisecond of sleep"
	assert_discards

	run perf-bpf stat -b "$id" -e $EVENTS --save saved -- hook fire sleep "$id" 5
	assert_contains "$(cat saved)" 'were discarded'
}

test_runs_that_nest_or_are_skipped() {
	local id alone before

	id=$(fixture only $SHAPES reentrant)
	alone=$(true_time "$id" raw_tp 20)
	assert_near "$alone" 10450 2% "101 times 101 instructions and a loop"
	before=$(hook runs "$id")
	run perf-bpf stat -j -b "$id" -e $EVENTS -- hook fire nested "$id" 1000
	assert_eq "$(of run_cnt counter-value)" $(($(hook runs "$id") - before))
	assert_near "$(of run_time per-run)" "$alone" 3%
	# Later kernels, such as 7.3, skip a run on top of a test run too, so that none nests.
	kernel_is_at_least 6.13 || assert_discards
	kernel_is_at_least 5.12 || return 0
	assert_eq "$(of run_cnt recursion-misses)" "$(fixture list | awk -v id="$id" '$1 == id { print $5 }')"
}

# SPDX-License-Identifier: GPL-2.0-only
#
# What needs a PMU: too few counters, sampling, histograms, functions, and prog profile. The guest
# has six counters, and one more for cycles.
#
# guest: arm64 6.1 6.12

load progs

SHAPES=/progs/shapes.bpf.o

teardown() { unload_all; }

# copies N EVENT
copies() { yes "$2" | head -n "$1" | xargs | tr ' ' ,; }

test_sixteen_events_take_turns() {
	local id cost fraction

	id=$(fixture adds tc 300)
	run perf-bpf stat -j -b "$id" -e "run_cnt,cpu-clock,$(copies 15 instructions)" -- \
		testrun run "$id" 15000
	assert_contains "$stderr" 'take turns in 3 batches'
	assert_contains "$(cat "$stderr_file")" 'the probes slow each run down by about'
	assert_eq "$(of run_cnt counter-value)" 15000
	assert_eq "$(of instructions per-run | wc -l)" 15
	# The timer that ends a turn interrupts some runs, and the outermost event spans 3,500 instructions.
	for cost in $(of instructions per-run); do
		assert_near "$cost" 300 2%
	done
	for fraction in $(of instructions pcnt-running); do
		assert_near "$fraction" 33 12 "the fraction of a batch"
	done

	run perf-bpf stat -b "$id" -e "$(copies 17 instructions)" -- true
	assert_status 129
	assert_contains "$stderr" 'at most 16 events'
}

test_counters_that_others_have_pinned() {
	local id

	id=$(fixture adds tc 300)
	run perf-bpf stat -a -o /dev/null -e "$(copies 6 instructions:D)" -- \
		perf-bpf stat -j -b "$id" -e run_cnt,instructions,cycles -- testrun run "$id" 3000
	assert_eq "$(of instructions counter-value)" '<not counted>'
	assert_contains "$stderr" 'instructions is not counted: no hardware counter is free'
	assert_eq "$(of run_cnt counter-value)" 3000
	assert_exact "$(of cycles per-run)" 300
}

test_counters_that_others_multiplex() {
	local id

	id=$(fixture adds tc 300)
	run perf-bpf stat -a -o /dev/null -e "$(copies 12 instructions)" -- \
		perf-bpf stat -j -b "$id" -e instructions -- testrun run "$id" 5000
	assert_exact "$(of instructions per-run)" 300
	assert_eq "$(of instructions pcnt-running)" 100.0
}

test_plain_counts_are_scaled_unless_told_not_to() {
	local id whole

	id=$(fixture adds tc 1000)
	run perf-bpf stat -j -e instructions -- testrun run "$id" 100000
	whole=$(of instructions counter-value)
	run perf-bpf stat -j -e "$(copies 12 instructions)" -- testrun run "$id" 100000
	assert_near "$(of instructions counter-value | head -n 1)" "$whole" 3%
	assert_near "$(of instructions pcnt-running | sum)" 600 10
	run perf-bpf stat -j --no-scale -e "$(copies 12 instructions)" -- testrun run "$id" 100000
	assert_near "$(of instructions counter-value | sum)" $((6 * whole)) 3%
}

test_event_syntax_reaches_the_pmu() {
	local id

	id=$(fixture adds tc 300)
	run perf-bpf stat -j -b "$id" \
		-e '{r08,inst_retired}:k,cpu/event=0x8,name=by_terms/,instructions:u' -- testrun run "$id" 3000
	assert_exact "$(of r08 per-run)" 300
	assert_exact "$(of inst_retired per-run)" 300
	assert_exact "$(of by_terms per-run)" 300
	assert_eq "$(of instructions:u counter-value)" 0

	run perf-bpf list hardware
	assert_contains "$stdout" instructions
	refute_contains "$stdout" cache-misses
}

test_sampling_does_not_fall_in_with_a_period() {
	local id

	id=$(fixture only $SHAPES periodic)
	run perf-bpf stat -j -b "$id" --sample 8 -e run_cnt,instructions -- testrun run "$id" 80000
	assert_eq "$(of run_cnt counter-value)" 80000
	assert_near "$(of instructions pcnt-running)" 12.5 0.5
	# In step with it, a run would read about 110 or 1,110. The standard error is 1.4%.
	assert_near "$(of instructions per-run)" "$(truth "$id" tc)" 7%
}

test_a_histogram_shows_both_kinds_of_run() {
	local id mean

	id=$(fixture only $SHAPES periodic)
	mean=$(truth "$id" tc)
	run perf-bpf stat -j -b "$id" --hist -e instructions -- testrun run "$id" 8000
	# One run in eight has 1,001 instructions more.
	assert_exact "$(of instructions min)" "$(calc "$mean - 1001 / 8")"
	assert_exact "$(of instructions p50)" "$(calc "$mean - 1001 / 8")"
	assert_exact "$(of instructions p90)" "$(calc "$mean + 1001 * 7 / 8")"
	assert_exact "$(of instructions p99)" "$(calc "$mean + 1001 * 7 / 8")"

	run perf-bpf stat -b "$id" --hist -e instructions -- testrun run "$id" 800
	# 700, less any that a timer interrupt has made more expensive.
	assert_near "$(echo "$stderr" | sed -n 's/.*|#\{32\}| //p')" 698 2 "the longest bar"
}

test_one_function_of_a_program() {
	local id

	id=$(fixture only $SHAPES with_functions)
	run perf-bpf stat -j -b "$id" --func inner -e run_cnt,instructions -- testrun run "$id" 2000
	assert_eq "$(of run_cnt counter-value)" 4000
	assert_exact "$(of instructions per-run)" 203
	run perf-bpf stat -j -b "$id" --func replaceable -e instructions -- testrun run "$id" 2000
	assert_exact "$(of instructions per-run)" 101

	run perf-bpf stat -b "$id" --func outer -- true
	assert_status 255
	assert_contains "$stderr" 'there are with_functions, replaceable, inner'
}

test_prog_profile_has_bpftool_s_table_and_json() {
	local id pid

	id=$(fixture adds tc 1000 profiled)
	(sleep 0.5 && testrun run "$id" 2000) &
	run perf-bpf prog profile name profiled duration 1.5 cycles instructions llc_misses
	assert_eq "$(sed -n 1p "$stdout_file")" ''
	assert_eq "$(sed -n 2p "$stdout_file")" '              2000 run_cnt             '
	assert_contains "$stdout" ' instructions        #     1.00 insns per cycle'
	assert_contains "$stdout" '   <not supported> llc_misses'
	assert_near "$(awk '$2 == "instructions" { print $1 }' "$stdout_file")" 2000000 1%

	# A shell starts a background job with SIGINT ignored; that must not make it deaf.
	perf-bpf -j prog profile id "$id" instructions >json &
	pid=$!
	sleep 0.5
	testrun run "$id" 1000
	kill -INT $pid
	wait $pid
	assert_contains "$(cat json)" '[{"metric": "instructions", "run_cnt": 1000, "value": 100'
}

test_prog_profile_gives_the_figure_for_one_run() {
	local id

	id=$(fixture adds tc 1000)
	(sleep 0.5 && testrun run "$id" 2000) &
	run perf-bpf prog profile --per-run id "$id" duration 1.5 instructions
	assert_exact "$(awk '$2 == "instructions" && $4 == "per" { print $3 }' "$stdout_file")" 1000
	(sleep 0.5 && testrun run "$id" 2000) &
	run perf-bpf prog profile -j --per-run id "$id" duration 1.5 instructions
	assert_exact "$(sed 's/.*"per_run": \([0-9.]*\).*/\1/' "$stdout_file")" 1000
}

test_a_program_that_cycles_drive_has_no_hardware_counts() {
	local id

	id=$(fixture only /progs/types.bpf.o on_perf_event)
	run perf-bpf stat -j -b "$id" -e run_cnt,run_time,cycles,instructions -- \
		hook fire cycles "$id" 3000
	[ "$(hook runs "$id")" -gt 0 ] || fail "the counter did not run the program"
	assert_eq "$(of run_cnt counter-value)" "$(hook runs "$id")"
	assert_eq "$(of cycles counter-value)" '<not counted>'
	assert_eq "$(of instructions counter-value)" '<not counted>'
	assert_near "$(of run_time per-run)" "$(truth "$(fixture only /progs/types.bpf.o on_tc)" tc)" 32
	assert_contains "$stderr" 'the kernel stops the PMU'
}

test_a_weak_group_that_does_not_fit_is_broken_up() {
	local id

	run perf-bpf stat -j -e "{$(copies 9 instructions)}:W" -- puppet 'do' 'work 1000'
	assert_status 0
	assert_eq "$(of instructions counter-value | grep -c '^[1-9]')" 9
	run perf-bpf stat -j -e "{$(copies 3 instructions)}:W" -- true
	assert_eq "$(of instructions counter-value | uniq | wc -l)" 1 "the number of different counts"

	id=$(fixture adds tc 1000)
	run perf-bpf stat -j -b "$id" -e "{$(copies 9 instructions)}:W" -- testrun run "$id" 4000
	assert_exact "$(of instructions per-run | sort -n | head -n 1)" 1000
}

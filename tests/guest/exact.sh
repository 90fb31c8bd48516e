# SPDX-License-Identifier: GPL-2.0-only
#
# Instructions a run, against plain counting. Under -icount the arm64 PMU is exact.
#
# guest: arm64 6.1 6.12

load progs

teardown() { unload_all; }

assert_exact_for_sizes() {
	local adds id expected events

	for adds in 10 300 5000; do
		id=$(fixture adds "$1" "$adds")
		expected=$(truth "$id" "$1" $((adds > 1000 ? 200 : 2000)))
		assert_near "$expected" "$adds" "$(calc "2 + $adds / 100")" "the truth"
		for events in instructions cycles,instructions cycles,instructions,cpu-clock,page-faults; do
			run perf-bpf stat -j -b "$id" -e "$events" -- testrun run "$id" 3000
			assert_status 0
			assert_eq "$(of instructions run-cnt)" 3000
			assert_eq "$(of instructions source)" probe
			assert_exact "$(of instructions per-run)" "$expected"
		done
	done
}

test_xdp_programs_read_their_true_cost() { assert_exact_for_sizes xdp; }
test_tc_programs_read_their_true_cost() { assert_exact_for_sizes tc; }

test_the_demo_program_reads_its_true_cost_in_every_interval() {
	local id expected costs cost

	id=$(fixture load /progs/xdp_filter.bpf.o xdp_filter)
	expected=$(truth "$id" xdp)
	run perf-bpf stat -j -b "$id" -e cycles,instructions -- testrun run "$id" 20000
	assert_exact "$(of instructions per-run)" "$expected"
	assert_near "$(of instructions metric-value)" 1 0.02 "instructions per cycle"

	run perf-bpf stat -j -b "$id" -e run_cnt,cycles,instructions -I 50 --summary -- \
		testrun pace "$id" 20000 3 120
	assert_eq "$(of run_cnt counter-value interval | sum)" 60000
	assert_eq "$(of instructions counter-value interval | sum)" \
		"$(of instructions counter-value | tail -n 1)" "the sum of the intervals"
	costs=$(of instructions per-run interval '"run-cnt": [0-9]\{4,\}')
	[ "$(echo "$costs" | wc -w)" -ge 3 ] || fail "three bursts are in fewer than three intervals"
	for cost in $costs; do
		assert_exact "$cost" "$expected"
	done
	assert_eq "$(of instructions counter-value '"run-cnt": 0,' | sort -u)" 0 "an idle interval"
	refute_contains "$stderr" 'not counted'
}

test_an_empty_program_ranks_below_an_expensive_one_that_runs_less() {
	local empty costly

	empty=$(fixture adds tc 0 empty)
	costly=$(fixture adds tc 1000 costly)
	run perf-bpf stat -j -b "$empty,$costly" --per-prog -e instructions -- \
		sh -c "testrun run $empty 5000; testrun run $costly 500"
	assert_eq "$(of instructions prog-name | tr '\n' ' ')" 'costly empty '
	assert_near "$(of instructions per-run empty)" 0 2
	assert_near "$(of instructions counter-value costly)" 500000 2%
}

# About 15 ticks land in these runs, and in the expensive ones more than in their share.
test_ticks_come_off_a_mix_of_cheap_and_expensive_runs() {
	local id

	id=$(fixture only /progs/shapes.bpf.o periodic)
	run perf-bpf stat -j -b "$id" -e instructions -- testrun run "$id" 80000
	assert_near "$(of instructions per-run)" "$(truth "$id" tc 400)" 0.5
}

MIXED=/progs/mixed.bpf.o

test_runs_that_wake_a_task_keep_their_cost() {
	local light event

	run perf-bpf stat -j -b light -e cycles,instructions -- mixed $MIXED 500 light
	assert_eq "$stdout" 500 "the number of events"
	light=$(of instructions counter-value)
	[ "$light" -gt $((500 * 1000)) ] || fail "500 runs of over 1,000 instructions total $light"
	run perf-bpf stat -j -b heavy -e cycles,instructions -- mixed $MIXED 500 heavy
	for event in cycles instructions; do
		assert_near "$(calc "($(of $event counter-value) - $light) / 500")" 5000 1% "the change in $event"
	done
}

test_the_probes_of_a_program_inside_another_are_taken_off() {
	local alone

	needs_kernel 6.8 "probes on fentry programs"
	run perf-bpf stat -j -b outer -e instructions -- mixed $MIXED 500 outer inner
	alone=$(of instructions per-run)
	run perf-bpf stat -j -b children --per-prog -e instructions -- mixed $MIXED 500 outer inner
	assert_exact "$(of instructions per-run '"outer"')" "$alone"
	assert_exact "$(of instructions per-run '"inner"')" 1000
	assert_contains "$stderr" 'ran inside'
	run perf-bpf stat -j -b children --per-prog --sample 4 -e instructions -- mixed $MIXED 1000 outer inner
	assert_exact "$(of instructions per-run '"outer"')" "$alone"
}

test_raw_leaves_the_probes_in() {
	local id net

	id=$(fixture adds tc 100)
	run perf-bpf stat -j -b "$id" -e instructions -- testrun run "$id" 10000
	net=$(of instructions raw-value)
	run perf-bpf stat -j -b "$id" -e instructions --raw -- testrun run "$id" 10000
	assert_near "$(of instructions counter-value)" "$net" 1%
	[ "$(of instructions counter-value)" -gt 3000000 ] || fail "the probes' overhead is missing"
}

test_the_run_statistics_give_net_time() {
	local id

	id=$(fixture adds tc 1000)
	run perf-bpf stat -j -b "$id" -e run_cnt,run_time -- \
		sh -c "fixture links >links; testrun run $id 10000"
	assert_eq "$(cat links)" '' "the list of links"
	assert_eq "$(of run_time source)" run-stats
	assert_eq "$(of run_cnt counter-value)" 10000
	assert_near "$(of run_time per-run)" 1000 20
}

test_a_command_is_counted_with_its_children() {
	local id alone

	id=$(fixture adds tc 1000)
	run perf-bpf stat -j -e instructions -- sh -c "testrun run $id 20000; true"
	assert_near "$(of instructions counter-value)" "$(calc "20000 * $(testrun cost "$id" 500)")" 15%
	alone=$(perf-bpf stat -i -x, -e instructions -- sh -c "testrun run $id 20000; true" 2>&1)
	[ "${alone%%,*}" -lt 3000000 ] || fail "-i has counted the child: $alone"
}

# The calibration and the first program have links too, and a signal does not cut those short.
is_attaching() { [ "$(fixture links | wc -l)" -ge 8 ]; }

# Ids are given out in order, so the next one tells how many programs were loaded after the signal.
# A pair of probes takes three, with libbpf's own test, so this allows for two pairs of the thousand.
test_a_signal_during_set_up_attaches_no_further_probe() {
	local signal pid highest

	fixture adds tc 10 many 1000 >/dev/null
	for signal in INT TERM; do
		perf-bpf stat -b many -e instructions -- touch ran 2>log &
		pid=$!
		until is_attaching; do :; done
		kill -STOP $pid
		[ "$(fixture links | wc -l)" -lt 1900 ] || fail "the set-up is over already"
		highest=$(fixture adds tc 0)
		kill -$signal $pid
		kill -CONT $pid
		wait $pid || true
		assert_near "$(fixture adds tc 0)" "$highest" 7 "the next program's id"
		assert_contains "$(cat log)" 'interrupted before anything was measured'
		assert_eq "$(fixture links)" '' "the list of links"
	done
	[ ! -e ran ] || fail "the command has run"
}

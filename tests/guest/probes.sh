# SPDX-License-Identifier: GPL-2.0-only
#
# What must hold on every kernel, with or without a PMU.
#
# guest: amd64 6.1 6.12 --icount
# guest: arm64 6.1 6.12

load progs

teardown() { unload_all; }

# Under -icount a nanosecond is an instruction. arm64's clock ticks every 16.
test_probes_count_runs_and_net_time() {
	local id

	id=$(fixture adds xdp 1000)
	run perf-bpf stat -j -b "$id" -e run_cnt,run_time,cpu-clock,page-faults -- \
		testrun run "$id" 5000
	assert_status 0
	assert_eq "$(of run_time source)" probe
	assert_eq "$(of run_cnt counter-value)" 5000
	assert_near "$(of run_time per-run)" 1000 20
	assert_near "$(of cpu-clock per-run)" 1000 20
	assert_eq "$(of page-faults counter-value)" 0
}

# The clock is exact only on amd64, and only arm64 has a PMU.
test_500_instructions_read_as_500() {
	local id event=instructions

	[ "$GUEST_ARCH" = arm64 ] || event=run_time
	id=$(fixture adds xdp 500)
	run perf-bpf stat -j -b "$id" -e $event,page-faults -- testrun run "$id" 5000
	assert_eq "$(of $event source)" probe
	assert_near "$(of $event per-run)" 500 2
}

test_a_program_without_btf_gets_runs_time_and_a_hint() {
	local id

	id=$(fixture adds tc-nobtf 1000)
	run perf-bpf stat -b "$id" -e cpu-clock -- testrun run "$id" 3000
	assert_status 0
	assert_contains "$stderr" 'it has no BTF'
	assert_contains "$stderr" 'compile it with -g'
	assert_contains "$stderr" "'perf-bpf record' needs no probes"
	assert_contains "$stderr" '3,000      run_cnt'
	assert_contains "$stderr" 'ns   run_time'
	assert_contains "$stderr" '<not counted> msec cpu-clock'
	refute_contains "$stderr" libbpf
}

test_kill_9_leaves_nothing_attached_or_switched_on() {
	local probed unprobed

	probed=$(fixture adds tc 10)
	unprobed=$(fixture adds tc-nobtf 10)
	start_stat -b "$probed,$unprobed" -e cpu-clock
	assert_eq "$(fixture links | wc -l)" 2 "the number of links"
	stats_are_on "$unprobed" || fail "the run statistics are off"

	kill -KILL "$session"
	wait "$session" || true
	wait_until has_no_own_progs
	assert_eq "$(fixture links)" '' "the list of links"
	! stats_are_on "$unprobed" || fail "the run statistics are still on"
	kill "$(cat counting)"
}

test_control_counts_only_the_runs_between_enable_and_disable() {
	local id

	id=$(fixture adds xdp 1000)
	mkfifo ctl ack
	run perf-bpf stat -j -b "$id" -e run_cnt,cpu-clock --hist -D -1 --control fifo:ctl,ack -- sh -c "
		tell() { echo \$1 >ctl; head -c5 ack >/dev/null; }
		testrun run $id 700; tell enable; testrun run $id 2000; tell disable; testrun run $id 900"
	assert_eq "$(of run_cnt counter-value)" 2000
	assert_near "$(of cpu-clock per-run)" 1000 20
	assert_contains "$stderr" '"hist": {"count": 2000,'
}

calibrations() { grep -c 'calibration (' "$stderr_file"; }

test_calibration_goes_by_the_clock_and_not_by_repeats() {
	local id

	id=$(fixture adds xdp 1000)
	run perf-bpf stat -vj -b "$id" -e cpu-clock -r 4 -- testrun run "$id" 500
	assert_near "$(of cpu-clock per-run)" 1000 20
	[ "$(calibrations)" -lt 4 ] || fail "each repeat has calibrated"
	refute_contains "$stderr" 'caches'

	run perf-bpf stat -vj -b "$id" -e cpu-clock -- testrun pace "$id" 20 8 150
	assert_near "$(of cpu-clock per-run)" 1000 20
	[ "$(calibrations)" -ge 4 ] || fail "$(calibrations) calibrations in over a second"
	assert_contains "$stderr" 'too rarely to stay in the caches'
	wait_until has_no_own_progs
}

test_a_filter_applies_to_the_tracepoints_before_it() {
	local write=syscalls:sys_enter_write

	kernel_is_at_least 6.1 || return 0
	run perf-bpf stat -j -a --bpf-counters -e $write/name=all/ -e $write/name=some/ \
		--filter 'count == 77' --filter 'fd == 1' -- dd if=/dev/zero of=/dev/null bs=77 count=30
	assert_eq "$(of some counter-value)" 30
	[ "$(of all counter-value)" -gt 30 ] || fail "the filter has reached the first -e"
	run perf-bpf stat -e $write --filter 'no_such_field == 1' -- true
	assert_status 129
	assert_contains "$stderr" "refuses the filter 'no_such_field == 1'"
}

# The kernel only claims to be old, and its empty slot could start no cycle of tail calls.
test_a_function_with_tail_calls_is_not_probed_where_that_can_hang() {
	local id func

	[ "$GUEST_ARCH" = amd64 ] || skip "only x86-64 had that bug"
	id=$(fixture only /progs/shapes.bpf.o deep_caller)
	for func in jumps_away jumps_later; do
		run as_2_6 perf-bpf stat -j -b "$id" --func $func -e run_cnt -- fixture links
		assert_eq "$stdout" '' "the list of links"
		assert_eq "$(of run_cnt counter-value)" '<not counted>'
		assert_contains "$stderr" 'makes tail calls'
	done
	run as_2_6 perf-bpf stat -j -b "$id" --func inner -e run_cnt -- testrun run "$id" 10
	assert_eq "$(of run_cnt counter-value)" 10
	kernel_is_at_least 6.1 || return 0
	run perf-bpf stat -j -b "$id" --func jumps_away -e run_cnt -- testrun run "$id" 10
	assert_eq "$(of run_cnt counter-value)" 10
}

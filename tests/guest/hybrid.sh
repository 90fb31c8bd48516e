# SPDX-License-Identifier: GPL-2.0-only
#
# A hybrid CPU, made up in a copy of sysfs: each of two CPUs gets a core PMU of its own, and both
# stand for the guest's real one. On 6.1, a generic event cannot name its PMU.
#
# The emulator's counters include what the other CPU does meanwhile, at times 60,000 instructions in
# one run. So each figure is of five million or more.
#
# guest: arm64 6.1 6.12 --cpus 2

load progs

setup() {
	local pmu cpu=0

	for pmu in cpu_core cpu_atom; do
		pmu=sys/bus/event_source/devices/$pmu
		mkdir -p "$pmu/format" "$pmu/events"
		cat /sys/bus/event_source/devices/armv8*/type >"$pmu/type"
		echo config:0-15 >"$pmu/format/event"
		echo event=8 >"$pmu/events/retired"
		echo $cpu >"$pmu/cpus"
		cpu=$((cpu + 1))
	done
	export PERF_BPF_SYSFS="$PWD/sys"
}

teardown() { unload_all; }

test_a_generic_event_counts_on_both_kinds_of_core() {
	local id

	id=$(fixture adds tc 500)
	run perf-bpf stat -j -b "$id" -A -e instructions,cpu_atom/event=8/ -- \
		sh -c "testrun run $id 10000 0; testrun run $id 20000 1"
	assert_eq "$(of instructions run-cnt | xargs)" '10000 20000'
	assert_near "$(of instructions per-run '"cpu": "0"')" 500 10%
	assert_near "$(of instructions per-run '"cpu": "1"')" 500 10%
	assert_eq "$(of cpu_atom/event=8/ cpu)" 1
	assert_near "$(of cpu_atom/event=8/ per-run)" 500 10%
}

test_a_cpu_of_unknown_kind_shows_as_a_gap() {
	local id

	echo 7 >sys/bus/event_source/devices/cpu_atom/cpus
	id=$(fixture adds tc 500)
	run perf-bpf stat -j -b "$id" -e instructions,page-faults -- \
		sh -c "testrun run $id 10000 0; testrun run $id 30000 1"
	assert_contains "$stderr" 'warning: hardware events are not counted on CPU 1'
	assert_near "$(of instructions pcnt-running)" 25 1
	assert_near "$(of instructions per-run)" 500 10%
}

test_a_task_is_counted_and_the_generic_events_are_listed() {
	local id

	id=$(fixture adds tc 5000)
	run perf-bpf stat -j -e cpu_atom/instructions/,cycles -- taskset 2 testrun run "$id" 10000
	assert_near "$(of cpu_atom/instructions/ counter-value)" 52000000 10%
	perf-bpf list | grep -w cycles
}

# No PMU has the type 4242, so this kind of core lacks its own events.
test_an_event_that_one_kind_of_core_lacks_is_counted_on_the_other() {
	local id lacking having cpu target

	id=$(fixture adds tc 5000)
	for lacking in cpu_atom cpu_core; do
		setup
		echo 4242 >sys/bus/event_source/devices/$lacking/type
		having=cpu_core cpu=0
		[ $lacking = cpu_atom ] || having=cpu_atom cpu=1
		for target in -a '-a --bpf-counters' "-b $id" --inherit; do
			# shellcheck disable=SC2086 # several words
			run perf-bpf stat -j $target -e '{retired,faults}' -- \
				taskset $((1 << cpu)) testrun run "$id" 10000
			assert_status 0
			assert_contains "$stderr" "retired is counted only on $having"
			assert_near "$(of retired counter-value)" 55000000 15%
			assert_eq "$(of retired pcnt-running)" 100.0
		done
		run perf-bpf stat -j -b "$id" -e retired -- sh -c "testrun run $id 1000 0; testrun run $id 1000 1"
		assert_near "$(of retired per-run)" 5000 10%
		assert_near "$(of retired pcnt-running)" 50 1
		run perf-bpf stat -j -C $((1 - cpu)) -e retired -- true
		assert_eq "$(of retired counter-value)" '<not supported>'
	done
}

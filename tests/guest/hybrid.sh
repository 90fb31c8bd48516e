# SPDX-License-Identifier: GPL-2.0-only
#
# A hybrid CPU, made up in a copy of sysfs: each of two CPUs gets a core PMU of its own, and both
# stand for the guest's real one. 6.1 cannot name a PMU in a generic event on arm64.
#
# guest: arm64 6.12 --cpus 2

load progs

setup() {
	local pmu cpu=0

	for pmu in cpu_core cpu_atom; do
		pmu=sys/bus/event_source/devices/$pmu
		mkdir -p "$pmu/format"
		cat /sys/bus/event_source/devices/armv8*/type >"$pmu/type"
		echo config:0-15 >"$pmu/format/event"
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
		sh -c "testrun run $id 1000 0; testrun run $id 2000 1"
	assert_eq "$(of instructions run-cnt | xargs)" '1000 2000'
	# The emulator's count includes what the other CPU does meanwhile.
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
		sh -c "testrun run $id 1000 0; testrun run $id 3000 1"
	assert_contains "$stderr" 'warning: hardware events are not counted on CPU 1'
	assert_near "$(of instructions pcnt-running)" 25 1
	assert_near "$(of instructions per-run)" 500 10%
}

# SPDX-License-Identifier: GPL-2.0-only
#
# What probes can still count on a machine without a PMU.
#
# guest: amd64 6.1 6.12 --icount

load progs

teardown() { unload_all; }

# Under -icount the time stamp counter ticks once for each instruction.
test_the_time_stamp_counter_stands_in_for_cycles() {
	local id

	id=$(fixture adds xdp 1000)
	run perf-bpf stat -j -b "$id" -e cycles,msr/tsc/ -- testrun run "$id" 5000
	assert_status 0
	assert_eq "$(of cycles counter-value)" '<not supported>'
	assert_eq "$(of msr/tsc/ run-cnt)" 5000
	assert_eq "$(of msr/tsc/ source)" probe
	assert_near "$(of msr/tsc/ per-run)" 1000 20
}

# SPDX-License-Identifier: GPL-2.0-only
#
# What a kernel cannot do, the commands and doctor both say. "scripts/test systems" runs this on 5.10.
#
# guest: amd64 6.1 --cpus 2
# guest: arm64 6.1

load progs

teardown() { unload_all; }

# verdict CHECK: "ok" or "no".
verdict() { perf-bpf doctor | awk -v check="$1" '$2 == check { print $1 }'; }

test_probes_work_or_say_why_not() {
	local id

	id=$(fixture adds xdp 100)
	run perf-bpf stat -j -b "$id" -e run_cnt,cpu-clock -- testrun run "$id" 1000
	assert_status 0
	assert_eq "$(of run_cnt counter-value)" 1000
	if [ "$GUEST_ARCH" = amd64 ] || kernel_is_at_least 6.0; then
		assert_eq "$(of run_cnt source) $(verdict probes)" 'probe ok'
	else
		assert_eq "$(of run_cnt source) $(verdict probes)" 'run-stats no'
		assert_contains "$stderr" 'on arm64 they came with Linux 6.0'
	fi
}

# A probe for one would crash Linux 5.10 as it is loaded.
test_an_lsm_program_is_safe_to_list_and_to_measure() {
	local id

	id=$(fixture only /progs/types.bpf.o on_lsm)
	run perf-bpf prog list
	assert_contains "$stdout" on_lsm
	run perf-bpf stat -b "$id" -e cpu-clock -- true
	assert_status 0
}

test_sharing_works_or_says_why_not() {
	run perf-bpf stat --bpf-counters -e page-faults -- true
	if kernel_is_at_least 6.1; then
		assert_eq "$status $(verdict shared)" '0 ok'
	else
		assert_eq "$status $(verdict shared)" '255 no'
		assert_contains "$stderr" 'need Linux 6.1'
	fi
}

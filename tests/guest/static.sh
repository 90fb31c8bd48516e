# SPDX-License-Identifier: GPL-2.0-only
#
# What "make static" gives works on a machine that has nothing but busybox.
#
# guest: amd64 6.12 --icount --copy perf-bpf-amd64:/usr/local/bin/perf-bpf
# guest: arm64 6.12 --copy perf-bpf-arm64:/usr/local/bin/perf-bpf

load progs

# The guest has the libraries of the ordinary build.
# shellcheck disable=SC2114 # it runs only in the guest
setup() { rm -rf /lib /lib64 /usr/lib; }

teardown() { unload_all; }

test_stat() {
	local id

	id=$(fixture adds xdp 500)
	run perf-bpf stat -j -b "$id" -e run_cnt,run_time,page-faults -- testrun run "$id" 5000
	assert_eq "$(of run_cnt counter-value) $(of run_time source)" '5000 probe'
	assert_near "$(of run_time per-run)" 500 20
}

test_top() {
	local id

	id=$(fixture adds tc 100 wanted)
	run perf-bpf top -n 1 -I 100
	assert_status 0
	assert_contains "$stdout" wanted
}

test_bench_with_a_capture() {
	mkcapture pcapng 4 | gzip >capture
	run perf-bpf bench /progs/bench_ten.bpf.o --prog xdp_adds --pcap capture --duration 10 -j
	assert_status 0
	assert_near "$(of run_time per-run)" 600 20
}

test_bench_with_an_arena() {
	run perf-bpf bench /progs/bench_arena.bpf.o --expect XDP_PASS --duration 10
	assert_status 0
}

test_record_and_report() {
	local id

	id=$(fixture load /progs/xdp_filter.bpf.o xdp_filter)
	perf-bpf record -b "$id" -e cpu-clock -F 10000 -- testrun run "$id" 200000
	run perf-bpf report
	assert_status 0
	assert_contains "$stdout" xdp_filter.bpf.c:
}

test_ftrace_profile() {
	run perf-bpf ftrace profile -T ksys_sync -- sh -c 'sync; sync; sync'
	assert_status 0
	assert_eq "$(echo "$stdout" | awk '$NF == "ksys_sync" { print $(NF - 1) }')" 3 "the calls"
}

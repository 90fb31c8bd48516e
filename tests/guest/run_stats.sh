# SPDX-License-Identifier: GPL-2.0-only
#
# The run statistics, in guests where a nanosecond is an instruction. What the kernel adds to the time
# of a run depends on how it calls the program, and none of that may show.
#
# guest: arm64 6.12 --module sch_ingress --module cls_bpf
# guest: amd64 6.1 --icount --module sch_ingress --module cls_bpf

load progs

teardown() { unload_all; }

# The lowest number of the input, rounded. A timer interrupt can only add to a time.
least() {
	sort -n | awk 'NR == 1 { printf "%.0f\n", $1 }'
}

time_by_test_runs() {
	for _ in 1 2 3; do testrun time "$1" 500; done | least
}

# measure HOOK...: fires the program on_HOOK at each hook in three sessions. $stderr gets the rows.
measure() {
	local hook runs

	fixture list >loaded
	for hook; do
		case $hook in
		iter) runs=5 ;;
		sockops | struct_ops) runs=20 ;;
		*) runs=50 ;;
		esac
		echo "hook fire $hook $(grep " $(echo "on_$hook" | cut -c -15) " loaded | cut -d ' ' -f 1) $runs"
	done >fire
	: >rows
	for _ in 1 2 3; do
		perf-bpf stat -j -b all -e run_time -o rows --append -- sh -e fire
	done
	# shellcheck disable=SC2034 # "of" reads it
	stderr=$(grep -v '"run-cnt": 0,' rows)
}

# The median of the three, since an interrupt stays in about one run of 25,000.
time_at() {
	of run_time per-run "\"on_$1\"" | sort -n | awk 'NR == 2 { printf "%.0f\n", $1 }'
}

# check COST TOLERANCE HOOK...
check() {
	local cost="$1" tolerance="$2" hook
	shift 2

	measure "$@"
	for hook; do
		assert_near "$(time_at "$hook")" "$cost" "$tolerance" "the time of $hook"
	done
}

test_all_runs_of_the_first_program_are_counted() {
	assert_eq "$(fixture list)" ''
	run perf-bpf stat -j -b all -- sh -c "testrun run \$(fixture adds tc 10 first) 20000"
	assert_eq "$(of run_cnt counter-value)" 20000
}

# Our own empty program appears when the statistics go on.
test_a_program_that_is_loaded_during_the_delay_is_counted_from_its_end() {
	cat >workload <<-'END'
		id=$(fixture adds tc 10 early)
		until fixture list | grep -q perf_bpf_; do usleep 10000; done
		usleep 20000
		testrun run "$id" 300
	END
	run perf-bpf stat -j -b all -D 300 -- sh workload
	assert_eq "$(of run_cnt counter-value)" 300
}

# A net time is never negative, so an empty program cannot show that too much is subtracted.
test_a_known_cost_reads_the_same_from_each_caller() {
	local body empty

	needs_kernel 5.14 "syscall programs"
	body=$(time_by_test_runs "$(fixture load /progs/types.bpf.o on_tc)")
	empty=$(time_by_test_runs "$(fixture adds tc 0)")
	check $((body - empty)) 2 xdp socket tp_btf iter fentry
	# Linux 7.3 on arm64 calls an LSM program with 4 instructions fewer than an fentry program.
	check $((body - empty)) "$(kernel_is_at_least 7.0 && echo 4 || echo 2)" lsm
}

# This is last, since the congestion control stays registered.
test_an_empty_program_costs_nothing_at_any_hook() {
	needs_kernel 6.0 "LSM programs for cgroups"
	fixture load /progs/empty.bpf.o on_xdp
	fixture load /progs/empty_congestion.bpf.o on_struct_ops
	check 0 2 xdp socket cgroup_skb cgroup_sock sockops sock_addr sockopt device sysctl lsm_cgroup \
		reuseport sk_skb sk_msg sk_lookup kprobe uprobe tracepoint perf_event raw_tp tp_btf lsm \
		fentry fexit fmod_ret sleepable_lsm syscall iter struct_ops
	# On arm64, cls_bpf has 3 more instructions between its clock reads than a test run has.
	check 0 3 tc
}

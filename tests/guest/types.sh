# SPDX-License-Identifier: GPL-2.0-only
#
# Every type of program, under its real trigger. The runs are compared with the program's own count,
# and the cost with that of the same code as a tc program: what the trampoline costs depends on the
# type and on who calls it, and none of that may show.
#
# guest: arm64 6.12 --package iproute2 --module sch_ingress --module cls_bpf
# guest: amd64 6.1 --icount --package iproute2 --module sch_ingress --module cls_bpf
# guest: amd64 6.12 --cpus 3 --package iproute2 --module sch_ingress --module cls_bpf

load progs

TYPES=/progs/types.bpf.o

teardown() { unload_all; }

# On amd64 under -icount, a nanosecond is an instruction.
case $GUEST_ARCH in
arm64) EVENT=instructions ;;
*) EVENT=run_time ;;
esac

is_exact() { [ "$(nproc)" = 1 ]; }

# The body's cost is found once: by plain counting, or else by the clock around test runs.
body_cost() {
	local id

	if [ ! -e /tmp/body_cost ]; then
		id=$(fixture only $TYPES on_tc)
		if [ $EVENT = instructions ]; then
			truth "$id" tc
		else
			true_time "$id" tc 1000
		fi >/tmp/body_cost
	fi
	cat /tmp/body_cost
}

# measure_once ID COMMAND...
measure_once() {
	local id="$1" before
	shift

	before=$(hook runs "$id")
	run perf-bpf stat -j -b "$id" -e "run_cnt,$EVENT,page-faults" -- "$@"
	assert_status 0
	[ "$(hook runs "$id")" -ge $((before + 100)) ] || fail "the trigger did not run the program"
	assert_eq "$(of run_cnt counter-value)" $(($(hook runs "$id") - before)) run_cnt
}

# About one in 300 of these short measurements meets an interrupt that is no tick, or a tick with much
# work of RCU's. That can only add to a figure, so the lesser of two counts.
measure() {
	measure_once "$@"
	if is_exact && [ "$(of $EVENT source)" = probe ] &&
		awk "BEGIN { exit !($(of $EVENT per-run) > $(body_cost) + 2) }"; then
		[ ! -e 0.holder ] || fixture unload 0
		[ -z "${stats_at_first-}" ] || fixture stats
		measure_once "$@"
	fi
}

assert_probed() {
	assert_eq "$(of $EVENT source)" probe
	! is_exact || assert_exact "$(of $EVENT per-run)" "$(body_cost)"
}

# Loading a probe for an LSM or struct_ops program would crash Linux 5.10.
assert_probed_if_safe() {
	if kernel_is_at_least 6.1; then
		assert_probed
	else
		assert_eq "$(of run_cnt source)" run-stats
		assert_contains "$stderr" "would crash this kernel's verifier"
	fi
}

check() {
	local id

	id=$(fixture only $TYPES "on_$1")
	measure "$id" hook fire "$1" "$id" 200
	assert_probed
}

# Before Linux 6.8, no tracing program can be probed.
check_tracing() {
	local id

	if kernel_is_at_least 6.8; then
		check "$1"
		return
	fi
	id=$(fixture only $TYPES "on_$1")
	measure "$id" hook fire "$1" "$id" 200
	assert_eq "$(of run_cnt source)" run-stats
	assert_contains "$stderr" 'refuses probes on such a tracing program'
}

test_xdp() { check xdp; }
test_tc() { check tc; }
test_socket_filter() { check socket; }
test_cgroup_skb() { check cgroup_skb; }
test_cgroup_sock() { check cgroup_sock; }
test_sockops() { check sockops; }
test_sk_lookup() { check sk_lookup; }
test_kprobe() { check kprobe; }
test_tracepoint() { check tracepoint; }
test_raw_tp() { check raw_tp; }
test_perf_event() { check perf_event; }
test_tp_btf() { check_tracing tp_btf; }
test_fentry() { check_tracing fentry; }
test_fexit() { check_tracing fexit; }
test_iter() { check_tracing iter; }

test_the_other_ways_in_which_the_kernel_calls_a_program() {
	local hook id

	needs_kernel 6.8 "probes on tracing programs"
	for hook in sockopt uprobe sleepable_lsm; do
		id=$(fixture only /progs/more_types.bpf.o "on_$hook")
		measure "$id" hook fire $hook "$id" 100
		assert_probed
		fixture unload "$id"
	done
}

test_syscall() {
	needs_kernel 5.14 "syscall programs"
	check syscall
}

test_lsm() {
	local id

	dmesg | grep -q 'LSM support for eBPF active' || skip "this kernel does not start the BPF LSM"
	id=$(fixture only $TYPES on_lsm)
	measure "$id" hook fire lsm "$id" 200
	assert_probed_if_safe
}

# Packets are dissected when they are steered.
test_flow_dissector() {
	echo 1 >/sys/class/net/lo/queues/rx-0/rps_cpus
	check flow_dissector
	echo 0 >/sys/class/net/lo/queues/rx-0/rps_cpus
}

test_lwt() {
	local id

	id=$(fixture only $TYPES on_lwt)
	fixture pin "$id" /sys/fs/bpf/lwt
	ip route replace local 127.0.0.1 encap bpf out pinned /sys/fs/bpf/lwt dev lo table local
	measure "$id" hook fire udp "$id" 200
	ip route replace local 127.0.0.1 dev lo table local
	assert_probed
}

test_struct_ops() {
	local id

	id=$(fixture load /progs/congestion.bpf.o on_struct_ops)
	measure "$id" hook fire struct_ops "$id" 100
	assert_probed_if_safe
}

test_freplace() {
	local target id

	target=$(fixture only /progs/shapes.bpf.o with_functions)
	id=$(fixture replace /progs/shapes.bpf.o replacement "$target" replaceable)
	measure "$id" testrun run "$target" 500
	assert_probed
}

test_run_statistics_switched_on_and_off_meanwhile() {
	local id

	id=$(fixture only $TYPES on_xdp)
	measure "$id" sh -c "hook fire xdp $id 200; testrun run $id 200; fixture stats
		hook fire xdp $id 300; sleep 0.2; testrun run $id 300; fixture unload 0; testrun run $id 200"
	assert_probed
	assert_eq "$(of $EVENT pcnt-running)" 100.0
}

# The session is stopped, so it first hears of runs in a softirq when the statistics are on already.
test_run_statistics_switched_on_before_a_context_is_calibrated() {
	local id

	id=$(fixture only $TYPES on_xdp)
	measure "$id" sh -c "kill -STOP \$PPID; hook fire xdp $id 200; fixture stats; kill -CONT \$PPID"
	assert_probed
	assert_eq "$(of $EVENT pcnt-running)" 100.0
}

test_run_statistics_on_from_the_start_and_then_off() {
	local id

	id=$(fixture only $TYPES on_tc)
	fixture stats
	stats_at_first=yes
	measure "$id" sh -c "testrun run $id 500; fixture unload 0; testrun run $id 500"
	assert_probed
}

test_prog_list_and_dev_find_what_is_attached() {
	local xdp tc skb

	xdp=$(fixture only $TYPES on_xdp)
	tc=$(fixture only $TYPES on_tc)
	skb=$(fixture only $TYPES on_cgroup_skb)
	fixture adds tc-nobtf 1 plain >/dev/null
	cat >inside <<-END
		perf-bpf prog list >list
		perf-bpf stat -j -b dev:lo --per-prog -- hook fire udp $xdp 50 2>counted
	END
	hook fire xdp "$xdp" 0 "hook fire tc $tc 0 'hook fire cgroup_skb $skb 0 \"sh inside\"'"
	cat list
	grep -q "^$xdp  *xdp  *on_xdp  *xdpgeneric:lo  *fixture([0-9]*)  *yes  *[0-9]*\$" list
	grep -q "^$tc  *sched_cls  *on_tc  *tc/ingress:lo  " list
	grep -q "^$skb  *cgroup_skb  *on_cgroup_skb  *cgroup_inet_egress:/  " list
	grep -q " plain .* no  *[0-9]*  *it has no BTF\$" list
	refute_contains "$(cat list)" perf_bpf_

	stderr=$(cat counted)
	assert_eq "$(of run_cnt prog-id | sort -n | xargs)" "$xdp $tc"
	assert_eq "$(of run_cnt counter-value | xargs)" '50 50'
}

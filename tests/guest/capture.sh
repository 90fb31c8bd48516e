# SPDX-License-Identifier: GPL-2.0-only
#
# What capture records, and how it ends. tests/cli/capture.bats reads and replays its files.
#
# guest: amd64 6.12 --cpus 2 --module veth --module sch_ingress --module cls_bpf

load progs
load capture

setup() { needs_kernel 5.12 "the atomic operations of capture's probes"; }

teardown() {
	remove_devices
	unload_all
}

# comments DIR: the comments of its packets, without the CPU, each after its count.
comments() {
	strings "$1/packets.pcapng" | grep -o '[a-z_]*ifindex=.*verdict=[A-Z_]*' | sort | uniq -c | xargs
}

has_no_links() { [ -z "$(fixture links)" ]; }

assert_nothing_is_left() {
	[ ! -e out ] || fail "the directory is left: $(ls -a out)"
	wait_until has_no_own_progs
}

test_runs_inside_runs_keep_their_own_context_and_verdict() {
	local id ifindex

	add_devices 9000
	id=$(fixture only /progs/capture_datapath.bpf.o mirror)
	traffic attach egress "$id" veth0
	ifindex=$(cat /sys/class/net/veth0/ifindex)
	for length in 64 9000; do
		run perf-bpf capture -b "$id" -o "out$length" -- traffic send veth0 50 5 $length 7 3
		assert_contains "$stderr" "saved 100 packets"
		assert_eq "$(comments "out$length")" "50 ifindex=$ifindex mark=1 priority=3 verdict=TC_ACT_SHOT 50 ifindex=$ifindex mark=7 priority=3 verdict=TC_ACT_OK"
	done
}

# records_ip ID COMMAND: each of the 5 runs has an IPv4 header after its Ethernet header.
records_ip() {
	rm -rf out
	run perf-bpf capture -b "$1" -o out -- sh -c "$2"
	assert_contains "$stderr" "saved 5 packets"
	assert_eq "$(xxd -p out/packets.pcapng | tr -d '\n' | grep -o 08004500 | wc -l)" 5
}

test_each_type_of_program_gives_ethernet_frames() {
	local id

	for type in lwt socket flow_dissector; do
		id=$(fixture only /progs/types.bpf.o on_$type)
		records_ip "$id" "testrun run $id 5"
	done
	id=$(fixture only /progs/types.bpf.o on_cgroup_skb)
	records_ip "$id" "hook fire cgroup_skb $id 5"
}

test_a_netfilter_program() {
	local id

	needs_kernel 6.4 "netfilter programs"
	id=$(fixture adds netfilter 10)
	run perf-bpf capture -b "$id" -o out -c 5 -- perf-bpf bench -b "$id" --duration 1 -e run_time
	assert_contains "$stderr" "5 packets (NF_ACCEPT)"
	assert_contains "$(xxd -p out/packets.pcapng | tr -d '\n')" 08004500
}

test_an_extension_is_captured_and_not_the_program_that_it_extends() {
	local id target

	target=$(fixture only /progs/shapes.bpf.o with_functions)
	id=$(fixture replace /progs/shapes.bpf.o replacement "$target" replaceable)
	records_ip "$id" "testrun run $target 5"
	run perf-bpf capture -b "$target" -o other
	assert_status 255
	assert_contains "$stderr" "capture one of those: program $id (replacement)"
}

test_the_count_ends_it_exactly_on_any_number_of_cpus() {
	local id

	id=$(fixture adds xdp 10)
	start_capture -b "$id" -o out -c 3000
	testrun run "$id" 2500 0 &
	testrun run "$id" 2500 1
	end_capture
	wait
	assert_status 0
	assert_contains "$stderr" "saved 3,000 packets (XDP_PASS)"
	refute_contains "$stderr" warning
	wait_until has_no_own_progs
}

test_lost_packets_are_counted() {
	local id saved lost

	add_devices
	id=$(fixture adds tc 10)
	traffic attach ingress "$id" veth1
	start_capture -b "$id" -o out -c 100000
	kill -STOP "$session"
	traffic send veth0 12000 1 1500
	kill -CONT "$session"
	end_capture INT
	assert_status 0
	saved=$(echo "$stderr" | sed -n 's/.*saved \([0-9,]*\) packets.*/\1/p' | tr -d ,)
	lost=$(sed -n 's/.* .\([0-9]*\) of 12000 packets were lost.*/\1/p' out/suite.yaml)
	assert_eq "$((saved + lost))" 12000
	[ "$lost" -gt 0 ] || fail "the ring cannot hold them all"
}

test_a_signal_saves_what_there_is() {
	local id

	id=$(fixture adds tc 10)
	for signal in INT TERM; do
		start_capture -b "$id" -o "out$signal"
		testrun run "$id" 5
		end_capture $signal
		assert_status 0
		assert_contains "$stderr" "saved 5 packets"
		[ -s "out$signal/suite.yaml" ] || fail "there is no suite"
	done
	start_capture -b "$id" -o out
	end_capture INT
	assert_status 255
	assert_contains "$stderr" "no packet has entered"
	assert_nothing_is_left

	start_capture -b "$id" -o killed
	end_capture KILL
	wait_until has_no_links
}

test_it_ends_when_the_program_is_unloaded() {
	local id

	id=$(fixture adds xdp 10)
	start_capture -b "$id" -o out
	testrun run "$id" 5
	fixture unload "$id"
	end_capture
	assert_status 0
	assert_contains "$stderr" "has been unloaded"
	assert_contains "$stderr" "saved 5 packets"
}

test_a_full_disk_leaves_nothing() {
	local id

	id=$(fixture adds xdp 10)
	mkdir small
	mount -t tmpfs -o size=64k none small
	run perf-bpf capture -b "$id" -o small/out -- testrun run "$id" 5000
	ls -A small >left
	umount small
	assert_status 255
	assert_contains "$stderr" "No space left on device"
	assert_eq "$(cat left)" ""
	assert_nothing_is_left
}

test_a_program_without_btf_gets_its_state_saved() {
	run perf-bpf capture -b "$(fixture adds tc-nobtf 10)" -o out
	assert_status 0
	assert_contains "$stderr" "its state is saved alone: it has no BTF"
	assert_contains "$(cat out/suite.yaml)" "no packets were captured"
}

test_what_a_replay_would_get_wrong_is_a_doubt() {
	local id

	id=$(fixture only /progs/capture_state.bpf.o awkward)
	testrun run "$id" 1 1
	run perf-bpf capture -b "$id" -o out -- sh -c "testrun run $id 1 0; testrun run $id 2 1"
	assert_contains "$(cat out/suite.yaml)" "cpu: 1"
	assert_eq "$(cat out/seen_on_cpu.map)" "0 @ 1 = 1"
	assert_contains "$stderr" "the timers, lists or kernel pointers in timers cannot be saved"
	assert_eq "$(grep -c "replace with_a_long_nam-[0-9]* in the suite" out/suite.yaml)" 2
}

test_the_status_is_the_command_s() {
	local id

	id=$(fixture adds socket 10)
	run perf-bpf capture -b "$id" -o out -- sh -c "testrun run $id 1; exit 3"
	assert_status 3
	assert_contains "$(cat out/suite.yaml)" "the command failed with status 3"
	run perf-bpf capture -b "$id" -o ended -c 1 -- sh -c "testrun run $id 1; exec sleep 1000"
	assert_status 0
}

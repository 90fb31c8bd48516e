#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# bench on this machine. Nothing here depends on a time: verdicts tell what the programs were given.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

STATE=$PROGS/bench_state.bpf.o
FIELD=$PROGS/bench_field.bpf.o

# returns PROGRAM [OPTION...]: each verdict with its fraction of the runs.
returns() {
	returns_in "$STATE" "$@"
}

# returns_in OBJECT PROGRAM [OPTION...]
returns_in() {
	perf-bpf bench "$1" -j -o - -e run_time --duration 10 --prog "${@:2}" |
		jq -r '."run-cnt" as $runs | .verdicts | to_entries |
			map("\(.key)=\(.value / $runs)") | join(" ")'
}

# try ID [OPTION...]
try() {
	perf-bpf bench -e run_time --duration 1 -o /dev/null -b "$@"
}

# refuses STATUS TEXT ARGS...
refuses() {
	run "-$1" perf-bpf bench "${@:3}"
	contains "$output" "$2"
}

@test "the table has the cost of a run, its spread and the verdict" {
	run -0 --separate-stderr perf-bpf bench "$PROGS/xdp_filter.bpf.o"
	[[ -z $output ]]
	[[ $stderr =~ xdp_filter:\ [0-9,]+\ runs\ returned\ XDP_PASS ]]
	[[ $stderr =~ [0-9]\.[0-9]\ ns\ +run_time\ +\(\ \+-\ *[0-9.]+%\ \) ]]
	contains "$stderr" instructions
	lacks "$stderr" $'\r'
}

@test "JSON and CSV have stat's keys and columns" {
	perf-bpf bench "$PROGS/bench_ten.bpf.o" --prog raw_tp_adds -e run_time --duration 100 -j -o out --save saved
	grep '^{' out | jq -e '.source == "test-run" and ."prog-name" == "raw_tp_adds" and
		."prog-id" > 0 and ."per-run" > 0 and .variance >= 0 and
		(."counter-value" | tonumber) < ."raw-value"'
	jq -e '.programs.raw_tp_adds.events.run_time | (.exact | not) and (.samples | length) >= 6 and
		(.pace | length) == (.samples | length)' saved

	run -0 --separate-stderr perf-bpf bench "$STATE" --prog hop --duration 10 -e run_time,task-clock -x, -o -
	[[ ${lines[0]} =~ ^hop-[0-9]+,[0-9]+,ns,run_time,[0-9.]+%,[0-9]+,100.00,[0-9.]+,per\ run$ ]]
	[[ ${lines[1]} == hop-*,msec,task-clock,*,'ns per run' ]]
	contains "$stderr" "hop returned XDP_TX"
}

@test "the default packet is valid UDP, and every run sees it as it was" {
	[[ $(returns validate --prog hop | sort | xargs) == "XDP_PASS=1 XDP_TX=1" ]]
}

@test "--set reaches constants, data and zeroed variables" {
	[[ $(returns variables --set constant=7 --set initialised=0x20 --set zeroed=-1) == 73199=1 ]]
	refuses 255 "did you mean 'constant'" "$STATE" --set constnat=1
	refuses 255 "out of range" "$STATE" --set zeroed=65536
	refuses 129 "NAME=VALUE" "$STATE" --set zeroed
}

@test "captures of each link type give the same packets, and --map fills a map" {
	printf '\xef\xbb\xbf# drop these\r\n\r\nbe16:2 = 1\r\n be16:1=1 # too\r\nbe16:4 = 3' >ports
	for format in ether pcapng sll sll2 raw; do
		mkcapture $format 4 >capture
		[[ $(returns by_port --pcap capture --map bench_verdicts=ports) == \
			"XDP_DROP=0.5 XDP_PASS=0.25 XDP_TX=0.25" ]]
	done
	[[ ! -e /sys/fs/bpf/bench_verdicts ]]
}

@test "--data gives one frame, and a dump fills a map too" {
	mkcapture frame 1 >packet
	echo '[{"key": ["0x00", "0x01"], "values": [{"cpu": 0, "value": ["0x03", "0", "0", "0"]}]}]' >dump
	[[ $(returns by_port --data packet --map bench_verdicts=dump) == XDP_TX=1 ]]
}

@test "--map fills a program array" {
	echo '1 = second_stage' >stages
	[[ $(returns first_stage --map stages=stages) == XDP_TX=1 ]]
	echo '2 = second_stage' >stages
	refuses 255 "line 1: the map stages does not take it" "$STATE" --map stages=stages
	echo '1 = secnod_stage' >stages
	refuses 255 "did you mean 'second_stage'" "$STATE" --map stages=stages
}

@test "a ring buffer never fills" {
	[[ $(returns_in "$FIELD" to_ring) == XDP_PASS=1 ]]
}

@test "state that makes a run cheaper than it was meant to be is worth a warning" {
	run -0 returns first_stage
	contains "$output" "found slot 1 of stages empty"
	echo '1 = second_stage' >stages
	run -0 returns first_stage --map stages=stages
	lacks "$output" empty
	run -0 returns hop --set constant=1
	lacks "$output" "is empty"
	lacks "$output" "no effect"

	run -0 returns_in "$FIELD" to_perf --set folded=1
	contains "$output" "the perf event array samples is empty"
	contains "$output" "setting folded may have no effect"
	contains "$output" XDP_PASS=1

	seq -f '%g = 1' 1000 >flows
	run -0 --separate-stderr returns_in "$FIELD" count_flows --map flows=flows
	lost=$((1000 - ${output%=1}))
	if ((lost)); then
		contains "$stderr" "evicted $lost of the 1000 entries"
	else
		lacks "$stderr" evicted
	fi
}

@test "sections of any age are measured, and what cannot be is named" {
	run -0 perf-bpf bench "$FIELD" -e run_time --duration 1 --save saved
	jq -e '.programs | map_values(.verdicts | keys[0]) |
		.new_tc == "TC_ACT_SHOT" and .old_tc == "TC_ACT_SHOT" and .old_xdp == "XDP_DROP"' saved
	contains "$output" "homemade is left out"
	[[ $output =~ on_some_kernels(:\ [0-9,]+\ runs|\ is\ left\ out) ]]
}

@test "a netfilter program is told the packet's family" {
	grep -qa bpf_nf_link_attach /proc/kallsyms || skip "this kernel has no netfilter programs"
	run -0 perf-bpf bench "$FIELD" --prog only_ipv4 -e run_time --duration 1
	contains "$output" "returned NF_ACCEPT"
	{ head -c 12 /dev/zero && printf '\x86\xdd\x60' && head -c 39 /dev/zero; } >ipv6
	[[ $(returns_in "$FIELD" only_ipv4 --data ipv6) == NF_DROP=1 ]]
}

@test "a baseline of another state is a doubt, but not one that is spelt otherwise" {
	printf 'be16:1 = 1\nbe16:2 = 3\n' >ports
	printf 'hex:0002 = u32:3\nhex:0001 = 0x1\n' >same
	printf 'be16:1 = 1\nbe16:2 = 1\n' >other
	returns hop --set zeroed=16 --set constant=1 --map bench_verdicts=ports --save old
	run -0 returns hop --set constant=1 --set zeroed=0x10 --map bench_verdicts=same --baseline old
	lacks "$output" "the state was"
	run -0 returns hop --set constant=1 --set zeroed=16 --map bench_verdicts=other --baseline old
	contains "$output" "the state was not the same, with other values in: 2 map entries"
	run -0 returns hop --set constant=2 --set zeroed=16 --map bench_verdicts=ports --baseline old
	contains "$output" "the state was"
	run -0 returns hop --baseline old
	contains "$output" "is now 'as compiled'"
}

@test "a gate that does not pass leaves its baseline as it is" {
	hop=(perf-bpf bench "$STATE" --prog hop -e run_time --duration 1 --save saved)
	"${hop[@]}"
	cp saved before
	run -2 "${hop[@]}" --baseline ./saved --max-increase cycles=1%
	cmp saved before
	run -0 "${hop[@]}" --baseline ./saved --set zeroed=1
	run -1 cmp saved before
}

@test "every packet of a large capture is run, equally often" {
	mkcapture ether 40000 >capture
	echo 'be16:1 = 1' >ports
	[[ $(returns by_port --pcap capture --map bench_verdicts=ports) == "XDP_PASS=0.75 XDP_DROP=0.25" ]]
}

@test "-b measures a loaded program, and the help warns of its live maps" {
	id=$(fixture adds tc 100 "$(unique live)")
	perf-bpf bench -b "$id" --duration 10 -e run_time -j -o - |
		jq -e --arg name "$(unique live)" ".\"prog-id\" == $id"' and ."prog-name" == $name'
	contains "$(perf-bpf bench --help)" "live maps"
	refuses 129 "needs an object file" -b "$id" --emulate

	# Its ring buffer is for its own reader to empty.
	id=$(fixture only "$FIELD" to_ring)
	run -0 perf-bpf bench -b "$id" --duration 1 -e run_time
	contains "$output" "can flood its buffer ring"
	contains "$output" "runs returned XDP_DROP"
}

@test "-b refuses a program that can write to maps which are in use" {
	names=(reads by_{variable,helper,atomic,function,callback,buffer,tail_call,ring})
	mapfile -t ids < <(fixture load "$PROGS/bench_live.bpf.o" "${names[@]}" | xargs -n 1)
	export -f try
	try "${ids[1]}"
	# shellcheck disable=SC2016 # for the inner shell
	run -0 unshare --net bash -c 'traffic attach xdp "$1" lo
		for id; do try "$id" >>log 2>&1; printf "%s " $?; done
		traffic attach xdp "$8" lo
		try "$8"; try "$3"; try "$8" --force' - "${ids[@]}"
	[[ $output == "0 255 255 255 255 255 255 255 0 "* ]]
	contains "$(cat log)" "it shares the map table with program ${ids[0]}, which is attached to xdp"
	contains "$output" "(by_tail_call) could write to live maps: it is attached to xdp"
	contains "$output" "(by_helper) could write to live maps: it is called by program ${ids[7]}"

	# The program is held here, and attached in a namespace that only another process is in.
	# shellcheck disable=SC2016 # for the inner shell
	run -255 unshare --net bash -c 'traffic attach xdp "$1" lo
		nsenter --net="/proc/$2/ns/net" bash -c "try $1"; exit' - "${ids[2]}" $$
	contains "$output" "could write to live maps: it is attached to xdp"
	refuses 129 "--force needs -b" "$STATE" --force
}

@test "packets of any receive queue are run, and a program that asks for the queue has a doubt" {
	mkcapture ether 4 >plain
	editcap -a '2:ingress_ifindex=1 rx_queue_index=7' -a '3:rx_queue_index=2' \
		-a '4:ingress_ifindex=999999 rx_queue_index=1' plain packets
	echo 'be16:2 = 1' >ports
	run -0 --separate-stderr returns by_port --pcap packets --map bench_verdicts=ports
	[[ $output == "XDP_PASS=0.75 XDP_DROP=0.25" ]]
	lacks "$stderr" queue
	run -0 returns_in "$PROGS/bench_uneven.bpf.o" by_queue --pcap packets
	contains "$output" "there is no receive queue 7, so by_queue has run on queue 0"
	lacks "$output" "left out"
}

@test "on a hybrid CPU it takes the fastest kind of core, and saves which" {
	mapfile -t cpus < <(taskset -cp $$ | sed 's/.*: //' | grep -o '[0-9]*')
	((${#cpus[@]} > 1)) || skip "it takes two CPUs"
	kind_with() {
		PERF_BPF_SYSFS=$PWD/$1 "${@:2}" perf-bpf bench "$STATE" --prog hop -e run_time --duration 1 --save saved
		jq -r .environment.cpu saved
	}
	for pair in "cpu_core 1024 ${cpus[1]}" "cpu_atom 446 ${cpus[0]}"; do
		read -r pmu capacity cpu <<<"$pair"
		mkdir -p "intel/bus/event_source/devices/$pmu" "arm/devices/system/cpu/cpu$cpu"
		echo "$cpu" >"intel/bus/event_source/devices/$pmu/cpus"
		echo "$capacity" >"intel/bus/event_source/devices/$pmu/type"
		echo "$capacity" >"arm/devices/system/cpu/cpu$cpu/cpu_capacity"
	done
	[[ $(kind_with intel) == *", on cpu_core" ]]
	[[ $(kind_with intel taskset -c "${cpus[0]}") == *", on cpu_atom" ]]
	[[ $(kind_with arm) == *", on a core of capacity 1024" ]]
	[[ $(kind_with plain) != *", on "* ]]
}

@test "a terminal shows progress" {
	script -qec "TERM=xterm perf-bpf bench $STATE --prog hop -e run_time --duration 500" screen </dev/null
	grep -q '% hop' screen
}

@test "an interrupted benchmark saves nothing and passes no gate" {
	echo whole >saved
	perf-bpf bench "$STATE" --duration 600000 --save saved 2>log 3>&- &
	until holds_fd $! prog || ! kill -0 $!; do sleep 0.01; done
	kill -TERM $!
	wait $! || status=$?
	((status == 255))
	contains "$(cat log)" interrupted
	[[ $(cat saved) == whole ]]
}

@test "bad objects are refused, and the saved file stays whole" {
	echo whole >saved
	head -c 1000 "$STATE" >short.o
	refuses 255 "not a BPF object file" "$OUT/perf-bpf" --save saved
	refuses 255 "not a BPF object file" /dev/null --save saved
	refuses 255 "cannot open the object file" short.o --save saved
	refuses 255 "No such file" missing.o --save saved
	refuses 255 "the verifier rejects careless" "$PROGS/bench_rejected.bpf.o" --save saved
	contains "$output" "invalid access to packet"
	refuses 255 "map 'unsized': failed to create" "$PROGS/bench_unsized.bpf.o" --save saved
	contains "$output" "it has no max_entries"
	refuses 255 "did you mean 'hop'" "$STATE" --prog hpo --save saved
	refuses 255 "cannot test-run kprobe" "$PROGS/bench_ten.bpf.o" --prog a_kprobe --save saved
	[[ $(cat saved) == whole && $(echo saved*) == saved ]]
}

@test "bad packets are refused" {
	mkcapture ether 10 | head -c -5 >short.pcap
	mkcapture ether 0 >empty.pcap
	truncate -s 70000 long
	refuses 255 "cut short or damaged after 9 packets" "$STATE" --pcap short.pcap
	refuses 255 "has no packets" "$STATE" --pcap empty.pcap
	refuses 255 "not a whole pcap" "$STATE" --pcap long
	refuses 255 "give it with --pcap" "$STATE" --data short.pcap
	refuses 255 "the limit is 65549 bytes" "$STATE" --data long
	refuses 255 "less than an Ethernet header" "$STATE" --data /dev/null
	head -c 64 /dev/zero >not-ip
	refuses 255 "refuses to run it" "$PROGS/bench_ten.bpf.o" --prog lookup_adds --data not-ip
}

@test "mistakes are found before anything is measured" {
	refuses 129 "one object file"
	refuses 129 "need --emulate" "$STATE" --kernel vmlinuz
	refuses 129 "cannot count branches" "$STATE" --emulate -e branches
	refuses 129 "needs --baseline" "$STATE" --max-increase run_time=1%
	refuses 2 "No such file" "$STATE" --baseline missing
	refuses 255 "cannot write" "$STATE" --save no/such/directory
}

@test "without permission it points to --emulate" {
	object=$(mktemp /tmp/perf-bpf-test.XXXXXX)
	install -m 644 "$PROGS/xdp_filter.bpf.o" "$object"
	run as_nobody perf-bpf bench "$object"
	rm "$object"
	((status == 255))
	contains "$output" "add --emulate"
}

@test "stat --save keeps programs apart, with a sample for each repeat" {
	a=$(fixture adds tc 100 "$(unique one)") b=$(fixture adds tc 100 "$(unique one)")
	c=$(fixture adds tc 100 "$(unique idle)")
	perf-bpf stat -b "$a,$b,$c" -e run_time -r 5 --save saved -- \
		sh -c "testrun run $a 100; testrun run $b 20"
	jq -e --arg one "$(unique one)" --arg idle "$(unique idle)" '
		.environment.source == "run-stats" and (.programs | length) == 2 and
		.programs[$one].runs == 600 and .programs[$idle].runs == 0 and
		(.programs[$one].events.run_time.samples | length) == 5' saved

	run -2 perf-bpf stat -b "$a,$c" -e run_time --baseline saved --max-increase run_time=10% -- true
	contains "$output" "$(unique one): run_time: CANNOT JUDGE (did not run)"
	run -7 perf-bpf stat -b "$a" -e run_time --baseline saved -- sh -c 'exit 7'
	run -129 perf-bpf stat --save saved -- true
}

#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# bench --emulate. The programs are of known cost, so each figure has one right value.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

TEN='{"cgroup_adds":10,"dissector_adds":30,"lookup_adds":40,"lwt_adds":20,"raw_tp_adds":5000,'
TEN+='"socket_adds":1,"syscall_adds":50,"tc_adds":100,"xdp_adds":600,"xdp_empty":0}'

kernel() {
	echo "$("$TOP/scripts/fetch" kernel "${2:-${OUT##*/}}" "$1")/kernel"
}

# emulate KERNEL ARGS...: with all the time that a busy machine may need.
emulate() {
	perf-bpf bench --emulate --timeout 900 --kernel "$(kernel "$1")" "${@:2}"
}

# The sum makes jq 1.7 print 600.0 as 600, as 1.6 does.
costs() {
	jq -Sc '.programs | map_values(.events.instructions | select(.exact) | ."per-run" + 0)' "$1"
}

# fake_qemu SCRIPT
fake_qemu() {
	mkdir -p bin
	printf '#!/bin/sh\n%s\n' "$1" >"bin/qemu-system-$(uname -m)"
	chmod +x bin/*
	PATH=$PWD/bin:$PATH
}

teardown() {
	[[ -z ${open-} ]] || rm -rf "$open"
}

@test "it is exact for every type, the same each time, and needs no privilege" {
	open=$(mktemp -d /tmp/perf-bpf-test.XXXXXX)
	cp "$(kernel 6.12)" "$PROGS/bench_ten.bpf.o" "$open"
	chmod -R a+rwX "$open"
	run -0 as_nobody perf-bpf bench --emulate --timeout 900 --kernel "$open/kernel" \
		"$open/bench_ten.bpf.o" --save "$open/old"
	contains "$output" "a_kprobe is left out: the kernel cannot test-run kprobe programs"
	contains "$output" "an_fentry is left out"
	contains "$(cat "$open/old")" "'perf-bpf stat --emulate' counts a program in use"
	contains "$output" "tc_adds: 2,048 runs returned TC_ACT_SHOT"
	[[ $(costs "$open/old") == "$TEN" ]]

	run -1 --separate-stderr emulate 6.12 "$PROGS/bench_ten_slower.bpf.o" -j -o - --save new \
		--baseline "$open/old" --max-increase instructions=1%
	contains "$stderr" "xdp_adds: instructions went from 600.0 to 609.0 a run (+9.0, +1.50%"
	jq -se 'length == 20 and all(.source == "emulated" and .variance == 0 and
		(.estimated // false) == (.event == "cycles"))' <<<"$output"
	[[ $(costs new) == "${TEN/600/609}" ]]
}

@test "the demo program passes its gate, against a baseline from this run" {
	for i in $(seq 200); do echo "10.$i.0.0/16 = 1"; done >blocked
	for i in $(seq 900); do echo "$i = 0"; done >ports
	state=(--map blocked=blocked --map by_port=ports)
	emulate 6.12 "$PROGS/xdp_filter.bpf.o" "${state[@]}" --save old

	# Whatever else differs, and with it the guest's random numbers, must not reach the figure.
	cp "$PROGS/xdp_filter.bpf.o" another-name.o
	tac ports | sed 's/$/\r/' >stroperehto
	emulate 6.12 another-name.o --map by_port=stroperehto --map blocked=blocked --save new \
		--baseline old --max-increase instructions=0
	cmp old new
	jq -e '.programs.xdp_filter.events.instructions | .exact and ."per-run" > 100' new
}

@test "cost that varies by run or packet, tail calls and long runs are all counted" {
	mkcapture ether 4 >capture
	echo '1 = second_stage' >stages
	# shellcheck disable=SC2046 # many words
	run -0 emulate 6.1 "$PROGS/bench_state.bpf.o" --pcap capture --map stages=stages -e instructions --save saved \
		$(printf -- '--prog %s ' binary_{64,1088} decimal_{64,264} {port,ring}_{100,500} \
			loop_{100,101,900} first_stage)
	contains "$output" "runs of loop_900 outlast"
	lacks "$output" "runs of loop_10"
	lacks "$output" "the first pass of ring"
	jq -e '.programs | map_values(.events.instructions."per-run") |
		(.binary_1088 - .binary_64 - 1 | fabs) < 0.00001 and
		(.decimal_264 - .decimal_64 - 1 | fabs) < 0.00001 and .port_500 - .port_100 == 100 and
		.ring_500 - .ring_100 == 400 and .ring_100 < 500 and
		.loop_101 - .loop_100 == 10000 and (.loop_900 - .loop_100 - 8000000 | fabs) < 4000 and
		.first_stage > 1000 and .first_stage < 1050' saved
	jq -e '.programs | .binary_64.events.instructions.exact and .decimal_64.events.instructions.exact' saved
	# Each run of the first writes one variable, and the others write none.
	jq -e '.programs | [.binary_64, .port_100, .loop_900] | map(.contention | round) == [1, 0, 0]' saved
}

@test "uneven runs: a costly packet, a rare long run, several queues, and a map that needs memory" {
	mkcapture ether 4 >plain
	editcap -a '1:ingress_ifindex=2' -a '2:ingress_ifindex=2 rx_queue_index=7' \
		-a '3:ingress_ifindex=2 rx_queue_index=1' -a '4:ingress_ifindex=3 rx_queue_index=2' plain queues
	# The map and the copy that puts it back do not fit into the smallest guest, of 512 MiB.
	cat >suite.yaml <<-EOF
		map-size: {ballast: 260}
		scenarios:
		  budget: {prog: port_200, packet: {dport: 0..9}, max: instructions=1000000}
		  queues: {prog: by_queue, pcap: queues}
		  rare: {prog: sweep_600, packet: {dport: 1..512}}
	EOF
	run -1 emulate 6.12 "$PROGS/bench_uneven.bpf.o" --suite suite.yaml -e instructions --save saved
	contains "$output" "over the budget"
	jq -e '.scenarios | map_values(.programs[]) |
		.budget.events.instructions."per-run" < 210000 and .budget.packets."most-expensive"[0][0] == 2 and
		.queues.verdicts.XDP_TX == 3 * .queues.verdicts.XDP_PASS and .queues.doubts == null and
		(.rare.events.instructions."per-run" * 1024 / 6000000 - 1 | fabs) < 0.01' saved
}

@test "cold runs on an LRU map have one figure, whatever has run or was traced before" {
	cat >suite.yaml <<-EOF
		prog: track
		cold: true
		packet: {dport: 1..130}
		scenarios: {first: {}, second: {}}
	EOF
	emulate 6.12 "$PROGS/bench_uneven.bpf.o" --suite suite.yaml --scenario second --save plain
	run -0 emulate 6.12 "$PROGS/bench_uneven.bpf.o" --suite suite.yaml --save profiled --profile
	lacks "$output" warning
	jq -se '[.[].scenarios[].programs] | length == 3 and (unique | length) == 1' plain profiled
}

@test "it is exact on arm64" {
	[[ $OUT == */amd64 ]] || skip "the other tests are on arm64"
	PERF_BPF_GUEST_PROGRAM=$TOP/build/arm64/perf-bpf perf-bpf bench --emulate --timeout 900 \
		--kernel "$(kernel 6.12 arm64)" "$PROGS/bench_ten.bpf.o" --save saved
	[[ $(costs saved) == "$TEN" ]]
	jq -e '.environment.arch == "aarch64"' saved
}

@test "the guest's verifier is heard" {
	run -255 emulate 6.1 "$PROGS/bench_rejected.bpf.o"
	contains "$output" "too_new is left out: this kernel does not have its type"
	contains "$output" "the verifier rejects careless"
	contains "$output" "invalid access to packet"
}

@test "a missing QEMU or a wrong kernel is named" {
	image=$(kernel 6.12)
	run -255 env PATH=/nowhere "$OUT/perf-bpf" bench --emulate --kernel "$image" "$PROGS/xdp_filter.bpf.o"
	contains "$output" "needs QEMU"
	run -255 perf-bpf bench --emulate --kernel "$PROGS/xdp_filter.bpf.o" "$PROGS/xdp_filter.bpf.o"
	contains "$output" "is not a Linux kernel"
}

@test "without --kernel it looks in /boot, or says how to get an image" {
	image=$(kernel 6.12)
	fake_qemu 'echo "$@" >arguments'
	# shellcheck disable=SC2016 # for the inner shell
	run -0 unshare --mount sh -c 'mount -t tmpfs none /boot || exit
		perf-bpf bench --emulate "$1"
		for version in 5.9 5.10; do ln -s "$0" /boot/vmlinuz-$version; done
		: >/boot/vmlinuz-9.9
		perf-bpf bench --emulate "$1" || true' "$image" "$PROGS/xdp_filter.bpf.o"
	contains "$output" "/boot has no image"
	contains "$output" "apt-get download"
	contains "$(cat arguments)" "-kernel /boot/vmlinuz-5.10 "
}

@test "a guest that hangs or dies is an error, and nothing is lost or left" {
	image=$(kernel 6.12)
	echo whole >saved
	fake_qemu 'echo $$ >pid; exec sleep 1000'
	run -255 perf-bpf bench --emulate --kernel "$image" --timeout 1 "$PROGS/xdp_filter.bpf.o" --save saved
	contains "$output" "has not answered for 1 s"
	[[ ! -s pid || ! -e /proc/$(cat pid) ]]

	fake_qemu 'while :; do :; done'
	run -255 perf-bpf bench --emulate --kernel "$image" --timeout 1 "$PROGS/xdp_filter.bpf.o" --save saved
	contains "$output" "has not answered for 1 s"

	fake_qemu 'echo Kernel panic'
	run -255 perf-bpf bench --emulate --kernel "$image" "$PROGS/xdp_filter.bpf.o" --save saved
	contains "$output" "guest: Kernel panic"
	[[ $(cat saved) == whole ]]
}

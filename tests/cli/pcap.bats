#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# Captures as other tools write them.

# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# replay FILE: the verdicts of a program that drops one in four of mkcapture's packets.
replay() {
	echo 'be16:1 = 1' >ports
	perf-bpf bench "$PROGS/bench_state.bpf.o" --prog by_port --map bench_verdicts=ports \
		--pcap "$1" --duration 1 -e run_time -j -o - |
		jq -r '."run-cnt" as $runs | .verdicts | to_entries |
			map("\(.key)=\(.value / $runs)") | join(" ")'
}

@test "a merged capture may have interfaces of several link types" {
	mkcapture ether 1 >ether.pcap
	mkcapture raw 4 >raw.pcap
	mkcapture sll2 3 >any.pcap
	mergecap -a -w merged ether.pcap raw.pcap any.pcap
	[[ $(replay merged) == "XDP_PASS=0.625 XDP_DROP=0.375" ]]
}

@test "packets of a link type without IP are left out, which is a doubt" {
	mkcapture ether 4 >ether.pcap
	editcap -T usb-linux ether.pcap usb
	mergecap -a -w merged usb ether.pcap
	[[ $(replay merged) == "XDP_PASS=0.75 XDP_DROP=0.25" ]]
	run -2 perf-bpf bench "$PROGS/bench_typed.bpf.o" --prog length --pcap merged --duration 1 \
		-e run_time --max verified_insns=100 --allow drift
	contains "$output" "4 of the 8 packets of 'merged' are left out"
	run replay usb
	contains "$output" "has link type 189, which cannot be made into Ethernet"
}

@test "a packet that Wireshark finds behind a link's header is the one that runs" {
	ip=$(mkcapture frame 1 | tail -c 32 | od -An -v -tx1 | xargs)
	zeroes() { printf '00 %.0s' $(seq "$1"); }
	while read -r type header; do
		echo "0000 $header $ip" | text2pcap -q -F pcap -l "$type" - "$type.pcap"
	done <<-EOF
		9 ff 03 00 21
		50 ff 03 00 21
		51 11 00 00 01 00 22 00 21
		204 ff 03 00 21
		239 02 00 00 00 08 00 01 00 08 00 01 00 24 00 09 00
		242 $(zeroes 40) 08 00 00 00
	EOF
	mergecap -a -w merged ./*.pcap
	[[ $(tshark -r merged -T fields -e udp.dstport | xargs) == "1 1 1 1 1 1" ]]
	[[ $(replay merged) == "XDP_DROP=1" ]]
	perf-bpf bench "$PROGS/bench_typed.bpf.o" --prog length --pcap merged --duration 1 -e run_time \
		--expect 46 --strict --allow drift
}

@test "rotated files may be empty, compressed and joined" {
	mkcapture ether 1 >first
	mkcapture ether 0 >second
	mkcapture raw 3 | editcap -F nsecpcap - third
	mkcapture pcapng 4 >fourth
	cat first second third fourth >joined
	[[ $(replay joined) == "XDP_PASS=0.625 XDP_DROP=0.375" ]]
	gzip -k first second third fourth
	cat first.gz second third fourth.gz >joined
	[[ $(replay joined) == "XDP_PASS=0.625 XDP_DROP=0.375" ]]
	cat first.gz second.gz third.gz fourth.gz >joined
	[[ $(replay joined) == "XDP_PASS=0.625 XDP_DROP=0.375" ]]
	[[ $(replay <(cat joined)) == "XDP_PASS=0.625 XDP_DROP=0.375" ]]
	head -c -4 joined >short
	run replay short
	contains "$output" "cut short or damaged after 8 packets"
}

@test "a comment may hold notes, but no bad value" {
	mkcapture ether 4 >plain
	editcap -a '2:see ticket=7, mark=0x10' plain noted
	[[ $(replay noted) == "XDP_PASS=0.75 XDP_DROP=0.25" ]]
	editcap -a '3:mark=4294967296' plain bad
	run replay bad
	contains "$output" "'bad', packet 3: '4294967296' is no value for mark"
}

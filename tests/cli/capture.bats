#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# The files that capture writes, as other tools read them and as bench replays them. One guest, in
# which a nanosecond is an instruction, captures the programs and also measures them live.

# shellcheck disable=SC2016 # the guest's shell and jq expand their own variables
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

DATAPATH=$PROGS/capture_datapath.bpf.o
CHANGED=$PROGS/capture_datapath_changed.bpf.o
TYPED=$PROGS/bench_typed.bpf.o
STATE=$PROGS/capture_state.bpf.o
LIVE=$BATS_FILE_TMPDIR

setup_file() {
	"$TOP/scripts/vm" --kernel 6.1 --icount --module veth --module sch_ingress --module cls_bpf \
		--copy "$TOP/tests/guest/helpers:/tests/" sh -euc '
		. /tests/helpers/progs.sh
		. /tests/helpers/capture.sh
		mkdir out

		# Half of the flows are known at the start. The guest is up for longer than a flow lasts.
		with_traffic() {
			id=$(datapath "$1" "$2")
			shift 2
			traffic attach xdp "$id" veth1
			traffic send veth0 500 500
			perf-bpf "$@" -b "$id" -- traffic send veth0 2000 1000
		}
		add_devices
		sleep 20
		for prog in tracker chain; do
			with_traffic capture_datapath $prog capture -o out/$prog
			with_traffic capture_datapath $prog stat -e run_time -j -o out/$prog.old
			with_traffic capture_datapath_changed $prog stat -e run_time -j -o out/$prog.new
		done

		remove_devices
		add_devices 9000
		set -- $(fixture load /progs/capture_datapath.bpf.o by_mark with_frags)
		traffic attach xdp "$2" veth1
		perf-bpf capture -b "$2" -o out/frags -- traffic send veth0 3 3 9000
		perf-bpf capture -b "$2" -o out/short --snaplen 54 -- traffic send veth0 3 3 9000
		traffic attach egress "$1" veth0
		perf-bpf capture -b "$1" -o out/marks -- sh -c "traffic send veth0 1 1 1000 7 3; traffic send veth0 3 3 64 7 2"

		set -- $(fixture load /progs/capture_state.bpf.o fill check forward)
		testrun run "$1" 1
		perf-bpf capture -b "$2" -o out/state -- testrun run "$2" 10
		traffic port "$3" ports 2 veth0
		perf-bpf capture -b "$3" -o out/forward -- testrun run "$3" 1

		for prog in for_us by_vlan; do
			remove_devices
			add_devices
			id=$(fixture load /progs/bench_typed.bpf.o $prog)
			traffic attach ingress "$id" veth1
			perf-bpf capture -b "$id" -o out/$prog -- traffic tagged veth0 2
		done
		tar -C out -c .' | tar -C "$LIVE" -x
}

# emulate KERNEL ARGS...: saves the results in saved.json.
emulate() {
	perf-bpf bench --emulate --timeout 900 --save saved.json \
		--kernel "$("$TOP/scripts/fetch" kernel "${OUT##*/}" "$1")/kernel" "${@:2}"
}

natively() {
	perf-bpf bench --duration 1 -e run_time --save saved.json "$@"
}

# saved FILTER: a part of the result.
saved() {
	jq -rc ".scenarios.captured.programs[] | $1" saved.json
}

cost() { saved '.events.instructions."per-run"'; }
shares() { saved '.runs as $runs | .verdicts | map_values(. / $runs)'; }
live_cost() { jq 'select(.event == "run_time") | ."per-run"' "$LIVE/$1"; }

# replays_as_live PROGRAM: before and after a change that is only on the path of a new flow.
replays_as_live() {
	local old new live_old live_new

	live_old=$(live_cost "$1.old") live_new=$(live_cost "$1.new")
	emulate 6.1 "$DATAPATH" --suite "$LIVE/$1/suite.yaml"
	old=$(cost)
	mv saved.json old.json
	run -1 emulate 6.1 "$CHANGED" --suite "$LIVE/$1/suite.yaml" --baseline old.json
	new=$(cost)
	echo "live: $live_old, then $live_new; replayed: $old, then $new"
	[[ $(saved .verdicts) == '{"XDP_PASS":1344,"XDP_DROP":531,"XDP_ABORTED":125}' ]]
	[[ $(saved .doubts) == null ]]
	holds "($old - $live_old) ^ 2 < (0.02 * $live_old) ^ 2"
	holds "($new - $old - ($live_new - $live_old)) ^ 2 < (0.02 * $live_old) ^ 2"
	# 531 of the 2,000 packets take the 2,000 more instructions.
	holds "($new - $old - 531) ^ 2 < (0.02 * $live_old) ^ 2"
}

# fields DIR FIELD...: of each packet, as Wireshark reads them.
fields() {
	local dir=$1 field options=()

	for field in "${@:2}"; do
		options+=(-e "$field")
	done
	tshark -n -r "$LIVE/$dir/packets.pcapng" -T fields -E separator=' ' "${options[@]}" 2>/dev/null
}

@test "a connection tracker replays as it ran live, also with another layout of its key" {
	replays_as_live tracker
}

@test "a chain of tail calls replays as it ran live" {
	replays_as_live chain
}

@test "state of every kind comes back, and without it the verdicts differ" {
	natively "$STATE" --suite "$LIVE/state/suite.yaml"
	[[ $(shares) == '{"XDP_PASS":1}' ]]
	grep -qxF '"be16:443" = {phase: OPEN, balance: -2, low: 1, high: 17, name: web-1, v4: 10.0.0.1, peer: {mac: "02:00:00:00:00:09", weights: [0, 7]}}' \
		"$LIVE/state/records_by_port_v4.map"
	cp -r "$LIVE/state" edited
	sed -i '/routes/d' edited/suite.yaml
	run natively "$STATE" --suite edited/suite.yaml
	contains "$output" "[replay]"
}

@test "each packet is replayed with its mark and priority" {
	natively "$DATAPATH" --suite "$LIVE/marks/suite.yaml"
	[[ $(shares) == '{"TC_ACT_SHOT":0.75,"TC_ACT_OK":0.25}' ]]
}

@test "a packet's device is created in the guest; without it, a program that asks has a doubt" {
	mkcapture raw 1 >plain
	editcap -a '1:ifindex=888888 ingress_ifindex=999999 rx_queue_index=5' plain packets
	emulate 6.12 "$DATAPATH" --prog by_device --prog by_type --pcap packets
	[[ $(jq -c '.programs | map([(.verdicts | keys), .doubts])' saved.json) == '[[["XDP_TX"],null],[["TC_ACT_OK"],null]]' ]]
	run natively "$DATAPATH" --prog by_device --prog tracker --pcap packets
	contains "$output" "there is no device 999999, so by_device has run on device 1"
	lacks "$output" "so tracker has run"
	echo '17 = by_device' >stages
	run natively "$DATAPATH" --prog chain --pcap packets --map stages=stages
	contains "$output" "so chain has run on device 1"
	run natively "$DATAPATH" --prog by_egress_device --prog by_type --prog by_mark --ctx ifindex=999999
	contains "$output" "so by_egress_device has run on device 1"
	contains "$output" "so by_type has run on device 1"
	lacks "$output" "so by_mark has run"
}

@test "a packet for another host stays one, and a VLAN tag that is lost is a doubt" {
	emulate 6.12 "$TYPED" --suite "$LIVE/for_us/suite.yaml"
	[[ $(shares) == '{"200":1}' && $(saved .doubts) == null ]]
	natively "$TYPED" --suite "$LIVE/by_vlan/suite.yaml"
	contains "$(saved .doubts)" "2 of the 2 packets have one"
}

@test "built packets are for this host on any device, or else that is a doubt" {
	cat >suite.yaml <<-'EOF'
		prog: for_us
		scenarios:
		  a: {packet: {dport: 80}, ctx: {ifindex: 5}, expect: 100}
		  b: {ctx: {ifindex: 5}}
	EOF
	emulate 6.12 "$TYPED" --suite suite.yaml
	jq -e '.scenarios | map(.programs.for_us.doubts | length) == [0, 1]' saved.json
}

@test "a CPU's own values come back" {
	cpu=$(taskset -pc $$ | sed 's/.*[ ,-]//')
	mapfile -t ids < <(fixture load "$STATE" fill check_cpu)
	testrun run "${ids[0]}" 1 "$cpu"
	mkcapture ether 1 >packets
	perf-bpf capture -b "${ids[1]}" -o out --pcap packets
	sed -i "/^doubts:/,\$d; s/^clock:.*/cpu: $cpu/" out/suite.yaml
	natively "$STATE" --suite out/suite.yaml
	[[ $(shares) == '{"XDP_PASS":1}' ]]
}

@test "a redirect finds a device in its map" {
	natively "$STATE" --suite "$LIVE/forward/suite.yaml"
	[[ $(shares) == '{"XDP_REDIRECT":1}' ]]
}

@test "every prefix of a trie is saved" {
	id=$(fixture only "$STATE" add_route)
	testrun run "$id" 3000
	mkcapture ether 1 >packets
	perf-bpf capture -b "$id" -o out --pcap packets
	holds "$(wc -l <out/routes.map) > 1000"
	grep -x "  add_route.nr_added: $(wc -l <out/routes.map)" out/suite.yaml
}

@test "inner maps keep their sizes, and one that has a name stays that map" {
	id=$(fixture only "$STATE" check_inner)
	traffic inner "$id" outer 1 100
	mkcapture ether 1 >packets
	perf-bpf capture -b "$id" -o out --pcap packets
	natively "$STATE" --suite out/suite.yaml
	[[ $(shares) == '{"XDP_PASS":1}' ]]
}

@test "packets are saved as they came in, dropped ones too, with their devices and verdicts" {
	device=ingress_ifindex=3
	[[ $(fields tracker frame.interface_name ip.ttl frame.comment | LC_ALL=C sort | uniq -c | xargs) == \
		"125 veth1 $device verdict=XDP_ABORTED 531 veth1 64 $device verdict=XDP_DROP 1344 veth1 64 $device verdict=XDP_PASS" ]]
	[[ $(tcpdump -n -r - tcp <"$LIVE/tracker/packets.pcapng" 2>/dev/null | wc -l) == 626 ]]
	[[ $(stat -c %a "$LIVE/tracker" "$LIVE/tracker/suite.yaml" | xargs) == "700 600" ]]
}

@test "a packet that lies in pages is saved whole, unless --snaplen cuts it" {
	payload=$(awk 'BEGIN { for (i = 0; i < 9000 - 42; i++) printf "%02x", i % 251 }')
	[[ $(fields frags frame.cap_len udp.payload | sed -n 2p) == "9000 $payload" ]]
	natively "$DATAPATH" --suite "$LIVE/frags/suite.yaml"
	[[ $(shares) == '{"XDP_DROP":1}' ]]
	[[ $(fields short frame.cap_len frame.len | uniq) == "54 9000" ]]
	natively "$DATAPATH" --suite "$LIVE/short/suite.yaml"
	contains "$(saved .doubts)" "3 of the 3 packets were captured only in part"
}

@test "a directory that is not empty is left alone, and an empty one is left as it was" {
	id=$(fixture adds xdp 1)
	mkdir -m 755 used empty
	echo mine >used/suite.yaml
	mkcapture ether 4 >packets
	run -255 perf-bpf capture -b "$id" -o used --pcap packets
	contains "$output" "'used' is not empty"
	run -255 perf-bpf capture -b "$id" -o packets --pcap packets
	contains "$output" "Not a directory"
	run -255 perf-bpf capture -b "$id" -o empty --pcap missing
	[[ $(cat used/*) == mine && -z $(ls -A empty) ]]
	[[ $(stat -c %a used empty | xargs) == "755 755" ]]

	mkcapture ether 100 >packets
	run -255 sh -c "ulimit -f 1; perf-bpf capture -b $id -o new --pcap packets"
	contains "$output" "File too large"
	[[ ! -e new ]]
}

@test "a signal while the maps are copied leaves nothing" {
	id=$(fixture only "$STATE" check)
	mkcapture ether 1 >packets
	run -255 env --block-signal=TERM bash -c "kill -TERM \$\$; exec perf-bpf capture -b $id -o out --pcap packets"
	contains "$output" "interrupted before the first packet"
	[[ ! -e out ]]
}

@test "it takes one program, and one that takes a packet" {
	fixture adds tc 1 "$(unique twin)" 2 >/dev/null
	run -255 perf-bpf capture -b "$(unique twin)" -o out
	contains "$output" "matches 2 programs"
	run -255 perf-bpf capture -b "$(fixture adds raw_tp 1)" -o out
	contains "$output" "takes no packet"
	run -129 perf-bpf capture -o out
	[[ ! -e out ]]
}

@test "what cannot be saved is named, and stays where it is" {
	id=$(fixture only "$STATE" enqueue)
	mkcapture ether 4 >packets
	run -0 perf-bpf capture -b "$id" -o before --pcap packets
	lacks "$output" backlog
	testrun run "$id" 1
	for dir in first second; do
		run -0 perf-bpf capture -b "$id" -o $dir --pcap packets
		grep -q "backlog is a map of type queue, whose contents cannot be saved" $dir/suite.yaml
	done
}

@test "--skip-map keeps maps and variables out of the files, which is a doubt" {
	mapfile -t ids < <(fixture load "$STATE" fill check)
	testrun run "${ids[0]}" 1
	mkcapture ether 1 >packets
	run -255 perf-bpf capture -b "${ids[1]}" -o out --pcap packets --skip-map rootes
	[[ $output == *"'rootes' matches no map"*routes* && ! -e out ]]

	run -0 perf-bpf capture -b "${ids[1]}" -o out --pcap packets --skip-map 'records_*' --skip-map '*.bss' --skip-map outer
	contains "${lines[-1]}" "hold the packets, and any secrets"
	[[ $(cd out && echo *.map) == "routes.map sparse.map" ]]
	run -1 grep -r -e web-1 -e chosen out
	natively "$STATE" --suite out/suite.yaml
	[[ $(saved '.doubts | map(select(contains("--skip-map"))) | length') == 4 ]]
}

@test "a large map is named before it is copied, and a terminal shows the progress" {
	id=$(fixture only "$PROGS/capture_vast.bpf.o" set_last)
	testrun run "$id" 1
	mkcapture ether 1 >packets
	run -0 env TERM=xterm script -qec "perf-bpf capture -b $id -o out --pcap packets" /dev/null
	[[ $output == *"4,000,000 slots; --skip-map vast"*"% vast"* ]]
	[[ $(cat out/vast.map) == "3999999 = 7" ]]
}

# compare_layouts: replays out/ on the base and on the change, with a limit that any time passes.
compare_layouts() {
	for object in capture_layout capture_layout_changed; do
		natively "$PROGS/$object.bpf.o" --suite out/suite.yaml
		[[ $(shares) == '{"XDP_PASS":1}' ]]
		mv saved.json $object.json
	done
	run perf-bpf diff capture_layout.json capture_layout_changed.json --max-increase run_time=1000000
}

@test "entries with dirty padding follow a new layout, and a new default is a doubt" {
	mapfile -t ids < <(fixture load "$PROGS/capture_layout.bpf.o" fill check)
	testrun run "${ids[0]}" 1
	mkcapture ether 1 >packets
	perf-bpf capture -b "${ids[1]}" -o out --pcap packets
	grep -qxF '{narrow: 1, wide: 2} = {narrow: 3, wide: 4, (padding): [170, 170, 170]}' out/pairs.map
	sed -i '/^doubts:/,$d' out/suite.yaml
	compare_layouts
	[[ $status == 2 && $output == *rounds*"[unlike]"* ]]

	# This is what a loader that sets the variable leaves.
	sed -i 's/rounds: 1$/rounds: 5/' out/suite.yaml
	compare_layouts
	lacks "$output" "[unlike]"
}

@test "a capture with whole entries in hexadecimal and no limit, as older ones are, replays" {
	mkcapture ether 1 >packets
	printf '%s\n' '{narrow: 1, wide: 2} = "hex:03aaaaaa04000000"' '"hex:0155555502000000" = {narrow: 5, wide: 6}' >pairs.map
	cat >suite.yaml <<-'EOF'
		version: 1
		optional: true
		clock: 5161843072
		scenarios:
		  captured: {prog: check, pcap: packets, cold: true}
		map:
		  pairs: pairs.map
		set:
		  rounds: 1
	EOF
	natively "$PROGS/capture_layout.bpf.o" --suite suite.yaml
	[[ $(shares) == '{"XDP_PASS":1}' ]]
}

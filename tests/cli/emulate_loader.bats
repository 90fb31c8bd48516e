#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# bench --emulate with a command that prepares the guest.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

emulate() {
	perf-bpf bench --emulate --guest-timeout 900 \
		--kernel "$("$TOP/scripts/fetch" kernel "${OUT##*/}" 6.12)/kernel" "$@"
}

# cost FILE SCENARIO PROGRAM
cost() {
	jq -e --arg scenario "$2" --arg prog "$3" \
		'.scenarios[$scenario].programs[$prog].events.instructions."per-run"' "$1"
}

@test "a suite gates what a loader like Aya's has loaded, and names the line" {
	cat >suite.yaml <<-'END'
		max-increase: instructions=1%
		scenarios:
		  as-loaded: {prog: firewall, expect: XDP_DROP}
		  allowed: {map: {BLOCKED_BY_THE_LOADER: [{key: 0, value: 2}]}, expect: XDP_PASS}
	END
	emulate --suite suite.yaml --save old --ready Ctrl-C -- legacy "$PROGS/loader_legacy.bpf.o"
	run -1 emulate --suite suite.yaml --baseline old --save new -b firewall --ready Ctrl-C -- \
		legacy "$PROGS/loader_legacy_changed.bpf.o"
	holds "$(cost new as-loaded firewall) - $(cost old as-loaded firewall) == 40"
	contains "$output" "loader_legacy.bpf.c:$(grep -n 'the slow line' "$TOP/tests/progs/loader_legacy.bpf.c" | cut -d: -f1)"
	contains "$output" "(estimated)"
	lacks "$output" warning
}

@test "the maps and variables of loaded programs take typed values, and are put back" {
	cat >suite.yaml <<-'END'
		prog: a_program_with_a_long_name
		scenarios:
		  a-found:
		    map: {a_table_with_a_long_name: [{key: 7, value: {words: [0, 9, 0]}}]}
		    expect: XDP_TX
		  b-warm: {set: {runs: 1, verdict: 4}, expect: XDP_REDIRECT}
		  c-cold: {cold: true, expect: XDP_DROP}
	END
	run -0 emulate --suite suite.yaml -e instructions,jit_bytes --strict --save saved -- \
		fixture load "$PROGS/loader_state.bpf.o" a_program_with_a_long_name
	holds "$(cost saved c-cold a_program_with_a_long_name) - $(cost saved b-warm a_program_with_a_long_name) > 4990"
	# Each run writes to one variable.
	jq -e '.scenarios."b-warm".programs[].contention > 0.9' saved
	contains "$output" "packets that runs leave are not compared"
	run -255 emulate --set constant=2 -- fixture load "$PROGS/loader_state.bpf.o" a_program_with_a_long_name
	contains "$output" "a constant in .rodata cannot be set"
}

@test "a script gives an object its routes and its socket" {
	cat >suite.yaml <<-'END'
		type: [own_router=xdp]
		scenarios:
		  forwarded: {prog: forward, ctx: {ingress_ifindex: 10}, expect: XDP_REDIRECT}
		  found: {prog: find_socket, expect: TC_ACT_SHOT}
	END
	cat >prepare <<-END
		ip link add in index 10 up type veth peer name out
		ip link set out up
		ip address add 192.0.2.1/24 dev out
		ip neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev out
		ip route add 198.51.100.0/24 via 192.0.2.2
		echo 1 >/proc/sys/net/ipv4/ip_forward
		legacy "$PROGS/loader_legacy.bpf.o"
	END
	run -0 emulate "$PROGS/loader.bpf.o" --type tc --suite suite.yaml -e instructions --strict \
		--module veth --ready Waiting -- sh -e prepare
}

@test "a command that fails is shown, and mistakes are refused" {
	run -255 emulate -- sh -c 'echo no good; exit 3'
	contains "$output" "no good"
	contains "$output" "has failed with status 3"
	run -129 perf-bpf bench "$PROGS/loader.bpf.o" -- true
	contains "$output" "needs --emulate"
	run -129 emulate "$PROGS/loader.bpf.o" --ready text
	contains "$output" "need a command"
	run -255 emulate "$PROGS/loader.bpf.o" --type 'own*=xpd'
	contains "$output" "'xpd' is not a type of program"
}

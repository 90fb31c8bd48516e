#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# Changes that the mean cost of a run does not show. Each side is measured once, for all tests.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

SOURCE=$TOP/tests/progs/bench_hidden.bpf.c

emulate() {
	perf-bpf bench --emulate -e instructions --guest-timeout 900 \
		--kernel "$("$TOP/scripts/fetch" kernel "${OUT##*/}" 6.12)/kernel" "$@"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >suite.yaml <<-'END'
		scenarios:
		  one: {prog: [socket_found, rare_work, before_stage, within_limit, reworded, map_missed, map_met,
		               mark_missed, mark_met, inner_or_spare, with_timer]}
		  many: {prog: one_packet, packet: {dport: 1..2000}}
	END
	emulate "$PROGS/bench_hidden.bpf.o" --suite suite.yaml --save old 2>old.log
	emulate "$PROGS/bench_hidden_changed.bpf.o" --suite suite.yaml --save new 2>new.log
}

# gate PROGRAM [OPTION]...
gate() {
	perf-bpf diff "$BATS_FILE_TMPDIR"/{old,new} --max-increase instructions=1% --prog "$@"
}

line_of() {
	echo "${SOURCE##*/}:$(grep -n "$1" "$SOURCE" | cut -d: -f1)"
}

@test "new code that no run reaches is a doubt, which names its line" {
	run -2 gate socket_found
	contains "$output" "1998 at $(line_of 'with a socket')); add a scenario that does [not-run]"
	run -0 gate socket_found --allow not-run
	run -2 gate rare_work
	contains "$output" "2900 of the 2900"
	run -2 gate before_stage
	contains "$output" "[not-run]"
	run -2 perf-bpf diff "$BATS_FILE_TMPDIR"/{old,new} --max-increase instructions=1% --scenario one
	contains "$output" "490 of the 490"
}

@test "it is none if the limit would allow it, or if it only takes the place of other code" {
	run -0 gate within_limit --prog reworded
	run -2 gate within_limit --max-increase instructions=7
}

@test "one packet that has grown is a regression, with its line, where the mean passes" {
	run -1 gate one_packet
	contains "$output" "packet 53 costs"
	contains "$output" "$(line_of 'for one port')"
	contains "$output" "(in inspect)"
	run -1 --separate-stderr gate one_packet -j
	jq -se '.[0] | .change == 0.5 and .packet.packet == 53 and .packet.cost - .packet.old == 1000' <<<"$output"
	run -0 perf-bpf diff "$BATS_FILE_TMPDIR"/{old,new} --max-increase instructions=1000 --prog one_packet
	jq -e '.scenarios.many.programs.one_packet.packets | tojson | length < 200' "$BATS_FILE_TMPDIR/new"
}

@test "a limit on cycles alone sees the same code and the same packet" {
	local side

	# A mean of cycles that is the same on both sides.
	for side in old new; do
		jq '.scenarios[].programs[].events |= (.cycles = .instructions + {"per-run": 1000, samples: [1000], estimated: true})' \
			"$BATS_FILE_TMPDIR/$side" >$side
	done
	run -2 perf-bpf diff old new --max-increase cycles=1% --prog socket_found
	contains "$output" "[not-run]"
	run -1 perf-bpf diff old new --max-increase cycles=1% --prog one_packet
	contains "$output" "packet 53 costs"
}

@test "a map or a member of the context is a doubt only if a run comes to it" {
	run -0 gate map_missed --prog mark_missed
	run -2 gate map_met
	contains "$output" "[empty-map]"
	run -2 gate mark_met
	contains "$output" "[context]"
}

@test "a timer's callback is not in the figure, which is a doubt" {
	run -2 gate with_timer
	[[ $output =~ doubt:.*expire.*\[other\] ]]
}

@test "the profile is saved unasked and not printed, and names an inner map after the outer one" {
	lacks "$(cat "$BATS_FILE_TMPDIR/old.log")" "SPEND"
	perf-bpf report "$BATS_FILE_TMPDIR/old" -j --prog inner_or_spare --by map |
		jq -se 'map(.name) | sort == ["tables", "tables (inner map, or another map)"]'
}

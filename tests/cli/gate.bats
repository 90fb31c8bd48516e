#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# The gate under --emulate, on changes that one warm path does not show. Two guests measure the base
# and the change, and the tests read their results.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

OLD=$BATS_FILE_TMPDIR/old NEW=$BATS_FILE_TMPDIR/new

emulate() {
	perf-bpf bench --emulate --timeout 900 --kernel "$("$TOP/scripts/fetch" kernel "${OUT##*/}" 6.12)/kernel" "$@"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >suite.yaml <<-'EOF'
		max-increase: instructions=1%
		scenarios:
		  warm: &flows {prog: conntrack, packet: {src: 10.0.0.0..10.0.3.231}}
		  cold: {<<: *flows, cold: true}
		  known: {<<: *flows, setup: conntrack}
		  one-new: {<<: *flows, cold: true, setup: {packet: {src: 10.0.0.8..10.0.3.231}}}
		  tail-call: {prog: entry, map: {stages: [{key: 1, value: rare}]}}
		  key-as-bytes: {prog: balance, map: {services: [{key: "u16:1 be16:80", value: 1}]}}
		  key-by-type: {prog: balance, map: {services: [{key: {zone: 1, port: 80}, value: 1}]}}
		  rare: {prog: rare}
		  limiter: {prog: limiter, set: {deadline: 500}}
		  sampling: {prog: [random_2, random_10002, clock_2, clock_10002], max-increase: instructions=0}
		  before: &timed {prog: expiring, cold: true, set: {deadline: 9000000000000000}, clock: 8999999999999999}
		  after: {<<: *timed, clock: 9000000000000000}
	EOF
	emulate "$PROGS/bench_gate.bpf.o" --suite suite.yaml -e instructions --save old
	emulate "$PROGS/bench_gate_changed.bpf.o" --suite suite.yaml -e instructions --save new --hist -j -o rows
}

# judge STATUS SCENARIO [OPTION...]
judge() {
	run "-$1" --separate-stderr perf-bpf diff "$OLD" "$NEW" --scenario "${@:2}"
}

# figures_hold FILTER: it holds for the rows of figures in $output, which also lists what else has changed.
figures_hold() {
	jq -se "map(select(has(\"changed\") | not)) | length > 0 and ($1)" <<<"$output"
}

@test "work on a flow's first packet is a doubt when warm, and is counted when cold" {
	judge 1 cold -j
	figures_hold 'all(.change == 10000 and .scenario == "cold" and .doubts == [])'
	judge 0 known
	judge 2 warm --allow warm-up -j
	figures_hold 'all(.change == 0 and .result == "cannot-judge" and (.doubts | any(endswith("[first-pass]"))))'
	jq -se 'map(.scenarios.warm.programs.conntrack.events.instructions."first-pass") |
		(.[1] - .[0] - 10000 | fabs) < 0.001' "$OLD" "$NEW"
}

@test "an empty slot is a doubt in every format, also if other slots are filled" {
	judge 2 tail-call --junit junit
	contains "$output" "CANNOT JUDGE (in doubt: tail-call)"
	contains "$output" "found slot 2 of stages empty"
	contains "$(cat junit)" "found slot 2 of stages empty"
	judge 0 tail-call --allow tail-call --markdown
	contains "$output" "within the limits, with doubts about 1 result"
	contains "$output" "found slot 2 of stages empty"
}

@test "a key whose members swap places changes the verdict, unless it is typed" {
	judge 2 key-as-bytes
	contains "$output" "returned XDP_TX and now returns XDP_PASS"
	judge 0 key-by-type
}

@test "work once in 2,048 runs is seen" {
	judge 1 rare -j
	figures_hold 'all(.change == 10)'
}

@test "random numbers and the clock do not depend on the object, and their rare paths count" {
	judge 0 sampling -j
	figures_hold 'all(.change == 0 and .doubts == []) and (map({(."prog-name"): .new}) | add |
		(.random_10002 - .random_2 - 10 | fabs) < 1e-5 and (.clock_10002 - .clock_2 - 10 | fabs) < 1e-5)'
	jq -e '.scenarios | map_values(.programs.expiring.verdicts // {} | keys) |
		.before == ["XDP_TX"] and .after == ["XDP_DROP"]' "$OLD"
}

@test "a cost that moves during the measurement is a doubt" {
	judge 2 limiter
	contains "$output" "the cost of limiter moved"
}

@test "a full LRU map is a doubt, and its evictions do not reach the next scenario" {
	cat >suite.yaml <<-'EOF'
		prog: traces
		map-size: {flows: 300}
		map: {flows: [{key: {port: 1..300}, value: 1}]}
		scenarios: {a: {}, b: {}}
	EOF
	emulate "$PROGS/bench_typed.bpf.o" --suite suite.yaml --save saved
	jq -e '.scenarios | map(.programs.traces) | all(.doubts | any(contains("has already evicted"))) and
		.[0].events.instructions == .[1].events.instructions' saved
}

@test "--hist finds the expensive packets" {
	jq -se '.[] | select(.scenario == "one-new").hist | .count == 1000 and .p99 < 1000 and .max > 10000 and
		(."most-expensive" | length == 5 and all(.packet <= 8 and .cost > 10000))' "$BATS_FILE_TMPDIR/rows"
}

@test "the demo's suite is within its budgets, and passes against itself" {
	cp "$PROGS/xdp_filter.bpf.o" another-name.o
	suite=(--suite "$TOP/tests/progs/xdp_filter.yaml")
	run -0 emulate "$PROGS/xdp_filter.bpf.o" "${suite[@]}" --save old
	lacks "$output" doubt
	run -0 emulate another-name.o "${suite[@]}" --baseline old --max-increase instructions=0 --scenario '*-port'
	[[ $(grep -c ' ok$' <<<"$output") == 2 ]]
}

@test "a baseline that is updated in part keeps its other scenarios, programs, events and profiles" {
	cat >suite.yaml <<-'EOF'
		prog: [xdp_adds, tc_adds]
		max: verified_insns=100000
		scenarios: {a: {}, b: {}}
	EOF
	update=("$PROGS/bench_ten_slower.bpf.o" --suite suite.yaml --baseline saved --save saved)
	figures() {
		jq -c --arg event "$1" '[.scenarios[].programs.xdp_adds.events[$event]."per-run"]' saved
	}
	emulate "$PROGS/bench_ten.bpf.o" --suite suite.yaml --profile --save saved
	cp saved before

	emulate "${update[@]}" --scenario a --prog xdp_adds --profile
	[[ $(figures instructions) == '[609,600]' ]]
	jq -se 'map(del(.scenarios.a.programs.xdp_adds, .profile)) | .[0] == .[1]' before saved
	perf-bpf diff before saved --by function -j |
		jq -se 'map([.scenario, ."prog-name", .change]) == [["a", "xdp_adds", 9]]'
	jq -e '.profile.programs | length == 4' saved

	emulate "${update[@]}" -e verified_insns
	[[ $(figures instructions) == '[609,600]' && $(figures verified_insns) == '[611,611]' ]]
	jq -e '(.profile.programs | length == 4) and .scenarios.b.programs.xdp_adds.runs > 0' saved

	jq '.environment.kernel = "another"' before | tee other >saved
	run -255 emulate "${update[@]}" --scenario a -e verified_insns --allow unlike
	cmp other saved
}

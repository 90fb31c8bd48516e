#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# The estimates of --emulate, for a machine whose numbers tell what each program has to cost.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

OBJECT=$PROGS/estimate.bpf.o
MACHINE=$BATS_FILE_TMPDIR/machine SAVED=$BATS_FILE_TMPDIR/saved

emulate() {
	perf-bpf "$1" --emulate --guest-timeout 900 --machine "$MACHINE" \
		--kernel "$("$TOP/scripts/fetch" kernel "${OUT##*/}" 6.12)/kernel" "${@:2}"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	jq '. + {name: "small", ghz: 2, l1_kib: 24, l2_kib: 24, l3_kib: 32, return_cycles: 0,
		division_cycles: 100, overlap_cycles: 0}' "$TOP/tests/fuzz/seeds/machine/calibrated" >machine
	jq -n '{scenarios: ($ARGS.positional | map({(.): {prog: .}}) | add)}' --args array_16k \
		array_128k branch_periodic branch_random adds_chained remainders >suite.yaml
	emulate bench "$OBJECT" --suite suite.yaml --save saved -o table \
		-e instructions,cycles,run_time,cache-misses,branch-misses
}

# is PROGRAM EVENT TRUTH MARGIN
is() {
	holds "($(jq ".scenarios.$1.programs.$1.events.\"$2\".\"per-run\"" "$SAVED") - $3) ^ 2 <= $4 ^ 2"
}

@test "chains, tables and branches cost what the machine's numbers say" {
	is adds_chained cycles 320 5
	is adds_chained run_time 160 2.5
	is remainders cycles '12 * 100' 100
	is array_16k cache-misses 0 0
	is array_128k cache-misses '12 * (1 - 32 / 128)' 0.3
	is branch_periodic branch-misses 0 0
	is branch_random branch-misses '24 / 2' 0.3
	[[ $(grep -c ' (estimated)$' "$BATS_FILE_TMPDIR/table") == 24 ]]
}

@test "programs that share their state keep their instructions, and have the same estimates" {
	progs=(--prog branch_random --prog loop_of_any_length --prog remainders)
	emulate bench "$OBJECT" "${progs[@]}" -e instructions --save counted
	run -0 emulate bench "$OBJECT" "${progs[@]}" -x, --save estimated
	[[ $(grep -c ',cycles,.*(estimated)$' <<<"$output") == 3 ]]
	jq -se 'map(.programs | map_values(del(.events.cycles))) | .[0] == .[1]' counted estimated
	is remainders cycles "$(jq '.programs.remainders.events.cycles."per-run"' estimated)" 2
}

@test "estimates of another model, or that have not settled, pass no limit on them" {
	jq -e '.environment.model | startswith("small (model ")' "$SAVED"
	run -0 perf-bpf diff "$SAVED" "$SAVED" --max-increase cycles=1% -j
	jq -se 'length == 30 and all(.estimated == (.event != "instructions"))' <<<"$output"

	jq '.environment.model = "another"' "$SAVED" >other
	run -2 perf-bpf diff other "$SAVED" --max-increase cycles=1%
	contains "$output" "unlike models"
	run -0 perf-bpf diff other "$SAVED" --max-increase instructions=0

	jq '.scenarios[].programs[].events.cycles.unsettled = true' "$SAVED" >unsettled
	run -2 perf-bpf diff unsettled "$SAVED" --max-increase cycles=1%
	contains "$output" "not of the steady state"
	run -0 perf-bpf diff unsettled "$SAVED" --max-increase instructions=0
}

@test "stat estimates a program in use" {
	emulate stat -j -o rows -b children --copy "$PROGS/tracer.bpf.o" -- \
		tracer once tracer.bpf.o fentry 500 1000
	# Its additions are a chain.
	jq -se 'INDEX(.event) | .cycles.estimated and (.cycles."per-run" - 500 | fabs) < 15 and
		(.instructions | has("estimated") | not)' rows
}

@test "calibrate writes a description, and a bad one is refused before the guest starts" {
	perf-bpf calibrate -o here
	run -255 perf-bpf bench --emulate --machine here --kernel /nowhere "$OBJECT"
	contains "$output" /nowhere

	jq '.ghz = "3"' here >quoted
	run ! perf-bpf bench --emulate --machine quoted --kernel /nowhere "$OBJECT"
	contains "$output" "'quoted' needs \"ghz\""
	run ! perf-bpf stat --emulate --machine "$SAVED" --kernel /nowhere -- true
	contains "$output" "is not the description of a machine"
	run -129 perf-bpf stat --machine here -- true
	contains "$output" "--machine needs --emulate"
	run -255 as_nobody perf-bpf calibrate
	contains "$output" "run as root"
}

#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# record on this machine. What its figures are worth is tested in a guest, where time is exact.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

@test "it needs no probe, counts the runs, and finds lines, maps and tail calls" {
	read -r -d '' first maps < <(fixture load "$PROGS/profile.bpf.o" first maps) || true
	run -0 perf-bpf record -e cpu-clock -b "$first,$maps" -- \
		sh -c "testrun run $first 1000000; testrun run $maps 3000000"
	jq -e '.programs | .first.runs == 1000000 and .maps.runs == 3000000' perf-bpf.json
	perf-bpf report -j --by prog | jq -se 'any(."prog-name" == "first" and .name == "last")'
	perf-bpf report -j --by map | jq -se 'any(.name == "a_hash_with_a_long_name" and .error > 0)'
	perf-bpf report -j --prog first | jq -se 'any(.name | contains("in_last"))'
	run -1 grep -Ei 'ffff[0-9a-f]{12}|18446[0-9]{15}' perf-bpf.json
}

@test "without run statistics the figures are totals, which diff does not mix with others" {
	id=$(fixture adds tc 2000 "$(unique adds)")
	perf-bpf record -e cpu-clock -b "$id" --no-run-stats -o totals -- testrun run "$id" 500000
	[[ $(perf-bpf report totals) == *"in all"* ]]
	perf-bpf report totals -j | jq -e '.total > 0 and (has("per-run") | not)'
	perf-bpf record -e cpu-clock -b "$id" -o runs -- testrun run "$id" 500000
	run -2 perf-bpf diff totals runs --by line
	contains "$output" "in the same way"
	run -0 perf-bpf diff runs runs --by line
	contains "$output" "No line has changed"
	[[ $(perf-bpf diff runs runs) == *"No line has changed"* ]]
	run -0 perf-bpf diff runs runs --junit plain.xml
	run -0 perf-bpf diff runs runs --html --junit page.xml
	grep -q '<testcase' plain.xml
	cmp plain.xml page.xml
	run -2 perf-bpf diff runs runs --max-increase cpu-clock=1%
	run -2 perf-bpf report runs --min-coverage 50%
}

@test "a program that does not run is not counted, and the command's status is passed on" {
	id=$(fixture adds tc 1 "$(unique idle)")
	run -3 perf-bpf record -b "$id" -- sh -c 'exit 3'
	contains "$output" "it did not run"
	perf-bpf report -j | jq -e '."per-run" == null'
	run -0 perf-bpf record -b "$id" --timeout 10 -- sleep 1000
}

@test "stat and top name a timer's callback, and no gate passes without it" {
	id=$(fixture load "$PROGS/record.bpf.o" arm_timer)
	run -0 perf-bpf stat -b "$id" -e run_time --save saved -- testrun run "$id" 10
	contains "$output" "leave out sweep, which a timer"
	contains "$output" "--func sweep"
	grep -q 'leave out sweep.*\[other\]' saved
	run -2 perf-bpf diff saved saved --max-increase run_time=1000%
	run -0 perf-bpf top -b "$id" -n 1 -I 10
	contains "$output" "leave out sweep, which a timer"

	id=$(fixture load "$PROGS/profile.bpf.o" functions)
	run -0 perf-bpf stat -b "$id" -e run_time -- true
	[[ $output != *"leave out"* ]]
}

@test "mistakes are named, and the old profile stays" {
	id=$(fixture adds tc 1 "$(unique idle)")
	echo old >perf-bpf.json
	run -129 perf-bpf record --timeout 1
	contains "$output" "-b all"
	run -129 perf-bpf record -b "$id" -e run_time --timeout 1
	contains "$output" "cannot be sampled"
	for event in cycles:pp cpu-clock:P cpu-clock/period=1000/; do
		run -129 perf-bpf record -b "$id" -e "$event" --timeout 1
		contains "$output" "asks for precise samples or a period"
	done
	run -255 perf-bpf record -b "$(unique nothing)" --timeout 1
	run -255 perf-bpf record -b "$id" -- ./no-such-command
	run -255 perf-bpf record -b "$id" -o no/such/directory -- touch started
	run -1 perf-bpf record -b "$id" -- false
	contains "$output" "stays as it is"
	run -0 perf-bpf record -b "$id" -- true
	contains "$output" "stays as it is"
	[[ ! -e started && $(cat perf-bpf.json) == old ]]
	run -255 as_nobody perf-bpf record -b "$id" -o /dev/null --timeout 1
	contains "$output" "hint: "
}

@test "report says what it lacks" {
	run -255 perf-bpf report
	contains "$output" "there is no 'perf-bpf.json' here"
	echo '{"format": "perf-bpf-results", "version": 1, "environment": {}, "programs": {}}' >plain
	run -255 perf-bpf report plain
	contains "$output" "has results, but no profile"
	run -2 perf-bpf diff plain plain --by line
	contains "$output" "--profile"
	run -129 perf-bpf report plain --by file
	contains "$output" "line|function"
	run -129 perf-bpf report plain --svg --folded
}

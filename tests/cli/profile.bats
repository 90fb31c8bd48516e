#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# bench --emulate --profile, and what report and diff make of it. The lines are of known cost.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

SOURCE=$TOP/tests/progs/profile.bpf.c
OLD=$BATS_FILE_TMPDIR/old.json
NEW=$BATS_FILE_TMPDIR/new.json

kernel() {
	echo "$("$TOP/scripts/fetch" kernel "${2:-${OUT##*/}}" "$1")/kernel"
}

profile() {
	perf-bpf bench --emulate --profile --timeout 900 --kernel "${KERNEL:-$(kernel 6.12)}" "$@"
}

compile() {
	clang -target bpf -mcpu=v3 -O2 -w -idirafter "/usr/include/$(uname -m)-linux-gnu" -c "$@"
}

# The new version has three blank lines more, 17 instructions more on one line, which also holds
# markup and an escape, and a line that cannot run.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	sed -e 's|^const volatile int audit;|\n\n\n&|' \
		-e 's|); */\* heavy \*/| TEN(ONE) THRICE(ONE ONE) ONE); /* <b>\&`\|\x1b[2J heavy */|' \
		-e 's|^\tif (audit)$|\tif (audit > 1)\n\t\tnr_runs = 7; /* untested */\n&|' \
		"$SOURCE" >profile.bpf.c
	compile -g profile.bpf.c -o new.o
	profile "$PROGS/profile.bpf.o" --save "$OLD" 2>old.log
	profile new.o --prog two_lines --prog rare --save "$NEW" 2>new.log
}

# rows FILE PROGRAM KEY FILTER: the filter gets an object from each row's name, or from the word in
# the comment of its line, to the row.
rows() {
	perf-bpf report "$1" -j --prog "$2" --by "$3" |
		jq -se "map({key: ((.name | capture(\"(?<word>[a-z_0-9]+) [*]/\").word) // .name), value: .}) |
			from_entries | $4"
}

adds_up() {
	perf-bpf report "$1" -j | jq -se --slurpfile saved "$1" --argjson nr "$2" '
		group_by(."prog-name") | length == $nr and all(
			(map(."per-run") | add) - .[0].empty -
			$saved[0].programs[.[0]."prog-name"].events.instructions."per-run" | fabs < 0.001)'
}

has_known_costs() {
	rows "$1" two_lines line '.heavy."per-run" == 901'
	rows "$1" functions line '.in_called."per-run" == 202 and .in_inlined."per-run" == 33'
	rows "$1" functions function '.inlined."per-run" == 33 and .called.calls == 2 and .callback.calls == 5'
	rows "$1" first prog 'keys == ["first", "last", "middle"] and all(.calls == 1) and
		.last."per-run" > 900 and .last."per-run" < 930'
	rows "$1" maps map '.a_hash_with_a_long_name.calls == 2 and .events.calls == 2 and
		.an_array.calls == 1 and .outer.calls == 1 and ."outer (inner map)".calls == 1'
	rows "$1" maps helper '.bpf_map_update_elem.calls == 1 and .bpf_ringbuf_reserve.calls == 1'
	rows "$1" hooked line '.after_hooks."per-run" == 11'
	rows "$1" rare line '.once_in_64."per-run" == 320 / 64'
}

@test "the lines add up to the figure and an empty program, and each has its known cost" {
	adds_up "$OLD" 9
	has_known_costs "$OLD"
	perf-bpf report "$OLD" -j --prog two_lines |
		jq -se --argjson line "$(grep -n heavy "$SOURCE" | cut -d: -f1)" '.[0].line == $line'
	contains "$(cat "$BATS_FILE_TMPDIR/old.log")" "/* heavy */"
	run -1 grep -Ei 'ffff[0-9a-f]{12}|18446[0-9]{15}' <(grep -v probe_read "$OLD")
}

@test "so they do on arm64, and on another kernel" {
	[[ $OUT == */amd64 ]] || skip "the other tests are on arm64"
	PERF_BPF_GUEST_PROGRAM=$TOP/build/arm64/perf-bpf KERNEL=$(kernel 6.1 arm64) \
		profile "$PROGS/profile.bpf.o" --save saved
	adds_up saved 9
	has_known_costs saved
}

@test "diff names the one line that grew, wherever it has moved" {
	line=$(grep -n heavy "$BATS_FILE_TMPDIR/profile.bpf.c" | cut -d: -f1)
	perf-bpf diff "$OLD" "$NEW" --by line -j --prog two_lines |
		jq -se --argjson line "$line" 'length == 1 and (.[0] | .line == $line and .old == 901 and .change == 17)'
	perf-bpf diff "$OLD" "$NEW" --by function -j --prog two_lines | jq -se 'map(.change) == [17]'
}

@test "a gate that fails explains itself, and lists the new lines that never ran" {
	for form in --markdown ''; do
		run -1 perf-bpf diff "$OLD" "$NEW" --prog two_lines --prog rare --max-increase instructions=1% $form
		contains "$output" "heavy"
		contains "$output" "+17.0"
		contains "$output" "/* untested */"
		lacks "$output" "only_with_audit"
		lacks "$output" $'\e'
	done
	run -0 perf-bpf diff "$OLD" "$NEW" --prog two_lines --max-increase instructions=5%
	lacks "$output" "heavy"
}

@test "coverage counts the code that the verifier has removed, and is gated" {
	perf-bpf report "$OLD" --coverage -j | jq -se 'INDEX(."prog-name") |
		.two_lines.percent == 100 and .functions.percent == 100 and .rare.insns - .rare.ran == 101'
	run -0 perf-bpf report "$OLD" --min-coverage 75%
	run -1 perf-bpf report "$OLD" --min-coverage 80%
	contains "$output" "rare: coverage: REGRESSION"
	run -1 perf-bpf diff "$OLD" "$OLD" --min-coverage 80 --markdown
	lacks "$output" "within the limits"
	# Programs that no scenario ran count too, unless others are asked for.
	run -1 perf-bpf report "$NEW" --min-coverage 1%
	run -0 perf-bpf report "$NEW" --min-coverage 100% --prog two_lines
}

@test "the source is annotated, and one that is missing or has changed is said to be" {
	run -0 --separate-stderr perf-bpf report "$NEW" --annotate --prog rare
	[[ -z $stderr ]]
	contains "$output" 'SEC("tc")'
	grep -E 'never ran .* untested' <<<"$output"
	grep -E ' 5\.0 .* once_in_64' <<<"$output"

	sed 's|"file": "[^"]*"|"file": "/elsewhere/profile.bpf.c"|' "$NEW" >moved
	run -0 perf-bpf report moved --annotate --prog rare
	contains "$output" "is not here"
	cp "$SOURCE" .
	run -0 perf-bpf report moved --annotate --prog rare
	contains "$output" "has changed"
	grep -E ' 5\.0 .* once_in_64' <<<"$output"
}

@test "without the text of its lines, a diff is by function, and the source is shown unchecked" {
	cp "$BATS_FILE_TMPDIR/profile.bpf.c" .
	compile -g -ffile-prefix-map="$PWD=/nowhere" profile.bpf.c -o bare.o
	profile bare.o --prog two_lines --save bare
	run -1 perf-bpf diff "$OLD" bare --prog two_lines --max-increase instructions=1% --markdown
	contains "$output" '| +17.0 | `two_lines'
	contains "$output" "lines cannot be compared"
	run -0 perf-bpf report bare --annotate --prog two_lines
	contains "$output" "unchecked"
	grep -E ' 918\.0 .* heavy' <<<"$output"
	run -129 perf-bpf report bare --scenario x --min-coverage 1%
}

@test "other programs read the folded stacks, the callgrind file and the flame graphs" {
	total=$(perf-bpf report "$OLD" -j --prog maps | jq -s 'map(."per-run") | add')
	[[ $(perf-bpf report "$OLD" --prog maps --folded | awk '{ sum += $2 } END { print sum }') == "$total" ]]
	perf-bpf report "$OLD" --prog maps --callgrind | grep -v '^totals:' >callgrind.out
	[[ $(callgrind_annotate --auto=no callgrind.out | awk '/PROGRAM TOTALS/ { print $1 }' | tr -d ,) == "$total" ]]
	perf-bpf report "$NEW" --svg >flame.svg
	contains "$(xmllint --xpath 'string(/*)' flame.svg)" '<b>&`|\x1b[2J heavy'
	perf-bpf diff "$OLD" "$NEW" --svg --prog two_lines >diff.svg
	contains "$(xmllint --xpath 'string(/*)' diff.svg)" '901.0 to 918.0, +17.0'
}

@test "each scenario of a suite has a profile, and coverage is over all of them" {
	cat >suite.yaml <<-EOF
		scenarios:
		  audited: {prog: [rare, functions], set: {audit: 1}, cold: true}
		  quiet: {prog: [rare, functions], strict: false}
	EOF
	profile "$PROGS/profile.bpf.o" --suite suite.yaml --save saved
	perf-bpf report saved -j | jq -se 'map(select(.name | test("only_with_audit|in_called")) |
		[.scenario, ."per-run"]) | sort == [["audited", 101], ["audited", 202], ["quiet", 202]]'
	perf-bpf report saved --prog rare --min-coverage 100%
}

@test "an object without line information gives functions, and no coverage" {
	compile -I"$TOP/tests/progs" "$TOP/tests/progs/profile_irq.bpf.c" -o bare.o
	run -2 profile bare.o --save saved --min-coverage 1%
	contains "$output" "compile it with -g"
	adds_up saved 1
}

@test "a QEMU that refuses the plugin leaves bench its figures, and is an error for stat" {
	qemu=$(command -v "qemu-system-$(uname -m)")
	mkdir bin
	printf '#!/bin/bash\n[[ " $* " != *" -plugin "* ]] || exit 1\nexec %q "$@"\n' "$qemu" >"bin/${qemu##*/}"
	chmod +x bin/*
	PATH=$PWD/bin:$PATH run -0 profile "$PROGS/bench_ten.bpf.o" --save saved
	contains "$output" "there are no estimates, no profiles"
	jq -e '.programs.xdp_adds.events.instructions."per-run" == 600 and (has("profile") | not)' saved
	PATH=$PWD/bin:$PATH run -255 perf-bpf stat --emulate --kernel "$(kernel 6.12)" -- true
	contains "$output" "QEMU 7.2 to 11.1"
	run -129 perf-bpf bench --profile "$PROGS/xdp_filter.bpf.o"
	contains "$output" "--emulate"
}

@test "a stall goes to its line and its map, which is shown with its size and how full it is" {
	profile "$PROGS/by_map.bpf.o" -e instructions,cycles --map 'ports=[{key: 1..40, value: 1}]' --save saved
	perf-bpf report saved -e cycles -j | jq -se '.[0] | .estimated and (.name | test("the_miss")) and .percent > 50'
	perf-bpf report saved -e cycles --by map -j | jq -se 'map({(.name): .}) | add |
		(.large | ."cache-lines" == 1 and ."cache-misses" > 0.5 and .bytes >= 64 * 1048576) and
		(.ports | ."cache-misses" < 0.05 and .entries == 40 and ."max-entries" == 100) and
		.counters."cache-lines" >= 1'
	perf-bpf report saved --by map | grep -E '40 of 100  ports$'
	run -0 perf-bpf diff saved saved --by map -e cycles
	contains "$output" estimated
	jq '.environment.model = "another"' saved >other
	run -2 perf-bpf diff saved other --by map -e cycles
	contains "$output" "different models"
	run -255 perf-bpf report saved -e branch-misses
	contains "$output" "it has instructions"
}

@test "a map that cold runs fill is shown with the entries of a pass" {
	profile "$PROGS/bench_cpus.bpf.o" --prog per_flow --packet sport=1..5 --cold -e instructions,cycles --save saved
	perf-bpf report saved --by map | grep -E ' 5 of 1,024  flows$'
}

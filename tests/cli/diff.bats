#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# diff, on result files that are written here from the format's description.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# results FILE PROGRAMS: PROGRAMS is a jq expression, which has exact(N) and timed(N; STEP).
results() {
	jq -n 'def exact(n): {runs: 1000, verdicts: {XDP_PASS: 1000}, events: {instructions:
			{state: "counted", source: "emulated", unit: "", "per-run": n, exact: true}}};
		def timed(n; step): {runs: 1000, events: {run_time: {state: "counted",
			source: "test-run", unit: "ns", "per-run": n, exact: false,
			samples: [range(-5; 6) | n + . * step]}}};
		{format: "perf-bpf-results", version: 1,
		 environment: {arch: "x86_64", kernel: "6.1", source: "emulated", counts: "net"},
		 programs: ('"$2"')}' >"$1"
}

# gate STATUS OLD NEW ARGS...
gate() {
	results old "$2"
	results new "$3"
	run "-$1" perf-bpf diff old new "${@:4}"
}

@test "exact figures are compared directly, in percent or per run" {
	gate 1 '{a: exact(600)}' '{a: exact(609)}' --max-increase instructions=1%
	[[ ${lines[1]} =~ ^a\ +instructions\ +600.0\ +609.0\ +\+9.0\ +\+1.50%\ +1%\ +REGRESSION$ ]]
	run -0 perf-bpf diff old new --max-increase instructions=1.5%
	run -0 perf-bpf diff old new --max-increase instructions=9
	run -1 perf-bpf diff old new --max-increase instructions=8.9
	run -1 perf-bpf diff old new --max-increase instructions=2% --max-increase instructions=5
	run -0 perf-bpf diff new old --max-increase instructions=0
	run -0 perf-bpf diff old new
	contains "$output" "nothing is gated"
	gate 0 '{a: exact(33.333333)}' '{a: exact(100 / 3)}' --max-increase instructions=0
	gate 1 '{a: exact(0)}' '{a: exact(1)}' --max-increase instructions=1000%
}

@test "a noisy figure regresses only if it is past the limit and significant" {
	gate 1 '{a: timed(100; 1)}' '{a: timed(130; 1)}' --max-increase run_time=10%
	gate 0 '{a: timed(100; 0.1)}' '{a: timed(105; 0.1)}' --max-increase run_time=10%
	lacks "$output" warning
	gate 2 '{a: timed(100; 15)}' '{a: timed(115; 15)}' --max-increase run_time=10%
	contains "$output" "too noisy to see the limit"
	gate 2 '{a: timed(100; 15)}' '{a: timed(100; 15)}' --max-increase run_time=10%
	contains "$output" "too noisy to see the limit"
	run -0 perf-bpf diff old new --max-increase run_time=10% --allow noise
}

@test "a machine that has become slower or faster is allowed for" {
	paced='def paced(n; p): timed(n; 1) | .events.run_time.pace = [range(11) | p];'
	gate 0 "$paced {a: paced(100; 400)}" "$paced {a: paced(125; 500)}" --max-increase run_time=10%
	contains "$output" "a machine 25% slower"
	[[ ${lines[1]} =~ 100.0\ ns.*100.0\ ns.*\ 0.0\ +0.00% ]]
	gate 1 "$paced {a: paced(125; 500)}" "$paced {a: paced(175; 400)}" --max-increase run_time=10%
	lacks "$output" disturbed
	jq '.programs.a.events.run_time.overhead = 50' old >quiet
	jq '.programs.a.events.run_time.overhead = 80' old >disturbed
	run -0 perf-bpf diff quiet disturbed
	contains "$output" "the machine was disturbed"
}

@test "one sample of a time cannot prove a regression, nor pass for none" {
	once='def once(n): timed(n; 0) | .events.run_time.samples = [n];'
	gate 2 "$once {a: once(100)}" "$once {a: once(200)}" --max-increase run_time=10%
	contains "$output" "too few to tell"
}

@test "programs that came or went are named, and one that went does not pass" {
	gate 2 '{a: exact(5), b: exact(5)}' '{a: exact(5), c: exact(5)}' --max-increase instructions=1%
	[[ $output =~ b\ +instructions.*program\ is\ gone.*c\ +instructions.*program\ is\ new ]]
	run -0 perf-bpf diff old new --max-increase instructions=1% --prog a
	run -2 perf-bpf diff old new --max-increase instructions=1% --prog c
	run -2 perf-bpf diff old new --prog nowhere
	gate 0 '{a: exact(5)}' '{a: exact(5), c: exact(5)}' --max-increase instructions=1%
	gate 2 '{}' '{a: exact(5)}' --max-increase instructions=1%
	gate 2 '{}' '{}' --max-increase instructions=1%
}

@test "what is missing, did not run or is unlike never passes" {
	gate 2 '{a: exact(5)}' '{a: exact(5)}' --max-increase instrucions=1%
	for change in '.programs.a.runs = 0' '.programs.a.events = {}' '.environment.arch = "aarch64"' \
		'.environment.source = "test-run"' '.environment.counts = "raw"' \
		'.programs.a.events.instructions |= (.state = "not-counted")' \
		'.programs.a.events.instructions |= (.state = "not-supported")' \
		'.programs.a.events.instructions |= (.unit = "K")' \
		'.programs.a.events.instructions |= (.source = "probe")'; do
		jq "$change" old >new
		run -2 perf-bpf diff old new --max-increase instructions=1%
		run -2 perf-bpf diff new old --max-increase instructions=1%
	done
}

@test "another kernel, input or state proves neither a pass nor a regression" {
	results plain '{a: exact(5)}'
	jq '.environment += {input: "1 packet", state: "as compiled", cpu: "x"}' plain >old
	for key in kernel input state; do
		jq ".environment.$key = \"other\"" old >new
		run -2 perf-bpf diff old new --max-increase instructions=1%
		[[ $output =~ the\ $key\ was\ \'.+\'\ and\ is\ now\ \'other\'\ \[unlike\] ]]
		run -0 perf-bpf diff old new --max-increase instructions=1% --allow unlike
		run -0 perf-bpf diff old new
	done
	jq '.programs.a.events.instructions."per-run" = 9' new >dearer
	run -2 perf-bpf diff old dearer --max-increase instructions=1%
	run -1 perf-bpf diff old dearer --max-increase instructions=1% --allow unlike
	run -1 perf-bpf diff old dearer --max-increase instructions=1% --max instructions=8

	jq '.environment.state = "1 variable, 0 map entries, checksum 1/2"' old >released
	run -0 perf-bpf diff released new --max-increase instructions=1%
	contains "$output" "the maps and variables are not compared"

	suite='{format, version: 2, environment, programs: {}, scenarios: {s: ({programs} + .environment)}}'
	jq "$suite" old >old-suite
	jq "$suite"' | .scenarios.s.input = "2 packets"' old >new-suite
	run -2 perf-bpf diff old-suite new-suite --max-increase instructions=1%
	contains "$output" "s: the input was '1 packet' and is now '2 packets'"
}

@test "another CPU is a doubt only about what depends on it" {
	results plain '{a: (exact(5) * timed(100; 0.1))}'
	jq '.environment.cpu = "x"' plain >old
	jq '.environment.cpu = "y"' plain >new
	run -0 perf-bpf diff old new --max-increase instructions=1%
	run -2 perf-bpf diff old new --max-increase run_time=10%
	contains "$output" "the cpu was 'x' and is now 'y'"
}

@test "a program that ran in neither file fails the gate only if none ran" {
	idle='def idle: {runs: 0, events: {instructions: {state: "not-counted", source: "emulated", unit: ""}}};'
	gate 0 "$idle {a: exact(5), b: idle}" "$idle {a: exact(5), b: idle}" --max-increase instructions=1%
	[[ ${lines[2]} =~ ^b\ .*\ not\ run$ ]]
	run -0 perf-bpf diff old new --max instructions=5
	run -2 perf-bpf diff old new --max instructions=5 --prog b
	run -2 perf-bpf diff old new --max-increase instructions=1% --prog b
	contains "$output" "no program has run"
	jq '.programs.b.doubts = ["the runs of b were not counted [other]"]' old >new
	run -2 perf-bpf diff old new --max-increase instructions=1%
}

@test "a doubt about a gated program cannot be judged, and under --strict any doubt" {
	results old '{a: exact(5), b: exact(5)}'
	jq '.programs.a.verdicts = {XDP_DROP: 5}' old >new
	run -2 perf-bpf diff old new --max-increase instructions=1%
	contains "$output" "a returned XDP_PASS and now returns XDP_DROP"
	run -2 perf-bpf diff old new --max instructions=5
	run -0 perf-bpf diff old new --max-increase instructions=1% --allow verdict
	run -0 perf-bpf diff old new --max-increase instructions=1% --prog b
	run -0 perf-bpf diff old new
	run -2 perf-bpf diff old new --strict
	run -0 perf-bpf diff old new --strict --allow verdict
	jq '.programs.b.doubts = ["a slot was empty [tail-call]"]' old >new
	run -2 --separate-stderr perf-bpf diff new old --max-increase instructions=1% -j
	jq -se 'map(.doubts) == [[], ["in the old results, a slot was empty [tail-call]"]]' <<<"$output"
}

@test "a budget bounds the new figure" {
	gate 0 '{a: exact(900)}' '{a: exact(600)}' --max instructions=600
	gate 1 '{a: exact(900)}' '{a: exact(601)}' --max instructions=600
	gate 1 '{}' '{a: exact(601)}' --max instructions=600
	run -2 perf-bpf diff old new --max cycles=600
}

@test "one packet over the budget fails, and is named" {
	packets='{a: (exact(200) + {packets: {"most-expensive": [[7, 321], [2, 190]]}})}'
	gate 1 "$packets" "$packets" --max instructions=250
	contains "$output" "over the budget: packet 7 costs 321"
	run -1 --separate-stderr perf-bpf diff old new --max instructions=250 -j
	jq -e '.packet == {packet: 7, cost: 321}' <<<"$output"
	run -0 perf-bpf diff old new --max instructions=321
}

@test "a suite's limits come with its results, and do not pass without a baseline for them" {
	results plain '{a: exact(600)}'
	suite='{format, version: 2, environment, programs: {}, scenarios: {
		tight: {programs, "max-increase": ["instructions=1%"]}, loose: {programs, "max-increase": ["instructions=9"]}}}'
	jq "$suite" plain >old
	jq '.programs.a.events.instructions."per-run" = 609 | '"$suite" plain >new
	run -1 --separate-stderr perf-bpf diff old new -j
	jq -se 'map({(.scenario): .result}) | add == {tight: "regression", loose: "ok"}' <<<"$output"
	run -0 perf-bpf diff old new --scenario 'l*'
	run -1 perf-bpf diff old new --scenario 'l*' --max-increase instructions=1
	run -2 perf-bpf diff old new --scenario nowhere
	run -2 perf-bpf diff plain new
	jq 'del(.scenarios.tight)' old >fewer
	run -2 perf-bpf diff old fewer
	run -0 perf-bpf diff fewer old
}

@test "a limit that the new suite has dropped holds once more, and is counted" {
	results plain '{a: exact(100)}'
	jq '{format, version: 2, environment, programs: {}, scenarios: ({programs, "max-increase": ["instructions=1%"]} |
		{kept: ., dropped: .})}' plain >old
	jq 'del(.scenarios.dropped."max-increase")' old >same
	jq '.scenarios.dropped.programs.a.events.instructions."per-run" = 380' same >new
	run -1 perf-bpf diff old new
	contains "$output" "dropped: the limit of 1% on instructions has been dropped"
	run -0 --separate-stderr perf-bpf diff old same --markdown
	[[ ${lines[0]} == *"within the limits; 1 limit is dropped" ]]
	run -0 perf-bpf diff same new
}

@test "a suite's limits on events that -e did not choose are left, unless they are all" {
	results plain '{a: timed(100; 0.1)}'
	jq '{format, version: 2, environment, programs: {}, scenarios:
		{s: {programs, "max-increase": ["instructions=1%", "run_time=10%"]}}}' plain >default
	run -2 perf-bpf diff default default
	jq '.environment.events = "run_time"' default >chosen
	run -0 perf-bpf diff default chosen
	contains "$output" "limits on instructions are not judged"
	run -2 perf-bpf diff default chosen --max-increase instructions=1%
	jq '.scenarios.s."max-increase" = ["instructions=1%"]' chosen >none
	run -2 perf-bpf diff none none
	contains "$output" "-e has chosen no event that has a limit"
	lacks "$output" "no such scenario"
	run -0 perf-bpf diff none none --max-increase run_time=10%
}

@test "a lack of memory is called so" {
	results old '{a: exact(5)}'
	jq -c '.unknown = [range(1000000) | {}]' old >large
	run -255 prlimit --as=100000000 perf-bpf diff old large
	contains "$output" "out of memory"
}

@test "JSON, Markdown and JUnit carry the judgement, and names stay text" {
	name='"<b>&\"|`@x\u001b\n"'
	results old "{$name: exact(600), gone: exact(1)}"
	results new "{$name: exact(609)}"
	run -1 --separate-stderr perf-bpf diff old new --max-increase instructions=1% -j --junit junit
	jq -se '.[0] == (.[0] + {"prog-name": '"$name"', old: 600, new: 609, change: 9,
		"change-percent": 1.5, result: "regression"}) and .[1].result == "cannot-judge"' <<<"$output"
	lacks "$stderr" $'\e'
	contains "$(cat junit)" 'tests="2" failures="1" errors="1"'
	# shellcheck disable=SC2016 # backticks
	contains "$(cat junit)" 'classname="&#60;b&#62;&#38;&#34;|`@x\x1b\x0a"'

	run -1 --separate-stderr perf-bpf diff old new --max-increase instructions=1% --markdown
	# shellcheck disable=SC2016
	contains "$output" '| `` <b>&"\|`@x\x1b\x0a `` | `instructions` | 600.0 | 609.0 | +9.0 |'
}

@test "files that passed through an editor or Windows read the same" {
	results old '{a: exact(600), b: timed(5; 1)}'
	expected=$(perf-bpf diff old old)
	{ printf '\xef\xbb\xbf\r\n' && jq -S . old | sed 's/$/\r\n\r/'; } >windows
	iconv -t UTF-16 old >powershell
	[[ $(perf-bpf diff old windows) == "$expected" ]]
	[[ $(perf-bpf diff old powershell) == "$expected" ]]
}

@test "a file that cannot be read says why, and does not pass" {
	results old '{a: exact(600)}'
	head -c 200 old >short
	jq '.version = 4' old >newer
	jq 'del(.programs.a.events.instructions."per-run")' old >damaged
	echo '{"counter-value": "1"}' >lines
	truncate -s 1G huge
	for case in 'short:cut short' 'newer:version 4' 'damaged:"per-run" of program' \
		'lines:does not hold saved results' 'huge:the limit is 32 MiB' '/dev/null:is empty' \
		'/dev/zero:the limit is 32 MiB' 'missing:No such file' '.:Is a directory'; do
		run -2 perf-bpf diff old "${case%%:*}"
		contains "$output" "${case#*:}"
	done
}

@test "bad usage" {
	run -129 perf-bpf diff old
	for limit in instructions =1 instructions= instructions=-1 instructions=1%% instructions=1,5; do
		run -129 perf-bpf diff old new --max-increase $limit
	done
}

#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# What goes wrong during a live measurement has to reach the gate.

load common

OBJECT=$PROGS/tracer.bpf.o

@test "a command that fails is a doubt in what is saved, and no regression" {
	id=$(fixture adds tc 100)
	run -3 perf-bpf stat -b "$id" -e run_time --save failed -- sh -c "testrun run $id 7; exit 3"
	jq '.programs[].events.run_time |= (.exact = true | .floor = 0 | ."per-run" = 200)' failed >new
	jq 'del(.programs[].doubts) | .programs[].events.run_time."per-run" = 100' new >old
	run -2 perf-bpf diff old new --max-increase run_time=10%
	contains "$output" "the command has failed"
	run -1 perf-bpf diff old new --max-increase run_time=10% --allow input
}

@test "a warning about the counts fails a gate" {
	gate=(perf-bpf stat -b children -e run_time --max run_time=1000000000)
	loader=(sh -c "tracer once $OBJECT unattached 0 10000; sleep 0.3")
	run -0 "${gate[@]}" -- "${loader[@]}"
	run -2 strace -f -o /dev/null "${gate[@]}" -- "${loader[@]}"
	[[ $output =~ doubt:\ the\ command\ cannot\ be\ paused ]]
}

@test "an idle program passes beside one that ran, unless its runs cannot be counted" {
	busy=$(fixture adds tc 100 "$(unique busy)") idle=$(fixture adds tc 100 "$(unique idle)")
	gate=(perf-bpf stat -b "$busy,$idle" -e run_time --max run_time=1000000000)
	run -0 "${gate[@]}" --save saved -- testrun run "$busy" 100
	contains "$output" "not run"
	run -0 perf-bpf diff saved saved --max-increase run_time=1000000 --allow noise
	run -2 "${gate[@]}" -- true
	contains "$output" "no program has run"
	run -2 "${gate[@]}" -D 60000 -- testrun run "$busy" 100
	contains "$output" "were not counted"
}

@test "an agent that loads no program cannot be judged" {
	gate=(perf-bpf overhead --agent 'echo up; exec sleep 100' --ready up -e page-faults
		--max page-faults=1000000 --allow noise)
	run -2 "${gate[@]}" -- true
	[[ $output =~ doubt:\ the\ agent\ has\ no\ BPF\ program ]]
	run -0 "${gate[@]}" --allow other -- true
}

@test "the signal that kills an agent is named" {
	run -255 perf-bpf overhead --agent 'kill -ILL $$' -e page-faults -- true
	contains "$output" "Illegal instruction"
}

@test "other bytes in a packet are a doubt, but not for random numbers, clocks and counters" {
	local options=(-e run_time --duration 1 --packet dport=1..2000)

	run -0 perf-bpf bench "$PROGS/bench_output.bpf.o" "${options[@]}" --save old
	run -0 perf-bpf bench "$PROGS/bench_output_changed.bpf.o" "${options[@]}" --save new
	run -2 --separate-stderr perf-bpf diff old new --max run_time=1000000000 --allow noise,drift -j
	jq -r '.doubts[] | select(endswith("[output]"))' <<<"$output" >doubts
	[[ $(wc -l <doubts) == 2 && $(jq '.programs.stamps.output.packets' new) == 2000 ]]
	grep -q '^forgets_address .* packet 1, first in eth.h_dest; ' doubts
	grep -q '^spares_port_53 .* packet 53, first in ip.ttl \[' doubts
	run -0 perf-bpf diff old new --max run_time=1000000000 --allow noise,drift,output

	jq '.programs.stamps.output.blocks = []' new >short
	run -2 perf-bpf diff old short
	contains "$output" "\"output\" of program 'stamps' is missing"
}

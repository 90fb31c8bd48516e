#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# Choosing programs by their owner, their memory, and how overhead treats an agent. The programs are
# attached to nothing here: tests/guest/agents.sh has the hooks.

# shellcheck disable=SC2154,SC2016 # bats sets $stderr; the inner shells expand their own variables
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

OBJECT=$PROGS/tracer.bpf.o
AGENT="tracer serve $OBJECT unattached 0"

teardown() {
	end_jobs TERM
}

# serve NAME: starts a process of that name that holds one program, and sets $pid.
serve() {
	cp "$(command -v tracer)" "$1"
	mkfifo "$1.out"
	"./$1" serve "$OBJECT" unattached 0 >"$1.out" 3>&- &
	pid=$!
	read -r _ <"$1.out"
}

# none_left: of the processes whose ids are in the file "pids".
none_left() {
	[[ -s pids ]]
	while read -r left; do
		[[ ! -e /proc/$left ]]
	done <pids
}

@test "children has every run of a loader that exits at once, and none of its feature tests" {
	for _ in 1 2 3 4 5; do
		perf-bpf stat -j -o rows -b children --per-prog -e run_cnt -- \
			sh -c "tracer once $OBJECT unattached 0 4000; (tracer bare 3)"
		[[ $(jq -sc 'map([."prog-name", ."run-cnt"])' rows) == '[["unattached",4000],["bare",3]]' ]]
	done
}

# Each CPU takes three, so that a low limit here is like one of 1,024 with 340 CPUs.
@test "children works however many fds the CPUs take" {
	run -0 prlimit --nofile="$(($(find /proc/self/fd/ | wc -l) + 6)):" \
		perf-bpf stat -b children -e run_cnt -- tracer bare 3
	grep -E ' 3 +run_cnt' <<<"$output"
}

@test "a program that each repeat loads anew has one row, and counts once in the total" {
	run -0 perf-bpf stat -b children --per-prog -e run_cnt -r 3 -- tracer once "$OBJECT" unattached 0 700
	[[ $(grep -c unattached- <<<"$output") == 1 ]]
	run -0 perf-bpf stat -b children --per-prog -e run_cnt -r 2 -- \
		sh -c "tracer once $OBJECT unattached 0 700; tracer once $OBJECT unattached 0 100; [ -e ran ] || tracer bare 20; touch ran"
	[[ $(grep -c unattached- <<<"$output") == 2 ]]
	grep -E 'total.* 810 | 810 .*total' <<<"$output"
}

@test "a loader that cannot be paused gets a warning" {
	run strace -f -o /dev/null perf-bpf stat -b children -e run_cnt -- sh -c "tracer once $OBJECT unattached 0 10000"
	contains "$output" "cannot be paused"
}

@test "overhead's noise is a doubt, and a result without a figure replaces no file" {
	run -2 perf-bpf overhead --agent "$AGENT" --ready attached --strict --max task-clock=1000000000000 -- true
	contains "$output" "says nothing of the noise"
	echo whole >saved
	run -2 perf-bpf overhead --agent "$AGENT" --ready attached -e software/config=999/ --save saved -- true
	[[ $(cat saved) == whole ]]
}

@test "with a command a name is waited for, and is an error only if it never matched" {
	name=$(unique c)
	cp "$(command -v tracer)" "$name"
	run -0 --separate-stderr perf-bpf stat -j -o - -b "comm:$name" -e run_cnt -- "./$name" once "$OBJECT" unattached 0 7
	[[ $(jq '."run-cnt"' <<<"$output") == 7 ]]
	contains "$stderr" "perf-bpf overhead"
	run -0 --separate-stderr perf-bpf stat -j -o - -b 'unattache?' -e run_cnt -- tracer once "$OBJECT" unattached 0 7
	[[ $(jq '."run-cnt"' <<<"$output") == 7 ]]

	echo whole >saved
	run -255 perf-bpf stat -b children --save saved -- true
	contains "$output" "the command has loaded no BPF program"
	run -3 perf-bpf stat -b children --save saved -- sh -c 'exit 3'
	[[ $(cat saved) == whole ]]
	run -129 perf-bpf stat -b children --timeout 1
}

@test "programs are chosen and summed by their owners, which keep series apart" {
	serve "$(unique a)"
	first=$pid
	serve "$(unique b)"
	both="pid:$first,comm:b_$$"
	[[ $(perf-bpf prog list -j "$both" 2>/dev/null | jq -c 'map(.owner)') == "[\"a_$$($first)\",\"b_$$($pid)\"]" ]]
	id=$(perf-bpf prog list -j "pid:$pid" 2>/dev/null | jq '.[0].id')

	perf-bpf stat -j -o rows -b "$both" --per-owner -e run_cnt -- testrun run "$id" 9
	[[ $(jq -sc 'map([.owner, ."owner-pid", ."run-cnt"])' rows) == "[[\"b_$$\",$pid,9],[\"a_$$\",$first,0]]" ]]
	run -0 perf-bpf stat -b "$both" --per-prog -e run_cnt -- testrun run "$id" 9
	[[ $output =~ total\ +9\ +run_cnt ]]

	perf-bpf stat -b "$both" -e run_cnt --prom plain -- testrun run "$id" 9
	grep -qxF 'perf_bpf_runs_total{name="unattached",type="raw_tracepoint"} 9' plain
	perf-bpf stat -b "$both" -e run_cnt --prom apart --prom-labels owner -- testrun run "$id" 9
	grep -qxF "perf_bpf_runs_total{name=\"unattached\",type=\"raw_tracepoint\",owner=\"a_$$\"} 0" apart
	grep -qxF "perf_bpf_runs_total{name=\"unattached\",type=\"raw_tracepoint\",owner=\"b_$$\"} 9" apart

	run -255 perf-bpf stat -b "pid:$$" --timeout 1
	contains "$output" "process $$ holds no BPF program"
	run -129 perf-bpf stat -b all --prom x --prom-labels pid
}

@test "overhead counts the agent's processes, alternates, and ends a daemon too" {
	agent="(setsid sh -c 'echo \$\$ >>pids; touch on; while read -r n <work; do faults \$n; echo >done; done' &) ;"
	agent+=" trap 'rm on' EXIT; trap exit TERM; $AGENT & wait"
	mkfifo work 'done'
	perf-bpf overhead -j -o rows -r 2 -e page-faults --agent "$agent" --ready attached --save saved -- sh -c '
		if [ -e on ]; then echo with; echo 20000 >work; read -r _ <done; else echo without; fi >>order'
	[[ $(xargs <order) == "without without with with without with with" ]]
	jq -e '.agent > 20000 and .agent < 20500 and (.added - .agent | fabs) < 50 and
		(.added - .with + .without | fabs) <= 1 and .significant and .repeats == 2' rows
	jq -e '.programs.added.events."page-faults".samples | length == 2' saved
	none_left
}

@test "an agent or a workload that fails is an error that shows its output, and loses nothing" {
	echo whole >saved
	overhead() { perf-bpf overhead --save saved -e task-clock "$@"; }

	run -255 overhead --agent 'echo no such option; exit 7' -- true
	contains "$output" "agent: no such option"
	contains "$output" "exited with status 7 before it was ready"

	run -255 overhead --agent 'echo $$ >pids; echo starting; exec sleep 100' --ready-timeout 1 -- true
	contains "$output" "agent: starting"
	contains "$output" "loaded no BPF program within 1 seconds"
	none_left

	run -255 overhead --agent "echo \$\$ >pids; exec $AGENT" --ready attached -- sh -c '[ ! -d "/proc/$(cat pids)" ]'
	contains "$output" "the workload has failed with status 1 with the agent"
	none_left

	run -255 overhead --agent "echo \$\$ >new; exec $AGENT" --ready attached -- sh -c '[ ! -e new ] || { kill $(cat new); exec sleep 100; }'
	contains "$output" "exited with status 143 while the workload ran"

	run -255 overhead --agent "trap '' TERM; echo \$\$ >pids; exec $AGENT" --ready attached -- true
	contains "$output" "has not ended within 5 seconds of SIGTERM"
	none_left
	[[ $(cat saved) == whole ]]
}

@test "the agent is ended also if overhead is killed" {
	mkfifo started alive
	perf-bpf overhead --agent "exec 5>alive; echo >started; exec $AGENT" --ready never -- true 3>&- 2>/dev/null &
	exec 5<alive
	read -r _ <started
	kill -KILL $!
	timeout 60 cat <&5
}

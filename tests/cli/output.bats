#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# The rules that all output files follow. Each test tries every option that names one.

load common

OPTIONS=(-o --save --prom --junit)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	id=$(fixture adds tc 100)
	perf-bpf stat -b "$id" -e run_cnt --save input.json -- testrun run "$id" 7 2>/dev/null
}

# write OPTION PATH: a command whose output for OPTION holds the word "run_cnt", "runs" or "testsuite".
write() {
	case $1 in
	--junit) perf-bpf diff input.json input.json "$@" ;;
	*) perf-bpf stat -b "$id" -e run_cnt "$@" -- testrun run "$id" 7 ;;
	esac
}

has_results() {
	grep -qE 'run_cnt|runs|testsuite' "$1"
}

@test "- is standard output, and holds nothing else" {
	for option in "${OPTIONS[@]}"; do
		write "$option" - >"out$option"
		has_results "out$option"
		[ ! -e ./- ]
	done
	jq -e '.version' out--save
	xmllint --noout out--junit
	run -129 perf-bpf stat -b "$id" -o - --save - -- true
	contains "$output" 'two outputs'
}

@test "/dev/stdout, /dev/fd/N and the name of the redirected file are written through" {
	for option in "${OPTIONS[@]}"; do
		for path in /dev/stdout /dev/fd/5 log; do
			echo earlier >log
			write "$option" "$path" >>log 5>&1
			[ "$(head -n 1 log)" = earlier ]
			has_results log
		done
	done
}

@test "a file keeps its owner, mode and hard links, and a dangling link stays" {
	for option in "${OPTIONS[@]}"; do
		rm -f theirs twin one link target
		echo old | tee theirs >one
		chown 65534:65534 theirs
		chmod 640 theirs
		ln one twin
		ln -s target link
		for path in theirs one link; do
			write "$option" "$path"
		done
		[ "$(stat -c %u:%g:%a theirs)" = 65534:65534:640 ]
		[ -L link ]
		has_results theirs
		has_results twin
		has_results target
	done
}

@test "a pipe is written to" {
	mkfifo pipe
	for option in "${OPTIONS[@]}"; do
		cat pipe >got 3>&- &
		write "$option" pipe
		wait $!
		has_results got
		[ -p pipe ]
	done
}

@test "an input, or a file named twice, is refused and stays whole" {
	cp input.json copy.json
	ln -s input.json alias
	run -129 perf-bpf diff input.json copy.json --junit alias
	contains "$output" 'is an input'
	run -2 perf-bpf stat -b "$id" --baseline input.json -o input.json -- touch ran
	run -129 perf-bpf stat -b "$id" --baseline input.json --prom input.json -- touch ran
	run -129 perf-bpf stat -b "$id" --save new -o ./new -- touch ran
	contains "$output" 'two outputs'
	cmp input.json copy.json
	[ ! -e new ]
	[ ! -e ran ]

	echo 'scenarios: {a: {prog: xdp_adds}}' | tee suite.copy >suite.yaml
	run -255 perf-bpf bench "$PROGS/bench_ten.bpf.o" --suite suite.yaml --save suite.yaml
	contains "$output" 'is an input'
	cmp suite.yaml suite.copy

	echo '#!/bin/sh' | tee workload.copy >workload
	chmod +x workload
	run -129 perf-bpf stat -e cs -o workload -- ./workload
	cmp workload workload.copy
}

@test "a command that fails, or runs no program, does not replace saved results" {
	cp input.json base.json
	for status in 1 255; do
		run -"$status" perf-bpf stat -b "$id" --save base.json -- sh -c "testrun run $id 3; exit $status"
		contains "$output" "'base.json' stays as it is, since the command has failed"
	done
	run -2 perf-bpf stat -b "$id" --save base.json -- true
	contains "$output" 'no program has run'
	cmp input.json base.json

	# The hint can be followed.
	rm base.json
	run -255 perf-bpf stat -b "$id" --save base.json -- sh -c "testrun run $id 3; exit 255"
	[ "$(jq '.. | .runs? // empty' base.json)" = 3 ]
}

@test "a measurement that cannot start leaves files as they are, and creates none" {
	for option in -o --save --prom; do
		echo old >existing
		run -255 perf-bpf stat -b "$id" "$option" existing -- ./missing
		run -255 perf-bpf stat -b "$id" "$option" absent -- ./missing
		[ "$(cat existing)" = old ]
		[ ! -e absent ]
	done
}

@test "a full disk leaves the old contents" {
	export -f write
	export id
	mkdir disk
	# shellcheck disable=SC2016 # for the inner shell
	unshare -m bash -ec '
		mount -t tmpfs -o size=8k tmpfs disk
		: >disk/empty
		echo old >disk/file
		cat /dev/zero >disk/rest 2>/dev/null || true
		for option in --save --prom --junit; do
			! write $option disk/file 2>>said || exit 1
			[ "$(cat disk/file)" = old ]
		done
		! write -o disk/empty 2>>said || exit 1
		[ "$(ls -A disk | xargs)" = "empty file rest" ]'
	[ "$(grep -c 'No space left' said)" = 4 ]
}

@test "a disk that fills up in the middle of a line leaves whole lines" {
	mkdir disk
	printf '{"pad": "%04000d"}\n' 0 >before
	# shellcheck disable=SC2016 # for the inner shell
	unshare -m bash -ec '
		mount -t tmpfs -o size=4k tmpfs disk
		cp before disk/file
		! perf-bpf stat -j -b "$0" -e run_cnt -o disk/file --append -- testrun run "$0" 7 || exit 1
		cmp before disk/file
		! perf-bpf stat -j -b "$0" -e run_cnt -o disk/file -I 1 || exit 1
		cp disk/file intervals' "$id"
	jq -se 'length > 1' intervals
}

@test "an object file is never overwritten" {
	cp "$PROGS/bench_ten.bpf.o" object.o
	for option in "${OPTIONS[@]}"; do
		run ! write "$option" object.o
		contains "$output" "is an object file"
		cmp "$PROGS/bench_ten.bpf.o" object.o
	done
}

@test "no name starts a line with what GitHub takes for a command" {
	cat >suite.yaml <<-'EOF'
		prog: xdp_adds
		scenarios: {"::error::x": {}, " ::error::y": {}, "\u2003::error::z": {}}
	EOF
	bench=(perf-bpf bench "$PROGS/bench_ten.bpf.o" --suite suite.yaml -e run_time --duration 1)
	{
		"${bench[@]}" --save saved
		"${bench[@]}" -x,
		jq '.scenarios["::error::x"].programs |= {"::error::p": .xdp_adds, "a\n::error::q": .xdp_adds} |
			.programs = .scenarios["::error::x"].programs' saved >named
		for form in '' -j --markdown '--junit -'; do
			# shellcheck disable=SC2086
			perf-bpf diff named named $form
		done
	} &>said
	[ "$(grep -c ':error::[xyzpq]' said)" -ge 30 ]
	run -1 grep -P '^[^!-~]*::' said
}

@test "kills leave at most one temporary file, which the next session removes" {
	mkdir dir
	for _ in {1..15}; do
		rm -f dir/bpf.prom
		perf-bpf stat -b "$id" -I 1 -o /dev/null --prom dir/bpf.prom 3>&- &
		until [ -e dir/bpf.prom ]; do kill -0 $!; done
		kill -9 $!
		wait $! || true
		[ "$(find dir -type f | wc -l)" -le 2 ]
	done
	write --prom dir/bpf.prom
	[ "$(ls -A dir)" = bpf.prom ]
}

@test "a file of JSON lines holds nothing else, also when it is appended to" {
	perf-bpf stat -j -o out -b "$id" -e run_cnt -- testrun run "$id" 3
	perf-bpf stat -j -o out --append -b "$id" -e run_cnt -- testrun run "$id" 4
	[ "$(jq -r '."run-cnt"' out | xargs)" = '3 4' ]
}

#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# Help, bad usage, list and doctor.

load common

# refused MESSAGE ARGS...
refused() {
	run -129 perf-bpf "${@:2}"
	contains "$output" "error: "
	contains "$output" "$1"
}

commands() {
	perf-bpf --help | sed -nE 's/^  ([a-z]+( [a-z]+)?)  .*/\1/p'
}

@test "--version, and --help for each command" {
	[[ $(perf-bpf --version) =~ ^perf-bpf\ version\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	[ "$(commands | wc -l)" -ge 5 ]
	while read -ra command; do
		run -0 perf-bpf "${command[@]}" --help
		contains "${lines[0]}" "usage: perf-bpf ${command[*]}"
		[ "$(perf-bpf help "${command[@]}")" = "$output" ]
	done < <(commands)
	run -129 perf-bpf
	run -129 perf-bpf prog
	contains "$output" 'prog profile'
}

@test "every option is in its command's manual page" {
	while read -ra command; do
		for option in $(perf-bpf "${command[@]}" --help | grep -oE '^  (-., |    )--[a-z-]+(, --[a-z-]+)?' | cut -c7- | tr -d ,); do
			grep -qF -e "$option" "$TOP/Documentation/"{perf-bpf{,"-${command[0]}"},emulate,bench-input,bench-loader}.adoc ||
				contains '' "$option of ${command[*]}"
		done
	done < <(commands)
}

@test "an option has the same names in every command that takes it" {
	while read -ra command; do
		[[ $(perf-bpf "${command[@]}" --help) == *' -j, '* ]] || continue
		for name in --json --json-output --js; do
			refused "$name takes no value" "${command[@]}" "$name=1"
		done
	done < <(commands)
	for command in stat record overhead bench; do
		refused 'from 1 to 86400' "$command" --guest-timeout 0
	done
	refused 'from 1 to 86400' bench --timeout 0
	refused '--guest-timeout need --emulate' bench --timeout 1 none.o
	for name in --interval --interval-print; do
		refused "$name needs a value: $name MS" top "$name"
		run -0 perf-bpf stat -x, -a -e cpu-clock "$name" 1 --interval-count 2
		[ "$(grep -c cpu-clock <<<"$output")" = 2 ]
	done
	refused '--save needs a value: --save FILE' record --save
	refused 'it could be --interval-print, --interval-count' top --int 1
}

@test "misspellings get the nearest word" {
	refused "did you mean 'stat'?" stta
	refused "did you mean 'prog profile'?" prog profil
	refused "did you mean '--timeout'?" stat --timout 1
	refused "did you mean 'instructions'?" stat -e cycles,instrucitons -- true
	refused "did you mean 'L1-dcache-load-misses'?" stat -e L1-dcache-load-mises -- true
}

@test "perf's options that we lack are refused by name" {
	refused 'run: perf stat --topdown -- true' stat --topdown -- true
	refused "'-M' (--metrics) is perf's job" stat -M IPC -- true
	refused "run: perf stat -aM IPC echo 'it'\\''s so'" stat -aM IPC echo "it's so"
	refused 'run: perf stat -e cs record ls' stat -e cs record ls
	refused "perf's option '--sync'" stat --sync -- true
	refused "modifier 'R'" stat -e cycles:R -- true
	refused breakpoint stat -e mem:0x1000/8:w -- true
}

@test "bad values and contradictions are refused before anything runs" {
	refused 'from 1 to' stat -I 0 -- touch ran
	refused "not '-5'" stat --timeout -5 -- touch ran
	refused "not '1e3'" stat -I 1e3 -- touch ran
	refused 'needs a value' stat -e
	refused 'takes no value' stat --raw=yes
	refused 'needs -I' stat --interval-count 3 -- touch ran
	refused 'two formats' stat -x, -j -- touch ran
	refused 'does not go with' stat -b 1 -p 1 -- touch ran
	refused 'need programs' stat --hist -- touch ran
	refused 'need -a' stat -A -- touch ran
	refused 'event of BPF programs' stat -e run_cnt -- touch ran
	refused 'there is no CPU 2000000000' stat -C 0-2000000000 -- touch ran
	refused 'not a list of CPUs' stat -C 1-0 -- touch ran
	refused 'not a process id' stat -p 1x -- touch ran
	refused 'longer than 4096' stat -e "$(printf 'cs,%.0s' {1..1400})" -- touch ran
	refused 'limit is 4096' stat -b "$(seq -s, 4097)" -- touch ran
	[ ! -e ran ]
}

@test "all that list shows can be counted" {
	events=$(perf-bpf list -j software hardware cache 2>/dev/null | jq -r 'map(.event) | join(",")')
	contains "$events" page-faults
	run -0 perf-bpf stat -x, -e "$events" -- true
	lacks "$output" 'not supported'
	[ "$(perf-bpf list '*-clock' 2>/dev/null | awk '$2 == "software" { print $1 }' | xargs)" = \
		'cpu-clock task-clock' ]
}

@test "doctor agrees with perf on the PMU, and has a hint for all that fails" {
	perf-bpf doctor -j >report
	jq -e '.checks | map(.check) | contains(["privileges", "BTF", "JIT", "PMU", "probes",
		"run statistics", "tracefs"])' report
	jq -e '.checks | all(.ok == (.hint == null))' report
	has_pmu=true
	[[ $(perf stat -x, -e cycles -- true 2>&1) != *'not supported'* ]] || has_pmu=false
	[ "$(jq '.checks[] | select(.check == "PMU").ok' report)" = $has_pmu ]

	run -0 as_nobody perf-bpf doctor
	contains "$output" 'no  privileges'
	contains "$output" CAP_SYS_ADMIN
}

@test "doctor shows each leader and who follows it" {
	mkdir bpffs
	# shellcheck disable=SC2016 # for the inner shell
	unshare -m sh -ec 'mount -t bpf bpf bpffs
		place="--bpf-attr-map bpffs/registry"
		echo $$ >pid
		exec perf-bpf stat -a --bpf-counters $place -e page-faults -- \
			sh -c "perf-bpf doctor $place >text; perf-bpf doctor -j $place >json"'
	contains "$(cat text)" 'leader of page-faults'
	contains "$(cat text)" "followed by pid $(cat pid): system wide"
	jq -e --argjson pid "$(cat pid)" '.leaders | map(.followers[].pid) == [$pid]' json
}

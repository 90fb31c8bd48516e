#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# --emulate for stat, overhead and record. Each boot takes seconds, so each test asks much of one.

# shellcheck disable=SC2154,SC2016 # bats sets $stderr; the inner shells expand their own variables
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

OBJECT=$PROGS/tracer.bpf.o

setup_file() {
	KERNEL=$("$TOP/scripts/fetch" kernel "${OUT##*/}" 6.12)/kernel
	export KERNEL
}

teardown() {
	[[ -z ${open-} ]] || rm -rf "$open"
}

# emulate COMMAND ARGS...: with all the time that a busy machine may need.
emulate() {
	perf-bpf "$1" --emulate --guest-timeout 900 --kernel "$KERNEL" "${@:2}"
}

costs() {
	jq -Sc '.programs | map_values(.events.instructions | select(.exact) | ."per-run" * 10 | round / 10)' "$1"
}

@test "tracing programs are gated exactly, by run and in total, and that needs no privilege" {
	hooks=kprobe,kretprobe,tracepoint,fentry,fexit,lsm,uprobe,uretprobe
	open=$(mktemp -d /tmp/perf-bpf-test.XXXXXX)
	cp "$KERNEL" "$OBJECT" "$(command -v tracer)" "$open"
	chmod -R a+rwX "$open"
	cd "$open"
	run -0 as_nobody perf-bpf stat --emulate --guest-timeout 900 --kernel kernel \
		-b children --save old -- ./tracer once tracer.bpf.o $hooks 800 800
	jq -e '.environment.source == "emulated" and (.programs | length == 8 and all(.runs == 800))' old

	run -1 --separate-stderr emulate stat --copy "$OBJECT" -b children -j -o rows --save new \
		--baseline old --max-increase instructions=1% -- tracer once tracer.bpf.o $hooks 812 800
	[[ $stderr =~ kretprobe:\ instructions\ went\ from\ .*\(\+12\.0, ]]
	[[ $(costs new) == "$(costs old | jq -c 'map_values(. + 12)')" ]]
	# Each has two instructions beside its adds.
	costs old | jq -e '[.[]] | unique == [802]'
	jq -se 'length == 24 and all(.source == "emulated" and ."run-cnt" == 800)' rows

	# From this to the first, no run costs more: there are more of them, and more programs.
	emulate stat -e instructions --copy "$OBJECT" -b children --save fewer -- \
		tracer once tracer.bpf.o tracepoint 800 200
	run -1 --separate-stderr perf-bpf diff fewer old -j --max-increase instructions=1% --max-increase run_cnt=10%
	jq -se 'map(select(.event != "cycles")) | group_by(."prog-name") | INDEX(.[0]."prog-name") |
		map_values(map([.event, .old, .new, .result])) |
		length == 9 and
		.tracepoint == [["instructions", 802, 802, "ok"], ["run_cnt", 200, 800, "regression"]] and
		.fentry == [["instructions", null, 802, "not-gated"], ["run_cnt", null, 800, "not-gated"]] and
		.total == [["instructions", 802 * 200, 802 * 6400, "regression"], ["run_cnt", 200, 6400, "regression"]]' <<<"$output"
	run -0 perf-bpf diff old old --max-increase instructions=0 --max instructions=802
}

@test "timers expire between ticks, and their interrupts stay out of the figure, also without BTF" {
	run -0 emulate stat -e instructions --copy "$PROGS/tracer_nobtf.bpf.o" -b children --save saved -- sh -c '
		grep -Eh "\.resolution|^[a-z_-]+$" /proc/timer_list /sys/devices/system/clocksource/*/current_clocksource
		tracer once tracer_nobtf.bpf.o kprobe,kretprobe,tracepoint,fentry,uprobe 1000 4000'
	contains "$output" ".resolution: 1 nsecs"
	# The clock source is the one that stays.
	grep -Ex 'tsc|arch_sys_counter' <<<"$output"
	jq -e '[.programs[].events.instructions."per-run"] == [1002, 1002, 1002, 1002, 1002]' saved
}

@test "words, output, files and the status come back, and the command finds what it would here" {
	mkdir -p project/data project/old
	echo above >above
	cd project
	echo inside >data/file
	echo moved >old/file
	echo ours | tee kept >removed
	touch fixture
	echo 'greet() { echo "hello $1 $TWO ${THREE-none}"; }' >library
	printf '#!/no/such/interpreter\n' >data/other-script
	chmod +x data/other-script
	cat >script <<-'END'
		#!/bin/sh
		printf '[%s]' "$@"
		printf '\0\377%%41'
		. ./library
		[ -f fixture ] && ! [ -f nothing ] && greet "$ONE"
		tar -cf /dev/zero data || exit
		mv old new && rm removed && ! [ -e removed ] || exit
		cat data/f* ../above new/file /elsewhere/file
		ip link add type veth && ip link add type dummy || exit
		mkdir made && echo new >made/file
		echo theirs >kept
		"$(echo tac)" "$HERE/kept" ../project/kept
		exit 42
	END
	chmod +x script
	words=('a b' '' '"$x" \n' $'two\nlines' '--emulate' '*')
	status=0
	ONE=1 THREE=3 emulate stat -e instructions -x, -o counts --copy data:/elsewhere --env ONE --env TWO=2=2 \
		--env HERE="$PWD" -- ./script "${words[@]}" >out || status=$?
	((status == 42))
	cmp out <(printf '[%s]' "${words[@]}" && printf '\0\377%%41' &&
		printf '%s\n' 'hello 1 2=2 none' inside above moved inside theirs theirs)
	grep -Eq '^[0-9]+,,instructions,' counts
	[[ $(cat made/file kept removed old/file) == $'new\nours\nours\nmoved' ]]
}

@test "an interpreter finds its library, and a test costs the same in any checkout" {
	for folder in a some/much/longer/path; do
		mkdir -p $folder
		seq 40 -38 2 >$folder/data
		echo 'use List::Util "sum"; open(F, "data"); print sum(<F>)' >$folder/test.pl
		(cd $folder && PATH=$PWD:$PATH emulate stat -e instructions -j -o counts -- perl test.pl >out)
		[[ $(cat $folder/out) == 42 ]]
	done
	jq -se 'map(."counter-value" | tonumber) | .[0] / .[1] - 1 | fabs < 0.001' a/counts some/much/longer/path/counts
}

# line FILE PROGRAM TEXT: the instructions of the lines with TEXT in all runs, without their helpers.
line() {
	perf-bpf report -j --prog "$2" "$1" |
		jq -s --arg text "$3" --argjson runs "$(jq ".programs.$2.runs" "$1")" \
			'map(select(.name | contains($text)) | .self) | add * $runs | round'
}

@test "runs that wake a reader, nest or start a timer keep their own cost" {
	for arch in amd64 arm64; do
		build=$TOP/build/$arch
		[[ $build == "$OUT" ]] && guest=() || guest=(PERF_BPF_GUEST_PROGRAM="$build/perf-bpf")
		env "${guest[@]}" perf-bpf record --emulate --guest-timeout 900 \
			--kernel "$("$TOP/scripts/fetch" kernel $arch 6.12)/kernel" -b children -o profile \
			--copy "$build/tests/progs/mixed.bpf.o" -- \
			"$build/tests/tools/mixed" -n mixed.bpf.o 1000 light heavy outer inner timed
		jq -e '.programs | .outer.runs == 1000 and .inner.runs == 2000 and .timed.runs >= 1000' profile
		jq -e '.programs | map_values(.events.instructions."per-run") | .inner == 1000 and .outer < 1000' profile
		# The compiler gives the first such line of a function a few instructions of its own.
		holds "$(line profile heavy THOUSAND) - $(line profile light THOUSAND) == 5000 * 1000"
		holds "int($(line profile timed THOUSAND) / 3 / 20) == 1000 / 20"
		perf-bpf report --by function --prog timed profile | grep -w expire
	done
}

@test "the same agent in another folder costs the same" {
	for folder in a some/much/longer/path/than/the/first; do
		mkdir -p $folder
		cp "$(command -v mixed)" "$PROGS/mixed.bpf.o" $folder
		emulate stat -e instructions -b children --save "${folder:0:1}.json" -- \
			$folder/mixed -n $folder/mixed.bpf.o 1000 light
	done
	jq -se 'map(.programs.light | .runs * .events.instructions."per-run") | .[0] / .[1] - 1 | fabs < 0.005' a.json s.json
}

@test "the probes of a software event add nothing to the instructions, or to their histogram" {
	emulate stat -j -o rows -b children --hist -e instructions,page-faults --copy "$OBJECT" -- \
		tracer once tracer.bpf.o fentry 500 1000
	jq -se 'map({(.event): .}) | add | (.instructions."per-run" - 502 | fabs) < 0.01 and
		."page-faults"."per-run" == 0 and
		(.instructions.hist | [.count, .min, .p50, .p99, .max]) == [1000, 502, 502, 502, 502]' rows
}

@test "overhead splits the cost, and names the functions of the hooks" {
	emulate overhead -j -o rows --save saved -e instructions --copy "$OBJECT" \
		--agent "tracer serve tracer.bpf.o kprobe,elsewhere,timer 1000" -- \
		sh -c 'tracer calls 5000; sleep 1; grep .resolution /proc/timer_list' >out
	contains "$(cat out)" "resolution: 1 nsecs"
	jq -e '(."by-program" | map({(."prog-name"): .}) | add) as $of | $of.kprobe.value == 5000 * 1002 and
		$of.elsewhere."run-cnt" == 0 and $of.timer."run-cnt" > 0 and
		.agent == 0 and ."agent-user" == 0 and .significant and (.hooks / 5000 | . > 100 and . < 1000) and
		any(."by-function"[]; .function == "kprobe_perf_func" and .value % 5000 == 0)' rows
	jq -e --slurpfile rows rows '.programs.added.events.instructions."per-run" == $rows[0].added' saved
}

@test "a workload that notices a file arrive does not keep the agent from being fetched" {
	mkdir folder
	touch folder/file
	emulate overhead -e instructions --agent "tracer serve $OBJECT kprobe 10" -- \
		sh -c 'size=$(stat -c %s folder) && [ -e folder/file ] && [ "$(stat -c %s folder)" = "$size" ] &&
			! grep -q "resolution: 1 nsecs" /proc/timer_list'
}

@test "overhead passes no gate for an agent that has lost its programs" {
	run -255 emulate overhead --copy "$OBJECT" --ready attached \
		--agent 'tracer serve tracer.bpf.o kprobe 10 & sleep 1; kill $!; sleep 1000' -- sleep 3
	contains "$output" "has gone while the workload ran"
}

@test "a command for ARMv8.2 runs, and the signal that kills it is named" {
	arm64=$TOP/build/arm64
	[[ $OUT == "$arm64" ]] || export PERF_BPF_GUEST_PROGRAM=$arm64/perf-bpf
	run -132 --separate-stderr perf-bpf stat --emulate --guest-timeout 900 -e instructions \
		--kernel "$("$TOP/scripts/fetch" kernel arm64 6.12)/kernel" -- "$arm64/tests/tools/dotprod"
	[[ $output == 46 ]]
	contains "$stderr" "dotprod' was killed by signal 4 (Illegal instruction)"
}

@test "a guest that runs out of memory says in one line how much would do" {
	run -255 emulate stat --memory 256 -e instructions -o saved -- \
		sh -c 'fallocate -l 90M /dev/shm/a && fallocate -l 60M /tmp/b && dd if=/dev/zero of=/dev/null bs=80M count=1'
	[[ $output == *"the guest has run out of memory; --memory 512 "*" enough" && ${#lines[@]} == 1 ]]
	[[ ! -s saved ]]
}

@test "a command that hangs is an error after its output, and nothing is lost" {
	echo whole >saved
	mkdir bin
	printf '#!/bin/sh\necho %q\nexec sleep 1000\n' '@perf-bpf ["data", [0, "", "so far%0a"]]' >"bin/qemu-system-$(uname -m)"
	chmod +x bin/*
	run -255 env PATH="$PWD/bin:$PATH" perf-bpf stat --emulate --kernel "$KERNEL" --guest-timeout 2 \
		-b children --save saved -- sleep 1
	[[ ${lines[0]} == "so far" ]]
	contains "$output" "has not answered for 2 s"
	contains "$output" "raise --guest-timeout"
	[[ $(cat saved) == whole ]]
}

@test "mistakes are found before the guest starts" {
	run -129 perf-bpf stat --copy x -- true
	contains "$output" "need --emulate"
	run -129 emulate stat -b all
	contains "$output" "needs a command"
	run -129 emulate stat --env =x -- true
	contains "$output" "--env takes NAME"
	run -255 emulate stat -- no-such-program
	contains "$output" "cannot run 'no-such-program'"
	run -255 emulate stat --copy no/such/file -- true
	contains "$output" "cannot copy 'no/such/file'"
	run -255 emulate stat --module no-such -- true
	contains "$output" "found no module 'no-such'"
	truncate -s 2G large
	run -255 emulate stat --copy large -- true
	contains "$output" "the limit is 1024 MiB"
}

@test "record takes one kernel" {
	run -129 perf-bpf record -b children --emulate --kernel a --kernel b -- true
	contains "$output" "--kernel is given twice"
}

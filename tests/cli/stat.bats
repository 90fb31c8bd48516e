#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# Plain counting, the workload and the output. "faults N" takes N page faults and a few to start.

load common

# count ARGS...: the page faults that stat counts.
count() {
	perf-bpf stat -x, -e page-faults "$@" 2>&1 | cut -d, -f1
}

near() {
	holds "$1 >= $2 && $1 < $2 + 1000"
}

@test "a command is counted as perf counts it, children included unless -i" {
	ours=$(count -- sh -c 'faults 5000; faults 5000; true')
	peer=$(perf stat -x, -e page-faults -- sh -c 'faults 5000; faults 5000; true' 2>&1 | cut -d, -f1)
	near "$ours" 10000
	holds "$ours > 0.99 * $peer && $ours < 1.01 * $peer"
	near "$(count -i -- sh -c 'faults 5000; true')" 0
}

@test "-p counts all threads, -t one, --per-thread each, and they end with their task" {
	mkfifo go
	faults 4000 3 <go >tids 3>&- &
	pid=$!
	exec 5>go
	until [ "$(wc -l <tids)" = 3 ]; do sleep 0.02; done

	tid=$(head -n 1 tids)
	perf-bpf stat -x, -e page-faults -p $pid -I 20 --summary 2>process 3>&- 5>&- &
	perf-bpf stat -x, -e page-faults -t "$tid" -I 20 --summary 2>thread 3>&- 5>&- &
	perf-bpf stat -x, -e page-faults -p $pid --per-thread -I 20 --summary 2>each 3>&- 5>&- &
	until [ -s process ] && [ -s thread ] && [ -s each ]; do sleep 0.02; done
	exec 5>&-
	wait

	near "$(grep ^summary process | cut -d, -f2)" 12000
	near "$(grep ^summary thread | cut -d, -f2)" 4000
	near "$(grep "^summary,faults-$tid," each | cut -d, -f3)" 4000
	[ "$(grep -c ^summary each)" = 4 ]
}

@test "-a counts every CPU all the time, and -C those named" {
	cpus=$(getconf _NPROCESSORS_ONLN)
	run -0 perf-bpf stat -x, -a -e cpu-clock --timeout 500
	holds "$(cut -d, -f6 <<<"$output") / $cpus > 0.8 && $(cut -d, -f6 <<<"$output") / $cpus < 1.2"
	run -0 perf-bpf stat -x, -a -A -e cpu-clock --timeout 10
	[ "${#lines[@]}" = "$cpus" ]
	run -0 perf-bpf stat -j -C 0 --per-core -e cpu-clock --timeout 10
	jq -e '(.core | test("^S\\d+-D\\d+-C\\d+$")) and .["aggregate-number"] == 1' <<<"$output"
}

@test "the exit status is the command's own" {
	run -7 perf-bpf stat -e task-clock -- sh -c 'exit 7'
	run -137 perf-bpf stat -e task-clock -- sh -c 'kill -9 $$'
	run -143 perf-bpf stat -e task-clock --timeout 50 -- sleep 100
	contains "$output" task-clock
	run -255 perf-bpf stat -e task-clock -- ./missing
	[ "$output" = "error: cannot run './missing': No such file or directory" ]
}

@test "the command inherits our streams, signal mask and fd limit, and no other fd" {
	probe='cat; grep SigBlk /proc/self/status; ulimit -n; ls /proc/self/fd'
	[ "$(ulimit -Sn 300 && echo in | perf-bpf stat -a -o /dev/null -- sh -c "$probe")" = \
		"$(ulimit -Sn 300 && echo in | sh -c "$probe")" ]
}

@test "SIGINT and SIGTERM end the measurement with its results" {
	for signal in INT TERM; do
		rm -f log
		perf-bpf stat -a -e cpu-clock -I 20 --summary 2>log 3>&- &
		until [ -s log ]; do sleep 0.02; done
		kill -$signal $!
		wait $!
		contains "$(cat log)" 'seconds time elapsed'
	done
}

@test "intervals keep to their grid, and end by count or by time" {
	run -0 perf-bpf stat -x, -a -e cpu-clock -I 20 --interval-count 30
	[ "${#lines[@]}" = 30 ]
	# However late single ones are on a busy machine, lateness must not add up.
	tail -n 10 <<<"$output" | awk -F, '{ late = ($1 * 1000) % 20 } late < 4 { n++ } END { exit !n }'

	run -0 perf-bpf stat -x, -a -e cpu-clock -I 1000 --timeout 1500
	[ "${#lines[@]}" = 2 ]
	holds "${lines[1]%%,*} >= 1.5"
}

@test "a reader that has seen enough ends it quietly" {
	run -0 bash -o pipefail -c 'perf-bpf stat -a -e cpu-clock -x, -I 10 -o - | head -n 2'
	[ "${#lines[@]}" = 2 ]
}

@test "-D leaves out what comes first" {
	near "$(count -D 700 -- sh -c 'faults 5000; sleep 1.4; faults 2000')" 2000
}

@test "-r gives the mean and its spread, with --pre and --post around each" {
	echo 0 >n
	# shellcheck disable=SC2016 # for the inner shells
	run -0 perf-bpf stat -r 3 -x, -e page-faults --pre 'echo $(($(cat n) + 10000)) >n' \
		--post 'echo >>posts' -- sh -c 'exec faults $(cat n)'
	near "$(cut -d, -f1 <<<"$output")" 20000
	contains "$(cut -d, -f4 <<<"$output")" 28.
	[ "$(wc -l <posts)" = 3 ]

	run -0 perf-bpf stat -r 2 -e page-faults -- true
	contains "$output" "for 'true' (2 runs):"
	run -255 perf-bpf stat --pre false -- touch ran
	[ ! -e ran ]
}

@test "a repeat that counted nothing, or was cut short, stays out of the mean" {
	run -0 --separate-stderr perf-bpf stat -x, -e page-faults -D 60000 -- true
	contains "$stderr" '<not counted>,,page-faults'
	near "$(count -D 500 -r 2 -- sh -c '[ -e second ] || { touch second; sleep 1; faults 3000; }' | tail -n 1)" 3000

	# The task is killed once the second repeat has opened its counter.
	sleep 100 3>&- &
	counts="ls -l /proc/\$PPID/fd | grep -q perf_event"
	run -0 perf-bpf stat -e task-clock -p $! -r 4 --timeout 1500 \
		--pre "[ ! -e once ] || { (until $counts; do sleep 0.02; done; kill $!) & }; touch once"
	contains "$output" 'repeat 2 was cut short'
	lacks "$output" 'runs)'
}

@test "-p lasts until its last process has ended, also one that a thread's id names" {
	mkfifo go
	faults 4000 1 <go >tid 3>&- &
	exec 5>go
	sleep 100 3>&- 5>&- &
	first=$!
	until [ -s tid ]; do sleep 0.02; done

	perf-bpf stat -x, -e page-faults -p "$first,$(cat tid)" -I 20 --summary 2>log 3>&- 5>&- &
	until [ -s log ]; do sleep 0.02; done
	kill $first
	sleep 0.2
	exec 5>&-
	wait $!
	near "$(grep ^summary log | cut -d, -f2)" 4000
}

@test "a signal during --pre or --post starts nothing more" {
	# shellcheck disable=SC2016 # for the inner shell
	interrupt='kill -TERM $PPID; exec sleep 100'
	run -255 perf-bpf stat -e task-clock --pre "$interrupt" -- touch ran
	[ ! -e ran ]
	run -0 perf-bpf stat -e task-clock -r 3 --pre 'echo >>pres' --post "$interrupt" -- true
	contains "$output" task-clock
	[ "$(wc -l <pres)" = 1 ]
}

@test "results go to a file, its end, or an fd, and an error leaves the file as it was" {
	perf-bpf stat -x, -e page-faults -o out -- true
	perf-bpf stat -x, -e page-faults -o out --append -- true
	[ "$(grep -c '^# started on ' out) $(grep -c page-faults out)" = '2 2' ]
	run -255 perf-bpf stat -e page-faults -o out -p 2000000000
	[ "$(grep -c page-faults out)" = 2 ]
	run -255 perf-bpf stat -e page-faults -o new -p 2000000000
	[ ! -e new ]
	perf-bpf stat -x, -e page-faults -o out -- true
	[ "$(wc -l <out)" = 3 ]

	[ "$(perf-bpf stat -x, -e page-faults --log-fd 6 -- true 6>&1 | cut -d, -f3)" = page-faults ]
	run -255 perf-bpf stat --log-fd 66 -- true
	run -255 perf-bpf stat -o missing/out -- touch ran
	[ ! -e ran ]
	run -255 perf-bpf stat -e page-faults -o /dev/full -- true
	contains "$output" 'No space left on device'
}

@test "numbers are grouped in the table only, and never by the locale" {
	run -0 perf-bpf stat -e page-faults -- faults 5000
	grep -qE '^ +5,[0-9]{3}      page-faults ' <<<"$output"
	run -0 perf-bpf stat -e page-faults --no-big-num -- faults 5000
	grep -qE '^ +5[0-9]{3}      page-faults ' <<<"$output"
	LC_ALL=de_DE.UTF-8 run -0 perf-bpf stat -x';' -e task-clock -- true
	grep -qE '^[0-9]+\.[0-9]{2};msec;task-clock;[0-9]+;100.00;[0-9]+\.[0-9]{3};CPUs utilized$' <<<"$output"
}

@test "groups, modifiers, terms, and our own events" {
	run -0 perf-bpf stat -x, -e '{page-faults:u,page-faults:k},software/config=2,name=mine/' \
		-e duration_time,user_time,system_time -- faults 5000
	[ "$(cut -d, -f3 <<<"$output" | xargs)" = \
		'page-faults:u page-faults:k mine duration_time user_time system_time' ]
	near "${lines[0]%%,*}" 5000
	[ $((${lines[0]%%,*} + ${lines[1]%%,*})) = "${lines[2]%%,*}" ]
	holds "${lines[4]%%,*} + ${lines[5]%%,*} > 0 && ${lines[3]%%,*} > 0"
}

@test "-d adds cache events" {
	run -0 --separate-stderr perf-bpf stat -x, -ddd -- true
	contains "$stderr" ,LLC-load-misses,
	contains "$stderr" ,L1-dcache-prefetches,
}

@test "a hostile task name stays text" {
	name=$'=a,"b\e[2J'
	cp "$(command -v sleep)" "$name"
	"./$name" 100 3>&- &
	until [ "$(cat /proc/$!/comm)" = "$name" ]; do sleep 0.02; done
	args=(-p $! --per-thread -e page-faults --timeout 10)

	contains "$(perf-bpf stat "${args[@]}" 2>&1)" "=a,\"b\\x1b[2J-$!"
	contains "$(perf-bpf stat "${args[@]}" -x, 2>&1)" "\"'=a,\"\"b\\x1b[2J-$!\","
	[ "$(perf-bpf stat "${args[@]}" -j 2>&1 | jq -r .thread)" = "$name-$!" ]
	kill $!
}

@test "without privileges it counts what it may, and says so" {
	paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
	run as_nobody perf-bpf stat -x, -e page-faults -- true
	if ((paranoid == 2)); then
		contains "$output" ',page-faults:u,'
		contains "$output" 'only user space is counted'
	elif ((paranoid > 2)); then
		contains "$output" CAP_PERFMON
	else
		contains "$output" ',page-faults,'
	fi
	run as_nobody perf-bpf stat -a -e page-faults -- true
	((paranoid <= 0)) || contains "$output" CAP_PERFMON
}

# SPDX-License-Identifier: GPL-2.0-only
#
# Shared counters on this machine, with software events. Each test has a bpffs of its own, mounted
# in a namespace that perf-bpf is started in. Page faults do not depend on the load.

load common

# shellcheck source=tests/guest/helpers/sharing.sh
. "$TOP/tests/guest/helpers/sharing.sh"

# /proc/PID/root leads into the namespace of PID.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	rm -rf ./*
	mkdir bpffs
	unshare -m sh -c 'mount -t bpf bpf bpffs && exec puppet idle mounted' 3>&- 4>&- &
	remember mount $!
	await test -e mounted
	BPFFS=/proc/$!/root$PWD/bpffs
	REGISTRY=$BPFFS/shared
	AT=(--bpf-attr-map "$REGISTRY")
	WITNESS=$(fixture attach "$PROGS/witness.bpf.o" witness)
}

teardown() {
	end_all
	unload_all
}

stat() { perf-bpf stat "${AT[@]}" "$@"; }

# watch NAME ARGS...: a session that counts page faults both ways.
watch() {
	local name=$1
	shift

	begin "$name" "${AT[@]}" -e faults,faults:b "$@"
}

# once NAME ARGS...: the same, up to the end of its command.
once() {
	local name=$1
	shift

	stat -x, -o "$name.csv" -e faults,faults:b "$@" 2>"$name.log"
}

# verify NAME COMMAND...: the command checks the counts of that session. A sandbox may hide context
# switches from BPF, and then they cannot be exact. If the witness has seen that happen during this
# test, and the session has warned of it, a wrong count skips the test. Any other wrong count fails.
verify() {
	local name=$1 hidden
	shift

	! "$@" || return 0
	hidden=$(hook runs "$WITNESS")
	((hidden)) || return
	contains "$(<"$name.log")" 'may be off: the kernel has kept some context switches' || return
	skip "this machine has hidden $hidden context switches from BPF"
}

exact() {
	local name

	for name; do verify "$name" agree "$name" faults faults:b 0 || return; done
}

@test "a command, its children and its threads count as they do plainly" {
	once s -- puppet "do" 'forks 5 100' 'threads 4 100'
	holds "$(count s faults) >= 900"
	exact s
}

@test "-i leaves children and threads out" {
	once s -i -- puppet "do" 'forks 5 100' 'threads 4 100'
	holds "$(count s faults) < 200"
	exact s
}

@test "nested and overlapping sessions each see their own tasks" {
	new_puppet p
	watch outer -p "$(pid_of p)"
	tell p child early
	tell early id
	watch on_early -p "$answer"
	watch later -p "$(pid_of p)"
	watch alone -i -p "$(pid_of p)"
	watch latest -p "$(pid_of p)"
	tell p child late
	tell late id
	watch late_alone -i -p "$answer"
	for name in p early late; do tell $name work 100; tell $name forks 2 100; done
	finish later KILL
	watch last -p "$(pid_of p)"
	for name in p early late; do tell $name threads 2 100; tell $name work 100; done
	for name in outer on_early alone latest late_alone last; do
		finish $name
		exact $name
	done
}

@test "a session inside another's command" {
	once outer -- perf-bpf stat "${AT[@]}" -x, -o inner.csv -e faults,faults:b -- \
		puppet "do" 'forks 3 50'
	cp outer.log inner.log
	exact inner outer
}

@test "short sessions beside a long one use no more accounts as they go" {
	new_puppet p
	watch long -p "$(pid_of p)"
	tell p child c
	stat -r 50 -o /dev/null -e faults:b -p "$(pid_of p)" -- \
		sh -c 'echo forks 1 10 >p.in; read -r _ <p.out'
	holds "$(registry accounts "$REGISTRY") <= 2"
	finish long
	exact long
}

@test "a session that ended 65,536 sessions ago hands no children to a new one" {
	new_puppet p
	new_puppet q
	watch long -i -p "$(pid_of p)"
	once old -p "$(pid_of p)" -- true
	registry age "$REGISTRY"
	watch new -p "$(pid_of q)"
	tell q work 10
	tell p forks 1 1000
	finish new
	exact new
}

@test "--per-thread and -t" {
	new_puppet p
	tell p thread t
	tell t id
	tid=$answer
	watch both --per-thread -p "$(pid_of p)"
	watch one -t "$tid"
	tell p work 300
	tell t forks 2 100
	finish both
	finish one
	exact one
	verify both agree both faults faults:b 0 "-$tid,"
	verify both agree both faults faults:b 0 "-$(pid_of p),"
}

@test "threads that start while a session does are counted" {
	new_puppet p
	for i in {1..30}; do echo "thread t$i" >p.in && read -r _ <p.out; done &
	starter=$!
	begin s "${AT[@]}" -e faults:b -p "$(pid_of p)"
	wait "$starter"
	for i in {1..30}; do tell "t$i" work 1000; done
	finish s
	verify s holds "$(count s faults:b) >= 30000 && $(count s faults:b) < 30900"
}

@test "a task that exits just as a session starts on it leaves no other in its place" {
	new_puppet p
	watch outer -p "$(pid_of p)"
	tell p child c
	tell c id
	registry interrupt look 2 \
		"kill -9 $answer; until grep -q zombie /proc/$answer/status; do sleep 0.01; done" \
		perf-bpf stat "${AT[@]}" -x, -o s.csv -e faults:b -p "$answer" -- \
		sh -c 'echo work 1000 >p.in; read -r _ <p.out'
	[ "$(count s faults:b)" = 0 ]
}

@test "intervals add up, and groups, repeats and JSON work" {
	new_puppet p
	watch s -I 10 -p "$(pid_of p)"
	tell p work 500
	await grep -q ',[1-9][0-9]*,,faults,' s.csv
	tell p work 500
	finish s
	verify s [ "$(count s faults:b | sum)" = "$(count s faults | sum)" ]
	holds "$(count s faults:b | wc -l) > 1"

	run --separate-stderr -0 stat -j -r 3 --bpf-counters -e '{faults,task-clock}' -- \
		puppet "do" 'work 1000'
	echo "$stderr" >json.log
	verify json holds "$(of faults counter-value) >= 1000 && $(of faults counter-value) < 1100"
	[ -n "$(of faults variance)" ]
}

@test "inside a pid namespace, with a session outside" {
	begin outside "${AT[@]}" -a -e faults:b
	# The new /proc would hide the way to the mount, so this joins its namespace.
	nsenter -t "$(pid_of mount)" -m -r -w unshare -pf --mount-proc perf-bpf stat -x, -o s.csv \
		--bpf-attr-map bpffs/shared -e faults,faults:b -- puppet "do" 'forks 3 100' 2>s.log
	exact s
	run -0 perf-bpf doctor "${AT[@]}"
	contains "$output" "$(pid_of outside)"
}

@test "256 sessions that start at once share one set of objects, and one more is refused" {
	new_puppet p
	for i in {1..256}; do launch "s$i" "${AT[@]}" -e faults:b -p "$(pid_of p)"; done
	for i in {1..256}; do await test -e "s$i.ready"; done
	[ "$(registry accounts "$REGISTRY")" = 1 ]
	run -255 stat -e faults:b -- true
	contains "$output" 'the limit is 256'

	begin plain -e faults -p "$(pid_of p)"
	tell p forks 2 100
	finish plain
	for i in {1..256}; do finish "s$i"; done
	[ "$(cat s*.csv | grep -c ',,faults:b,.*,100.00,')" = 256 ]
	await shared_objects_are_gone
	verify s1 [ "$(cat s*.csv | grep -c "^$(count plain faults),,faults:b,")" = 256 ]
}

# events FIRST LAST: that many that differ, in a field that software events ignore.
events() { seq -f 'software/config=2,config1=%g/' "$1" "$2" | paste -sd,; }

@test "32 events at a time, and any number over time" {
	begin keeper "${AT[@]}" -a -e faults:b
	begin many "${AT[@]}" -a --bpf-counters -e "$(events 1 31)"
	run -255 stat -e cs:b -- true
	contains "$output" 'the limit is 32 different events'
	finish many KILL
	stat -x, -o s.csv --bpf-counters -e "$(events 32 62)" -- puppet "do" 'work 100' 2>s.log
	[ "$(grep -c ',100.00,' s.csv)" = 31 ]
	verify s [ "$(grep -c '^1[0-9][0-9],' s.csv)" = 31 ]
}

@test "a full table of tasks gives a warning, or an error" {
	new_puppet p
	watch s -p "$(pid_of p)"
	registry fill "$REGISTRY" tasks
	tell p forks 1 10
	run -255 stat -e faults:b -- true
	contains "$output" 'too many tasks'
	finish s
	contains "$(cat s.log)" 'warning: the counts are too low'
}

@test "more threads than there are accounts are refused" {
	new_puppet p
	tell p sleepers 8200
	run -129 stat --bpf-counters -e faults -p "$(pid_of p)" -- true
	contains "$output" 'the limit is 8191'
}

@test "the others go on when the first session is killed, and nothing outlives the last" {
	new_puppet p
	watch first -p "$(pid_of p)"
	watch second -p "$(pid_of p)"
	watch third -a
	tell p work 100
	finish first KILL
	tell p forks 2 100
	finish second
	exact second
	await watches 0 0
	run ! shared_objects_are_gone
	finish third KILL
	await shared_objects_are_gone
	once s -- true
	exact s
}

@test "a session can be killed at each of its system calls" {
	new_puppet p
	watch long -p "$(pid_of p)"
	tell p child c
	for ((calls = 0, result = 0; result == 0; calls++)); do
		# shellcheck disable=SC2016 # for the script's shell
		registry interrupt lock "$calls" 'kill -9 $1' perf-bpf stat "${AT[@]}" -o /dev/null \
			--bpf-counters -e faults,cs -i -p "$(pid_of p)" -- true || result=$?
		tell p forks 1 1
	done
	holds "$result == 3 && $calls > 50"
	once last -p "$(pid_of p)" -- sh -c 'echo forks 1 100 >p.in; read -r _ <p.out'
	watches 2 0
	holds "$(registry accounts "$REGISTRY") <= 3"
	finish long
	exact last long
}

@test "a session that is stopped with the lock does not keep another from its results" {
	new_puppet p
	watch s -p "$(pid_of p)"
	flock -F "$REGISTRY" puppet idle locked 3>&- 4>&- &
	remember locker $!
	await test -e locked
	tell p work 100
	finish s
	exact s
}

@test "what is not ours is refused by name, and left alone" {
	registry pin-map "$BPFFS/theirs" their_map
	run -255 perf-bpf stat --bpf-attr-map "$BPFFS/theirs" -e faults:b -- true
	contains "$output" "is not perf-bpf's: it is the BPF map"
	contains "$output" their_map

	mkdir -m 700 "$BPFFS/dir"
	for name in other registry; do
		registry pin-map "$BPFFS/dir/$name" "map_$name"
		run -255 perf-bpf stat --bpf-attr-map "$BPFFS/dir" -e faults:b -- true
		contains "$output" "map_$name"
		rm "$BPFFS/dir/$name"
	done

	run -255 perf-bpf stat --bpf-attr-map "$BPFFS/perf_attr_map" -e faults:b -- true
	contains "$output" 'perf keeps its own map there'
	[ ! -e "$BPFFS/perf_attr_map" ]

	run -255 perf-bpf stat --bpf-attr-map "$PWD/plain" -e faults:b -- true
	contains "$output" 'mount -t bpf'
	[ ! -e plain ]
}

@test "a path that will not do is refused with the true cause" {
	refused() { run -255 perf-bpf stat --bpf-attr-map "$1" -e faults:b -- true; }

	refused "$BPFFS/my.map"
	contains "$output" 'allows no dot'
	refused "$BPFFS/no/parent"
	contains "$output" 'No such file or directory'
	once s -- true
	refused "$REGISTRY/registry"
	contains "$output" 'name its directory'
}

@test "only the privileged can open a registry, and one that others can open is refused" {
	stat -o /dev/null -e faults:b -- true
	[ "$(command stat -c '%u %a' "$REGISTRY")" = '0 700' ]
	chmod 755 "$REGISTRY"
	run -255 stat -e faults:b -- true
	contains "$output" 'other users can open it'
	chmod 700 "$REGISTRY"
	chown 65534 "$REGISTRY"
	run -255 stat -e faults:b -- true
	contains "$output" 'owner 65534'

	run -255 nsenter -t "$(pid_of mount)" -m -r -w setpriv --bounding-set -sys_admin \
		perf-bpf stat --bpf-attr-map bpffs/new -e faults:b -- true
	contains "$output" 'no permission to share counters'
	[ ! -e "$BPFFS/new" ]
}

@test "a registry of another version is refused while it is in use, and then replaced" {
	begin old "${AT[@]}" -a -e faults:b
	[ "$(registry version "$REGISTRY")" = 'perf-bpf 1' ]
	registry version "$REGISTRY" 7
	run -255 stat -e faults:b -- true
	contains "$output" 'a registry of version 7'
	finish old
	run -0 stat -e faults:b -- true
	[ "$(registry version "$REGISTRY")" = 'perf-bpf 1' ]
}

@test "-b and :e count without sharing, and say so" {
	id=$(fixture adds tc 10)
	run -0 stat -x, --bpf-counters -b "$id" -e run_cnt -- testrun run "$id" 100
	contains "$output" 'counters are not shared with -b'
	contains "$output" '100,,run_cnt'
	run -0 stat -e faults:eb -- true
	contains "$output" 'is not shared'
	[ ! -e "$REGISTRY" ]
}

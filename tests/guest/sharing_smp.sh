# SPDX-License-Identifier: GPL-2.0-only
#
# Shared counters on several CPUs: hotplug, cgroups, and sessions that come and go.
#
# guest: amd64 6.12 --cpus 3

load progs
load sharing
load spinner

CGROUPS=/sys/fs/cgroup
CPU2=/sys/devices/system/cpu/cpu2/online

setup() {
	keep_off_cpu_2
	[ -e /tmp/keeper.ready ] || (cd /tmp && begin keeper -C 0 -e minor-faults:b >/dev/null)
}

teardown() {
	end_all
	echo 1 >$CPU2
}

test_a_task_that_is_never_switched_out() {
	local start before

	spinner
	start=$(now) before=$(waited p)
	perf-bpf stat -x, -o s.csv -e task-clock:b -p "$(pid_of p)" -- sleep 0.5
	assert_between "$(count s task-clock:b)" $((490 - $(waited p) + before)) $(($(now) - start))
}

test_a_running_task_is_moved_by_another() { check_move_while_running $CGROUPS; }

test_cpus_apart_and_chosen() {
	mkdir $CGROUPS/apart
	new_puppet p
	tell p enter $CGROUPS/apart
	tell p cpu 1
	begin all -A -e faults,faults:b --for-each-cgroup apart
	begin one -C 2 -e faults:b
	tell p work 2000
	tell p cpu 2
	tell p work 100
	finish one
	finish all
	agree all faults faults:b 0 CPU1
	agree all faults faults:b 0 CPU2
	assert_eq "$(count all faults:b CPU0)" 0
	assert_between "$(count one faults:b)" 100 1999
}

test_a_cpu_goes_offline_and_comes_back() {
	new_puppet p
	tell p cpu 2
	begin cpus -a -A --no-scale -e faults:b
	begin task --no-scale -e faults:b -p "$(pid_of p)"
	tell p work 1000
	echo 0 >$CPU2
	echo 1 >$CPU2
	await grep -q 'CPU 2 has come online' cpus.log
	# Whoever joins gives the leader the counters that it lacks.
	perf-bpf stat -a -e faults:b -o /dev/null -- true
	tell p cpu 2
	tell p work 1000
	finish cpus
	finish task
	assert_between "$(count task faults:b)" 2000 2010
	assert_between "$(count cpus faults:b CPU2)" 2000 3000
	assert_between "$(percent_running cpus faults:b CPU2)" 1 99.99
	assert_eq "$(percent_running cpus faults:b CPU1)" 100.00
}

test_a_session_gives_a_new_cpu_its_counters() {
	echo 0 >$CPU2
	begin s -a -A -I 100 -e cpu-clock:b
	echo 1 >$CPU2
	await grep -q 'CPU2,[0-9].*,100.00,' s.csv
}

test_five_hundred_cgroups() {
	# shellcheck disable=SC2046 # one word each
	mkdir $CGROUPS/many $(seq 500 | sed "s|^|$CGROUPS/many/|")
	new_puppet p
	tell p work 1
	tell p enter $CGROUPS
	begin s -e faults:b --for-each-cgroup '^many'
	for i in 1 250 500; do
		tell p enter "$CGROUPS/many/$i"
		tell p work $i
	done
	finish s
	assert_eq "$(count s faults:b | wc -l)" 501
	assert_eq "$(count s faults:b | grep -cx 0)" 497
	assert_near "$(count s faults:b ,many/250,)" 250 2
	assert_near "$(count s faults:b ,many,)" 751 5
	watches 0 0 || fail "the shared objects still watch $(registry watched "$REGISTRY")"
}

test_a_full_table_of_cgroups_gives_an_error() {
	mkdir $CGROUPS/extra
	begin s --bpf-attr-map "${REGISTRY}_full" -C 0 -e faults:b
	registry fill "${REGISTRY}_full" cgroups
	run perf-bpf stat --bpf-attr-map "${REGISTRY}_full" -e faults:b -G extra -- true
	assert_status 255
	assert_contains "$stderr" 'too many cgroups are counted with shared counters: the limit is 8192'
}

test_cgroups_too_deep_get_a_warning() {
	local deep

	deep=$CGROUPS/$(yes d | head -n 40 | paste -sd/)
	mkdir -p "$deep"
	run perf-bpf stat -e faults:b -G d -- puppet "do" "enter $deep" 'nap 2'
	assert_contains "$stderr" 'warning: the counts may be too low'
}

# next N: sets $random to below N. The seed is fixed.
seed=20
next() {
	seed=$(((seed * 1103515245 + 12345) % 2147483648))
	random=$((seed / 65536 % $1))
}

test_one_session_stays_right_while_others_come_and_go_and_are_killed() {
	local round name pids skipped

	mkdir $CGROUPS/storm
	new_puppet p
	tell p enter $CGROUPS/storm
	begin task -e faults,faults:b,cs:b -p "$(pid_of p)"
	begin cgroup -e faults,faults:b -G storm
	tell p child c
	tell c id
	pids="$(pid_of p) $answer"

	for round in $(seq 36); do
		next 4
		name=s$random
		next 2
		[ ! -e $name.pid ] || finish $name "$([ $random = 0 ] && echo KILL || echo TERM)"
		next 5
		case $random in
		0) set -- -a ;;
		1) set -- -G storm ;;
		2) set -- -p "${pids% *}" ;;
		3) set -- -p "${pids#* }" ;;
		4) set -- -i -p "$pids" ;;
		esac
		launch $name --bpf-counters -e "faults,cs,software/config=$((round % 2))/" "$@"
		echo threads 2 5 >c.in
		tell p forks 2 5
		read -r _ <c.out
		next 100
		usleep $((random * 1000))
	done
	for name in s0 s1 s2 s3; do [ ! -e $name.pid ] || finish $name KILL; done
	skipped=$(cat /proc/"$(cat task.pid)"/fdinfo/* | awk '/^recursion_misses/ { n += $2 } END { print n + 0 }')
	finish task
	finish cgroup
	agree cgroup faults faults:b 0
	if kernel_is_at_least 7.0 && [ "$skipped" != 0 ] && grep -q 'kept a fork' task.log; then
		skip "the kernel has skipped $skipped runs of preempted tracepoint programs"
	fi
	agree task faults faults:b 0
	assert_eq "$(cat s?.log | grep -e ^error -e ^warning)" '' "what the others complained of"
	await watches 0 0
}

# Only a guest is sure to show BPF every fork and every context switch.
test_10000_short_lived_children_are_all_counted_and_leave_no_trace() {
	new_puppet p
	begin s -e faults,faults:b -p "$(pid_of p)"
	tell p forks 10000 1
	watches 1 0
	finish s
	agree s faults faults:b 0
	[ "$(count s faults:b)" -ge 10000 ] || fail "each child has a fault: $(cat s.csv)"
	refute_contains "$(cat s.log)" 'too low'
}

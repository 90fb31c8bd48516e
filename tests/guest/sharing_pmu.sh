# SPDX-License-Identifier: GPL-2.0-only
#
# Shared counters on a PMU, which has six of them and one more for cycles.
#
# guest: arm64 6.12

load progs
load sharing

setup() {
	[ -e /tmp/keeper.ready ] || (cd /tmp && begin keeper -a -e minor-faults:b >/dev/null)
}

teardown() { end_all; }

pinned() { yes instructions:D | head -n "$1" | paste -sd,; }

# has_free_counters N: found out by taking them.
has_free_counters() {
	perf-bpf stat -x, -o free.csv -a -e "$(pinned 6)" -- true 2>/dev/null
	[ "$(grep -c '^[0-9]' free.csv)" = "$1" ]
}

test_forty_sessions_on_all_kinds_of_target_take_one_counter() {
	local i

	mkdir /sys/fs/cgroup/one
	new_puppet p
	tell p enter /sys/fs/cgroup/one
	for i in $(seq 40); do
		case $i in
		1 | 2 | 3) launch "s$i" --bpf-counters -e instructions --for-each-cgroup one ;;
		4) launch "s$i" --bpf-counters -e instructions -a ;;
		*) launch "s$i" --bpf-counters -e instructions -p "$(pid_of p)" ;;
		esac
	done
	for i in $(seq 40); do await test -e "s$i.ready"; done
	has_free_counters 5 || fail "$(cat free.csv)"

	begin plain -e instructions -p "$(pid_of p)"
	tell p forks 2 300
	finish plain
	for i in $(seq 40); do finish "s$i"; done
	rm s4.csv
	assert_eq "$(cat s*.csv | grep -c ',100.00,')" 39 "the number of complete counts"
	for i in 1 3 5 40; do
		assert_near "$(count "s$i" instructions)" "$(count plain instructions)" 1%
	done
	sleep 0.1
	wait_until has_free_counters 6
}

test_the_counter_of_a_killed_session_is_reclaimed_while_others_go_on() {
	begin s -a -e instructions:b
	has_free_counters 5 || fail "$(cat free.csv)"
	finish s KILL
	sleep 1.5
	wait_until has_free_counters 6
}

test_an_event_without_a_counter_is_flagged_and_then_scaled() {
	begin hog -a -e "$(pinned 6)"
	run perf-bpf stat -x, -o never.csv --bpf-counters -e instructions,faults -- puppet "do" 'work 9'
	assert_status 0
	assert_eq "$(count never instructions)" '<not counted>'
	assert_eq "$(percent_running never faults)" 100.00
	assert_contains "$stderr" 'instructions is not counted while no counter is free'

	new_puppet p
	begin late -e instructions:b,instructions:u -p "$(pid_of p)"
	tell p work 300
	finish hog
	sleep 1.5
	wait_until has_free_counters 5
	tell p work 300
	finish late
	assert_near "$(percent_running late instructions:b)" 50 2
	begin whole -e instructions -p "$(pid_of p)"
	tell p work 600
	finish whole
	assert_near "$(count late instructions:b)" "$(count whole instructions)" 2%
}

test_a_group_that_fills_the_pmu_is_repeated() {
	perf-bpf stat -x, -o s.csv -r 3 --bpf-counters \
		-e '{cycles,instructions,instructions:u,instructions:k,cycles:u,cycles:k,cycles:uk}' \
		-- puppet "do" 'work 100'
	assert_eq "$(grep -c '^[0-9].*,100.00,' s.csv)" 7 "the number of complete counts"
	assert_near "$(count s instructions)" \
		"$(($(count s instructions:u) + $(count s instructions:k)))" 1%
}

test_user_space_is_exact_however_often_it_is_switched() {
	run perf-bpf stat -x, -o s.csv -e instructions:u,instructions:ub,cs,cs:b -- \
		puppet "do" 'forks 20 1' partner 'bounce 1000 1'
	agree s instructions:u instructions:ub 0.1
	assert_eq "$stderr" ''
}

# alone EVENT UNITS TARGET...: counts p, which works so much between its sleeps, and sets $value.
alone() {
	local event=$1 units=$2
	shift 2

	run perf-bpf stat -x, -o s.csv -e "$event" "$@" -- \
		sh -c "echo doze 120 $units >p.in; read -r _ <p.out"
	value=$(count s "$event")
}

# Apart, since two ways of counting that run together each see the other's work.
test_a_count_is_within_a_percent_of_a_plain_one_or_has_a_note() {
	local plain target

	mkdir /sys/fs/cgroup/dozing
	new_puppet p
	tell p enter /sys/fs/cgroup/dozing
	for target in "-p$(pid_of p)" -Gdozing; do
		alone instructions 4 "$target"
		plain=$value
		alone instructions:b 4 "$target"
		assert_near "$value" "$plain" 1%
		assert_eq "$stderr" ''
		alone instructions:b 1 "$target"
		assert_contains "$stderr" 'note: some tasks run for less than 200 us at a time'
	done
}

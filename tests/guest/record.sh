# SPDX-License-Identifier: GPL-2.0-only
#
# record, where a nanosecond is an instruction and so each line has a known cost.
#
# guest: arm64 6.1

load progs

teardown() {
	echo 0 >/proc/sys/kernel/kptr_restrict
	echo 100000 >/proc/sys/kernel/perf_event_max_sample_rate
	unload_all
}

record() {
	run perf-bpf record -e cpu-clock -F 10000 "$@"
	assert_status 0
}

# row KEY NAME FIELD [PROGRAM]
row() {
	json_value "$(perf-bpf report -j --by "$1" ${4:+--prog "$4"} 2>/dev/null |
		sed 's/"name": "[^"]*\/\* \([a-z_]*\) \*\/"/"name": "\1"/')" "$3" "\"name\": \"$2\""
}

# root EXPRESSION: its square root, rounded up. The guest's awk has no sqrt().
root() {
	awk "BEGIN { while (n * n < $1) n++; print n }"
}

# assert_cost KEY NAME INSTRUCTIONS [PROGRAM [RUNS]]: within five standard errors of the count of samples
# that this cost should get, one for every 100,000 instructions, and the 10 of a prologue.
assert_cost() {
	local tolerance

	tolerance=$(calc "5 * $3 / $(root "$3 * ${5:-200000} / 100000") + 10")
	assert_near "$(row "$1" "$2" per-run "${4-}")" "$3" "$tolerance" "$2"
}

test_each_line_gets_its_cost() {
	id=$(fixture load /progs/profile.bpf.o two_lines)
	record -b "$id" -- testrun run "$id" 200000
	assert_contains "$stderr" "200,000 runs"
	refute_contains "$stderr" warning
	assert_cost line light 301
	assert_cost line heavy 901
	assert_near "$(row line heavy error)" "$(calc "1.96 * 901 / $(root 1802)")" 15% "the stated error"
}

# One in twenty may miss. More than five do so about once in 3,000 tries.
test_the_stated_error_covers_the_true_cost_of_small_lines() {
	id=$(fixture load /progs/record.bpf.o equal_lines)
	record -b "$id" -- testrun run "$id" 100000
	perf-bpf report -j | sed -n 's/.*"SPEND(50).*"per-run": \([0-9.]*\).*"error": \([0-9.]*\).*/\1 \2/p' >lines
	assert_eq "$(wc -l <lines)" 20 "the number of lines"
	assert_near "$(awk '$1 - $2 > 50 || $1 + $2 < 50' lines | wc -l)" 0 5 "the number of misses"
}

test_tail_calls_belong_to_the_run_that_made_them() {
	id=$(fixture load /progs/profile.bpf.o first)
	record -b "$id" -- testrun run "$id" 200000
	refute_contains "$stderr" warning
	assert_cost prog middle 330 first
	assert_cost prog last 905 first
}

test_a_tail_call_that_two_programs_make_is_given_to_neither() {
	# shellcheck disable=SC2046 # two ids
	set -- $(fixture load /progs/profile.bpf.o first middle)
	record -b "$1" -- sh -c "testrun run $1 100000; testrun run $2 100000"
	assert_contains "$stderr" "first: tail calls into programs that others call too are not included"
	assert_eq "$(row prog last per-run first)" ""
	assert_cost prog last 905 last
}

# A function that was just entered has no frame yet, and must not hide the program from the sample.
test_helpers_are_charged_to_their_maps() {
	id=$(fixture load /progs/profile.bpf.o maps)
	testrun run "$id" 5000
	cost=$(true_time "$id" tc 500)
	record -b "$id" -- testrun run "$id" 200000
	assert_cost prog maps "$(calc "$cost + 15")"
	assert_near "$(row map a_hash_with_a_long_name percent)" 65 20 "the share of the hash map"
	assert_eq "$(json_value "$(perf-bpf report -j --by helper)" name | sort | xargs)" \
		"bpf_map_lookup_elem bpf_map_update_elem bpf_ringbuf_reserve"
}

test_reloads_add_up_and_need_no_btf() {
	# shellcheck disable=SC2016 # for the inner shell
	record -b reloaded -- sh -c 'for i in 1 2 3; do
		id=$(fixture adds tc-nobtf 1000 reloaded); testrun run $id 50000; fixture unload $id
	done'
	assert_contains "$stderr" "150,000 runs"
	assert_contains "$stderr" "reloaded has no line information"
	assert_cost function reloaded 1010 "" 150000
}

test_a_program_that_is_chosen_late_has_only_its_later_runs() {
	id=$(fixture adds tc 1000)
	run perf-bpf record -e cpu-clock -F 2000 -b pinned:/sys/fs/bpf/late -- sh -c "testrun run $id 100000
		fixture pin $id /sys/fs/bpf/late; sleep 2; testrun run $id 200000"
	rm /sys/fs/bpf/late
	assert_contains "$stderr" "200,000 runs"
	assert_near "$(row prog adds per-run)" 1010 25% "the cost, from 400 samples"
}

test_cgroups_are_told_apart() {
	id=$(fixture adds tc 1000)
	mkdir /sys/fs/cgroup/busy
	record -b "$id" -- sh -c "testrun run $id 50000
		echo 0 >/sys/fs/cgroup/busy/cgroup.procs; testrun run $id 150000"
	rmdir /sys/fs/cgroup/busy
	assert_cost cgroup /busy 757
	assert_cost cgroup / 252
}

test_a_program_that_runs_with_interrupts_off_does_not_read_as_cheap() {
	id=$(fixture attach /progs/profile_irq.bpf.o at_switch)
	# shellcheck disable=SC2016 # for the inner shell
	record -b "$id" -- sh -c 'for i in $(seq 150); do usleep 1; done'
	assert_contains "$stderr" "it runs with interrupts off"
	assert_contains "$stderr" "at_switch: <not counted>"
}

# Its test runs have interrupts on, so that it does get samples. They come before the sleeps and not
# between them: a sample's timer can end a sleep, and the next sample then hits the same spot each time.
test_no_event_hides_that_some_runs_have_interrupts_off() {
	id=$(fixture attach /progs/profile_irq.bpf.o at_switch)
	other=$(fixture adds tc 0)
	record -b "$id" -- sh -c "testrun run $id 150; testrun pace $other 1 200 0"
	assert_contains "$stderr" "it runs with interrupts off"
	refute_contains "$stderr" "<not counted>"
	run perf-bpf record -e cycles -b "$id" -- sh -c "testrun run $id 600; testrun pace $other 1 1200 0"
	assert_contains "$stderr" "it runs with interrupts off"
}

# QEMU's interrupt for instructions comes late, so that most are in no sample's period.
test_a_pmu_s_samples_stand_for_all_that_it_counted() {
	id=$(fixture load /progs/profile.bpf.o two_lines)
	run perf-bpf record -e cycles -F 10000 -b "$id" -- testrun run "$id" 200000
	refute_contains "$stderr" warning
	assert_cost line light 301
	assert_cost line heavy 901
	run perf-bpf record -e instructions -F 10000 -b "$id" -- testrun run "$id" 200000
	assert_near "$(row prog two_lines per-run)" 1210 30%
}

test_an_event_that_takes_turns_on_the_pmu_is_said_to() {
	id=$(fixture adds tc 1000)
	run perf-bpf stat -a -e "$(yes instructions | head -n 12 | xargs | tr ' ' ,)" -- \
		perf-bpf record -e instructions -b "$id" -- testrun run "$id" 100000
	assert_contains "$stderr" "the event took turns on the PMU"
}

test_a_timer_s_callback_is_named_and_kept_apart_from_the_runs() {
	id=$(fixture load /progs/record.bpf.o arm_timer)
	record -b "$id" -- sh -c "testrun run $id 1; usleep 200000"
	assert_contains "$stderr" "a timer or work queue calls sweep outside the runs of arm_timer"
	refute_contains "$stderr" "tail call"
	assert_near "$(row function sweep self arm_timer/sweep)" 20000000 30% "the cost of all calls"

	run perf-bpf stat -j -b "$id" --func sweep -e instructions -- \
		sh -c "testrun run $id 1; usleep 200000"
	refute_contains "$stderr" "leave out"
	assert_near "$(of instructions counter-value)" 20000000 5% "the cost with that of restarting the timer"
}

test_the_default_rate_stays_below_the_kernel_s_limit() {
	id=$(fixture adds tc 1000)
	echo 800 >/proc/sys/kernel/perf_event_max_sample_rate
	run perf-bpf record -e cpu-clock -b "$id" -- testrun run "$id" 200000
	assert_status 0
	assert_contains "$stderr" "taking 300 samples a second"
	refute_contains "$stderr" throttled
	assert_near "$(row prog adds per-run)" 1010 40% "the cost, from 60 samples"
	run perf-bpf record -F 1000 -b "$id" -- true
	assert_status 255
}

# A run calls the function twice. It has 110 instructions, and about 25 to enter and return.
test_hidden_addresses_leave_the_functions() {
	id=$(fixture load /progs/profile.bpf.o functions)
	echo 2 >/proc/sys/kernel/kptr_restrict
	record -b "$id" -- testrun run "$id" 300000
	assert_contains "$stderr" "kptr_restrict"
	assert_cost function called 270 "" 300000
}

# Only one of the programs runs while samples are lost.
test_lost_samples_are_made_up_for_where_they_were_lost() {
	id=$(fixture adds tc 1000)
	other=$(fixture adds tc 500 other)
	# shellcheck disable=SC2016 # for the inner shell
	record -b "$id,$other" -- sh -c 'kill -STOP $PPID; testrun uneven $0 400000
		kill -CONT $PPID; usleep 10000; testrun run $1 200000' "$id" "$other"
	assert_contains "$stderr" "samples were lost"
	assert_near "$(row prog adds per-run)" 1010 5%
	assert_cost prog other 510
}

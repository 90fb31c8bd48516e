# SPDX-License-Identifier: GPL-2.0-only
#
# The detail page of top, with probes and a PMU, and what --prom makes of their counts.
#
# guest: arm64 6.12 --package tmux --package libc-bin --package ncurses-base

load progs
load terminal

# Sleeping costs an emulated guest nothing, and starting tmux a lot.
# shellcheck disable=SC2034 # eventually() reads them
POLL_SECONDS=1 POLLS=30

teardown() {
	close_terminal
	unload_all
}

# mean_of EVENT: its figure a run since the page was opened.
mean_of() {
	awk -v event="$1" '$1 == event && $2 != "of" { gsub(/,| ns/, ""); print $3 }' screen
}

has_no_links() { [ -z "$(fixture links)" ]; }
is_unloaded() { ! fixture list | grep -q "^$1 "; }

open_profile() {
	open_terminal 80 24 "perf-bpf top -I $1"
	sleep 1
	eventually shows ' xdp +adds '
	press Enter
	sleep 1
	eventually shows 'probes attached'
}

test_enter_attaches_the_profiler_and_leaving_detaches_it() {
	local id expected

	id=$(fixture adds xdp 1000)
	expected=$(truth "$id" xdp)
	open_profile 1000
	assert_eq "$(fixture links | wc -l)" 2 "the number of links"
	testrun run "$id" 5000
	eventually shows '^run_cnt .* 5,000$'
	cat screen
	assert_exact "$(mean_of instructions)" "$expected"
	assert_exact "$(mean_of cycles)" "$expected"
	shows '^cycles of a run: ' || fail "there is no histogram of cycles"

	press Tab
	eventually shows '^instructions of a run: '
	assert_exact "$(sed -n 's/.* p50 \([0-9]*\).*/\1/p' screen)" "$expected" "the median"
	assert_eq "$(awk '$2 == "-" && $1 ~ /^[0-9]/ { gsub(/,/, ""); print $NF }' screen | sum)" 5000 \
		"the runs in the bars"

	press q
	eventually has_no_links
	press m
	eventually shows 'No messages'
}

# The kernel's statistics have the probes in them, which cost more than this program does.
# Opening a page brings a refresh, so the third is of the time between the two pages.
test_the_list_does_not_charge_a_program_with_our_probes() {
	local id

	id=$(fixture adds xdp 500)
	fixture adds xdp 1 other >/dev/null
	open_profile '1000000 -n 3 -s id; sleep 1000'
	eventually shows '^run_cnt'
	testrun run "$id" 5000
	press q Down Enter
	eventually shows '^ +total - '
	assert_near "$(awk '$3 == "adds" { print $5 }' screen)" 500 25 "the time of a run"
}

test_the_probes_let_go_of_a_program_that_is_unloaded_in_a_pause() {
	local id

	id=$(fixture adds xdp 10)
	open_profile 1000
	testrun run "$id" 100
	press p
	eventually shows PAUSED
	fixture unload "$id"
	eventually is_unloaded "$id"
	press p
	eventually shows ', detached'
	shows '^run_cnt .* 100$' || fail "the last runs are missing"
}

sample() {
	awk -v series="$1" '$1 == series { print $2 }' out.prom
}

test_prom_has_net_counts_in_base_units() {
	local id labels='name="adds",type="xdp"'

	id=$(fixture adds xdp 1000)
	run perf-bpf stat -b "$id" -e instructions,cpu-clock -I 2 --prom out.prom -o /dev/null -- \
		testrun run "$id" 5000
	cat out.prom
	assert_eq "$(sample "perf_bpf_runs_total{$labels}")" 5000
	assert_near "$(sample "perf_bpf_events_total{$labels,event=\"instructions\"}")" 5000000 1%
	assert_near "$(sample "perf_bpf_event_seconds_total{$labels,event=\"cpu-clock\"}")" 0.005 2%
	refute_contains "$(cat out.prom)" run_time
}

test_prom_labels_a_cgroup_whatever_its_name() {
	local name='a"b\c'

	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir "/sys/fs/cgroup/$name"
	run perf-bpf stat --for-each-cgroup "$name" -e instructions --prom out.prom -- \
		sh -c "echo 0 >'/sys/fs/cgroup/$name/cgroup.procs'; sleep 0.01"
	rmdir "/sys/fs/cgroup/$name"
	assert_contains "$(cat out.prom)" "perf_bpf_events_total{cgroup=\"a\\\"b\\\\c\",event=\"instructions\"} $(
		printf '%s\n' "$stderr" | awk '$2 == "instructions" { gsub(/,/, ""); print $1 }')"
}

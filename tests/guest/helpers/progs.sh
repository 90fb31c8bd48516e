# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# Loading programs, and reading what perf-bpf says of them. The command-line tests use it too.

# Unloads whatever "fixture" has loaded in this directory.
unload_all() {
	local holder

	for holder in *.holder; do
		[ ! -e "$holder" ] || fixture unload "${holder%.holder}"
	done
}

# json_value TEXT KEY [PATTERN...]: KEY of each JSON line that matches all the patterns.
json_value() {
	local text="$1" key="$2" pattern
	shift 2

	for pattern; do
		text=$(printf '%s\n' "$text" | grep -e "$pattern") || return 0
	done
	printf '%s\n' "$text" | sed -n "/^{/s/.*\"$key\": \"\\{0,1\\}\\([^\",}]*\\).*/\\1/p"
}

# of EVENT KEY [PATTERN...]: KEY in the rows of EVENT that the last "run" printed with -j.
of() {
	local event="$1" key="$2"
	shift 2

	json_value "$stderr" "$key" "\"event\": \"$event\"" "$@"
}

sum() {
	awk '{ total += $1 } END { printf "%.0f\n", total }'
}

calc() {
	awk "BEGIN { printf \"%.2f\\n\", ($1) }"
}

# truth ID TYPE [RUNS]: the instructions of a run by plain counting, less those of an empty program.
truth() { net_by cost "$@"; }

# true_time ID TYPE [RUNS]: the same by the clock, for guests with --icount and no PMU. Keep the runs
# under a millisecond together, so that most tries meet no timer tick.
true_time() { net_by time "$@"; }

net_by() {
	local empty

	empty=$(fixture adds "$3" 0)
	calc "$(testrun "$1" "$2" "${4:-2000}") - $(testrun "$1" "$empty" "${4:-2000}")"
	fixture unload "$empty"
}

# assert_exact VALUE TRUTH [WHAT]: within 2 instructions or 1%, whichever is more.
assert_exact() {
	assert_near "$1" "$2" "$(calc "$2 > 200 ? $2 / 100 : 2")" "${3:-the cost of a run}"
}

# own_progs: the programs that perf-bpf has loaded.
own_progs() {
	fixture list | grep ' perf_bpf_' || true
}

has_no_own_progs() {
	[ -z "$(own_progs)" ]
}

# stats_are_on ID: whether a run of the program shows in the kernel's run statistics.
stats_are_on() {
	local before

	before=$(fixture list | grep "^$1 ")
	testrun run "$1" 1
	[ "$(fixture list | grep "^$1 ")" != "$before" ]
}

# start_stat ARGS...: starts "perf-bpf stat", and returns once it counts. Sets $session.
start_stat() {
	rm -f counting
	perf-bpf stat "$@" -- sh -c 'echo $$ >counting; exec sleep 100000' 2>session.log &
	session=$!
	wait_until test -s counting
}

# stop_stat: ends that session, and sets $stderr to what it printed.
stop_stat() {
	kill -TERM "$session"
	wait "$session" || true
	stderr=$(messages session.log)
	printf '%s\n' "$stderr" >&2
}

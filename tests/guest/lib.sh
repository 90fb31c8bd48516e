# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# The guest's half of the test harness: assertions, and the loop that runs a file's tests.
# Documentation/testing.md says how to write one.

HARNESS_SKIPPED=77

# load NAME: sources helpers/NAME.sh.
load() {
	# shellcheck source=/dev/null
	. "/tests/helpers/$1.sh"
}

fail() {
	printf 'FAIL: %s\n' "$*" >&2
	exit 1
}

# skip REASON: ends a test that cannot run in this guest. The reason must not be perf-bpf's own word.
skip() {
	echo "$*" >"$harness_dir.skip"
	exit "$HARNESS_SKIPPED"
}

# kernel_is_at_least MAJOR.MINOR
kernel_is_at_least() {
	uname -r | awk -F '[^0-9]' -v major="${1%.*}" -v minor="${1#*.}" \
		'{ exit !($1 > major || ($1 == major && $2 >= minor)) }'
}

# needs_kernel MAJOR.MINOR WHAT: skips the test on an older one.
needs_kernel() {
	kernel_is_at_least "$1" || skip "$2 came with Linux $1"
}

# messages FILE: what perf-bpf has printed there, less the note that probes are slow. In a guest with
# the host's clock, that note comes whenever the host is busy.
messages() {
	sed '/^note: the probes slow each run down/,/^hint: /d' "$1"
}

# run COMMAND...: sets $status, $stdout and $stderr. The exact bytes are in the files $stdout_file
# and $stderr_file. Everything is logged, to be shown if the test fails.
# shellcheck disable=SC2034 # the tests read these
run() {
	status=0
	("$@") >"$stdout_file" 2>"$stderr_file" || status=$?
	stdout=$(cat "$stdout_file")
	stderr=$(messages "$stderr_file")
	{
		printf '$ %s\n' "$*"
		[ -z "$stdout" ] || printf '%s\n' "$stdout"
		[ -z "$stderr" ] || printf '%s\n' "$stderr"
		[ "$status" = 0 ] || echo "[exit status $status]"
	} >&2
}

# assert_status EXPECTED: of the last "run".
assert_status() {
	[ "$status" = "$1" ] || fail "the exit status is $status, not $1"
}

# assert_eq VALUE EXPECTED [WHAT]
assert_eq() {
	[ "$1" = "$2" ] || fail "${3:-the value} is '$1', not '$2'"
}

# assert_near VALUE EXPECTED TOLERANCE [WHAT]: the tolerance is absolute, or "N%" of EXPECTED.
assert_near() {
	awk -v value="$1" -v expected="$2" -v tolerance="$3" '
		function abs(x) { return x < 0 ? -x : x }
		function numeric(x) { return x ~ /^-?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$/ }
		BEGIN {
			if (sub(/%$/, "", tolerance))
				tolerance *= abs(expected) / 100
			exit !(numeric(value) && numeric(expected) &&
			       abs(value - expected) <= tolerance + 0)
		}' || fail "${4:-the value} is '$1', not within $3 of '$2'"
}

# assert_contains TEXT PART
assert_contains() {
	case $1 in
	*"$2"*) ;;
	*) fail "'$2' is missing from: $1" ;;
	esac
}

# refute_contains TEXT PART
refute_contains() {
	case $1 in
	*"$2"*) fail "'$2' should not be in: $1" ;;
	esac
}

# wait_until COMMAND...: polls for $WAIT_SECONDS of guest time, 30 by default.
wait_until() {
	local tries=$((${WAIT_SECONDS:-30} * 50))

	until "$@"; do
		tries=$((tries - 1))
		[ "$tries" -gt 0 ] || fail "gave up waiting for: $*"
		usleep 20000
	done
}

setup() { :; }
teardown() { :; }

# Failing to tear down fails a test too, since it spoils the guest for the next one.
harness_end_test() {
	local result=$?

	set +e
	(
		set -e
		teardown
	)
	# shellcheck disable=SC2181 # as a condition, the subshell would ignore "set -e"
	[ $? = 0 ] || fail "teardown failed"
	exit "$result"
}

# harness_main FILE TEST...: reports to tests/guest/run, which keeps the time and the count.
harness_main() {
	local harness_test harness_dir

	set -eu
	# shellcheck source=/dev/null
	. "$1"
	set +e
	shift

	for harness_test; do
		echo "@start $harness_test"
		harness_dir=/tmp/$harness_test
		mkdir "$harness_dir"
		stdout_file=$harness_dir.stdout stderr_file=$harness_dir.stderr
		(
			set -e
			cd "$harness_dir"
			trap harness_end_test EXIT
			setup
			"$harness_test"
		) >"$harness_dir.log" 2>&1
		set -- $?
		if [ "$1" = 0 ]; then
			echo "@pass $harness_test"
		elif [ "$1" = "$HARNESS_SKIPPED" ] && [ -e "$harness_dir.skip" ]; then
			echo "@skip $harness_test $(cat "$harness_dir.skip")"
		else
			awk '{ print "#   " $0 }' "$harness_dir.log"
			echo "#   the test ended with status $1"
			echo "@fail $harness_test"
		fi
	done
}

harness_settings() {
	grep . /proc/sys/kernel/kptr_restrict /proc/sys/kernel/bpf_* /proc/sys/kernel/perf_event_*
}

# Fails if it has found a process to kill. Kernel threads have no executable.
harness_kill_leftovers() {
	local process none=true

	for process in /proc/[0-9]*; do
		case "$harness_processes " in
		*"$process "*) continue ;;
		esac
		[ -e "$process/exe" ] && kill -KILL "${process#/proc/}" && none=false
	done
	$none
}

harness_no_program_is_loaded() {
	[ -z "$(fixture list)" ]
}

# Takes away what the last file has left, so that the next one finds the guest as after a boot.
harness_reset() {
	local path value

	wait_until harness_kill_leftovers
	echo "$harness_first_settings" | while IFS=: read -r path value; do
		[ "$(cat "$path")" = "$value" ] || echo "$value" >"$path"
	done
	rm -rf /tmp/test_* /tmp/*.pid /tmp/*.ready /sys/fs/bpf/*
	wait_until find /sys/fs/cgroup -mindepth 1 -depth -type d -exec rmdir {} +
	wait_until harness_no_program_is_loaded
}

# harness_run_file FILE TEST...
harness_run_file() {
	if [ -n "${harness_processes-}" ]; then
		harness_reset
	else
		harness_first_settings=$(harness_settings)
		harness_processes=$(printf '%s ' /proc/[0-9]*)
	fi
	(harness_main "$@")
	# shellcheck disable=SC2181 # as a condition, the subshell would ignore "set -e"
	[ $? = 0 ] || exit 1
}

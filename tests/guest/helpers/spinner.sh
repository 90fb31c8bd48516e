# shellcheck shell=dash
#
# A task that is never switched out, in a guest with three CPUs. Load progs and sharing first.

keep_off_cpu_2() {
	local self

	read -r self _ </proc/self/stat
	taskset -p 3 "$self" >/dev/null
}

# A puppet that has CPU 2 to itself, and is never switched out.
spinner() {
	new_puppet p
	tell p cpu 2
	echo spin >p.in
}

# An emulated CPU can stand still at any time, so a clock is checked against bounds on both sides.
now() { awk '/^now at/ { printf "%.0f\n", $3 / 1e6; exit }' /proc/timer_list; }
assert_between() {
	[ "$(calc "$2 <= $1 && $1 <= $3")" = 1.00 ] || fail "$1 is not between $2 and $3"
}

# check_move_while_running ROOT: only its time in a new cgroup below ROOT counts there.
check_move_while_running() {
	local start end before

	mkdir "$1/moved"
	spinner
	begin s -e cpu-clock:b -G moved
	sleep 0.3
	start=$(now) before=$(waited p)
	pid_of p >"$1/moved/cgroup.procs"
	sleep 0.3
	pid_of p >"$1/cgroup.procs"
	end=$(now)
	sleep 0.3
	finish s
	assert_between "$(count s cpu-clock:b)" $((290 - $(waited p) + before)) $((end - start))
}

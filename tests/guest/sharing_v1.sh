# SPDX-License-Identifier: GPL-2.0-only
#
# Shared counters where the perf_event controller is on cgroup v1.
#
# guest: amd64 6.1 --cpus 3 --append preempt=full

load progs
load sharing
load spinner

setup() {
	keep_off_cpu_2
	[ ! -d /tmp/v1 ] || return 0
	mkdir /tmp/v1
	mount -t cgroup -o perf_event none /tmp/v1
	(cd /tmp && begin keeper -C 0 -e minor-faults:b >/dev/null)
}

teardown() { end_all; }

test_a_v1_cgroup_and_its_descendants() {
	mkdir -p /tmp/v1/a/b /sys/fs/cgroup/a
	new_puppet p
	begin s -e faults,faults:b --for-each-cgroup a
	tell p enter /sys/fs/cgroup/a
	tell p work 300
	tell p enter /tmp/v1/a/b
	tell p work 200
	finish s
	agree s faults faults:b 0
	assert_near "$(count s faults:b)" 200 5
}

test_a_running_task_is_moved_by_another() { check_move_while_running /tmp/v1; }

# SPDX-License-Identifier: GPL-2.0-only
#
# The guests have what the other tests take for granted.
#
# guest: amd64 6.1 6.12 --cpus 2
# guest: arm64 6.1 6.12

test_guest_is_ready() {
	if [ "$GUEST_KERNEL" = newest ]; then
		kernel_is_at_least 6.13
	else
		assert_eq "$(uname -r | cut -d. -f1,2)" "$GUEST_KERNEL" "the kernel"
	fi
	assert_eq "$(stat -f -c %t /sys/fs/bpf)" cafe4a11 "the magic number of /sys/fs/bpf"
	assert_contains "$(cat /sys/kernel/tracing/available_tracers)" function_graph
	assert_contains "$(cat /sys/fs/cgroup/cgroup.subtree_control)" cpu
	assert_contains "$(ip link show lo)" UP
	[ -s /sys/kernel/btf/vmlinux ] || fail "the kernel has no BTF"
	[ "$GUEST_ARCH" != arm64 ] || assert_contains "$(ls /sys/bus/event_source/devices)" armv8
}

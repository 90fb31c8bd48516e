# SPDX-License-Identifier: GPL-2.0-only
#
# What the tests of several CPUs share.

# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

export OLD=$PROGS/bench_cpus.bpf.o NEW=$PROGS/bench_cpus_changed.bpf.o

words() {
	local word

	for word; do
		printf '%b' "$(printf '\\x%02x' $((word & 255)) $((word >> 8 & 255)) \
			$((word >> 16 & 255)) $((word >> 24)))"
	done
}

# capture COMMENT...: a pcapng file with a packet of 64 zeroes for each.
capture() {
	local comment

	words 0x0a0d0d0a 28 0x1a2b3c4d 1 0xffffffff 0xffffffff 28 1 20 1 0 20
	for comment; do
		words 6 136 0 0 0 64 64
		head -c 64 /dev/zero
		words $((32 << 16 | 1))
		printf '%-32s' "$comment"
		words 0 136
	done
}

# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What every host script needs: strict error handling, messages and the names of architectures.

set -euo pipefail
shopt -s inherit_errexit

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit "${DIE_STATUS:-1}"
}

# Prints the comment that opens the running script, which is its manual.
usage() {
	sed -n '4,/^$/s/^# \?//p' "$0"
}

need() {
	local tool

	for tool; do
		command -v "$tool" >/dev/null ||
			die "$tool is not installed; $TOP/scripts/install-deps installs it"
	done
}

# Runs a command, and shows the end of its output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) && return
	tail -n 40 <<<"$output" >&2
	die "failed: $*"
}

host_arch() {
	case $(uname -m) in
	x86_64) echo amd64 ;;
	aarch64) echo arm64 ;;
	*) uname -m ;;
	esac
}

# machine ARCH: the name that GNU tools and QEMU have for a Debian architecture.
machine() {
	case $1 in
	amd64) echo x86_64 ;;
	arm64) echo aarch64 ;;
	*) die "unknown architecture '$1'; use amd64 or arm64" ;;
	esac
}

# cross_prefix ARCH: what goes before "gcc" to build for ARCH.
cross_prefix() {
	[[ $1 == "$(host_arch)" ]] || echo "$(machine "$1")-linux-gnu-"
}

# copy_checkout DIR: the files keep their times, so that make rebuilds only what has changed.
copy_checkout() {
	mkdir -p "$1"
	find "$1" -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} +
	tar -C "$TOP" -c --anchored --exclude={./build,./perf-bpf{,-amd64,-arm64}} . | tar -C "$1" -x
}

# Sums up the "ok" and "not ok" lines on standard input, and fails if a test did.
count_results() {
	awk '/^not ok / { failed++ }
		/^ok / { if (/ # skip/) skipped++; else passed++ }
		END { if (skipped) printf "%d skipped\n", skipped
		      printf "%d passed, %d failed\n", passed, failed; exit failed > 0 }'
}

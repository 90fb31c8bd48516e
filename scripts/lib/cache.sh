# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The cache of downloads, and of what is built from them, that all checkouts share.

CACHE=$(realpath -m "${PERF_BPF_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perf-bpf}")

# cached NAME RECIPE [ARG...]
#
# Prints the directory that "RECIPE ARG..." fills, and runs the recipe only if there is none yet. A
# recipe starts in an empty scratch directory and leaves its result in $out. The key covers the
# recipe's own text, so that editing it makes a new entry.
#
# Bash ignores "set -e" inside a condition: never call this from one, or half an entry is kept.
cached() {
	local name=$1 key entry
	shift

	key=$({ declare -f "$1"; echo "$*"; } | sha256sum)
	entry=$CACHE/$name-${key:0:8}
	[[ -d $entry ]] || cache_fill "$entry" "$@" >&2
	echo "$entry"
}

# The rename makes an entry appear whole, so that only writers need the lock.
cache_fill() (
	# Not local: the trap can run after the function has been left.
	entry=$1 scratch=$1.tmp out=$1.tmp/out
	shift

	cache_lock "${entry##*/}"
	[[ ! -d $entry ]] || return 0

	trap 'rm -rf "$scratch"' EXIT
	rm -rf "$scratch"
	mkdir -p "$out" "$scratch/work"
	cd "$scratch/work" || return
	"$@"
	mv -T "$out" "$entry"
)

# cache_lock NAME: takes a lock until the calling subshell ends.
cache_lock() {
	local fd

	mkdir -p "$CACHE/locks"
	exec {fd}>"$CACHE/locks/$1"
	flock "$fd"
}

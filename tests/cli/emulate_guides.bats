#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# Follows the guides as a reader would. The sh blocks of a page run in one shell, from the top of
# the checkout. A text block shows lines that the sh block before it has to print.
#
# Counts of instructions depend on the compiler and the kernel, so they are compared only where
# those are the ones that the page names. Estimates are never compared.

# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# extract_blocks PAGE: writes the file script, which leaves each block's output in N.printed, and N.shown.
extract_blocks() {
	awk -v dir="$PWD" '
		/^```sh$/ { file = "script"; print "{" >file; n++; next }
		/^```text$/ { file = n ".shown"; next }
		/^```$/ && file == "script" { printf "} >\"%s/%d.printed\" 2>&1\n", dir, n >file }
		/^```/ { file = "" }
		file == "script" { print >file }
		file == "script" && /-e cycles/ { printf "" >(n ".estimated") }
		file ~ /shown/ && NF && $1 != "..." { print >file }' "$1"
}

# tools_are_those_of PAGE
tools_are_those_of() {
	local kernel clang

	kernel=$(jq -r .environment.kernel "$BATS_TEST_TMPDIR"/tmp.*/base.json)
	clang=$(clang -dumpversion)
	grep -qF "clang ${clang%%.*} and Linux $kernel" "$1"
}

# comparable LINES FILE: without alignment, and without the figures of the lines that match LINES.
comparable() {
	sed -E "/^exit status/b; /$1/s/(^|[ (])[-+]?[0-9][0-9,.]*%?/\1N/g; s/ +/ /g; s/^ | \$//g" "$2"
}

# follow PAGE
follow() {
	local page=$TOP/Documentation/$1 before shown block inexact

	extract_blocks "$page"
	before=$(git -C "$TOP" status --porcelain 2>&1 || :)
	(cd "$TOP" && TMPDIR=$BATS_TEST_TMPDIR sh -e "$BATS_TEST_TMPDIR/script") || {
		tail -n 30 ./*.printed
		return 1
	}
	[[ $(git -C "$TOP" status --porcelain 2>&1 || :) == "$before" ]]

	for shown in *.shown; do
		block=${shown%.shown} inexact=.
		if [[ ! -e $block.estimated ]] && tools_are_those_of "$page"; then
			inexact=cycles
		fi
		comparable "$inexact" "$block.printed" >printed
		if comparable "$inexact" "$shown" | grep -vxFf printed; then
			echo "$1 shows the lines above, and its block $block has printed:"
			cat "$block.printed"
			return 1
		fi
	done
}

@test "the tutorial runs as written, and prints what it shows" {
	follow tutorial.md
}

@test "so does the load balancer's suite" {
	follow suites.md
}

@test "each kind of doubt has an entry with an example" {
	grep -oP '\[DOUBT_\w+\] = "\K[^"]+' "$TOP/util/model/doubts.c" | sort >kinds
	grep -qx warm-up kinds
	sed -n 's/^### //p' "$TOP/Documentation/doubts.md" | sort | diff kinds -
	grep -oP '^doubt.* \[\K[a-z-]+(?=\]$)' "$TOP/Documentation/doubts.md" | sort -u | diff kinds -
}

#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# scripts/gate, which is all of action.yml's logic, on a small repository.

# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# program ADDS [DECLARATION]
program() {
	cat >filter.c <<-EOF
		#include <linux/bpf.h>
		#include <bpf/bpf_helpers.h>
		${2-}
		SEC("xdp") int filter(struct xdp_md *ctx)
		{
			asm volatile(".rept $1\nr5 = 1\n.endr" ::: "r5");
			return XDP_PASS;
		}
	EOF
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	git init -q repository && mkdir repository/bpf && cd repository/bpf || return
	program 100
	printf '%s\n' 'max-increase: instructions=1%' 'scenarios:' '  small: {}' '  known: {packet: {dport: 80}}' >cost.yaml
	git add . && git -c user.name=test -c user.email=test@localhost commit -qm base
}

gate() {
	PERF_BPF=$OUT/perf-bpf GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=$BATS_TEST_TMPDIR/summary \
		"$TOP/scripts/gate" --suite cost.yaml --output ../../out "$@" \
		--build "clang -target bpf -O2 -g -idirafter /usr/include/$(uname -m)-linux-gnu -c filter.c" HEAD filter.o
}

@test "a regression is red, has its line annotated, and can be accepted" {
	program 150
	run -1 gate
	contains "$output" "::error file=bpf/filter.c,line=6,title=BPF cost::small: filter: this line costs 50 more a run"
	grep -q REGRESSION "$BATS_TEST_TMPDIR/summary"
	[[ $(head -n 1 ../../out/cost.html) == '<!DOCTYPE html>' ]]
	grep -q '<failure' ../../out/junit.xml
	[[ $(git worktree list | wc -l) == 1 ]]

	run -0 gate --accept
	contains "$output" "has been accepted"
	lacks "$output" "::error"
}

@test "a scenario that needs a new map is new, and the others are still gated" {
	program 100 'struct { __uint(type, BPF_MAP_TYPE_ARRAY); __uint(max_entries, 1); __type(key, int); __type(value, int); } ports SEC(".maps");'
	sed -i 's/{dport: 80}/&, map: {ports: [{key: 0, value: 80}]}/' cost.yaml
	run -0 gate
	grep -E 'are new.*known' ../../out/summary.md
	grep -E 'small.*ok' ../../out/summary.md
}

@test "a change that does not build, and a revision that does not exist, cannot be accepted" {
	echo '#error broken' >filter.c
	run -255 gate --accept
	contains "$output" broken
	run -255 env PERF_BPF=true "$TOP/scripts/gate" --accept no-such-revision filter.o
	contains "$output" "there is no revision 'no-such-revision'"
}

@test "actionlint accepts the example workflow, and with it the action's inputs" {
	command -v actionlint >/dev/null || skip "actionlint is not installed, and Debian has no package of it"
	cd ..
	mkdir -p .github/workflows
	cp "$TOP/action.yml" .
	sed 's,OWNER/perf-bpf@main,./,' "$TOP/Documentation/examples/cost.yml" >.github/workflows/cost.yml
	actionlint
	sed -i 's/kernels:/kernel:/' .github/workflows/cost.yml
	run -1 actionlint
}

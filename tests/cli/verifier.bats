#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# The verifier's work as a profile, the stack, and what else has changed between two objects.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

VERIFIER=$PROGS/verifier.bpf.o

kernel() {
	echo "$("$TOP/scripts/fetch" kernel "${OUT##*/}" "$1")/kernel"
}

# figure FILE PROG EVENT
figure() {
	jq ".programs.$2.events.$3.\"per-run\"" "$1"
}

# lines FILE PROG: its rows, as one array.
lines() {
	perf-bpf report -j --prog "$2" "$1" | jq -s .
}

# The loops have three instructions, and 300 and 100 rounds. A few more set each up.
@test "a loop comes first, and the lines add up, on old and new kernels" {
	perf-bpf bench --emulate --timeout 900 --kernel "$(kernel 5.10)" --kernel "$(kernel newest)" "$VERIFIER" \
		"$PROGS/verifier_lineless.bpf.o" -e verified_insns,stack_bytes --profile --save both -o table 2>warnings
	lacks "$(cat warnings)" warning
	for at in 0 1; do
		jq ".kernels[$at]" both >saved
		lines saved loops | jq -e --argjson all "$(figure saved loops verified_insns)" '
			(.[0] | (.name | test("long")) and .total >= 900 and .total < 930) and
			(map(select(.name | test("short")))[0].total | . >= 30 and . < 40) and
			(map(.total) | add) == $all'
		lines saved probe | jq -e '.[0] | (.name | test("probe")) and .total >= 300 and .total < 310'
		lines saved fill | jq -e 'map(select(.name | test("before_the_loop")))[0].total < 10'
		[[ $(figure saved chains stack_bytes) == 232 ]]
	done
	contains "$(perf-bpf report --folded saved)" ";inlined;"
	contains "$(perf-bpf report --by function saved)" called
}

@test "the verifier's work and the cost of a run share a profile" {
	run -0 perf-bpf bench --emulate --timeout 900 --kernel "$(kernel 6.1)" "$VERIFIER" --prog loops \
		-e instructions,verified_insns --profile --save saved
	contains "$output" "instructions a run"
	contains "$output" "loops: $(figure saved loops verified_insns) verified_insns"
	[[ $output =~ 9[0-2][0-9]\.0[^$'\n']*long ]]
	jq -e '.profile | .event == "instructions" and ."further-events"[0].event == "verified_insns"' saved
}

@test "stack_bytes is of the deepest chain that is left, and tables show the limit" {
	run -0 perf-bpf bench "$VERIFIER" --prog chains -e stack_bytes --set deep=0 --save old
	contains "$output" "43.8% of the kernel's limit of 512"
	[[ $(figure old chains stack_bytes) == 224 ]]
	run -1 perf-bpf bench "$VERIFIER" --prog chains -e stack_bytes --baseline old --allow unlike --max-increase stack_bytes=4
	contains "$output" "REGRESSION (45.3% of the kernel's limit of 512"
}

@test "a regression of the verifier's work is explained by its lines" {
	perf-bpf bench "$VERIFIER" --prog chains -e verified_insns --profile --set deep=0 --save old -o table
	run -1 perf-bpf bench "$VERIFIER" --prog chains -e verified_insns --profile --baseline old --allow unlike \
		--max-increase verified_insns=1 -o table
	contains "$output" "return leaf(value) + 1;"

	# Measuring one program again replaces its profile, and keeps the others.
	perf-bpf bench "$VERIFIER" -e verified_insns --profile --save all -o table
	cp all before
	perf-bpf bench "$VERIFIER" --prog chains -e verified_insns --profile --baseline all --save all -o table
	diff <(perf-bpf report before) <(perf-bpf report all)
}

@test "a program that is refused has a profile, and is still an error" {
	run -255 perf-bpf bench "$PROGS/bench_rejected.bpf.o" --prog careless -e verified_insns --profile --save saved
	contains "$output" "invalid access to packet"
	contains "$output" "at bench_rejected.bpf.c:10: return *(__u8 *)(long)ctx->data;"
	lines saved careless | jq -e 'length == 1 and .[0].line == 10'
	contains "$(perf-bpf report --svg saved)" "bench_rejected.bpf.c:10"
}

@test "diff says what else has changed" {
	perf-bpf bench "$PROGS/inventory.bpf.o" -e jit_bytes --save old -o table
	run -0 perf-bpf bench "$PROGS/inventory_changed.bpf.o" -e jit_bytes --save new --baseline old -o table
	diff - <(sed -n 's/^  //p' <<<"$output" | sort) <<-'EOF'
		map added is new (array)
		map added: memory is new (32 bytes)
		map flows: flags: none -> BPF_F_NO_PREALLOC
		map flows: key.dport: 2 bytes at offset 6 -> 2 bytes at offset 4
		map flows: key.sport: 2 bytes at offset 4 -> 2 bytes at offset 6
		map flows: max_entries: 10 -> 1,000
		map flows: memory: 160 bytes -> 16,000 bytes
		map flows: value.lock is new (bpf_spin_lock at offset 4)
		map flows: value.spare is gone (was 4 bytes at offset 4)
		map removed is gone (was array)
		map retyped: type: hash -> lru_hash
		program count: atomic instructions: 0 -> 1
		program count: bpf_spin_lock() is new (a helper)
		program count: bpf_spin_unlock() is new (a helper)
		program count: places that take a lock: 0 -> 1
	EOF
	# shellcheck disable=SC2016 # Markdown
	contains "$(perf-bpf diff old new --markdown)" 'map flows: max_entries: 10 -> 1,000'
	perf-bpf diff old new -j | jq -se 'any(. == {changed: "map", name: "retyped", property: "type", was: "hash", is: "lru_hash"})'
	lacks "$(perf-bpf diff new new)" "What else"

	jq 'del(.inventory)' old >older
	run -0 perf-bpf diff older new
	lacks "$output" "What else"
	jq '.inventory.map.flows = 3' old >damaged
	run -2 perf-bpf diff damaged new
	contains "$output" 'no valid "inventory"'
}

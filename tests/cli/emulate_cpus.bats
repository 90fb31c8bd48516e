#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# Several CPUs. Each program writes one line that the other CPU has written, or none.

# shellcheck source=tests/cli/cpus.bash
. "$BATS_TEST_DIRNAME/cpus.bash"

# emulate KERNEL COMMAND ARGS...
emulate() {
	perf-bpf "$2" --emulate --guest-timeout 900 \
		--kernel "$("$TOP/scripts/fetch" kernel "${OUT##*/}" "$1")/kernel" "${@:3}"
}

# cost PROG EVENT
cost() {
	jq ".programs.$1.events.\"$2\".\"per-run\" + 0" saved.json
}

@test "transfers are counted, priced, and charged to their maps and lines" {
	emulate 6.12 bench "$NEW" --cpus 2 --packet sport=1..4 --save saved.json \
		--prog counter --prog per_flow --prog slots --prog with_lock --prog neighbours
	[[ $(cost counter cache-transfers) == 1 && $(cost slots cache-transfers) == 1 ]]
	[[ $(cost with_lock cache-transfers) == 1 && $(cost per_flow cache-transfers) == 0 ]]
	# The one has a tenth of the other's instructions, and waits for its line.
	holds "$(cost counter cycles) > $(cost per_flow cycles)"

	run -0 perf-bpf report saved.json --by map
	contains "$output" "True sharing in total: 1.00"
	contains "$output" "True sharing in guarded: 1.00"
	contains "$output" "False sharing in packed: 1.00"
	lacks "$output" "sharing in flows"
	contains "$output" "In those lines, the runs use count."
	perf-bpf report saved.json --prog neighbours --by map -e cache-transfers -j |
		jq -es '[.[].shared // empty | sort] | sort ==
			[["settings.enabled", "settings.seen"], ["stats.limit", "stats.packets"]]'
	run -0 perf-bpf report saved.json --by line -e cache-transfers
	grep -E '1\.0.*__sync_fetch_and_add' <<<"$output"
	grep -E '1\.0.*bpf_spin_lock' <<<"$output"
}

@test "a gate on one CPU doubts a new line that all CPUs write, and not a flow's own entry" {
	progs=(--prog counter --prog per_flow --prog slots --prog with_lock)
	emulate 6.12 bench "$OLD" "${progs[@]}" --save saved.json
	jq -e '.programs | map_values(.contention * 10 | round) ==
		{counter: 0, per_flow: 0, slots: 0, with_lock: 10}' saved.json
	run -2 emulate 6.12 bench "$NEW" "${progs[@]}" --baseline saved.json --save new.json \
		--max-increase instructions=50% --allow warm-up
	contains "$output" "counter now writes cache lines that every CPU would write"
	contains "$output" "slots now writes"
	lacks "$output" "per_flow now writes"
	lacks "$output" "with_lock now writes"
	perf-bpf diff saved.json new.json --max-increase instructions=50% --allow warm-up \
		--allow contention
}

@test "a replay has each packet's CPU and its values, and says which CPUs it cannot have" {
	capture verdict=17 "cpu=1 verdict=108" "cpu=11 verdict=1109" "cpu=3 verdict=300" >near.pcapng
	capture "cpu=1 verdict=108" cpu=200 >far.pcapng
	printf '0 @ 0 = 17\n0 @ 1 = 8\n0 @ 11 = 9\n' >own.map
	cat >suite.yaml <<-EOF
		version: 1
		prog: whose
		cpu: 1
		map: {own: own.map}
		scenarios: {near: {pcap: near.pcapng}, far: {pcap: far.pcapng}}
	EOF
	emulate 6.1 bench "$OLD" --suite suite.yaml --save saved.json
	jq -e '.scenarios.near.programs.whose | .doubts == null and
		(.verdicts | keys) == ["108", "1109", "17", "300"]' saved.json
	jq -e '.scenarios.far.programs.whose | (.verdicts | keys) == ["108"] and
		(.doubts[0] | startswith("1 of the 2 packets run on CPU 1"))' saved.json
}

@test "stat counts the transfers of a command on two CPUs" {
	run -0 emulate 6.12 stat --cpus 2 -e cache-transfers -x, -o counts -- \
		taskset -c 0 taskset -c 1 nproc --all
	contains "$output" 2
	holds "$(cut -d, -f1 counts | tail -1) > 0"
	run -0 perf-bpf stat -e cache-transfers true
	contains "$output" "<not supported>"
}

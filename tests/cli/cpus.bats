#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# bench on several CPUs of this machine.

# shellcheck source=tests/cli/cpus.bash
. "$BATS_TEST_DIRNAME/cpus.bash"

@test "native runs have the CPUs of emulated ones, and --cpus runs them at once" {
	taskset -c 1 true && taskset -c 0 true || skip "it takes CPUs 0 and 1"
	perf-bpf bench "$OLD" --prog whose --duration 1 --expect TC_ACT_OK

	capture verdict=17 "cpu=1 verdict=108" >packets.pcapng
	printf '0 @ 0 = 17\n0 @ 1 = 8\n' >own.map
	perf-bpf bench "$OLD" --prog whose --duration 1 --pcap packets.pcapng --map own=own.map \
		--save saved.json
	jq -e '.programs.whose.verdicts | keys == ["108", "17"]' saved.json

	perf-bpf bench "$NEW" --prog counter --duration 20 --cpus 2 --save saved.json
	jq -e '.programs.counter.events | has("run_time") and has("run_time_one_cpu")' saved.json
	run -255 taskset -c 0 perf-bpf bench "$NEW" --cpus 2
	contains "$output" "--cpus needs CPU 1"
}

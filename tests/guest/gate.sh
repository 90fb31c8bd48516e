# SPDX-License-Identifier: GPL-2.0-only
#
# The gate on a PMU, which only this guest has. Its kernel draws random stack offsets on every 48th
# system call, which bench must not charge to the program.
#
# guest: arm64 6.1

load progs

teardown() {
	unload_all
}

test_stat_gates_on_the_net_cost() {
	id=$(fixture adds tc 100 gated)
	perf-bpf stat -b gated -e instructions --save old -- testrun run "$id" 5000
	run perf-bpf stat -b gated -e instructions --baseline old --max-increase instructions=3% -- \
		testrun run "$id" 5000
	assert_status 0
	fixture unload "$id"

	id=$(fixture adds tc 110 gated)
	run perf-bpf stat -b gated -e instructions --baseline old --max-increase instructions=3% \
		--save new -- testrun run "$id" 5000
	assert_status 1
	run perf-bpf diff old new -j
	assert_near "$(json_value "$stdout" change-percent)" 10 2
}

test_bench_counts_with_the_pmu() {
	run perf-bpf bench /progs/bench_ten.bpf.o --prog xdp_adds --duration 900 -e instructions,run_time -j
	assert_status 0
	assert_near "$(of instructions per-run)" 600 3 # a draw or a tick in each turn is 11 a run
	assert_near "$(of run_time per-run)" 600 5
}

# The guest's clock has steps of 16 ns, and its timer a period of 4 ms.
test_bench_times_a_mix_of_cheap_and_expensive_runs() {
	run perf-bpf bench /progs/bench_uneven.bpf.o --prog port_200 --packet dport=1..16 --duration 50 -e run_time -j
	assert_near "$(of run_time per-run)" $((2000000 / 16)) 1%
	run perf-bpf bench /progs/bench_ten.bpf.o --prog lwt_adds --hist --duration 20 -e run_time -j
	assert_near "$(json_value "$stderr" cost)" 20 2
}

test_a_type_that_the_kernel_lacks_is_named() {
	! kernel_is_at_least 6.4 || skip "this kernel has netfilter programs"
	run perf-bpf bench /progs/bench_field.bpf.o --prog only_ipv4
	assert_status 255
	assert_contains "$stderr" "only_ipv4 cannot be measured: this kernel does not have its type"
}

test_a_small_program_that_grows_is_above_the_floor() {
	id=$(fixture adds xdp 20 small)
	perf-bpf bench -b small -e cycles --duration 20 --save old
	fixture unload "$id"

	fixture adds xdp 120 small
	run perf-bpf bench -b small -e cycles --duration 20 --baseline old --max-increase cycles=10%
	assert_status 1
}

test_bench_says_that_every_counter_is_taken() {
	run perf-bpf stat -a -e instructions:D,instructions:D,instructions:D,instructions:D,instructions:D,instructions:D -- \
		perf-bpf bench /progs/bench_ten.bpf.o --prog xdp_adds --duration 20 -e instructions
	assert_contains "$stderr" "instructions is not counted: no counter was free"
}

test_a_cold_count_lacks_the_putting_back() {
	for object in gate gate_changed; do
		perf-bpf bench /progs/bench_$object.bpf.o --prog conntrack --packet src=10.0.0.1..10.0.0.50 \
			--cold --duration 30 -e instructions --save $object
	done
	run perf-bpf diff gate gate_changed -j
	stdout=$(grep instructions "$stdout_file")
	assert_near "$(json_value "$stdout" change)" 10000 1%
	assert_near "$(json_value "$stdout" old)" 600 300
}

#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# --kernel, given several times.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

# on_both COMMAND ARGS...: on Linux 5.10 and 6.12, with all the time that a busy machine may need.
on_both() {
	perf-bpf "$1" --emulate --guest-timeout 900 \
		--kernel "$("$TOP/scripts/fetch" kernel "${OUT##*/}" 5.10)/kernel" \
		--kernel "$("$TOP/scripts/fetch" kernel "${OUT##*/}" 6.12)/kernel" "${@:2}"
}

# rows FIELDS: the JSON lines of stdin on one line, each with the series of its kernel.
rows() {
	jq -r "[(.kernel | split(\".\")[:2] | join(\".\")), $1] | join(\" \")" | sort -u | paste -sd,
}

@test "one file and one gate cover all kernels, and a program that no longer loads on one fails" {
	run -0 on_both bench "$PROGS/bench_kernels.bpf.o" -e instructions --profile --save old -j -o json
	contains "$output" "always_modern does not load: "
	[[ $(rows '."prog-name"' <json) == "5.10 modernized,5.10 portable,6.12 always_modern,6.12 modernized,6.12 portable" ]]
	run -0 perf-bpf diff old old --max-increase instructions=0
	contains "$output" "does not load, and did not before"
	run -0 perf-bpf diff old old --max-increase instructions=0 --prog always_modern

	run -1 on_both bench "$PROGS/bench_kernels_changed.bpf.o" -e instructions --profile \
		--baseline old --max-increase instructions=1000 --save new
	contains "$output" "On Linux 6.12"
	line=$(grep -n 'CHANGED &&' "$TOP/tests/progs/bench_kernels.bpf.c" | cut -d: -f1)
	[[ $output =~ error:\ 5\.10[^:]*:\ modernized:\ REGRESSION\ .*func\ .*188.*bench_kernels.bpf.c:$line ]]
	run -1 --separate-stderr perf-bpf diff old new --max-increase instructions=1000 -j
	[[ $(jq -c 'select(.result)' <<<"$output" | rows '."prog-name", .result') == "5.10 always_modern not-gated,5.10 modernized regression,5.10 portable ok,6.12 always_modern ok,6.12 modernized ok,6.12 portable ok" ]]
	run -1 --separate-stderr perf-bpf diff old new --markdown
	contains "$output" "bench_kernels.bpf.c:$line"
	run -0 perf-bpf diff new old --max-increase instructions=0 --prog modernized

	[[ $(perf-bpf report old -j --prog portable | rows '""') == "5.10 ,6.12 " ]]
	[[ $(perf-bpf report old --prog always_modern -j | rows '""') == "6.12 " ]]
	[[ $(perf-bpf report old --folded | cut -d. -f1 | sort -u | paste -sd,) == 5,6 ]]
	run -1 --separate-stderr perf-bpf diff old new --by helper
	contains "${output#*On Linux 6.12}" bpf_xdp_get_buff_len
	run -1 --separate-stderr perf-bpf diff old new --svg
	[[ $(grep -c '<svg' <<<"$output") == 1 && $output == *6.12*5.10* || $output == *5.10*6.12* ]]

	# The results of each kernel are a file as one kernel would save it.
	jq '.kernels[1]' old >one
	run -2 perf-bpf diff old one --max-increase instructions=0
	contains "$output" "kernel is gone"
	run -2 perf-bpf diff one old --max-increase instructions=0
	contains "$output" "kernel is new"
	jq '.kernels[0].environment.kernel = "5.10.999"' old >patched
	run -0 perf-bpf diff old patched --max-increase instructions=0 --allow unlike
	jq '.kernels[0] = .kernels[1]' old >twice
	run -2 perf-bpf diff old twice
	contains "$output" 'no valid "kernels"'
}

@test "stat names the kernel of each row, and fails if its command does on one kernel" {
	# shellcheck disable=SC2016 # it is for the guest's shell
	run -7 --separate-stderr on_both stat -e instructions -j -o json -- \
		sh -c 'read -r release </proc/sys/kernel/osrelease; echo $release; case $release in 6*) exit 7; esac'
	[[ $(jq -r .kernel json) == "$output" && $output == 5.10*6.12* ]]
}

@test "overhead keeps each kernel's results in one file" {
	run -0 on_both overhead -e instructions -x, -o rows --save saved --copy "$PROGS/tracer.bpf.o" \
		--agent "tracer serve tracer.bpf.o kprobe 1000" -- tracer calls 100
	[[ $(grep -o '^[56]\.[0-9]*' rows | uniq | paste -sd,) == 5.10,6.12 ]]
	[[ $(perf-bpf diff saved saved -j | rows '."prog-name"') == "5.10 added,6.12 added" ]]
}

@test "a refused program fails those that can tail-call it, and no others" {
	local options=(--suite suite -e run_time --duration 1)

	cat >suite <<'EOF'
map: {stages: [{key: 0, value: stage}]}
scenarios: {calls: {prog: entry}, apart: {prog: bystander}}
EOF
	run -0 perf-bpf bench "$PROGS/bench_refused.bpf.o" "${options[@]}" --save old
	run -1 perf-bpf bench "$PROGS/bench_refused_changed.bpf.o" "${options[@]}" --baseline old
	contains "$output" "calls: entry: REGRESSION (no longer loads): in its tail call stage, invalid access to packet"
	contains "$output" "apart: bystander: "
	[[ $(grep -c '^error: ' <<<"$output") == 1 ]]
}

@test "a type of map that the kernel lacks counts as a refusal of all programs" {
	local options=(-e run_time --duration 1)

	run -0 perf-bpf bench "$PROGS/bench_refused.bpf.o" "${options[@]}" --save old
	run -1 perf-bpf bench "$PROGS/bench_refused_map.bpf.o" "${options[@]}" --baseline old
	contains "$output" "bystander: REGRESSION (no longer loads): map 'too_new'"
	[[ $(grep -c '^error: .*no longer loads' <<<"$output") == 3 ]]
	run -255 perf-bpf bench "$PROGS/bench_refused_map.bpf.o" "${options[@]}"
	contains "$output" "-v shows libbpf's log"
}

#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# stat -b and prog, as far as the run statistics carry them: this machine may refuse probes.

load common

@test "as a perf plugin it shows exact runs and the time of a run, and says what is missing" {
	id=$(fixture load "$PROGS/xdp_filter.bpf.o" xdp_filter)
	run -0 --separate-stderr perf bpf stat -b "$id" -e cycles,instructions -- testrun run "$id" 20000
	[ -z "$output" ]
	contains "$stderr" "Performance counter stats for 'BPF program $id (xdp_filter)':"
	contains "$stderr" '            20,000      run_cnt                          #'
	if [[ $stderr == *'<not '* ]]; then
		grep -qE '^ +[0-9,]+ ns   run_time +# +[0-9.,]+ per run$' <<<"$stderr"
		grep -qE '^note: .*(no PMU|refuses fentry)' <<<"$stderr"
	else
		grep -qE '^ +[0-9,]+      instructions +# +[0-9.,]+ per run' <<<"$stderr"
	fi
	lacks "$stderr" libbpf
}

@test "an expensive program that runs less ranks above an empty one, unless only runs are shown" {
	empty=$(fixture adds tc 0 empty)
	costly=$(fixture adds tc 20000 costly)
	run -0 --separate-stderr perf-bpf stat -x, -b "$empty,$costly" --per-prog -e run_cnt,run_time -- \
		sh -c "testrun run $empty 5000; testrun run $costly 2000"
	[ "$(grep ,run_cnt, <<<"$stderr" | cut -d, -f1,2 | xargs)" = "costly-$costly,2000 empty-$empty,5000" ]

	run -0 --separate-stderr perf-bpf stat -j -b "$empty,$costly" --per-prog -e run_cnt -- \
		sh -c "testrun run $empty 5000; testrun run $costly 2000"
	[ "$(of run_cnt prog-name | xargs)" = 'empty costly' ]
}

@test "every selector finds the program, and repeats do not count it twice" {
	name=$(unique a_name_of_more_than_15)
	id=$(fixture adds tc $((1000 + $$ % 3000)) "$name")
	tag=$(perf-bpf prog list -j "$id" 2>/dev/null | jq -r '.[0].tag')
	[ "$tag" = "$(bpftool -j prog show id "$id" | jq -r .tag)" ]

	for list in "$id" "$name" "name:${name}*" "tag:$tag" " $id , $name,$id,"; do
		run -0 --separate-stderr perf-bpf stat -j -b "$list" -e run_cnt -- testrun run "$id" 123
		[ "$(of run_cnt counter-value)" = 123 ]
		[ "$(of run_cnt prog-name)" = "$name" ]
	done

	mkdir bpffs
	run -0 --separate-stderr unshare -m sh -ec "mount -t bpf bpf bpffs; fixture pin $id 'bpffs/a b'
		perf-bpf prog list $id; perf-bpf stat -j -b 'pinned:bpffs/a b' -e run_cnt -- testrun run $id 9"
	[ "$(of run_cnt counter-value)" = 9 ]
	contains "$output" "pinned:$PWD/bpffs/a b"
}

@test "two names that share 15 characters are told apart" {
	one=$(fixture adds tc 1 "$(unique fifteen_letters_one)")
	two=$(fixture adds tc 1 "$(unique fifteen_letters_two)")
	run -0 --separate-stderr perf-bpf stat -j -b "$(unique fifteen_letters_two)" -e run_cnt -- \
		sh -c "testrun run $one 10; testrun run $two 200"
	[ "$(of run_cnt counter-value) $(of run_cnt prog-id)" = "200 $two" ]
}

@test "a name sums 20 copies and a reload, down to the runs before an unload" {
	name=$(unique copied)
	fixture adds tc 1 "$name" 20 >ids
	cat >work <<-END
		for id in \$(cat ids); do testrun run \$id 10; done
		fixture unload $(head -n 1 ids)
		testrun run \$(fixture adds tc 2 $name 3>&-) 3000
	END
	run -0 --separate-stderr perf-bpf stat -j -b "$name" -e run_cnt -- sh work
	[ "$(of run_cnt counter-value)" = 3200 ]
	[ "$(of run_cnt prog-name)" = "$name" ]
}

@test "the mean of a program that some repeats lack is of the others, with a note" {
	name=$(unique late)
	early=$(fixture adds tc 1 "$name")
	cat >work <<-END
		testrun run $early 10
		[ ! -e once ] || testrun run \$(fixture adds tc 2 $name 3>&-) 700
		touch once
	END
	run -0 --separate-stderr perf-bpf stat -j -b "$name" --per-prog -r 2 -e run_cnt -- sh work
	[ "$(of run_cnt counter-value | xargs)" = '700 10' ]
	contains "$stderr" 'not counted in every repeat'
}

@test "intervals read 0 while it does not run, and add up to the summary" {
	id=$(fixture adds tc 5000)
	run -0 --separate-stderr perf-bpf stat -x, -b "$id" -e run_cnt,run_time -I 20 --summary -- \
		testrun pace "$id" 500 3 150
	for event in run_cnt run_time; do
		[ "$(grep "^[0-9].*,$event," <<<"$stderr" | cut -d, -f2 | sum)" = \
			"$(grep "^summary,.*,$event," <<<"$stderr" | cut -d, -f2)" ]
	done
	contains "$stderr" 'summary,1500,,run_cnt,'
	grep -qE '^[0-9]+\.[0-9]{9},0,,run_cnt,[0-9]+,100.00,' <<<"$stderr"
	lacks "$stderr" 'not counted'
}

@test "watching by id ends when the program is unloaded, and does not keep it" {
	id=$(fixture adds tc 1)
	perf-bpf stat -b "$id" -e run_cnt -I 20 2>log 3>&- &
	until [ -s log ]; do sleep 0.02; done
	fixture unload "$id"
	wait $!
	contains "$(cat log)" "program $id (adds) has been unloaded"
	run -255 perf-bpf stat -b "$id" -- true
}

@test "JSON rows of programs have the documented keys and types" {
	id=$(fixture adds tc 5000)
	perf-bpf stat -j -o out -b "$id" -e run_time -I 10000 -- testrun run "$id" 1000
	<out jq -e --argjson id "$id" '
		(map_values(type) == {
			interval: "number", "counter-value": "string", unit: "string", event: "string",
			"event-runtime": "number", "pcnt-running": "number", "metric-value": "string",
			"metric-unit": "string", "prog-id": "number", "prog-name": "string",
			"run-cnt": "number", "per-run": "number", "raw-value": "number", source: "string"
		}) and .["prog-id"] == $id and .["run-cnt"] == 1000 and .source == "run-stats" and
		.["raw-value"] > (.["counter-value"] | tonumber) and
		(.["per-run"] * 1000 - (.["counter-value"] | tonumber) | fabs) < 1'
}

@test "all gives each program its rows" {
	id=$(fixture adds tc 10 "$(unique among_all)")
	run -0 --separate-stderr perf-bpf stat -j -b all -- testrun run "$id" 77
	[ "$(of run_cnt counter-value "$(unique among_all)")" = 77 ]
	lacks "$stderr" perf_bpf_
}

@test "all says that it may miss the last runs of an idle program" {
	id=$(fixture adds tc 1)
	run -0 perf-bpf stat -b all -I 10000 -o /dev/null -- fixture unload "$id"
	contains "$output" 'an idle program has been unloaded'
}

# It would get single runs, whose cold caches cost more than a whole small program.
@test "on real hardware the overhead is not taken from an empty XDP program" {
	id=$(fixture load "$PROGS/xdp_filter.bpf.o" xdp_filter)
	run -0 perf-bpf stat -v -b "$id" -e run_time -- testrun run "$id" 1000
	contains "$output" "an empty socket filter program reads"
	lacks "$output" "an empty XDP program"
}

@test "an unknown program gets the cause and the way out" {
	id=$(fixture adds tc 1 "$(unique xdp_filter)")
	run -255 perf-bpf stat -b "$(unique xdp_fliter)" -- true
	[ "${lines[-2]}" = "error: no BPF program is named '$(unique xdp_fliter)'" ]
	contains "${lines[-1]}" "hint: did you mean '$(unique xdp_filter)' (id $id)?"
	run -255 perf-bpf stat -b 2000000000 -- touch ran
	[ ! -e ran ]

	run -255 perf-bpf stat -b 2000000000
	contains "$output" 'no BPF program has the id 2000000000'
	run -255 perf-bpf stat -b dev:no-such-device
	contains "$output" "no network device 'no-such-device'"
	run -255 perf-bpf stat -b pinned:/dev/null
	contains "$output" 'BPF file system'
	run -129 perf-bpf stat -b tag:xyz
	run -129 perf-bpf stat -b ,
}

@test "without privileges it names the capability" {
	run -255 as_nobody perf-bpf stat -b 1 -- true
	contains "$output" CAP_SYS_ADMIN
	run -255 as_nobody perf-bpf prog list
	contains "$output" CAP_SYS_ADMIN
}

@test "prog profile lists the candidates of an ambiguous name" {
	ids=$(fixture adds tc 1 "$(unique twin)" 2)
	run -255 perf-bpf prog profile name "$(unique twin)" cycles
	for id in $ids; do
		contains "$output" "id $id ($(unique twin))"
	done
}

@test "prog profile takes bpftool's abbreviations, and gives errors as JSON" {
	id=$(fixture adds tc 1)
	run -0 --separate-stderr perf-bpf prog profile i "$id" dur 0.05 run_time l1d cyc llc itlb dtlb cycles -p
	[ "$(jq -r 'map(.metric) | join(" ")' <<<"$output")" = \
		'cycles l1d_loads llc_misses itlb_misses dtlb_misses run_time' ]
	jq -e '.[5] | keys_unsorted == ["metric", "run_cnt", "value", "enabled", "running", "value_scaled"] and
		.run_cnt == 0 and .value == 0 and .enabled >= 50000000' <<<"$output"

	run -129 --separate-stderr perf-bpf -j prog profile id "$id" duration never cycles
	contains "$(jq -r .error <<<"$output")" 'duration takes a number of seconds'
	run -129 perf-bpf prog profile id "$id"
	run -129 perf-bpf prog profile cycles
}

#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# Suites on this machine. Nothing here depends on a time: verdicts tell what the programs were given.

# shellcheck disable=SC2154 # bats sets $stderr
# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"

TYPED=$PROGS/bench_typed.bpf.o

bench() {
	perf-bpf bench -e run_time --duration 1 "$@"
}

# verdicts ARGS...: "SCENARIO=VERDICT" for each result, in one line.
verdicts() {
	bench -j -o - "$@" | jq -rs 'map("\(.scenario // ."prog-name")=\(.verdicts | keys | join(","))") | join(" ")'
}

# doubts ARGS...: the kinds, but for the one that depends on this machine's timing.
doubts() {
	bench -j -o - "$@" 2>/dev/null |
		jq -rs '[.[].doubts[] | capture("\\[(?<kind>[a-z-]+)\\]$").kind] - ["drift"] | unique | join(" ")'
}

# refuses TEXT... <SUITE: before any guest boots, which there is no kernel for.
refuses() {
	cat >suite.yaml
	run -255 perf-bpf bench --emulate --kernel /nowhere "$TYPED" --suite suite.yaml
	for text; do
		contains "$output" "$text"
	done
}

@test "variables are set by member, element and enum name, and keep the rest" {
	cat >suite.yaml <<-'EOF'
		prog: settings
		set: {mode: MODE_STRICT}
		scenarios:
		  a-plain:
		  b-part: {set: {cfg.audit: true, "ports[2]": 7}}
		  c-whole: {set: {cfg: {level: 6, owner: {name: abc}}, ports: [1, 2, 3], mode: MODE_OFF}}
		  d-plain: {}
	EOF
	[[ $(verdicts "$TYPED" --suite suite.yaml) == \
		"a-plain=150002500 b-part=150012570 c-whole=6031 d-plain=150002500" ]]
	[[ $(verdicts "$TYPED" --suite suite.yaml --scenario 'b*' --set cfg.mtu=1) == b-part=112570 ]]
	[[ $(verdicts "$TYPED" --prog settings --set 'cfg={mtu: 9}' --set 'ports[2]=1') == settings=900010 ]]
}

@test "maps take typed keys, ranges, sizes and inner maps, from the suite or from files beside it" {
	mkdir dir
	printf '{proto: 6, address: 10.0.0.7, port: "be16:80"} = 22 # typed\r\n' >dir/flows.map
	echo '1 = {entries: inner.map}' >dir/tables.map
	printf '3 @ 0 = 1\n3 @ 5 = 44\n' >dir/inner.map
	cat >dir/suite.yaml <<-'EOF'
		cpu: 5
		scenarios:
		  a:
		    prog: known_flow
		    map:
		      flows: [{key: {address: 10.0.0.1..10.0.0.9, port: 80, proto: 6}, value: 101..109}]
		  b: {prog: known_flow, map: {flows: flows.map}}
		  c: {prog: known_flow}
		  d: {prog: far_in_ring, map-size: {ring: 65537}, map: {ring: [{key: 0..65536, value: 5..7}]}}
		  e: {prog: in_table, map: {tables: [{key: 0..1, entries: [{key: 3, value: 33}]}]}}
		  f: {prog: in_table, map: {tables: tables.map}}
	EOF
	[[ $(verdicts "$TYPED" --suite dir/suite.yaml) == "a=107 b=22 c=0 d=6 e=33 f=44" ]]
}

@test "inner hash maps get a fixed seed, and those that cannot are a doubt" {
	cat >suite.yaml <<-'EOF'
		map:
		  plain: [{key: 1, entries: [{key: 3, value: 4}]}]
		  locked: [{key: 1, entries: [{key: 3, value: {count: 4}}]}]
		scenarios:
		  a:
	EOF
	[[ $(verdicts "$PROGS/bench_inner.bpf.o" --suite suite.yaml) == a=1122 ]]
	[[ $(doubts "$PROGS/bench_inner.bpf.o" --suite suite.yaml) == state ]]
	run bench "$PROGS/bench_inner.bpf.o" --suite suite.yaml
	contains "$output" "the inner maps of locked hold locks"
	[[ $output != *"the inner maps of plain"* ]]
}

@test "each scenario starts from fresh state, and a cold one each pass, after its set-up" {
	cat >suite.yaml <<-'EOF'
		prog: traces
		map:
		  spare: [{value: 1..3}]
		  tables: [{key: 1, entries: []}]
		scenarios:
		  a-warm:
		  b-cold: {cold: true}
		  c-set-up: {cold: true, setup: traces}
		  d-two-packets: {cold: true, packet: {sport: 1..2}}
		  e-cold: {cold: true}
	EOF
	contains "$(verdicts "$TYPED" --suite suite.yaml)" \
		" b-cold=300000 c-set-up=211111 d-two-packets=211111,300000 e-cold=300000"
}

@test "a set-up's output packet can be the input" {
	[[ $(verdicts "$TYPED" --prog length --packet length=100 --setup prog=grow,feed=true \
		--setup '{prog: grow, feed: true}' --setup grow) == length=300 ]]
}

@test "objects share their maps, and make tail calls into each other" {
	[[ $(verdicts "$TYPED" "$PROGS/bench_stage.bpf.o" --prog dispatch \
		--map 'stages=[{key: 2, value: last_stage}]') == dispatch=111 ]]
}

@test "the context reaches tc and raw_tp programs" {
	[[ $(verdicts "$TYPED" --prog by_mark --ctx mark=7 --ctx 'cb[1]=3') == by_mark=703 ]]
	[[ $(verdicts "$TYPED" --prog by_argument --ctx '{args: [0, 59]}') == by_argument=59 ]]
	run -255 bench "$TYPED" --prog to_socket --ctx mark=7
	contains "$output" "to_socket cannot be given 'mark'"
}

@test "built packets are valid and for this host, and every --data is run" {
	[[ $(verdicts "$PROGS/bench_state.bpf.o" --prog validate --packet dport=1..300) == validate=XDP_PASS ]]
	[[ $(verdicts "$TYPED" --prog for_us --packet proto=tcp,dst=::1,vlan=5) == for_us=100 ]]
	[[ $(verdicts "$TYPED" --prog for_us) == for_us=200 ]]
	head -c 100 /dev/zero >a
	head -c 200 /dev/zero >b
	[[ $(verdicts "$TYPED" --prog length --data a --data b) == length=100,200 ]]
}

@test "state that keeps a program from its work is a doubt, and filling it ends that" {
	[[ $(doubts "$TYPED" --prog dispatch --map 'stages=[{key: 1, value: length}]') == tail-call ]]
	[[ $(doubts "$TYPED" --prog dispatch --map 'stages=[{key: 2, value: length}]') == "" ]]
	[[ $(doubts "$TYPED" --prog again --map 'stages=[{key: 0, value: again}]') == "" ]]
	contains "$(bench "$TYPED" --prog again 2>&1)" "found slot 0 of stages empty"
	[[ $(doubts "$TYPED" --prog in_table) == empty-map ]]
	[[ $(doubts "$TYPED" --prog in_table --map 'tables=[{key: 1, value: counts}]') == "" ]]
	[[ $(doubts "$TYPED" --prog to_socket) == empty-map ]]
	[[ $(doubts "$TYPED" --prog forward) == route ]]
	[[ $(doubts "$TYPED" --prog by_mark --prog by_argument) == context ]]
	[[ $(doubts "$TYPED" --prog by_mark --ctx mark=0) == "" ]]
	[[ $(doubts "$PROGS/bench_ten.bpf.o") == left-out ]]
}

@test "a member of the context that is read and not given is a doubt, wherever it is read" {
	[[ $(doubts "$TYPED" --prog by_mark --ctx priority=1) == context ]]
	[[ $(doubts "$TYPED" --prog by_argument --prog length --ctx mark=1) == context ]]
	[[ $(doubts "$TYPED" --prog by_mark_in_function) == context ]]
	[[ $(doubts "$TYPED" --prog dispatch --map 'stages=[{key: 2, value: by_mark}]') == context ]]
	[[ $(doubts "$TYPED" --prog by_vlan --packet vlan=5) == context ]]
	[[ $(doubts "$TYPED" --prog by_vlan --packet dport=5) == "" ]]

	mkcapture ether 2 >plain
	editcap -a '1:mark=7' plain captured
	[[ $(doubts "$TYPED" --prog by_hash --pcap captured) == context ]]
	[[ $(doubts "$TYPED" --prog by_mark --pcap captured) == "" ]]
}

@test "state or input that is not what was asked for is a doubt" {
	[[ $(doubts "$TYPED" --prog length --setup dispatch) == tail-call ]]
	echo 'struct { int (*type)[6], (*max_entries)[5], *key, *value; } counts __attribute__((section(".maps")));' |
		clang -target bpf -g -c -x c - -o larger.o
	[[ $(doubts "$TYPED" larger.o --prog length) == state ]]
	mkcapture raw 1 >whole
	editcap -s 24 whole cut
	[[ $(doubts "$TYPED" --prog length --pcap cut) == input ]]
	[[ $(doubts "$TYPED" --prog length --setup pcap=cut) == input ]]
	mkcapture frame 1 | od -An -tx1 >hex
	[[ $(doubts "$TYPED" --prog length --data hex) == input ]]
	echo '# 1 = 1' >empty
	[[ $(doubts "$TYPED" --prog length --map ring=empty) == state ]]
	[[ $(doubts "$TYPED" --prog length --map 'ring=[]') == "" ]]
}

@test "a program that is only loaded meets no limit, budget or expectation for its runs" {
	echo 'scenarios: {x: {prog: length, expect: 64}}' >expect.yaml
	run -2 perf-bpf bench "$TYPED" --suite expect.yaml -e verified_insns
	contains "$output" "has only been loaded"
	echo 'scenarios: {x: {prog: a_kprobe, max: {run_time: 5, verified_insns: 5000}}}' >budget.yaml
	run -2 bench "$PROGS/bench_ten.bpf.o" --suite budget.yaml
}

@test "--prog and each --scenario select from a suite, and have to find something" {
	echo 'scenarios: {a: {prog: length}, b: {prog: [for_us, length]}, c: {prog: for_us}}' >suite.yaml
	[[ $(verdicts "$TYPED" --suite suite.yaml --prog length --save saved) == "a=64 b=64" ]]
	run -255 bench "$TYPED" --suite suite.yaml --prog grow
	contains "$output" "no scenario measures grow"
	run -255 bench "$TYPED" --suite suite.yaml --scenario a --scenario z
	run -2 perf-bpf diff saved saved --scenario a --scenario z
	contains "$output" "no such scenario: z"
}

@test "a captured number keeps its bytes when its member comes to be declared in network order" {
	echo 'optional: true
map: {flows: [{key: {address: 10.0.0.7, port: 20480, proto: 6}, value: 22}]}
scenarios: {captured: {prog: known_flow}}' >suite.yaml
	[[ $(verdicts "$TYPED" --suite suite.yaml) == captured=22 ]]
	[[ $(doubts "$TYPED" --suite suite.yaml) == state ]]
}

@test "a doubt fails only a strict gate, and a missed expectation or budget any" {
	run -0 bench "$TYPED" --prog dispatch
	contains "$output" "doubt: a tail call in dispatch (bench_typed.bpf.c:"
	run -2 bench "$TYPED" --prog dispatch --strict
	run -0 bench "$TYPED" --prog dispatch --strict --allow tail-call,drift
	run -2 bench "$TYPED" --prog dispatch --expect TC_ACT_OK --allow tail-call
	contains "$output" "is expected to return TC_ACT_OK"
	run -0 bench "$TYPED" --prog dispatch --expect 999
	run -1 bench "$TYPED" --prog dispatch --max verified_insns=3
	run -2 bench "$TYPED" --prog dispatch --max cache-misses=3
	run -129 bench "$TYPED" --allow tailcall
	contains "$output" "did you mean 'tail-call'"
}

@test "optional state that the object lacks is a doubt, and so are a suite's own" {
	cat >suite.yaml <<-'EOF'
		optional: true
		doubts: [sockets were not saved]
		set: {gone: 1, cfg: {mtu: 2, lost: 1}}
		map: {nowhere: [], stages: [{key: 2, value: removed}]}
		scenarios: {only: {prog: settings}}
	EOF
	[[ $(verdicts "$TYPED" --suite suite.yaml --save saved) == only=200000 ]]
	jq -e '.scenarios.only.programs.settings.doubts | map(select(endswith("[state]"))) | length == 5' saved
}

@test "static events are there for programs of every type" {
	perf-bpf bench "$PROGS/bench_ten.bpf.o" -e verified_insns,jit_bytes --prog xdp_adds --prog a_kprobe --save old
	# 600 additions, a move and an exit.
	jq -e '.programs | .xdp_adds.events.verified_insns."per-run" == 602 and .xdp_adds.runs == 0 and
		.a_kprobe.events.jit_bytes."per-run" > 0' old
	run -1 perf-bpf bench "$PROGS/bench_ten_slower.bpf.o" -e verified_insns --prog xdp_adds --baseline old \
		--max-increase verified_insns=8
	contains "$output" "from 602.0 to 611.0"

	for size in 1024 1049600; do
		perf-bpf bench "$TYPED" --prog far_in_ring -e map_bytes --map-size ring=$size -j -o $size
	done
	jq -se '.[1]."per-run" - .[0]."per-run" == 8 * 1048576' 1024 1049600
}

@test "another state is a doubt, and that of an older file is unknown" {
	state=("$PROGS/bench_state.bpf.o" --prog hop -e verified_insns)
	limit=(--max-increase verified_insns=10)
	perf-bpf bench "${state[@]}" --set initialised=0 --set constant=0 --save old
	run -2 perf-bpf bench "${state[@]}" --set initialised=1 --set constant=1 --baseline old "${limit[@]}"
	contains "$output" "the state was"
	jq '.environment.state = "2 variables, 0 map entries, checksum e505a611"' old >released
	run -0 perf-bpf bench "${state[@]}" --set initialised=0 --set constant=0 --baseline released "${limit[@]}"
	lacks "$output" "the state was"
}

@test "the state tells set-ups and clocks apart" {
	for keys in '' 'setup: grow' 'setup: length' 'setup: {prog: grow, packet: {dport: 1}}' \
		'setup: {prog: grow, ctx: {mark: 1}}' 'clock: 1' 'clock: 2'; do
		echo "  s$((++n)): {prog: length, $keys}"
	done | cat <(echo scenarios:) - >suite.yaml
	bench "$TYPED" --suite suite.yaml --save saved
	jq -e '[.scenarios[].state] | unique | length == 7' saved
}

@test "the same typed values in a new layout are the same state, and the same bytes are not" {
	# state_of MEMBERS KEY KEY
	state_of() {
		clang -target bpf -O2 -g -c -x c - -o layout.o <<-EOF
			struct pair { $1 } pair;
			struct { int (*type)[1], (*max_entries)[5]; struct pair *key, *value; }
				pairs __attribute__((section(".maps")));
			__attribute__((section("xdp"))) int pass(void *ctx) { return 2; }
		EOF
		perf-bpf bench layout.o -e verified_insns --save saved -o table --set "pair=$2" \
			--map "pairs=[{key: $2, value: $3}, {key: $3, value: 0}]"
		jq -r .environment.state saved
	}
	old=$(state_of 'int a, b;' '{a: 1, b: 2}' '{a: 2, b: -1}')
	contains "$old" "2 map entries"
	[[ $(state_of 'long b, added, a;' '{a: 1, b: 2}' '{a: 2, b: -1}') == "$old" ]]
	[[ $(state_of 'int a, b;' hex:0100000002000000 '{a: 2, b: -1}') == "$old" ]]
	[[ $(state_of 'int b, a;' hex:0100000002000000 '{a: 2, b: -1}') != "$old" ]]
}

@test "bpftool's dump of a section sets its variables" {
	cat >sum.c <<-'EOF'
		const volatile int fixed = N;
		const int plain = 5;
		int FIRST = N + 1, SECOND = N + 2, zeroed;
		unsigned long large = -1;
		__attribute__((section("socket"))) int sum(void *ctx)
		{
			return 1000 * fixed + 100 * a + 10 * b + zeroed;
		}
	EOF
	compile() { clang -target bpf -O2 -g -c sum.c -DN="$2" -DFIRST="$3" -DSECOND="$4" -o "$1.o"; }
	compile live 4 a b
	compile built 1 a b
	compile swapped 1 b a
	mkdir bpffs
	# shellcheck disable=SC2016 # for the inner shell
	unshare -m sh -ec 'mount -t bpf bpf bpffs; bpftool prog load live.o bpffs/sum
		for id in $(bpftool -j prog show pinned bpffs/sum | jq ".map_ids[]"); do
			name=$(bpftool -j map show id "$id" | jq -r .name)
			[ "$name" != live.bss ] || bpftool map update id "$id" key 0 0 0 0 value 7 0 0 0
			bpftool -j map dump id "$id" >"$name"
		done'
	[[ $(verdicts built.o) == sum=1230 ]]
	dumps=(--map .rodata=live.rodata --map live.data=live.data --map .bss=live.bss)
	[[ $(verdicts built.o "${dumps[@]}") == sum=4567 ]]
	[[ $(doubts built.o "${dumps[@]}") == "" ]]
	[[ $(verdicts built.o --set a=9 "${dumps[@]}") == sum=4967 ]]
	run -255 bench swapped.o "${dumps[@]}"
	contains "$output" "has the variable a where the object's .data has b"
}

@test "the order of keys, line ends, a BOM and aliases make no difference" {
	printf '%s\n' 'prog: settings' 'set: {mode: 5}' scenarios: '  a: {set: {cfg.mtu: 1}, cold: true}' \
		'  b: {set: {cfg.mtu: 1}}' >plain.yaml
	printf '%s\r\n' $'\xef\xbb\xbfscenarios:' '  b: &b {set: {cfg.mtu: 1}}' '  a: {cold: yes, <<: *b}' \
		'set: {mode: MODE_STRICT}' 'prog: [settings]' >other.yaml
	for suite in plain other; do
		perf-bpf bench "$TYPED" --suite $suite.yaml -e jit_bytes --save $suite
	done
	cmp plain other
}

@test "a scenario's name stays text in every output" {
	printf '%s\n' 'scenarios: {"=a,\e[2J<b>|@c": {prog: length, max-increase: jit_bytes=0}}' >suite.yaml
	run -0 bench "$TYPED" --suite suite.yaml --save saved
	contains "$output" '=a,\x1b[2J<b>|@c: length:'
	run -0 bench "$TYPED" --suite suite.yaml -x,
	lacks "$output" $'\e'
	contains "$output" "\"'=a,"
	run -0 perf-bpf diff saved saved --markdown --junit junit --allow drift
	# shellcheck disable=SC2016 # backticks
	contains "$output" '| `=a,\x1b[2J<b>\|@c` | `length` |'
	contains "$(cat junit)" 'classname="=a,\x1b[2J&#60;b&#62;|@c.length"'
}

@test "a mistake in a suite is found with its line and the nearest name" {
	refuses "'suite.yaml', line 3: a scenario has no key 'clod'" "did you mean 'cold'" <<<$'scenarios:\n  a:\n    clod: true'
	refuses "line 1: a suite has no key 'senarios'" "did you mean 'scenarios'" <<<'senarios: {}'
	refuses "line 2: cold has to be true or false" <<<$'scenarios:\n  a: {cold: 7}'
	refuses "line 2: cannot read the map file 'gone.map'" <<<$'scenarios:\n  a: {map: {ring: gone.map}}'
	refuses "line 2: cannot read the packet 'gone'" <<<$'scenarios:\n  a: {data: gone}'
	refuses "line 2" "did you mean 'length'" <<<$'scenarios:\n  a: {prog: lenght}'
	refuses "line 2: the key 'a' is given twice" <<<$'scenarios: {a: {},\n  a: {}}'
	refuses "line 2: this is not valid YAML" <<<$'scenarios:\n\ta: {}'
	refuses "did you mean 'proto'" "address: __be32, port: __be16, proto: __u8" \
		<<<'scenarios: {a: {map: {flows: [{key: {prot2: 1}, value: 1}]}}}'
	refuses "the key has 7 bytes and needs 8" "its members are {address: __be32" \
		<<<'scenarios: {a: {map: {flows: [{key: "1.2.3.4 be16:80 u8:6", value: 1}]}}}'
	refuses "did you mean 'MODE_STRICT'" <<<'scenarios: {a: {set: {mode: MODE_STRCT}}}'
	refuses "a bit field of 3 bits" <<<'scenarios: {a: {set: {cfg.level: 8}}}'
	refuses "more than the 2048 entries" <<<'scenarios: {a: {map: {ring: [{key: 0..2048, value: 1}]}}}'
	refuses "not a verdict of length" TC_ACT_SHOT <<<'scenarios: {a: {prog: length, expect: XDP_TX}}'
	refuses "did you mean 'dport'" <<<'scenarios: {a: {packet: {dprot: 1}}}'
	refuses "has version 2" <<<$'version: 2\nnovelty: 1'
	refuses "has no scenarios" </dev/null
}

@test "a key that would have no effect is refused" {
	refuses "only a TCP packet has flags" <<<'scenarios: {a: {packet: {proto: udp, flags: syn}}}'
	refuses "by_argument cannot be given a packet" <<<'scenarios: {a: {prog: by_argument, packet: {}}}'
	refuses "line 1: a test run of length cannot be given 'args'" \
		<<<$'ctx: {args: [1]}\nscenarios: {a: {prog: length}}'
	refuses "length cannot be given 'args'" <<<'scenarios: {a: {prog: length, setup: grow, ctx: {args: [1]}}}'
	refuses "grow cannot be given 'args'" \
		<<<'scenarios: {a: {prog: by_argument, setup: {prog: grow, ctx: {args: [1]}}}}'
	refuses "no program gets these packets" \
		<<<'scenarios: {a: {prog: length, packet: {}, setup: {prog: grow, packet: {}, feed: true}}}'
	refuses "an inner map has no key 'key'" \
		<<<'scenarios: {a: {map: {tables: [{key: 0, value: {key: 1, entries: []}}]}}}'
}

@test "a suite past a limit is refused" {
	refuses "the limit is 32 levels" <<<"scenarios: $(printf '[%.0s' $(seq 100))"
	refuses "the limit is 67108864" <<<'scenarios: {a: {packet: {sport: 0..65535, dport: 0..65535}}}'
	refuses "the limit is 1024 MiB" <<<'scenarios: {a: {packet: {sport: 0..65535, length: 60000}}}'
	refuses "with each alias written out" < <(
		echo 'a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]'
		for i in $(seq 12); do echo "a$i: &a$i [$(printf "*a$((i - 1)), %.0s" $(seq 8))]"; done
	)
	refuses "the limit is 16 MiB" < <(head -c 17M /dev/zero)
	refuses "more than the 2048 entries" <<<'scenarios: {a: {map: {ring: [{key: 0..16000000, value: 1}]}}}'
	scenarios="scenarios: {$(seq -s ': {}, ' 10000): {}}"
	refuses "of 2048 bytes each" < <(printf 'doubts: [%0100000d]\n%s' 0 "$scenarios")
	refuses "too many doubts" < <(printf 'prog: length\ndoubts: ["%02000d [state]"]\n%s' 0 "$scenarios")
	refuses "counted for each scenario" < <(printf 'allow: [%s]\n%s' "$(printf 'drift, %.0s' $(seq 300))" "$scenarios")
}

@test "an object with legacy maps is pointed to its loader" {
	run -255 perf-bpf bench "$PROGS/bench_legacy_nobtf.bpf.o"
	contains "$output" "perf-bpf bench --emulate -- LOADER"
}

@test "a big-endian object is called one" {
	echo 'int x;' | clang -target bpfeb -c -x c - -o big.o
	run -255 perf-bpf bench big.o
	contains "$output" "is a big-endian object"
}

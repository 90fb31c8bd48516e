# SPDX-License-Identifier: GPL-2.0-only
#
# stat --prom, up to a query of a real Prometheus, and the examples in the manual.

load common
# shellcheck source=tests/guest/helpers/terminal.sh
. "$TOP/tests/guest/helpers/terminal.sh"

EXAMPLES=$TOP/Documentation/examples

setup_file() {
	SERVERS=$("$TOP/scripts/install-deps" --servers)
	export SERVERS
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PATH=$SERVERS:$PATH
	name=$(unique "prom$BATS_TEST_NUMBER")
	mkdir textfiles
	file=textfiles/perf-bpf.prom
}

teardown() {
	end_jobs TERM
	unload_all
}

# start COMMAND...: sets $pid.
start() {
	"$@" 3>&- 4>&- &
	pid=$!
}

# sample_is METRIC VALUE: of our program, which must have just one such series.
sample_is() {
	[[ $(grep -s "^$1{name=\"$name\"," "$file" | cut -d ' ' -f 2) == "$2" ]]
}

is_unloaded() {
	! fixture list | grep -q "^$1 "
}

# The servers take any free port, and the kernel tells which.
listens() {
	address=$(ss -Hltnp | awk -v pid="pid=$1," 'index($0, pid) { print $4 }')
	[[ $address == 127.0.0.1:* ]]
}

# query_gives EXPRESSION VALUE
query_gives() {
	curl -sS --noproxy '*' "http://$address/api/v1/query" --data-urlencode "query=$1" >screen &&
		[[ $(jq -r '.data.result[].value[1]' screen 2>/dev/null) == "$2" ]]
}

@test "copies add up and a reload carries on, in one series" {
	fixture adds tc 100 "$name" 3 >ids
	start perf-bpf stat -b "$name" -I 20 --prom "$file" -o /dev/null
	eventually sample_is perf_bpf_programs 3
	for id in $(<ids); do testrun run "$id" 1000; done
	eventually sample_is perf_bpf_runs_total 3000

	fixture unload "$(head -n 1 ids)"
	eventually sample_is perf_bpf_programs 0
	sample_is perf_bpf_runs_total 3000
	testrun run "$(fixture adds tc 200 "$name")" 500
	eventually sample_is perf_bpf_runs_total 3500
	promtool check metrics <"$file"
}

@test "the file is written at exit, in seconds, and agrees with what stat prints" {
	id=$(fixture adds tc 2000 "$name")
	for timing in '' '-I 100000' '-I 5 --summary' '-r 3'; do
		# shellcheck disable=SC2086 # several words
		perf-bpf stat -b "$id" -e run_cnt,run_time,run_cnt -x, -o out.csv $timing \
			--prom "$file" -- testrun pace "$id" 1000 4 5
		repeats=1
		[[ $timing != -r* ]] || repeats=3
		sample_is perf_bpf_runs_total $((4000 * repeats))
		ns=$(grep ',ns,run_time' out.csv | tail -n 1 | sed 's/,ns,run_time.*//; s/.*,//')
		seconds=$(awk '/^perf_bpf_run_seconds_total/ { print $2 }' "$file")
		holds "$ns > 0 && ($seconds * 1e9 / $repeats - $ns) ^ 2 <= 1"
	done
	[[ $(ls textfiles) == perf-bpf.prom ]]
}

@test "a reader never sees half a file" {
	fixture adds tc 1 "$name" >/dev/null
	start perf-bpf stat -b "$name" -I 1 --prom "$file" -o /dev/null
	eventually test -s "$file"
	whole=$(<"$file")
	for _ in {1..300}; do
		[[ $(<"$file") == "$whole" ]]
	done
}

@test "an unwritable path is refused before anything runs" {
	for path in nowhere/a.prom textfiles ''; do
		run -255 perf-bpf stat -e task-clock --prom "$path" -- touch ran
		contains "$output" "cannot write '$path'"
	done
	run -255 as_nobody perf-bpf stat -e task-clock --prom /perf-bpf-test.prom -- true
	contains "$output" 'Permission denied'
	[[ ! -e ran ]]
}

@test "a full disk is an error, and leaves the last file whole" {
	id=$(fixture adds tc 1 "$name")
	run -255 unshare -m sh -ec "
		mount -t tmpfs -o size=64k none textfiles
		perf-bpf stat -b $id -e run_cnt --prom $file -o /dev/null -- testrun run $id 7
		cp $file before
		cat /dev/zero >textfiles/ballast 2>/dev/null || true
		trap 'cp $file after; ls textfiles >listing' EXIT
		perf-bpf stat -b $id -e run_cnt -I 10 --prom $file -o /dev/null"
	contains "$output" "cannot write '$file': No space left on device"
	grep -q '^perf_bpf_runs_total.* 7$' after
	cmp before after
	[[ $(paste -sd ' ' listing) == 'ballast perf-bpf.prom' ]]
}

@test "label values are escaped" {
	cp /bin/sleep $'a"b\\c\nd\e\xff'
	start $'./a"b\\c\nd\e\xff' 1000
	eventually grep -q '^a"b' "/proc/$pid/comm"
	perf-bpf stat -p "$pid" --per-thread -e page-faults --timeout 10 --prom "$file"
	grep -Fq 'perf_bpf_events_total{thread="a\"b\\c\nd\\x1b\\xff",event="page-faults"} ' "$file"
	promtool check metrics <"$file"
}

@test "two exporters do not keep alive a program that has been unloaded" {
	id=$(fixture adds tc 1 "$name")
	start perf-bpf stat -b "$name" -e run_cnt -I 60000 --prom other.prom -o /dev/null
	eventually holds_fd "$pid" stats
	start perf-bpf stat -b all -I 50 --prom "$file" -o /dev/null
	eventually sample_is perf_bpf_runs_total 0
	testrun run "$id" 10
	eventually sample_is perf_bpf_runs_total 10
	testrun run "$id" 5
	fixture unload "$id"
	eventually is_unloaded "$id"
	eventually sample_is perf_bpf_programs 0
}

@test "a query of Prometheus returns the known number of runs" {
	fixture adds xdp 1000 "$name" 2 >ids
	start perf-bpf stat -b all -I 100 --prom "$file" -o /dev/null
	start prometheus-node-exporter --web.listen-address=127.0.0.1:0 --log.level=error \
		--collector.disable-defaults --collector.cpu --collector.textfile \
		--collector.textfile.directory="$PWD/textfiles"
	eventually listens "$pid"
	cat >prometheus.yml <<-EOF
		global: { scrape_interval: 1s, evaluation_interval: 1s }
		rule_files: [ $EXAMPLES/queries.yml, $EXAMPLES/alerts.yml ]
		scrape_configs: [ { job_name: node, static_configs: [ { targets: [ "$address" ] } ] } ]
	EOF
	start prometheus --web.listen-address=127.0.0.1:0 --log.level=error \
		--config.file=prometheus.yml --storage.tsdb.path=data
	eventually listens "$pid"

	runs="perf_bpf_runs_total{name=\"$name\",type=\"xdp\"}"
	eventually query_gives "$runs" 0
	for id in $(<ids); do testrun run "$id" 10000; done
	eventually query_gives "$runs" 20000
	fixture unload "$(head -n 1 ids)"
	testrun run "$(fixture adds xdp 1000 "$name")" 3456
	eventually query_gives "$runs" 23456
	query_gives "resets(${runs}[10m])" 0
	query_gives "max_over_time(node_textfile_scrape_error[10m])" 0

	# The examples use the names and labels that really arrive.
	awk '$2 == "record:" { print $3 }' "$EXAMPLES/queries.yml" >records
	for record in $(<records); do
		eventually query_gives "count(${record}{name=~\"$name|\"} > 0)" 1
	done
	eventually query_gives "count($(grep -o 'node_textfile_mtime_seconds{.*}' "$EXAMPLES/alerts.yml"))" 1
}

@test "the example queries and alerts give what they say" {
	promtool check rules "$EXAMPLES"/{alerts,queries}.yml
	promtool test rules "$BATS_TEST_DIRNAME/prom-rules.yml"
}

@test "the example unit's command works with its capabilities, and not with fewer" {
	unit=$EXAMPLES/perf-bpf.service
	command=$(sed -n 's/^ExecStart=//p' "$unit")
	directory=$(sed -n 's/^ReadWritePaths=//p' "$unit")
	capabilities=$(sed -n 's/^CapabilityBoundingSet=CAP_//p' "$unit")
	contains "$command" "--prom $directory/"
	id=$(fixture adds tc 1 "$name")
	with() {
		# shellcheck disable=SC2086 # several words
		setpriv --no-new-privs --inh-caps -all --bounding-set "-all,$1" \
			${command/$directory/textfiles} -- testrun run "$id" 42
	}

	run -0 with "+${capabilities,,}"
	sample_is perf_bpf_runs_total 42
	[[ $(stat -c %a "$file") == 644 ]]
	run -255 with +bpf,+perfmon
	contains "$output" CAP_SYS_ADMIN
}

# SPDX-License-Identifier: GPL-2.0-only
#
# top, in a terminal and off one. tests/guest/top.sh has the detail page with probes.
#
# On a loaded machine any interval can be without runs, and any frame half drawn, so every look at
# the screen is repeated until it succeeds. Others' programs can bring a note at any time.

load common
# shellcheck source=tests/guest/helpers/terminal.sh
. "$TOP/tests/guest/helpers/terminal.sh"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# The layout depends on the length of the names, so that must not follow the machine's pids.
	mine=$(printf 'top%s_%05d' "$BATS_TEST_NUMBER" $(($$ % 100000)))
	cheap=$(fixture adds socket 200 "${mine}_a")
	costly=$(fixture adds tc 4000 "${mine}_b")
	background=()
}

teardown() {
	end_jobs KILL
	close_terminal
	unload_all
}

start() {
	"$@" 3>&- &
	background+=($!)
}

keep_running() {
	start testrun pace "$1" "$2" 100000 20
}

# start_top [VARIABLE=VALUE...]: under a shell that tells how it ended, and what it left behind.
start_top() {
	cat >session <<-EOF
		stty -g >modes.before
		env $* sh -c 'echo \$\$ >pid; exec perf-bpf top -I 100 -f $mine ${TOP_ARGS-}'
		status=\$?
		stty -g >modes.after
		echo "ended with \$status"
		exec sleep 1000
	EOF
	open_terminal "${TOP_WIDTH-80}" 24 'ulimit -c 0; sh session'
	eventually shows "$cheap .*${mine}_a"
}

# order_is LETTERS: of our programs in the list.
order_is() {
	look && [[ $(grep -E '^ *[0-9]+ ' screen | grep -o "${mine}_." | sed 's/.*_//' | tr -d '\n') == "$1" ]]
}

# cursor_is_on REGEX: a key takes a note off the line below the list.
cursor_is_on() {
	press C-l
	shows "^> $1"
}

# resize COLUMNS ROWS: tmux takes its time to tell the program.
resize() {
	term resize-window -x "$1" -y "$2"
	eventually eval "stty -F $(term display -p '#{pane_tty}') size | grep -q ' $1\$'"
}

# state_is PID LETTER
state_is() {
	grep -qs "^State:.$2" "/proc/$1/status"
}

has_ended() {
	! state_is "$1" '[RSDT]'
}

is_unloaded() {
	! fixture list | grep -q "^$1 "
}

terminal_is_restored() {
	eventually shows "ended with $1\$"
	cmp modes.before modes.after
	[[ $(term display -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}') == '0 1 0' ]]
}

@test "off a terminal, the intervals add up to the runs that were made" {
	start perf-bpf top -I 500 -b "$costly,$cheap" >out
	eventually grep -q total out
	testrun run "$costly" 30000
	testrun run "$cheap" 1000
	seen=$(grep -c total out)
	eventually eval "((\$(grep -c total out) > $seen + 1))"
	kill "${background[0]}"
	wait "${background[0]}"

	# The times are rounded to milliseconds.
	has_runs() {
		awk -v id="$1" -v truth="$2" '/^#/ { span = $2 - end; end = $2 }
			$1 == id { runs += $4 * span; slack += $4 * 0.001 }
			END { print runs; exit !(runs > 0 && (runs - truth) ^ 2 <= (slack + 1) ^ 2) }' out
	}
	has_runs "$costly" 30000
	has_runs total 31000
	# Runs a second times nanoseconds a run is the fraction of a CPU.
	awk '$5 + 0 > 0 && ($4 * $5 / 1e7 - $6) ^ 2 > (0.0002 + $6 / 100) ^ 2 { exit 1 }' <(grep -v '^#' out)
	grep -Eq "^ *$costly sched_cls +${mine}_b .* fixture\($(cat "$costly.holder")\)\$" out
	run -1 grep -q $'\e' out
}

@test "-n, -s, -r, -f and -i choose the intervals and the rows" {
	ids() { perf-bpf top -I 20 -n 1 "$@" | awk '$1 ~ /^[0-9]+$/ { print $1 }' | paste -sd ' '; }

	[[ $(perf-bpf top -I 10 -n 3 -f "$mine" | grep -c total) == 3 ]]
	[[ $(ids -f "$mine" -s name) == "$cheap $costly" ]]
	[[ $(ids -f "$mine" -s name -r) == "$costly $cheap" ]]
	[[ $(ids -f "$mine" -s type) == "$costly $cheap" ]]
	[[ $(ids -f "${mine^^}_?" -s id) == "$cheap $costly" ]]
	[[ $(ids -b "name:$mine*" -f socket_filter) == "$cheap" ]]
	[[ $(ids -f "$mine" -i) == '' ]]
}

@test "bad usage and missing rights are explained" {
	run -129 perf-bpf top -s cost
	contains "$output" 'choose one of cpu|time'
	run -129 perf-bpf top -e cylces
	contains "$output" "did you mean 'cycles'"
	run -129 perf-bpf top 42
	run -129 perf-bpf top -f "$(printf '%0100d' 0)"
	run -255 as_nobody perf-bpf top -n 1
	contains "$output" CAP_SYS_ADMIN

	open_terminal 80 24 "perf-bpf top -b no_$mine; echo ended with \$?; sleep 1000"
	eventually shows 'ended with 255'
	eventually shows "^error: no BPF program is named 'no_$mine'"
}

@test "a closed pipe ends it quietly, and a full disk loudly" {
	run -0 bash -c "set -o pipefail; perf-bpf top -I 10 -b $costly | head -n 1"
	[[ ${#lines[@]} == 1 ]]
	run -255 bash -c "perf-bpf top -I 10 -b $costly >/dev/full"
	contains "$output" 'No space left'
}

@test "behind a reader that does not read, it lets go of programs and heeds signals" {
	keep_running "$costly" 10
	mkfifo pipe
	exec {reader}<>pipe
	start perf-bpf top -I 1 -b "name:$mine*" >pipe
	top=${background[1]}
	read -r -t 60 -u "$reader"
	run -1 dd if=/dev/zero of=pipe bs=4096 oflag=nonblock
	kill "${background[0]}"
	fixture unload "$costly"
	eventually is_unloaded "$costly"
	kill "$top"
	eventually has_ended "$top"
	wait "$top"
	exec {reader}>&-
}

@test "a slow reader gets every interval whole" {
	fixture adds tc 1 "${mine}_$(printf '%0100d' 0)" 200 >ids
	perf-bpf top -I 1 -n 5 -b "name:$mine*" | (sleep 0.3 && cat) >out
	[[ $(grep -c '^ *total ' out) == 5 && $(grep -c " ${mine}_" out) == $((5 * 202)) ]]
}

@test "-n leaves the last interval on the terminal" {
	open_terminal 100 24 "perf-bpf top -I 50 -n 2 -b $costly; echo ended with \$?; sleep 1000"
	eventually shows 'ended with 0'
	eventually shows "^ *$costly sched_cls +${mine}_b "
	[[ $(grep -c total screen) == 1 ]]
}

@test "a terminal that cannot move its cursor gets plain intervals" {
	for name in dumb no-such-terminal; do
		open_terminal 100 24 "TERM=$name perf-bpf top -I 10 -n 1 -b $costly; sleep 1000"
		eventually shows '^ +total - '
		eventually says "note: the terminal type '$name' .* hint: TERM="
		close_terminal
	done
}

@test "80 columns hold every column, and the keys sort, filter and help" {
	keep_running "$costly" 2000
	# Ids grow for as long as the machine is up, and each digit past the fifth takes a column.
	TOP_WIDTH=$((${#costly} > 5 ? 75 + ${#costly} : 80)) start_top
	eventually order_is ba
	eventually shows '^ +ID TYPE +NAME +RUNS/S +PER-RUN +CPU%v +MEM TREND +OWNER +WHERE'
	eventually shows "^ *$costly sched.* ${mine}_b +[0-9.]+k? +[0-9.]+[nu]s +[0-9.]+ .*█.* (fixture|testrun)"
	eventually shows '^ *total .* [0-9.]+[nu]s'

	press r
	eventually order_is ab
	press Left Left Left
	eventually shows 'NAMEv'
	eventually order_is ba
	press r
	eventually order_is ab
	press Down
	eventually cursor_is_on "${mine}_b, sched_cls, (fixture|testrun)\([0-9]+\)"

	press / _a Enter
	eventually order_is a
	eventually shows '1 of [0-9]+ programs'
	press / BSpace BSpace Enter i
	eventually order_is b
	press '?'
	eventually shows 'Keys and columns'
	press q
	eventually order_is b
	press q
	terminal_is_restored 0
}

@test "programs come and go, and watching does not keep one alive" {
	keep_running "$costly" 10
	TOP_ARGS='-s name' start_top
	new=$(fixture adds xdp 1 "${mine}_c")
	eventually shows "$new xdp .*${mine}_c"

	press Down Enter
	eventually shows "^program $costly "
	eventually shows '^run_cnt .* [1-9][0-9,]*$'
	kill "${background[0]}"
	fixture unload "$costly"
	eventually is_unloaded "$costly"
	eventually says 'has been unloaded'
	press q
	eventually order_is ac
}

@test "keys are heard when refreshes take longer than the interval" {
	fixture adds tc 1 "${mine}_c" 800 >ids
	TOP_ARGS='-I 1 -s id' start_top
	press C-c
	terminal_is_restored 0
}

@test "a pause freezes the list, and still lets go of programs" {
	keep_running "$costly" 10
	start_top
	eventually shows ', 1 running'
	press p
	eventually shows PAUSED
	head -n 22 screen >paused
	kill "${background[0]}"
	fixture unload "$costly"
	eventually is_unloaded "$costly"
	press '?'
	eventually shows 'Keys and columns'
	press q
	eventually eval 'look && head -n 22 screen | cmp -s - paused'
	press p
	eventually order_is a
}

@test "the detail page says why a program cannot be probed, and counts its runs" {
	id=$(fixture adds tc-nobtf 10 "${mine:0:13}_c")
	TOP_ARGS="-b $cheap,$id -s id -r -f top" start_top
	press Enter
	eventually shows 'no probes, so only the run statistics'
	eventually says '(it has no BTF|refuses fentry/fexit).* hint: '
	testrun run "$id" 1234
	eventually shows '^run_cnt .* 1,234$'
	press Escape
	eventually shows 'Enter profile'
}

@test "a narrow detail page has whole names, and no figure that is cut without a mark" {
	TOP_ARGS='-s id -e alignment-faults,emulation-faults' start_top
	press Enter
	eventually shows '^alignment-faults '
	testrun run "$cheap" 123456
	eventually shows '^run_cnt .* 123,456$'
	for columns in 60 50 40 28; do
		resize $columns 24
		eventually shows '^run_cnt .*( 123,456| /s|~)$'
	done
	eventually shows '^run_cnt .*~$'
}

@test "it follows the size of the terminal, and scrolls" {
	fixture adds tc 1 "${mine}_with_a_name_of_quite_some_length" 40 >ids
	TOP_ARGS='-s id' start_top
	eventually shows '~.*_some_length'
	press End
	eventually shows "^ *$(tail -n 1 ids) "
	eventually hides "^ *$cheap "

	resize 160 60
	eventually shows "^ *$cheap socket_filter "
	eventually shows "^ *$(tail -n 1 ids) sched_cls +${mine}_with_a_name_of_quite_some_length "
	for size in '30 8' '2 2' '1 1'; do
		resize "${size% *}" "${size#* }"
		press Enter '?' q q
	done
	resize 80 24
	eventually shows "^ *$(tail -n 1 ids) "
}

@test "NO_COLOR takes the colours away, and an ASCII locale the blocks" {
	colour=$'\e\\[[0-9;]*[34][0-7]m'

	keep_running "$costly" 2000
	start_top NO_COLOR=
	term capture-pane -pe >styled
	grep -Eq "$colour" styled
	close_terminal

	TOP_WIDTH=120 start_top NO_COLOR=1 LC_ALL=C
	eventually shows "${mine}_b .*#"
	run -1 env LC_ALL=C grep '[^ -~]' screen
	term capture-pane -pe >styled
	run -1 grep -E "$colour" styled
	grep -q $'\e\\[[0-9;]*7m' styled
}

@test "a hostile process name does not reach the terminal" {
	ln -s "$OUT/tests/tools/fixture" $'\e]2;x\a\e[2J'
	$'./\e]2;x\a\e[2J' adds tc 1 "${mine}_c" 3>&- 4>&- >id
	run -0 perf-bpf top -I 10 -n 1 -b "$(cat id)"
	contains "$output" '\x1b]2;x\x07\x1b[2J('
	TOP_ARGS='-s id -r' start_top
	eventually cursor_is_on '.*\\x1b]2;x\\x07'
}

@test "however it ends, the terminal is as it was" {
	for ending in TERM:0 HUP:0 QUIT:131 SEGV:139 ABRT:134 C-c:0; do
		start_top
		[[ $(term display -p '#{alternate_on} #{cursor_flag}') == '1 0' ]]
		if [[ $ending == C-c:* ]]; then press C-c; else kill "-${ending%:*}" "$(cat pid)"; fi
		terminal_is_restored "${ending#*:}"
		close_terminal
	done
}

@test "while it is suspended it holds nothing, and it goes on afterwards" {
	keep_running "$costly" 10
	open_terminal 80 24 'HISTFILE= exec bash --norc'
	press "perf-bpf top -I 100 -f $mine" Enter
	eventually shows ', 1 running'
	press C-z
	eventually shows Stopped
	kill "${background[0]}"
	fixture unload "$costly"
	eventually is_unloaded "$costly"
	press fg Enter
	eventually shows '1 (of [0-9]+ )?programs?, 0 running'
}

@test "also plain intervals hold nothing while they are suspended, and their time goes on" {
	keep_running "$costly" 10
	open_terminal 80 24 'HISTFILE= exec bash --norc'
	press "sh -c 'echo \$\$ >pid; exec perf-bpf top -I 20 -f $mine' >out" Enter
	eventually grep -qs ', 1 running' out
	press C-z
	eventually state_is "$(cat pid)" T
	run -1 holds_fd "$(cat pid)" '*'
	seen=$(grep -c total out)
	press fg Enter
	eventually eval "((\$(grep -c total out) > $seen))"
	holds_fd "$(cat pid)" stats
	awk '/^# .* s:/ { if ($2 < time) exit 1; time = $2 }' out
}

@test "it ends when its terminal goes away, also if SIGHUP is ignored" {
	open_terminal 80 24 "trap '' HUP; echo \$\$ >pid; exec perf-bpf top -I 100 -b $costly"
	eventually shows "${mine}_b"
	close_terminal
	eventually has_ended "$(cat pid)"
}

@test "l shows a program's profile, which needs no probe" {
	keep_running "$costly" 10000
	TOP_ARGS='-s name' start_top
	press Down l
	eventually shows "^${mine}_b \(id $costly\): sampled"
	eventually shows "100.0% +${mine}_b \(no line\)"
	press Tab
	eventually shows ' % +function'
	press q
	eventually order_is ab
}

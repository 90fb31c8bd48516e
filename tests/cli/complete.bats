# SPDX-License-Identifier: GPL-2.0-only
#
# Completion: what the binary answers, and what Tab makes of it in bash and zsh.

load common
# shellcheck source=tests/guest/helpers/terminal.sh
. "$TOP/tests/guest/helpers/terminal.sh"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir some_directory bin
	ln -s /bin/true bin/some_command
	PATH=$PWD/bin:$PATH
}

teardown() {
	close_terminal
	unload_all
}

answer() {
	perf-bpf complete -- "$@" | cut -f 1 | paste -sd ' '
}

@test "every command and option that --help shows is offered, and no other" {
	mapfile -t commands < <(perf-bpf --help | sed -n 's/^  \(.\{16\}\).*/\1/p')
	((${#commands[@]} > 3))
	[[ $(answer '') == "words $(printf '%s\n' "${commands[@]}" | cut -d ' ' -f 1 | sort -u | xargs)" ]]
	for command in "${commands[@]}"; do
		read -ra words <<<"$command"
		diff <(perf-bpf complete -- "${words[@]}" -- | cut -f 1 | tail -n +2) \
			<(perf-bpf "${words[@]}" --help | sed -En 's/^  (-., |    )(--[^ [,]+(, --[^ ]+)?).*/\2/p' |
				sed 's/, /\n/' | LC_ALL=C sort)
	done
}

@test "a value is completed by the kind of its option" {
	[[ $(answer prog pr) == 'words profile' ]]
	[[ $(answer stat -e task-cl) == 'words task-clock' ]]
	[[ $(answer stat -ae '{cs,task-cl') == 'words {cs,task-clock' ]]
	[[ $(answer stat --event=run_c) == 'words --event=run_cnt' ]]
	[[ $(answer stat -erun_c) == 'words -erun_cnt' ]]
	[[ $(answer top -s t) == 'words time type' ]]
	[[ $(answer stat -I '') == words ]]
	[[ $(answer stat --prom '') == files ]]
	[[ $(answer stat -b pinned:/sys) == files ]]
	[[ $(answer stat -b dev:lo) == 'words dev:lo'* ]]
	[[ $(answer stat -e cs sl) == commands ]]
	[[ $(answer stat -- ls --pr) == files ]]
	[[ $(answer nonsense '') == words ]]
}

@test "programs are offered by their full names and ids, and silently not to others" {
	name=$(unique a_name_past_15_characters)
	id=$(fixture adds tc 1 "${name}_x" 2 | tail -n 1)
	[[ $(answer stat -b "$name") == "words ${name}_x" ]]
	[[ $(answer top -b "1,name:$name") == "words 1,name:${name}_x" ]]
	[[ $(answer prog profile name "$name") == "words ${name}_x" ]]
	contains "$(perf-bpf complete -- stat -b "$id")" "$id"$'\t'"${name}_x"
	run -0 as_nobody perf-bpf complete -- stat -b "$name"
	[[ $output == words ]]
}

# completes TYPED RESULT: after Tab, an X shows where the cursor is.
completes() {
	press C-u C-l
	term send-keys -l "perf-bpf $1"
	press Tab X
	eventually shows "^% perf-bpf $2\$"
}

try_the_shell() {
	name=$(unique completed)
	fixture adds tc 1 "${name}_prog" >/dev/null
	eventually shows '^%'

	completes sta 'stat X'
	completes 'stat --per-so' 'stat --per-socket X'
	completes 'stat -e cs,task-cl' 'stat -e cs,task-clock X'
	completes 'stat --event=run_c' 'stat --event=run_cnt X'
	completes "stat -e 'task-cl" "stat -e 'task-clock' X"
	completes 'diff --max-increase run_t' 'diff --max-increase run_time=X'
	completes 'bench --map m=some_d' 'bench --map m=some_directory/X'
	completes 'stat -b pinne' 'stat -b pinned:X'
	completes "stat -b name:$name" "stat -b name:${name}_prog X"
	completes 'stat --prom some_d' 'stat --prom some_directory/X'
	completes 'stat --prom=some_d' 'stat --prom=some_directory/X'
	completes 'stat -b pinned:some_d' 'stat -b pinned:some_directory/X'
	completes 'stat -- some_c' 'stat -- some_command X'
}

@test "Tab works in bash" {
	echo "PS1='% '; HISTFILE=; . '$TOP/scripts/completion/perf-bpf.bash'" >bashrc
	open_terminal 100 24 'exec bash --rcfile bashrc'
	try_the_shell
}

@test "Tab works in zsh" {
	cat >.zshrc <<-EOF
		PS1='%% '
		bindkey -e
		fpath=('$TOP/scripts/completion' \$fpath)
		autoload -U compinit && compinit -u -D
	EOF
	open_terminal 100 24 "ZDOTDIR='$PWD' exec zsh -d"
	try_the_shell
}

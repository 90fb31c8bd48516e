#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only
#
# report --html and diff --html, in a browser.

# shellcheck source=tests/cli/common.bash
. "$BATS_TEST_DIRNAME/common.bash"
# shellcheck source=tests/cli/browser.bash
. "$BATS_TEST_DIRNAME/browser.bash"

HOSTILE='</script><!--<img src=x onerror=alert(1)>\u2028&amp;'
TAB='\ue004' ENTER='\ue007' ESCAPE='\ue00c' RIGHT='\ue014' DOWN='\ue015'

teardown() {
	stop_browser
}

# results SCENARIOS [MODEL]: see page.jq.
results() {
	jq -nc -L "$BATS_TEST_DIRNAME" "include \"page\"; $1 | results(\"${2-typical}\")"
}

# two_kernels FILE FILE: the first becomes the results of Linux 6.1.
two_kernels() {
	jq -s '.[0].environment.kernel = "6.1.0" | {format: .[0].format, version: 3, kernels: .}' "$@"
}

# The change adds a line that costs 50 and one that never runs, and removes one that cost 4.
write_change() {
	local first='{text: "parse();", line: 1, cost: 10}'
	local lookup='text: "lookup(); '$HOSTILE'", cost: 40, map: "'$HOSTILE'"'
	local added='{text: "checksum();", line: 3, cost: 50}, {text: "rare();", line: 4, cost: 0}'

	results "{\"$HOSTILE\": [$first, {$lookup, line: 2}, {text: \"gone();\", line: 3, cost: 4}]}" >old
	results "{\"$HOSTILE\": [$first, $added, {$lookup, line: 5}]}" >new
	jq -nr "\"parse();\n/* $HOSTILE */\nchecksum();\nrare();\nlookup(); $HOSTILE\"" >filter.c
}

@test "a page shows the verdict and the costs, obeys the mouse and the keys, and keeps names as text" {
	command -v chromedriver >/dev/null || skip "chromedriver is not installed"
	write_change
	perf-bpf diff old new --html --max-increase instructions=1% >diff.html || [[ $? == 1 ]]
	start_browser
	open_page diff.html
	[[ $(text_of h1) == "BPF cost: a regression" ]]
	contains "$(text_of '#results tr')" "|filter|instructions|54.0|100.0|+46.0|+85.19%|1%|REGRESSION"
	contains "$(text_of '#differences li')" "map flows: max_entries: 3 -> 4"
	[[ $(text_of option) == "$HOSTILE: filter" ]]
	[[ $(text_of '#maps tbody tr') == "$HOSTILE|40.0|40.0|||0|4,096|7|64|" ]]
	diff - <(text_of '#source tbody tr') <<-EOF
		10.0|10.0|||1|parse();
		||||2|/* $HOSTILE */
		|50.0|+50.0||3|checksum();
		|||new, never ran|4|rare();
		40.0|40.0|||5|lookup(); $HOSTILE
		4.0||-4.0||3|gone();
	EOF
	[[ $(evaluate 'document.images.length') == 0 ]]

	press "/LOOKUP"
	[[ $(text_of '#flame .match') == "5: lookup(); $HOSTILE" ]]
	[[ $(text_of '#matches') == "40.0 → 40.0 (0), 40.0%" ]]
	press "$TAB$DOWN$DOWN$DOWN$RIGHT$ENTER"
	[[ $(text_of '#flame :not(.outer)') == "5: lookup(); $HOSTILE"$'\n'"$HOSTILE" ]]
	press "$ESCAPE"
	click '#flame :nth-child(4)'
	[[ $(text_of '#flame :not(.outer)') == "3: checksum();" ]]

	click '#events :last-child'
	[[ $(text_of '[aria-pressed=true]') == "cycles (est.)" ]]
	[[ $(text_of '#total') == "27.0 → 50.0 (+23.0) cycles (estimated) a run" ]]
	emulate_screen 390 800 dark
	[[ $(evaluate 'document.documentElement.scrollWidth <= 390') == true ]]

	sed 's/typical/another/' old >other
	perf-bpf diff other new --html >other.html
	open_page other.html
	click '#events :last-child'
	[[ $(text_of '#total') == "50.0 cycles (estimated) a run" ]]
	contains "$(text_of '#notes')" "estimates of different models are not compared"

	two_kernels new old >old-kernels
	two_kernels new new >new-kernels
	perf-bpf diff old-kernels new-kernels --html --max-increase instructions=1% >kernels.html || [[ $? == 1 ]]
	open_page kernels.html
	[[ $(text_of 'option:checked') == "6.12.0: "* && $(text_of '#total') == "54.0 → 100.0 "* ]]
	click 'option:first-child'
	[[ $(text_of 'option:checked') == "6.1.0: "* && $(text_of '#total') == "100.0 → 100.0 "* ]]

	perf-bpf report new --html -e cycles >report.html
	open_page report.html
	[[ $(text_of '#lines tbody :first-child.heat') == $'25.0\n20.0\n5.0' ]]
	perf-bpf report new --html --min-coverage 90% >coverage.html || [[ $? == 1 ]]
	open_page coverage.html
	contains "$(text_of '#results tr')" "coverage"
	[[ $(console_messages) == "" ]]
}

@test "diff --html keeps the exit status, and goes with no other format" {
	write_change
	run -1 --separate-stderr perf-bpf diff old new --html --max-increase instructions=1%
	[[ ${lines[0]} == '<!DOCTYPE html>' ]]
	lacks "$output" onerror
	run -0 perf-bpf diff old new --html --max-increase instructions=90% --allow not-run
	run -129 perf-bpf diff old new --html --markdown
	run -129 perf-bpf diff old new --html --by line
	run -129 perf-bpf report new --html --svg
}

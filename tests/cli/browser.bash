# SPDX-License-Identifier: GPL-2.0-only
#
# Drives a headless Chromium through ChromeDriver, which listens on a free port of this machine.

# webdriver METHOD PATH [JSON]: prints the value of the answer.
webdriver() {
	curl -sS --fail-with-body --noproxy '*' --max-time 120 -X "$1" "$WEBDRIVER$2" ${3:+--json "$3"} |
		jq -r '.value | if .error? // false then halt_error else values end'
}

start_browser() {
	local port='' flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update "--user-data-dir=$PWD/browser")

	((EUID)) || flags+=(--no-sandbox)
	: >driver.log
	chromedriver --port=0 >driver.log 2>&1 3>&- 4>&- &
	DRIVER_PID=$!
	while [[ ! $port ]]; do
		kill -0 "$DRIVER_PID" || return
		sleep 0.1
		port=$(sed -n 's/.*started successfully on port \([0-9]*\).*/\1/p' driver.log)
	done
	WEBDRIVER=http://127.0.0.1:$port/session
	WEBDRIVER+=/$(webdriver POST '' "$(jq -n --arg flags "$(printf '%s\n' "${flags[@]}")" '{capabilities: {alwaysMatch: {
		"goog:chromeOptions": {args: ($flags / "\n")}, "goog:loggingPrefs": {browser: "ALL"},
		timeouts: {implicit: 60000}}}}')" | jq -r .sessionId)
}

stop_browser() {
	[[ ${DRIVER_PID-} ]] || return 0
	webdriver DELETE '' || true
	kill "$DRIVER_PID"
}

# find_element SELECTOR: waits for it, and prints its id.
find_element() {
	webdriver POST /element "$(jq -n --arg css "$1" '{using: "css selector", value: $css}')" | jq -r '.[]'
}

open_page() {
	webdriver POST /url "$(jq -n --arg url "file://$PWD/$1" '{$url}')"
	find_element '#results table, #flame button' >/dev/null
}

# evaluate EXPRESSION
evaluate() {
	webdriver POST /execute/sync "$(jq -n --arg script "return $1" '{$script, args: []}')"
}

# text_of SELECTOR: a line for each element, with "|" between the cells of a row.
text_of() {
	evaluate "[...document.querySelectorAll('$1')].map(found =>
		[...found.cells ?? [found]].map(cell => cell.textContent).join('|')).join('\n')"
}

click() {
	webdriver POST "/element/$(find_element "$1")/click" '{}'
}

# press KEYS: the text of a JSON string, in which WebDriver has codes for the special keys.
press() {
	webdriver POST /actions "$(jq '{actions: [{type: "key", id: "keyboard",
		actions: [(. / "")[] | {type: ("keyDown", "keyUp"), value: .}]}]}' <<<"\"$1\"")"
}

# emulate_screen WIDTH HEIGHT light|dark
emulate_screen() {
	webdriver POST /goog/cdp/execute '{"cmd": "Emulation.setDeviceMetricsOverride",
		"params": {"width": '"$1"', "height": '"$2"', "deviceScaleFactor": 1, "mobile": false}}' >/dev/null
	webdriver POST /goog/cdp/execute '{"cmd": "Emulation.setEmulatedMedia",
		"params": {"features": [{"name": "prefers-color-scheme", "value": "'"$3"'"}]}}' >/dev/null
}

console_messages() {
	webdriver POST /se/log '{"type": "browser"}' | jq -r '.[].message'
}

# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash
#
# A terminal to type into and look at: a tmux server of the test's own. The command-line tests use
# it too.

term() {
	LC_ALL=C.UTF-8 tmux -S terminal.socket -f /dev/null "$@" 3>&- 4>&-
}

# open_terminal COLUMNS ROWS COMMAND
open_terminal() {
	SHELL=/bin/sh term new-session -d -x "$1" -y "$2" "$3"
}

close_terminal() {
	[ ! -e terminal.socket ] || term kill-server 2>/dev/null || true
	rm -f terminal.socket
}

press() {
	term send-keys "$@"
}

# look: puts what the terminal shows into the file "screen".
look() {
	term capture-pane -p >screen
}

# shows REGEX
shows() {
	look && grep -Eq -e "$1" screen
}

# says REGEX: wherever the lines break.
says() {
	look && tr '\n' ' ' <screen | grep -Eq -e "$1"
}

hides() {
	look && ! grep -Eq -e "$1" screen
}

# eventually COMMAND...: polls, by default for a minute, and shows the screen if it gives up.
eventually() {
	local tries="${POLLS:-600}"

	until "$@"; do
		tries=$((tries - 1))
		if [ "$tries" = 0 ]; then
			echo "gave up waiting for: $*"
			[ ! -e screen ] || cat screen
			return 1
		fi
		sleep "${POLL_SECONDS:-0.1}"
	done
}

# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Completion of perf-bpf for bash. The binary knows the candidates; see builtin-complete.c.

_perf_bpf() {
	local line=${COMP_LINE:0:COMP_POINT} words answer word kept

	# Bash also splits at : and =, which are inside our words, and replaces only the last piece.
	read -ra words <<<"$line"
	[[ $line != *[[:blank:]] ]] || words+=('')
	words=("${words[@]#[\"\']}")
	kept=${words[-1]%"$2"}

	COMPREPLY=()
	mapfile -t answer < <("${1/#\~\//$HOME/}" complete -- "${words[@]:1}" 2>/dev/null)
	case ${answer[0]-} in
	files) compopt -o default 2>/dev/null ;;
	commands) mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
	words)
		for word in "${answer[@]:1}"; do
			word=${word%%$'\t'*}
			COMPREPLY+=("${word#"$kept"}")
		done
		[[ ${COMPREPLY[0]-} != *[:=] ]] || compopt -o nospace 2>/dev/null
		;;
	esac
	return 0
}

complete -F _perf_bpf perf-bpf

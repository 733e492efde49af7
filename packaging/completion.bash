# Completions of tracemill for bash.
# shellcheck shell=bash disable=SC2154 # the tables set those

# _tracemill_offer 'COMMAND PLACE' sets `offer` and `paths`. PLACE is an operand's position, the flag
# whose value is due, or - for the flags themselves.
# @TABLES@

# Completes the measured command, which starts at this word.
_tracemill_target() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	elif (($1 == COMP_CWORD)); then
		mapfile -t COMPREPLY < <(compgen -c -- "${COMP_WORDS[$1]}")
	else
		compopt -o default
	fi
}

_tracemill() {
	local typed=$2 command='' flag='' position=0 offer='' paths=0 i word
	for ((i = 1; i < COMP_CWORD; i++)); do
		word=${COMP_WORDS[i]}
		# Bash cuts words at these characters, as in --where tid=7.
		if [[ $word =~ ^[=:]+$ ]]; then
			[[ $flag ]] || flag=rest
		elif [[ $flag ]]; then
			flag=
		elif [[ $word == -- && $_tracemill_targeted == *" $command "* ]]; then
			_tracemill_target $((i + 1))
			return
		elif [[ $_tracemill_valued == *" $word "* ]]; then
			flag=$word
		elif [[ $word != -?* ]]; then
			command=${command:-$word}
			position=$((position + 1))
		fi
	done

	if [[ $flag ]]; then
		_tracemill_offer "$command $flag"
	elif [[ $typed == -* ]]; then
		_tracemill_offer "$command -"
	else
		_tracemill_offer "$command $position"
	fi
	mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$typed")
	if ((paths && ${#COMPREPLY[@]})); then
		compopt -o filenames
		mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$typed")
	elif ((paths)); then
		compopt -o default
	fi
}

complete -F _tracemill tracemill


# `_perch_table COMMAND`, above, sets `options`, the kind of the `operands`, and `values`: for each
# option that takes one, how it follows, its kind, and any candidates.

# Sets `words` to those up to the cursor, and `starts` to their places in COMP_WORDS, where bash has
# split them at = and : too.
_perch_split() {
	local line=${COMP_LINE:0:COMP_POINT} piece blanks i

	for ((i = 0; i <= COMP_CWORD; i++)); do
		blanks=${line%%[![:space:]]*}
		line=${line#"$blanks"}
		piece=${COMP_WORDS[i]}
		((i < COMP_CWORD)) || piece=$line
		line=${line#"$piece"}
		if [[ $blanks || $i == 0 ]]; then
			words+=("$piece") starts+=("$i")
		else
			words[-1]+=$piece
		fi
	done
}

# Splits a word such as --sort=dso or -ns into its last `option` and any `attached` value. Succeeds
# if there is one, even an empty one.
_perch_parse() {
	local i

	option=${1%%=*} attached=${1#*=}
	if [[ $1 == --* ]]; then
		[[ $1 == *=* ]]
		return
	fi
	for ((i = 1; i < ${#1}; i++)); do
		option=-${1:i:1} attached=${1:i+1}
		[[ ${values[$option]-} ]] && break
	done
	[[ $attached ]]
}

# _perch_offer TYPED KIND CANDIDATE...
_perch_offer() {
	local typed=$1 kind=$2 before

	shift 2
	case $kind in
	file) compopt -o default ;;
	directory) compopt -o dirnames ;;
	user) mapfile -t COMPREPLY < <(compgen -u -- "$typed") ;;
	program | command)
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -c -- "$typed")
		;;
	choice | list | subcommand)
		if [[ $kind == list ]]; then
			compopt -o nospace
			typed=${typed##*[,:]}
			typed=${typed#[+-]}
		fi
		before=${replaced%"$typed"}
		mapfile -t COMPREPLY < <(compgen -P "$before" -W "$*" -- "$typed")
		;;
	esac
}

_perch_offer_value() {
	local -a value

	read -ra value <<<"${values[$1]:-needed none}"
	_perch_offer "$2" "${value[@]:1}"
}

# The command that `perch record` runs starts at word $1.
_perch_offer_command() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "${starts[$1]}"
	elif (($1 == ${#words[@]} - 1)); then
		_perch_offer "${words[-1]}" program
	else
		_perch_offer "${words[-1]}" file
	fi
}

_perch() {
	local replaced=$2 command='' waiting='' only_operands='' operands options option attached word i
	local -a words=() starts=()
	local -A values=()

	COMPREPLY=()
	_perch_split
	_perch_table ''
	for ((i = 1; i < ${#words[@]}; i++)); do
		word=${words[i]}
		[[ $waiting && $word == -* && ${values[$waiting]} == optional* ]] && waiting=
		((i < ${#words[@]} - 1)) || break

		if [[ $waiting ]]; then
			waiting=
		elif [[ $word == -- && ! $only_operands ]]; then
			only_operands=yes
		elif [[ $word == -?* && ! $only_operands ]]; then
			_perch_parse "$word" || [[ ${values[$option]:-attached} == attached* ]] ||
				waiting=$option
		elif [[ ! $command && $word != help ]]; then
			command=$word operands=none options='' values=()
			_perch_table "$command"
		elif [[ $command && $operands == subcommand* && "$operands " == *" $word "* ]]; then
			command+=" $word"
			_perch_table "$command"
		elif [[ $command && $operands == command ]]; then
			_perch_offer_command "$i"
			return
		fi
	done

	if [[ $waiting ]]; then
		_perch_offer_value "$waiting" "$word"
	elif [[ $word == -* && ! $only_operands ]]; then
		if _perch_parse "$word"; then
			_perch_offer_value "$option" "$attached"
		else
			_perch_offer "$word" choice "$options"
		fi
	elif [[ ! $command ]]; then
		_perch_offer "$word" choice "$_perch_commands"
	elif [[ $operands == command ]]; then
		_perch_offer_command "$i"
	else
		_perch_offer "$word" "${operands%% *}" "${operands#* }"
	fi
}

complete -F _perch perch

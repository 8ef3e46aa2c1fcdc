
# `_perch_table COMMAND`, above, sets the `specs` of its options and the kind of its `operands`.

# _perch_offer KIND CANDIDATE...
_perch_offer() {
	local kind=$1 expl

	shift
	case $kind in
	file) _files ;;
	directory) _files -/ ;;
	user) _users ;;
	program) _alternative 'commands:program:_path_commands' 'files:file:_files -g "*(-*)"' ;;
	choice) _wanted values expl value compadd -- "$@" ;;
	list)
		compset -P '*[,:]'
		compset -P '[+-]'
		_wanted values expl value compadd -qS , -- "$@"
		;;
	*) return 1 ;;
	esac
}

local curcontext=$curcontext state state_descr line operands=none
local -a specs
local -A opt_args

_perch_table ''
_arguments -C -A '-*' $specs '1: :->command' '*:: :->arguments' && return
if [[ $state == command || ($words[1] == help && $CURRENT == 2) ]]; then
	_describe command commands_of_perch
	return
fi
[[ $state == arguments ]] || return

curcontext=${curcontext%:*:*}:perch-$words[1]:
specs=() operands=none
_perch_table $words[1]
if [[ $operands == subcommand* ]]; then
	if ((CURRENT == 2)); then
		_perch_offer choice ${=operands#* }
		return
	fi
	specs=() operands=none
	_perch_table "$words[1] $words[2]"
	shift words
	((CURRENT--))
fi
if [[ $operands == command ]]; then
	_arguments -s -S $specs '(-)1:command:{_perch_offer program}' '*::argument:_normal'
else
	_arguments -s -S $specs "*:operand:{_perch_offer $operands}"
fi

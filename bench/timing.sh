# What the benchmarks share. They source it, and then run in a folder beside the binary.
set -euo pipefail
shopt -s inherit_errexit

perch=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
mkdir -p "$(dirname "$perch")/bench"
cd "$(dirname "$perch")/bench"
ln -sf "$here"/{compile,deep.js,interpret.py,spawn,start-ceph} .

# usage: record TOOL FILE OPTIONS_AND_COMMAND. Keeps a file that is there, and warms the page cache.
record() {
	if [ ! -f "$2" ]; then
		eval "'$1' record -q -N -m 2048 -e cpu-clock -o new.data $3" >/dev/null
		mv new.data "$2"
	fi
	cat "$2" >/dev/null
}

# Whether a case is among those in the array `chosen`. An empty array chooses all.
is_chosen() {
	[[ ${#chosen[@]} -eq 0 || " ${chosen[*]} " == *" $1 "* ]]
}

megabytes() {
	stat -L -c %s "$1" | awk '{ printf(($1 < 1e6 ? "%.1f MB" : "%.0f MB"), $1 / 1e6) }'
}

# usage: heading COLUMN...
heading() {
	printf '\n|' && printf ' %s |' "$@" && printf '\n|' && printf -- '---|%.0s' "$@" && echo
}

# Runs a command, and leaves its peak kilobytes and its user and system seconds in the file `usage`.
# An empty home has no cache of binaries and no configuration, and no debuginfod server is asked.
launch() {
	HOME=$PWD/home DEBUGINFOD_URLS='' /usr/bin/time -q -f '%M %U %S' -o usage "$@" >/dev/null 2>errors && return
	local status=$?
	cat errors >&2
	return $status
}

# Prints seconds and peak megabytes.
measure() {
	rm -rf home && mkdir home
	local start=$EPOCHREALTIME
	launch "$@" </dev/null || return
	echo "$start $EPOCHREALTIME $(cat usage)" | awk '{ print $2 - $1, $3 / 1024 }'
}

median_of_three() {
	{ measure "$@" && measure "$@" && measure "$@"; } | sort -g | sed -n 2p
}

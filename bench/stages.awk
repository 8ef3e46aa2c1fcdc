# Sorts the folded stacks of perch's own profile into stages, and models its time on more cores.
# Prints the milliseconds of each stage, and then the modelled time.
# usage: awk -v cores=N -v runs=N -v streams=0|1 -f stages.awk FOLDED
{
	if (/read_kallsyms|kallsyms_at/)
		stage = "kernel"
	else if (/feed_next|merge_portion/)
		stage = "reading"
	else if (/load_symbols|unpack|load_debug_info|load_line_index/ && !/scan_table/)
		stage = "binaries"
	else if (/count_batch/ || (streams && /relay_item/))
		stage = "samples"
	else if (/run_items/ && !/examine_locations|identify_batch|dimension_rank|measure_key|merge_part/)
		stage = "shared"
	else
		stage = "serial"
	ms[stage] += $NF / 1e6 / runs
}

function max(a, b) {
	return a > b ? a : b
}

END {
	pass = max(ms["reading"], (ms["reading"] + ms["samples"]) / cores)
	front = streams ? max(ms["kernel"], ms["binaries"]) + pass : max(ms["kernel"], pass + ms["binaries"])
	print ms["kernel"] + 0, ms["reading"] + 0, ms["binaries"] + 0, ms["serial"] + 0, ms["samples"] + ms["shared"],
		front + ms["serial"] + ms["shared"] / cores
}

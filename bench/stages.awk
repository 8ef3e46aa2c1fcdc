# Sorts the folded stacks of perch's own profile into stages, and models its time on some cores.
# Prints the milliseconds of each stage, and then the modelled time. docs/performance.md explains both.
# usage: awk -v cores=N -v runs=N -v streams=0|1 -f stages.awk FOLDED
{
	# The main thread helps with a job while it waits, so only the innermost job counts.
	is_in_job = sub(/^.*;run_items;/, "")
	if (/read_kallsyms/)
		stage = "kernel"
	else if (/load_symbols|unpack|load_debug_info|load_line_index/)
		stage = "binaries"
	else if (/feed_next|merge_portion/)
		stage = "reading"
	else if (/count_batch/ || (streams && /relay_item/))
		stage = "samples"
	else if (is_in_job && !/examine_locations|identify_batch|dimension_rank|measure_key|print_function/)
		stage = "shared"
	else
		stage = "serial" # which includes the jobs that have an item for each sort key or function
	ms[stage] += $NF / 1e6 / runs
}

function max(a, b) {
	return a > b ? a : b
}

END {
	if (streams)
		chain = max(ms["kernel"], ms["reading"] + ms["binaries"]) + ms["samples"] / cores
	else
		chain = max(ms["kernel"], max(ms["reading"], ms["samples"] / cores) + ms["binaries"])
	front = max(chain, (ms["kernel"] + ms["reading"] + ms["binaries"] + ms["samples"]) / cores)
	print ms["kernel"] + 0, ms["reading"] + 0, ms["binaries"] + 0, ms["serial"] + 0, ms["samples"] + ms["shared"],
		front + ms["serial"] + ms["shared"] / cores
}

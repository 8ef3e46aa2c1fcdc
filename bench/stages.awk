# Sorts the folded stacks of perch's own profiles into stages, and models its time on more cores.
# Prints the cells of a table, which docs/performance.md explains.
# usage: awk -v runs=N -v streams=0|1 -f stages.awk cores=2 FOLDED cores=16 FOLDED cores=64 FOLDED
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
	else if (/;work;/)
		stage = "shared" # workers that start others, or wake up
	else if (is_in_job && !/examine_locations|identify_batch|dimension_rank|measure_key|print_function/)
		stage = "shared"
	else
		stage = "serial" # which includes the jobs that have an item for each sort key or function
	ms[stage, cores] += $NF / 1e6 / runs
}

function max(a, b) {
	return a > b ? a : b
}

# The first three stages do the same work with any number of workers, so they are taken from the
# profile with two, in which no threads compete for the cores.
function time_on(n,    kernel, reading, binaries, samples, chain, work) {
	kernel = ms["kernel", 2]
	reading = ms["reading", 2]
	binaries = ms["binaries", 2]
	samples = ms["samples", n]
	if (streams)
		chain = max(kernel, reading + binaries) + samples / n
	else
		chain = max(kernel, max(reading, samples / n) + binaries)
	work = kernel + reading + binaries + samples
	return max(chain, work / n) + ms["serial", n] + ms["shared", n] / n
}

function shared_by(n) {
	return ms["samples", n] + ms["shared", n]
}

END {
	printf "%.0f | %.0f | %.0f | ", ms["kernel", 2], ms["reading", 2], ms["binaries", 2]
	printf "%.0f, %.0f, %.0f | ", ms["serial", 2], ms["serial", 16], ms["serial", 64]
	printf "%.0f, %.0f, %.0f | ", shared_by(2), shared_by(16), shared_by(64)
	printf "%.1f, %.1f", time_on(2) / time_on(16), time_on(2) / time_on(64)
}

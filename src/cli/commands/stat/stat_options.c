#include "cli/commands/stat/stat_options.h"

#include "cli/options/capture_options.h"

static struct error *parse_detail(void *target, const struct option_value *value)
{
	unsigned *detail = target;

	*detail = value->negated ? 0 : *detail + 1;
	return NULL;
}

static struct error *parse_separator(void *target, const struct option_value *value)
{
	*(const char **)target =
		value->text && string_equals(value->text, "\\t") ? "\t" : value->text;
	return NULL;
}

static struct error *parse_big_numbers(void *target, const struct option_value *value)
{
	struct stat_options *options = target;

	options->style.groups_digits = !value->negated;
	return value->from_config ? NULL : option_switch(&options->big_numbers, value);
}

#define AGGREGATION_PARSER(name, level)                                                            \
	static struct error *name(void *target, const struct option_value *value)                  \
	{                                                                                          \
		*(enum aggregation *)target = value->negated ? BY_TARGET : (level);                \
		return NULL;                                                                       \
	}

AGGREGATION_PARSER(parse_by_thread, BY_THREAD)
AGGREGATION_PARSER(parse_by_cpu, BY_CPU)
AGGREGATION_PARSER(parse_by_core, BY_CORE)
AGGREGATION_PARSER(parse_by_cluster, BY_CLUSTER)
AGGREGATION_PARSER(parse_by_die, BY_DIE)
AGGREGATION_PARSER(parse_by_socket, BY_SOCKET)
AGGREGATION_PARSER(parse_by_node, BY_NODE)

static void list_metrics(struct text *words)
{
	for (const struct count_metric *metric = count_metrics; metric->name; metric++)
		text_format(words, "%s ", metric->name);
}

#define AT(member) offsetof(struct stat_options, member)
#define AGGREGATION(parse) SWITCH(parse, AT(counting.aggregation))

const struct option stat_option_rows[] = {
	{ 'e', "event", VALUE("EVENTS", option_strings, AT(counting.capture.event_lists)),
	  "what to count; see `perch list`", .list_items = capture_list_events },
	{ 0, "filter", VALUE("CONDITION", option_event_filter, AT(counting.capture)),
	  "for the tracepoints of the last -e, as in 'count > 4096'" },
	{ 'M', "metrics", VALUE("METRICS", option_strings, AT(counting.metric_lists)),
	  "the metrics to show; see `perch list metric`", .list_items = list_metrics },
	{ 'd', "detailed", SWITCH(parse_detail, AT(counting.detail)),
	  "add the data caches; -dd adds the TLBs, and -ddd prefetches" },
	{ 'n', "null", FLAG(AT(counting.counts_nothing)), "count nothing, and only take the time" },
	{ 0, "all-user", FLAG(AT(counting.capture.only_user)), "count only in user space" },
	{ 0, "all-kernel", FLAG(AT(counting.capture.only_kernel)), "count only in the kernel" },
	{ 0, "cputype", VALUE("TYPE", option_string, AT(counting.core_type)),
	  "count only on this type of core, such as core or atom" },
	{ 0, "hybrid-merge", FLAG(AT(counting.merges_hybrid)), "add up the types of core" },
	{ 0, "scale", FLAG(AT(counting.scales)), "scale up the counts of multiplexed events (on)" },
	{ 'a', "all-cpus", FLAG(AT(counting.capture.target.all_cpus)),
	  "count all that runs on the machine" },
	{ 'C', "cpu", VALUE("CPUS", option_numbers, AT(counting.capture.target.cpus)),
	  "count all that runs on these CPUs" },
	{ 'p', "pid", VALUE("PIDS", option_numbers, AT(counting.capture.target.pids)),
	  "count these processes" },
	{ 't', "tid", VALUE("TIDS", option_numbers, AT(counting.capture.target.tids)),
	  "count these threads" },
	{ 'G', "cgroup", VALUE("NAMES", option_cgroups, AT(counting.capture)),
	  "count only this cgroup, or one cgroup for each event" },
	{ 'i', "no-inherit", FLAG(AT(counting.capture.ignores_children)),
	  "leave out new threads and processes" },
	{ 0, "per-thread", AGGREGATION(parse_by_thread), "with -p or -t, a row for each thread" },
	{ 'A', "no-aggr", AGGREGATION(parse_by_cpu), "with -a or -C, a row for each CPU" },
	{ 0, "no-merge", AGGREGATION(parse_by_cpu) },
	{ 0, "per-core", AGGREGATION(parse_by_core), "the same for each core" },
	{ 0, "per-cluster", AGGREGATION(parse_by_cluster), "the same for each cluster" },
	{ 0, "per-die", AGGREGATION(parse_by_die), "the same for each die" },
	{ 0, "per-socket", AGGREGATION(parse_by_socket), "the same for each socket" },
	{ 0, "per-node", AGGREGATION(parse_by_node), "the same for each NUMA node" },
	{ 'r', "repeat", VALUE("N", option_unsigned, AT(repeats)),
	  "show the means of N runs; 0 shows each run until Ctrl-C" },
	{ 0, "table", FLAG(AT(style.lists_runs)), "with -r, list the time of each run" },
	{ 0, "pre", VALUE("COMMAND", option_string, AT(before)),
	  "a shell command to run before each run" },
	{ 0, "post", VALUE("COMMAND", option_string, AT(after)),
	  "a shell command to run after each run" },
	{ 'S', "sync", FLAG(AT(syncs)), "write the page cache to disk before each run" },
	{ 'D', "delay", VALUE("MS", option_unsigned, AT(counting.delay)),
	  "start counting after so many milliseconds" },
	{ 0, "timeout", VALUE("MS", option_unsigned, AT(counting.timeout)),
	  "stop, and end the command, after so many milliseconds" },
	{ 'I', "interval-print", VALUE("MS", option_unsigned, AT(counting.interval)),
	  "print the counts of each interval of so many milliseconds" },
	{ 0, "interval-count", VALUE("N", option_unsigned, AT(counting.most_intervals)),
	  "stop after N intervals" },
	{ 0, "interval-clear", FLAG(AT(clears_screen)), "clear the screen before each interval" },
	{ 0, "summary", FLAG(AT(shows_summary)), "print the totals after the intervals" },
	{ 0, "no-csv-summary", FLAG(AT(omits_summary_label)),
	  "with -x, do not begin those totals with 'summary'", "stat.no-csv-summary" },
	{ 'x', "field-separator", VALUE("SEP", parse_separator, AT(style.separator)),
	  "print fields with this between them" },
	{ 'j', "json-output", FLAG(AT(style.as_json)), "print a JSON object for each row" },
	{ 'B', "big-num", SWITCH(parse_big_numbers, 0), "group digits as the locale does (on)",
	  "stat.big-num" },
	{ 'o', "output", VALUE("FILE", option_string, AT(path)),
	  "write to this file instead of standard error" },
	{ 0, "append", FLAG(AT(appends)), "add to the end of that file" },
	{ 0, "log-fd", VALUE("N", option_unsigned, AT(log_fd)), "write to this file descriptor" },
	{ 0, "quiet", FLAG(AT(quiet)), "print no counts and no notices" },
	{ 0 },
};

const char stat_unsupported_options[] =
	"T/transaction v/verbose b/bpf-prog affinity bpf-attr-map bpf-counters control "
	"for-each-cgroup iostat metric-no-group metric-no-merge metric-no-threshold "
	"metric-only per-cache percore-show-thread pfm-events pmu-filter record-tpebs smi-cost "
	"td-level topdown tpebs-mode";

struct stat_options stat_options_defaults(void)
{
	return (struct stat_options){
		.counting = { .capture = { .sysfs = "/sys", .calls = &kernel_event_calls },
			      .scales = true },
		.style.groups_digits = true,
		.repeats = 1,
		.log_fd = NO_LOG_FD,
	};
}

void stat_options_deinit(struct stat_options *options)
{
	capture_options_deinit(&options->counting.capture);
	vector_deinit(&options->counting.metric_lists);
}

struct error *stat_options_settle(struct stat_options *options, char *const *command)
{
	const struct count_options *counting = &options->counting;
	const struct target *target = &counting->capture.target;
	struct counts_style *style = &options->style;
	const struct {
		bool applies;
		const char *message;
	} conflicts[] = {
		{ (target->pids.ranges.count || target->tids.ranges.count) &&
			  (target->all_cpus || target->cpus.ranges.count),
		  "-p and -t name threads, so they take none of -a, -C and -G" },
		{ target->pids.ranges.count && target->tids.ranges.count,
		  "give either -p or -t, not both" },
		{ counting->capture.only_user && counting->capture.only_kernel,
		  "give either --all-user or --all-kernel, not both" },
		{ counting->counts_nothing &&
			  (counting->capture.event_lists.count || counting->metric_lists.count),
		  "-n counts nothing, so it takes neither -e nor -M" },
		{ style->separator && style->as_json, "give either -x or -j, not both" },
		{ style->separator && options->big_numbers == SWITCH_ON,
		  "-B groups digits only in a table, not with -x" },
		{ options->path && options->log_fd != NO_LOG_FD,
		  "give either -o or --log-fd, not both" },
		{ options->repeats != 1 && !command[0], "-r needs a command to repeat" },
		{ options->repeats != 1 && counting->interval, "give either -r or -I, not both" },
		{ style->lists_runs && options->repeats < 2, "--table needs several runs; see -r" },
		{ counting->timeout && counting->interval,
		  "give either --timeout or -I, which --interval-count can limit" },
		{ counting->most_intervals && !counting->interval, "--interval-count needs -I" },
	};

	array_each (conflict, conflicts) {
		if (conflict->applies)
			return error_create("%s", conflict->message);
	}
	if (command[0] &&
	    (string_equals(command[0], "record") || string_equals(command[0], "report")))
		return error_create("perf's command 'stat %s' is not supported", command[0]);
	if (options->path && string_equals(options->path, "-"))
		options->path = NULL;
	style->shows_spread = options->repeats > 1;
	style->labels_summary = !options->omits_summary_label;
	return NULL;
}

#include "counting/metrics.h"

#include <strings.h>

#include "base/arena.h"
#include "base/suggest.h"

const struct count_metric count_metrics[] = {
	{ "CPUs_utilized", 0, METRIC_CLOCK, PER_ELAPSED_TIME, 1, "CPUs",
	  "The mean number of CPUs in use" },
	{ "cs_per_second", 0, "context-switches", PER_CPU_TIME, 1e9, "cs/sec",
	  "Context switches in a second of CPU time" },
	{ "migrations_per_second", 0, "cpu-migrations", PER_CPU_TIME, 1e9, "migrations/sec",
	  "Moves to another CPU in a second of CPU time" },
	{ "page_faults_per_second", 0, "page-faults", PER_CPU_TIME, 1e9, "faults/sec",
	  "Page faults in a second of CPU time" },
	{ "cycles_frequency", 0, "cpu-cycles", PER_CPU_TIME, 1, "GHz",
	  "Cycles in a nanosecond of CPU time" },
	{ "insn_per_cycle",
	  0,
	  "instructions",
	  PER_OTHER,
	  1,
	  "instructions",
	  "Instructions retired in a cycle",
	  { "cpu-cycles" } },
	{ "stalled_cycles_per_instruction",
	  0,
	  "instructions",
	  OTHERS_PER_EVENT,
	  1,
	  NULL,
	  "Stalled cycles for each instruction, at whichever end stalls more",
	  { "stalled-cycles-frontend", "stalled-cycles-backend" } },
	{ "frontend_cycles_idle",
	  0,
	  "stalled-cycles-frontend",
	  PER_OTHER,
	  1,
	  NULL,
	  "The fraction of cycles in which the front end delivers nothing",
	  { "cpu-cycles" } },
	{ "backend_cycles_idle",
	  0,
	  "stalled-cycles-backend",
	  PER_OTHER,
	  1,
	  NULL,
	  "The fraction of cycles in which the back end accepts nothing",
	  { "cpu-cycles" } },
	{ "branch_frequency", 0, "branches", PER_CPU_TIME, 1e3, "M/sec",
	  "Millions of branches in a second of CPU time" },
	{ "branch_miss_rate",
	  0,
	  "branch-misses",
	  PER_OTHER,
	  100,
	  "%",
	  "The share of branches that are mispredicted",
	  { "branches" } },
	{ "l1d_miss_rate",
	  1,
	  "L1-dcache-load-misses",
	  PER_OTHER,
	  100,
	  "%",
	  "The share of loads that miss the first data cache",
	  { "L1-dcache-loads" } },
	{ "llc_miss_rate",
	  1,
	  "LLC-load-misses",
	  PER_OTHER,
	  100,
	  "%",
	  "The share of the last-level cache's loads that miss it",
	  { "LLC-loads" } },
	{ "l1i_miss_rate",
	  2,
	  "L1-icache-load-misses",
	  PER_OTHER,
	  100,
	  "%",
	  "The share of fetches that miss the instruction cache",
	  { "L1-icache-loads" } },
	{ "dtlb_miss_rate",
	  2,
	  "dTLB-load-misses",
	  PER_OTHER,
	  100,
	  "%",
	  "The share of loads that miss the data TLB",
	  { "dTLB-loads" } },
	{ "itlb_miss_rate",
	  2,
	  "iTLB-load-misses",
	  PER_OTHER,
	  100,
	  "%",
	  "The share of fetches that miss the instruction TLB",
	  { "iTLB-loads" } },
	{ "l1_prefetch_miss_rate",
	  3,
	  "L1-dcache-prefetch-misses",
	  PER_OTHER,
	  100,
	  "%",
	  "The share of prefetches that miss the first data cache",
	  { "L1-dcache-prefetches" } },
	{ 0 },
};

const char *const metric_group_names[] = { "Default", "Default2", "Default3", "Default4", NULL };

static void add_once(metric_vector *metrics, const struct count_metric *metric)
{
	vector_each (other, metrics) {
		if (*other == metric)
			return;
	}
	vector_push(metrics, metric);
}

static struct error *add_named(metric_vector *metrics, const char *name)
{
	struct suggestion suggestion = { .typed = name };
	bool is_known = false;

	for (const struct count_metric *metric = count_metrics; metric->name; metric++) {
		suggestion_offer(&suggestion, metric->name);
		if (strcasecmp(name, metric->name) == 0 ||
		    strcasecmp(name, metric_group_names[metric->detail]) == 0) {
			add_once(metrics, metric);
			is_known = true;
		}
	}
	return is_known ? NULL : suggestion_error(&suggestion, "metric", "");
}

struct error *metrics_parse(metric_vector *metrics, const char *list)
{
	AUTO_ARENA struct arena arena = { 0 };
	const char **names = arena_split(&arena, list, ",");

	if (!*names)
		return error_create("a metric's name is missing");
	for (const char **name = names; *name; name++)
		TRY(add_named(metrics, *name));
	return NULL;
}

#include "counting/catalog.h"

#include <errno.h>
#include <fnmatch.h>
#include <strings.h>

#include "capture/event_names.h"
#include "capture/probe.h"
#include "capture/system_files.h"
#include "capture/tracepoints.h"
#include "capture/vendor_events.h"
#include "counting/metrics.h"

#define ALL_KINDS (BIT(ENTRY_KIND_COUNT) - 1)

static const struct category {
	const char *names[2];
	u64 kinds;
} categories[] = {
	{ { "hw", "hardware" }, BIT(ENTRY_HARDWARE) },
	{ { "cache", "hwcache" }, BIT(ENTRY_CACHE) },
	{ { "sw", "software" }, BIT(ENTRY_SOFTWARE) | BIT(ENTRY_TOOL) },
	{ { "tool" }, BIT(ENTRY_TOOL) },
	{ { "pmu" }, BIT(ENTRY_VENDOR) | BIT(ENTRY_SYSFS) },
	{ { "pfm", "vendor" }, BIT(ENTRY_VENDOR) },
	{ { "tracepoint", "tracepoints" }, BIT(ENTRY_TRACEPOINT) },
	{ { "metric", "metrics" }, BIT(ENTRY_METRIC) },
	{ { "metricgroup", "metricgroups" }, BIT(ENTRY_METRIC_GROUP) },
};

static const struct {
	const char *name, *description;
} descriptions[] = {
	{ "cycles", "Cycles of the CPU, at its present frequency" },
	{ "instructions", "Instructions retired" },
	{ "cache-references", "Accesses to a cache, usually the last level" },
	{ "cache-misses", "Misses in that cache" },
	{ "branches", "Branch instructions retired" },
	{ "branch-misses", "Mispredicted branches" },
	{ "bus-cycles", "Cycles of the bus" },
	{ "stalled-cycles-frontend", "Cycles in which the front end delivers no instruction" },
	{ "stalled-cycles-backend", "Cycles in which the back end accepts no instruction" },
	{ "ref-cycles", "Cycles at a fixed frequency, while the CPU is not halted" },
	{ "cpu-clock", "Time on a CPU's clock" },
	{ "task-clock", "Time that the threads spend running" },
	{ "page-faults", "Page faults" },
	{ "context-switches", "Switches from one thread to another" },
	{ "cpu-migrations", "Moves of a thread to another CPU" },
	{ "minor-faults", "Page faults that need no input or output" },
	{ "major-faults", "Page faults that wait for a disk" },
	{ "alignment-faults", "Unaligned accesses that the kernel completes" },
	{ "emulation-faults", "Instructions that the kernel emulates" },
	{ "dummy", "Counts nothing" },
	{ "bpf-output", "What BPF programs write" },
	{ "cgroup-switches", "Switches to a thread of another cgroup" },
	{ "duration_time", "Nanoseconds of the wall clock; only for stat" },
	{ "user_time", "Nanoseconds in user space; only for stat" },
	{ "system_time", "Nanoseconds in the kernel; only for stat" },
};

/* What one of the user's words asks for. */
struct wish {
	u64 kinds;
	const char *pattern;
};

struct search {
	struct catalog *catalog;
	struct arena *arena;
	VECTOR(struct wish) wishes;
};

static const char *description_of(const char *name)
{
	array_each (known, descriptions) {
		if (string_equals(known->name, name))
			return known->description;
	}
	return NULL;
}

static struct wish wish_of(struct arena *arena, const char *word)
{
	array_each (category, categories) {
		array_each (name, category->names) {
			if (*name && strcasecmp(*name, word) == 0)
				return (struct wish){ category->kinds, "*" };
		}
	}
	if (strchr(word, ':'))
		return (struct wish){ BIT(ENTRY_TRACEPOINT), word };
	return (struct wish){ ALL_KINDS, arena_format(arena, "*%s*", word) };
}

static void offer(struct search *search, struct catalog_entry entry)
{
	const char *only_pmu = search->catalog->only_pmu;

	if (only_pmu && (!entry.pmu || strcasecmp(only_pmu, entry.pmu) != 0))
		return;
	vector_each (wish, &search->wishes) {
		if (wish->kinds & BIT(entry.kind) &&
		    fnmatch(wish->pattern, entry.name, FNM_CASEFOLD) == 0) {
			vector_push(&search->catalog->entries, entry);
			return;
		}
	}
}

/* If the kernel forbids even a try, the event may well work for a user with more privileges. */
static bool is_supported(const struct catalog *catalog, struct planned_event event)
{
	const struct number_set *cpus = event.pmu ? &event.pmu->cpus : NULL;
	int cpu = cpus && cpus->ranges.count ? (int)cpus->ranges.items[0].first : -1;

	if (event.attr.type == TYPE_TOOL)
		return true;
	event.attr.size = sizeof(event.attr);
	event.attr.flags |= ATTR_DISABLED;

	int fd = probe_event(&(struct probe_site){ catalog->calls, 0, cpu, -1 }, &event);
	if (fd >= 0)
		catalog->calls->close(catalog->calls->data, fd);
	return fd >= 0 ||
	       ((errno == EACCES || errno == EPERM) &&
		(event.attr.type == TYPE_SOFTWARE || pmus_have_core(&catalog->plan.pmus)));
}

static const char *pmu_name_of(enum entry_kind kind, const struct pmu *pmu)
{
	if (pmu)
		return pmu->name;
	return kind == ENTRY_SOFTWARE ? "software" : kind == ENTRY_TOOL ? "tool" : "cpu";
}

static const char *encoding_of(struct search *search, const struct attr *attr)
{
	const char *terms =
		arena_format(search->arena, "type=%u,config=0x%" PRIx64, attr->type, attr->config);

	if (attr->type == TYPE_TOOL)
		return NULL;
	return attr->config1
		       ? arena_format(search->arena, "%s,config1=0x%" PRIx64, terms, attr->config1)
		       : terms;
}

/* Offers a name of the parser's own, once for each PMU that supports it. */
static void offer_builtin(struct search *search, enum entry_kind kind, const char *name,
			  const char *description)
{
	event_vector events = { 0 };

	error_destroy(event_names_resolve(&search->catalog->plan, name, &events));
	vector_each (event, &events) {
		if (is_supported(search->catalog, *event))
			offer(search, (struct catalog_entry){
					      kind, name, pmu_name_of(kind, event->pmu),
					      description, encoding_of(search, &event->attr) });
	}
	vector_deinit(&events);
}

static struct error *list_generic(struct search *search, enum entry_kind kind)
{
	for (const struct generic_event *event = generic_events; event->name; event++) {
		if ((event->type == TYPE_SOFTWARE) != (kind == ENTRY_SOFTWARE))
			continue;
		offer_builtin(search, kind, event->name, description_of(event->name));
		if (event->alias)
			offer_builtin(search, kind, event->alias,
				      arena_format(search->arena, "The same as %s", event->name));
	}
	return NULL;
}

static struct error *list_caches(struct search *search, enum entry_kind kind)
{
	AUTO_TEXT struct text names = { 0 };

	event_names_list_caches(&names);
	for (const char **name = arena_split(search->arena, text_string(&names), " "); *name;
	     name++)
		offer_builtin(search, kind, *name, NULL);
	return NULL;
}

static struct error *list_tools(struct search *search, enum entry_kind kind)
{
	array_each (name, tool_event_names)
		offer_builtin(search, kind, *name, description_of(*name));
	return NULL;
}

/* libpfm4 goes by the CPU's model, even in a virtual machine that hides the PMU. */
static struct error *list_vendor(struct search *search, enum entry_kind kind)
{
	struct pmus *pmus = &search->catalog->plan.pmus;
	vendor_event_vector events = { 0 };

	if (!pmus_have_core(pmus) && !getenv("LIBPFM_FORCE_PMU"))
		return NULL;

	struct error *error = vendor_events_list(pmus, search->arena, &events);
	vector_each (event, &events)
		offer(search, (struct catalog_entry){
				      kind, event->name, pmu_name_of(kind, event->pmu),
				      event->description, encoding_of(search, &event->attr) });
	vector_deinit(&events);
	return error_within(error, "vendors' events are not listed");
}

static struct error *list_sysfs(struct search *search, enum entry_kind kind)
{
	struct arena *arena = search->arena;

	vector_each (pmu, &search->catalog->plan.pmus.all) {
		for (const char **name = system_list(arena, "%s/events", pmu->folder); *name;
		     name++) {
			const char *terms = pmu_event_terms(pmu, arena, *name);

			if (terms)
				offer(search,
				      (struct catalog_entry){
					      kind, arena_format(arena, "%s/%s/", pmu->name, *name),
					      pmu->name,
					      .encoding = arena_format(arena, "%s/%s/", pmu->name,
								       terms) });
		}
	}
	return NULL;
}

static struct error *list_syntax(struct search *search, enum entry_kind kind)
{
	const struct pmus *pmus = &search->catalog->plan.pmus;

	if (pmus_have_core(pmus))
		offer(search, (struct catalog_entry){ kind, "rNNN", "cpu",
						      "A raw event, by its hexadecimal number" });
	vector_each (pmu, &pmus->all) {
		AUTO_TEXT struct text terms = { 0 };

		if (!*system_list(search->arena, "%s/format", pmu->folder))
			continue;
		pmu_list_terms(pmu, &terms);
		offer(search,
		      (struct catalog_entry){
			      kind, arena_format(search->arena, "%s/term=value,.../", pmu->name),
			      pmu->name,
			      arena_format(search->arena, "A raw event, by the terms %s",
					   text_string(&terms)) });
	}
	if (pmus_find(pmus, "breakpoint"))
		offer(search,
		      (struct catalog_entry){ kind, "mem:<addr>[/len][:access]", "breakpoint",
					      "A hardware breakpoint on r, w, rw or x" });
	return NULL;
}

static struct error *list_tracepoints(struct search *search, enum entry_kind kind)
{
	event_vector events = { 0 };
	struct error *error = tracepoints_find(&search->catalog->plan, "*", "*", &events);

	vector_each (event, &events)
		offer(search,
		      (struct catalog_entry){ kind, event->name, "tracepoint",
					      .encoding = encoding_of(search, &event->attr) });
	vector_deinit(&events);
	return error;
}

static bool has_input(struct search *search, const char *name)
{
	event_vector events = { 0 };
	bool is_found = false;

	if (!name || string_equals(name, METRIC_CLOCK))
		return name;
	error_destroy(event_names_resolve(&search->catalog->plan, name, &events));
	vector_each (event, &events)
		is_found |= is_supported(search->catalog, *event);
	vector_deinit(&events);
	return is_found;
}

static bool has_inputs(struct search *search, const struct count_metric *metric)
{
	return has_input(search, metric->event) &&
	       (!metric->others[0] || has_input(search, metric->others[0]) ||
		has_input(search, metric->others[1]));
}

static struct error *list_metric_groups(struct search *search, enum entry_kind kind)
{
	for (unsigned detail = 0; metric_group_names[detail]; detail++) {
		AUTO_TEXT struct text members = { 0 };

		for (const struct count_metric *metric = count_metrics; metric->name; metric++) {
			if (metric->detail == detail && has_inputs(search, metric))
				text_format(&members, "%s%s", members.count ? ", " : "",
					    metric->name);
		}
		if (members.count)
			offer(search, (struct catalog_entry){
					      kind, metric_group_names[detail],
					      .description = arena_string(search->arena,
									  text_string(&members)) });
	}
	return NULL;
}

static const char *formula_of(struct arena *arena, const struct count_metric *metric)
{
	switch (metric->form) {
	case PER_CPU_TIME:
		return arena_format(arena, "%s / CPU time", metric->event);
	case PER_ELAPSED_TIME:
		return "CPU time / duration_time";
	case PER_OTHER:
		return arena_format(arena, "%s / %s", metric->event, metric->others[0]);
	case OTHERS_PER_EVENT:
		return arena_format(arena, "max(%s, %s) / %s", metric->others[0], metric->others[1],
				    metric->event);
	}
	return NULL;
}

static struct error *list_metrics(struct search *search, enum entry_kind kind)
{
	for (const struct count_metric *metric = count_metrics; metric->name; metric++) {
		if (has_inputs(search, metric))
			offer(search,
			      (struct catalog_entry){ kind, metric->name, NULL, metric->description,
						      formula_of(search->arena, metric) });
	}
	return NULL;
}

static struct error *(*const listers[ENTRY_KIND_COUNT])(struct search *, enum entry_kind) = {
	[ENTRY_HARDWARE] = list_generic,
	[ENTRY_CACHE] = list_caches,
	[ENTRY_SOFTWARE] = list_generic,
	[ENTRY_TOOL] = list_tools,
	[ENTRY_VENDOR] = list_vendor,
	[ENTRY_SYSFS] = list_sysfs,
	[ENTRY_SYNTAX] = list_syntax,
	[ENTRY_TRACEPOINT] = list_tracepoints,
	[ENTRY_METRIC_GROUP] = list_metric_groups,
	[ENTRY_METRIC] = list_metrics,
};

/* A source that cannot be read is an error only if nothing else was asked for. */
static struct error *list_kinds(struct search *search, u64 kinds)
{
	for (enum entry_kind kind = 0; kind < ENTRY_KIND_COUNT; kind++) {
		struct error *error = kinds & BIT(kind) ? listers[kind](search, kind) : NULL;

		if (error && kinds == BIT(kind))
			return error;
		notices_add_error(search->catalog->notices, NOTICE_INFO, error,
				  "the list is incomplete");
	}
	return NULL;
}

static int compare_entries(const void *a, const void *b, void *unused)
{
	const struct catalog_entry *left = a, *right = b;
	int order = COMPARE(left->kind, right->kind);

	if (!order)
		order = strcasecmp(left->name, right->name);
	return order || !left->pmu || !right->pmu ? order : strcmp(left->pmu, right->pmu);
}

struct error *catalog_fill(struct catalog *catalog, char *const *words)
{
	struct search search = { catalog, &catalog->plan.arena };
	u64 kinds = 0;

	for (char *const *word = words; *word; word++) {
		if (strcasecmp(*word, "sdt") == 0)
			return error_create("perf's category 'sdt' is not supported");
	}
	catalog->plan.takes_tool_events = true;
	pmus_init(&catalog->plan.pmus, catalog->sysfs);
	for (char *const *word = words; *word; word++)
		vector_push(&search.wishes, wish_of(search.arena, *word));
	if (!*words)
		vector_push(&search.wishes, { ALL_KINDS, "*" });
	vector_each (wish, &search.wishes)
		kinds |= wish->kinds;

	struct error *error = list_kinds(&search, kinds);
	vector_sort(&catalog->entries, compare_entries, NULL);
	vector_deinit(&search.wishes);
	return error;
}

void catalog_deinit(struct catalog *catalog)
{
	vector_deinit(&catalog->entries);
	plan_deinit(&catalog->plan);
}

#include "analysis/query/lookup.h"

#include <strings.h>

#include "base/suggest.h"
#include "session/sample_access.h"

static const struct key *const key_tables[] = { task_keys,   code_keys, trace_keys, memory_keys,
						branch_keys, type_keys, wait_keys };

static bool matches(const char *word, const char *name, bool whole)
{
	return name &&
	       (whole ? strcasecmp(word, name) : strncasecmp(word, name, strlen(word))) == 0;
}

/* If several keys begin with the word, the first in the tables wins: "sym" means "symbol". */
static const struct key *find_key(const char *word, bool whole)
{
	array_each (table, key_tables) {
		for (const struct key *key = *table; key->name; key++) {
			if (matches(word, key->name, whole))
				return key;
		}
	}
	return NULL;
}

static const struct metric *find_metric(const char *word, bool whole)
{
	for (const struct metric *metric = metrics; metric->name; metric++) {
		if (matches(word, metric->name, whole) || matches(word, metric->alias, true))
			return metric;
	}
	return NULL;
}

static void add_metric(field_vector *found, const struct metric *metric)
{
	if (!metric->breakdown)
		vector_push(found, { .metric = metric, .heading = metric->heading });
	for (unsigned bin = 0; metric->breakdown && metric->breakdown->bins[bin]; bin++)
		vector_push(
			found,
			{ .metric = metric, .heading = metric->breakdown->bins[bin], .bin = bin });
}

/* One field of a sample holds a retire latency on x86 and pipeline cycles on Power. */
static const struct key *key_for_architecture(const struct key *key, const struct header *header)
{
	if (!header->arch || !string_starts(header->arch, "x86") ||
	    !strstr(key->name, "p_stage_cyc"))
		return key;
	return find_key(string_starts(key->name, "local") ? "local_retire_lat" : "retire_lat",
			true);
}

static struct error *add_key(field_vector *found, const struct key *key,
			     const struct query_options *options, const struct header *header)
{
	if (key->needs == NEEDS_MEMORY_MODE && !options->selection.memory_mode &&
	    (options->selection.branches || !addresses_come_from(header, ADDRESSES_DERIVED)))
		return error_create("the key '%s' needs --mem-mode", key->name);
	if (key->needs == NEEDS_BRANCH_MODE && options->selection.branches != BRANCHES_AS_SAMPLES)
		return error_create("the key '%s' needs -b, and a recording made with -b",
				    key->name);
	if (key->needs == NEEDS_BRANCH_HISTORY && options->selection.branches != BRANCHES_AS_STACKS)
		return error_create("the key '%s' needs --branch-history", key->name);
	if (key->needs == NEEDS_TYPES && options->selection.branches == BRANCHES_AS_SAMPLES)
		return error_create(
			"the key '%s' is about samples, not branches; add --no-branch-stack",
			key->name);
	if (key->needs == NEEDS_WAITS) {
		AUTO_FREE char *asker = string_format("the key '%s'", key->name);

		TRY(selection_check_waits(&options->selection, header, asker));
	}
	if (options->selection.branches == BRANCHES_AS_SAMPLES &&
	    string_equals(key->name, "symbol"))
		key = &branch_symbol_key;
	key = key_for_architecture(key, header);
	vector_push(found, { .key = key, .heading = key->heading });
	return NULL;
}

static void add_trace_field(field_vector *found, struct trace_field trace)
{
	if (trace.name)
		vector_push(found,
			    { .key = &trace_field_key, .heading = trace.name, .trace = trace });
}

/* An event is chosen by "%N", counting from 1, or by any part of its name. */
static bool is_chosen(const struct events *events, u32 event, const char *choice)
{
	u64 number;

	if (choice[0] == '%')
		return parse_unsigned(choice + 1, UINT32_MAX, &number) && number == event + 1;
	return strstr(events->all.items[event].name, choice);
}

/* "field", "event.field", "event.*" or "trace_fields", each perhaps followed by "/raw". */
static void add_trace_fields(field_vector *found, const char *word, const struct header *header)
{
	AUTO_FREE char *copy = string_copy(word);
	char *option = strchr(copy, '/'), *dot = strchr(copy, '.');
	size_t first = found->count;

	if (option && !string_equals(option, "/raw"))
		return;
	if (option)
		*option = '\0';
	if (dot)
		*dot = '\0';

	const char *name = dot ? dot + 1 : copy;
	bool wants_all = string_equals(name, "*") || string_equals(name, trace_field_key.name);
	for (u32 event = 0; event < header->events.all.count; event++) {
		const struct attr *attr = &header->events.all.items[event].attr;
		struct trace_field trace;

		if (dot && !is_chosen(&header->events, event, copy))
			continue;
		if (!wants_all)
			add_trace_field(found, tracing_field_named(header->tracing, attr, name));
		for (size_t i = 0;
		     wants_all && (trace = tracing_field_at(header->tracing, attr, i)).name; i++)
			add_trace_field(found, trace);
	}
	for (size_t i = first; i < found->count; i++)
		found->items[i].trace.is_raw = option;
}

static struct error *refuse(const char *word, bool as_output, const struct header *header)
{
	struct suggestion suggestion = { .typed = word };
	struct trace_field trace;

	if (matches(word, "simd", true))
		return error_create(
			"perf's key 'simd' is not supported: AUX traces are not decoded");
	suggestion_offer(&suggestion, "sym");
	array_each (table, key_tables) {
		for (const struct key *key = *table; key->name; key++)
			suggestion_offer(&suggestion, key->name);
	}
	for (const struct metric *metric = metrics; metric->name; metric++)
		suggestion_offer(&suggestion, metric->name);
	vector_each (event, &header->events.all) {
		for (size_t i = 0;
		     (trace = tracing_field_at(header->tracing, &event->attr, i)).name; i++)
			suggestion_offer(&suggestion, trace.name);
	}
	return suggestion_error(&suggestion, as_output ? "field" : "sort key", "");
}

struct error *fields_look_up(field_vector *found, const char *word, bool as_output,
			     const struct query_options *options, const struct header *header)
{
	size_t before = found->count;

	for (int whole = true; whole >= false; whole--) {
		const struct key *key = find_key(word, whole);
		const struct metric *metric = find_metric(word, whole);

		/* A tracepoint may have a field such as "cycles", "type" or "latency". */
		if (key && whole &&
		    (key->needs == NEEDS_TYPES ||
		     (key->needs == NEEDS_BRANCH_MODE && !options->selection.branches)))
			add_trace_fields(found, word, header);
		if (metric && whole && metric->is_latency && !switch_records_of(&header->events))
			add_trace_fields(found, word, header);
		if (found->count > before)
			return NULL;
		if (key && !(metric && as_output && whole))
			return add_key(found, key, options, header);
		if (metric)
			add_metric(found, metric);
		else if (whole && !key)
			add_trace_fields(found, word, header);
		if (found->count > before)
			return NULL;
	}
	return refuse(word, as_output, header);
}

void fields_list_names(struct text *text)
{
	for (const struct metric *metric = metrics; metric->name; metric++)
		text_format(text, "%s ", metric->name);
	array_each (table, key_tables) {
		for (const struct key *key = *table; key->name; key++)
			text_format(text, "%s ", key->name);
	}
	text_add(text, trace_field_key.name);
}

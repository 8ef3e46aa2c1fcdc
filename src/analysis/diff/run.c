#include "analysis/diff/run.h"

#include "analysis/diff/line_shifts.h"
#include "analysis/diff/noise.h"

#define USUAL_KEYS "dso,symbol"

/* All addresses without a symbol share one row, because addresses differ between builds. */
static void format_function(const struct subject *subject, struct text *text)
{
	if (subject->site->symbol)
		key_format_symbol(subject, text);
	else
		text_format(text, "[%c] [unknown]", mode_letter(subject->site->location.mode));
}

static void format_line(const struct subject *subject, struct text *text)
{
	key_format_line(subject, text);
	line_label_add_file(subject->profile->session, subject->site, text);
}

/* Replaces the key with a copy that has no identify(), so that its text is its value. */
static void identify_by_text(struct diff_run *run, struct field *field)
{
	struct key *copy = arena_copy(&run->arena, field->key, sizeof(*field->key));

	copy->identify = NULL;
	if (copy->format == key_format_symbol)
		copy->format = format_function;
	if (copy->format == key_format_line) {
		copy->format = format_line;
		run->has_lines = true;
	}
	field->key = copy;
}

static struct error *adapt_keys(struct diff_run *run)
{
	struct query *query = &run->query;

	for (u32 index = 0; index < query->keys.count; index++) {
		struct field *field = &query->fields.items[query->keys.items[index]];

		if (field->key->order == BY_TEXT || field->key->order == BY_TEXT_AFTER_MODE)
			identify_by_text(run, field);
		if (!key_is_filler(field->key))
			vector_push(&run->keys, index);
	}
	vector_each (field, &query->fields) {
		if (field->metric && !metric_is_overhead(field->metric) &&
		    field->index != SUM_CHILDREN)
			return error_create("--sort: '%s' is a number, which cannot match rows "
					    "between recordings; -p adds the periods",
					    field->metric->name);
	}
	return run->keys.count ? NULL : error_create("--sort: rows need a key to match by");
}

static void add_period_size(struct query *query)
{
	u32 id = query->fields.count;

	vector_push(&query->fields, { .key = &period_size_key, .index = query->keys.count });
	vector_push(&query->keys, id);
	vector_push(&query->order, id);
}

struct error *run_compile(struct diff_run *run, const struct query_options *options,
			  const struct header *header)
{
	struct query_options own = *options;

	if (!own.sort || own.sort[0] == '+')
		own.sort =
			arena_format(&run->arena, USUAL_KEYS ",%s", own.sort ? own.sort + 1 : "");
	own.percent_limit = 0; /* a row that is small here may be large elsewhere */
	TRY(query_compile(&run->query, &own, header));
	TRY(adapt_keys(run));
	if (events_vary_in_period(&header->events) || own.selection.time_use)
		add_period_size(&run->query);
	return NULL;
}

bool run_has_samples(const struct diff_run *run, const struct event_set *event_set)
{
	return profile_has_samples(run_profile(run), &event_set->events);
}

void run_deinit(struct diff_run *run)
{
	query_deinit(&run->query);
	vector_deinit(&run->renames);
	vector_deinit(&run->keys);
	arena_deinit(&run->arena);
}

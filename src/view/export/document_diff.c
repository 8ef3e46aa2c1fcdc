/* The comparisons of `diff` as data. */
#include <math.h>

#include "view/export/csv.h"
#include "view/export/document.h"

static const char *const change_columns[] = {
	"before",	  "after",	   "growth",	      "growth_percent",
	"noise",	  "is_noise",	   "overhead_before", "overhead_after",
	"samples_before", "samples_after", "delta",	      "ratio",
};

static const char *const run_columns[] = {
	"growth_low", "growth_high",	  "runs_before",
	"runs_after", "deviation_before", "deviation_after",
};

void document_begin_diff(struct document *document, const struct diff_run *runs, size_t count,
			 const struct comparison_options *options)
{
	json_t *columns = json_pack("{s:n, s:n}", "event", "recording");
	json_t *recordings = json_array();

	for (size_t key = 0; key < runs->keys.count; key++)
		document_put_key(columns, run_key(runs, key), NULL);
	array_each (name, change_columns)
		json_put(columns, *name, json_null());
	if (options->computation == COMPUTE_WEIGHTED)
		json_put(columns, "wdiff", json_null());
	if (options->failing_percent >= 0)
		json_put(columns, "fails", json_null());
	json_object_update_new(columns,
			       json_pack("{s:n, s:n, s:n}", "unit", "total_before", "total_after"));
	for (size_t i = 0; options->groups_runs && i < ARRAY_SIZE(run_columns); i++)
		json_put(columns, run_columns[i], json_null());
	for (size_t run = 0; run < count; run++)
		json_array_append_new(recordings, json_of_string(runs[run].name));
	document_begin(document, "diff", recordings, columns);
}

/* A mean of a few rare events would lose too much if it were rounded. */
static json_t *amount_of(const struct comparison *comparison, double amount)
{
	return comparison_has_several_runs(comparison) ? json_of_real(amount)
						       : json_of_rounded(amount);
}

static json_t *cost_of(const struct comparison *comparison, u32 row, size_t side)
{
	return comparison_has_several_runs(comparison)
		       ? json_of_real(comparison_cost(comparison, row, side))
		       : json_of_count(comparison_period(comparison, row, side));
}

static json_t *deviation_of(struct estimate cost)
{
	return cost.runs > 1 ? json_of_real(sqrt(cost.variance)) : json_null();
}

static void put_runs(json_t *object, const struct comparison *comparison, u32 row)
{
	struct difference change = comparison_difference(comparison, row, 1);

	json_put(object, "growth_low", amount_of(comparison, change.low));
	json_put(object, "growth_high", amount_of(comparison, change.high));
	json_put(object, "runs_before", json_of_count(comparison->run_counts.items[0]));
	json_put(object, "runs_after", json_of_count(comparison->run_counts.items[1]));
	json_put(object, "deviation_before", deviation_of(comparison_estimate(comparison, row, 0)));
	json_put(object, "deviation_after", deviation_of(comparison_estimate(comparison, row, 1)));
}

/* null if the side lacks the event. */
static json_t *change_of(const struct comparison *comparison, u32 row, size_t side)
{
	const struct expense *before = comparison_expense(comparison, row, 0);
	const struct expense *after = comparison_expense(comparison, row, side);
	struct difference change = comparison_difference(comparison, row, side);

	if (!comparison_has_event(comparison, side))
		return json_null();

	json_t *object = json_object();
	json_put(object, "before", cost_of(comparison, row, 0));
	json_put(object, "after", cost_of(comparison, row, side));
	json_put(object, "growth", amount_of(comparison, change.growth));
	json_put(object, "growth_percent",
		 json_of_real(comparison_growth_percent(comparison, row, side)));
	json_put(object, "noise", amount_of(comparison, change.noise));
	json_put(object, "is_noise", json_boolean(difference_is_noise(change)));
	json_put(object, "overhead_before", json_of_real(comparison_share(comparison, row, 0)));
	json_put(object, "overhead_after", json_of_real(comparison_share(comparison, row, side)));
	json_put(object, "samples_before", json_of_count(before->samples));
	json_put(object, "samples_after", json_of_count(after->samples));
	json_put(object, "delta", json_of_real(comparison_delta(comparison, row, side)));
	json_put(object, "ratio", json_of_real(comparison_ratio(comparison, row, side)));
	if (comparison->options->computation == COMPUTE_WEIGHTED)
		json_put(object, "wdiff",
			 amount_of(comparison, comparison_weighted(comparison, row, side)));
	if (comparison->options->failing_percent >= 0 && row != ROW_TOTAL)
		json_put(object, "fails", json_boolean(comparison_fails(comparison, row, side)));
	if (comparison->options->groups_runs)
		put_runs(object, comparison, row);
	return object;
}

static json_t *changes_of(const struct comparison *comparison, u32 row)
{
	json_t *changes = json_array();

	for (size_t side = 1; side < comparison->side_count; side++)
		json_array_append_new(changes, change_of(comparison, row, side));
	return changes;
}

static json_t *keys_of(const struct comparison *comparison, u32 row)
{
	json_t *keys = json_object();

	for (size_t key = 0; key < comparison->key_count; key++) {
		const struct field *field = run_key(comparison->runs, key);
		struct row_name name = comparison_names(comparison, row)[key];
		u32 text = field->key->format_row ? name.name : name.label;

		document_put_key(keys, field, comparison_text(comparison, text));
	}
	return keys;
}

static json_t *describe_event(const struct comparison *comparison)
{
	const struct event_set *event_set = comparison->event_set;

	return json_pack("{s:o, s:o}", "event", json_of_string(event_set->series.items[0].name),
			 "unit", document_unit_of(run_event(comparison->runs, event_set)));
}

static void write_json_row(const struct document *document, const void *data, size_t index,
			   struct text *text)
{
	const struct comparison *comparison = data;
	u32 row = comparison->shown.items[index];

	json_write(json_pack("{s:o, s:o}", "keys", keys_of(comparison, row), "changes",
			     changes_of(comparison, row)),
		   text);
}

static void write_csv_row(const struct document *document, const void *data, size_t index,
			  struct text *text)
{
	const struct comparison *comparison = data;
	u32 row = comparison->shown.items[index];
	json_auto_t *keys = keys_of(comparison, row);
	json_auto_t *event = describe_event(comparison);

	json_put(event, "total_before", cost_of(comparison, ROW_TOTAL, 0));
	for (size_t side = 1; side < comparison->side_count; side++) {
		json_auto_t *change = change_of(comparison, row, side);

		if (json_is_null(change))
			continue;
		json_put(event, "recording", json_of_string(comparison->sides[side].name));
		json_put(event, "total_after", cost_of(comparison, ROW_TOTAL, side));
		csv_write_line(document->columns, (json_t *[]){ change, keys, event, NULL }, text);
	}
}

void document_add_comparison(struct document *document, const struct comparison *comparison)
{
	json_t *members = describe_event(comparison);

	if (comparison_has_several_runs(comparison)) {
		json_put(members, "confidence_percent", json_of_count(CONFIDENCE_PERCENT));
		json_put(members, "tested_rows", json_of_count(comparison->tested_rows));
	}
	json_put(members, "total", changes_of(comparison, ROW_TOTAL));
	json_put(members, "selected", changes_of(comparison, ROW_SELECTED));
	document_add_rows(document, members, comparison->shown.count,
			  document->format == FORMAT_JSON ? write_json_row : write_csv_row,
			  comparison);
}

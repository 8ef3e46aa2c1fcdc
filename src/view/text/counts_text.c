#include "view/text/counts_text.h"

#include <locale.h>
#include <math.h>

#include "view/format/json.h"

enum {
	TIME_WIDTH = 16,
	COUNT_WIDTH = 18,
	SMALLEST_UNIT_WIDTH = 4,
	NAME_WIDTH = 32,
	CGROUP_WIDTH = 16,
	METRIC_WIDTH = 38,
	THREAD_NAME_WIDTH = 16,
	THREAD_ID_WIDTH = 7,
	PERCENT_PER_MARK = 5 /* in the list of runs */
};

static const struct place_column {
	const char *heading, *json_key;
	int width;
} place_columns[] = {
	[BY_THREAD] = { .json_key = "thread" }, [BY_CPU] = { "CPU", "cpu", 6 },
	[BY_CORE] = { "core", "core", 18 },	[BY_CLUSTER] = { "cluster", "cluster", 20 },
	[BY_DIE] = { "die", "die", 12 },	[BY_SOCKET] = { "socket", "socket", 6 },
	[BY_NODE] = { "node", "node", 6 },
};

/* What all the lines of one sheet share. */
struct page {
	const struct counts_style *style;
	enum aggregation aggregation;
	const u64 *time; /* NULL unless it is of an interval */
	bool is_summary, has_cgroups;
	int unit_width;
	struct text *text;
};

static int unit_width_of(const struct sheet *sheet)
{
	size_t width = SMALLEST_UNIT_WIDTH;

	vector_each (series, &sheet->series)
		width = MAX(width, strlen(series->unit));
	return (int)width;
}

/* What stands in place of the count, or NULL. */
static const char *excuse_of(const struct count_row *row)
{
	if (!row->series->is_supported)
		return "<not supported>";
	return row->was_counted ? NULL : "<not counted>";
}

static int decimals_of(const struct count_row *row)
{
	return row->series->scale != floor(row->series->scale) ? 2 : 0;
}

static int metric_decimals(const struct count_metric *metric)
{
	return metric->unit ? 1 : 2;
}

/* The caller frees it. */
static char *metric_label(const struct count_metric *metric)
{
	return metric->unit ? string_format("%s  %s", metric->unit, metric->name)
			    : string_copy(metric->name);
}

static void start_table_line(const struct page *page, const struct count_row *row)
{
	struct text *text = page->text;

	if (page->time) {
		text_seconds(text, *page->time, 6, true);
		text_char(text, ' ');
	}
	if (page->aggregation == BY_THREAD)
		text_format(text, "%*s-%-*" PRIu64 " ", THREAD_NAME_WIDTH, row->place->name,
			    THREAD_ID_WIDTH, row->place->key);
	else if (page->aggregation != BY_TARGET)
		text_format(text, "%-*s ", place_columns[page->aggregation].width,
			    row->place->name);
	if (page->aggregation > BY_CPU)
		text_format(text, "%4u ", row->counters);
}

static void print_table_metric(const struct metric_value *value, struct text *text)
{
	size_t start = text->count;

	if (value->metric) {
		AUTO_FREE char *label = metric_label(value->metric);

		text_format(text, " # %8.*f %s", metric_decimals(value->metric), value->value,
			    label);
	}
	text_pad(text, start, METRIC_WIDTH);
}

static void print_table_row(const struct page *page, const struct count_row *row)
{
	struct text *text = page->text;

	start_table_line(page, row);
	if (excuse_of(row))
		text_right(text, excuse_of(row), COUNT_WIDTH);
	else
		text_format(text, "%'*.*f", COUNT_WIDTH, decimals_of(row), row->value);
	text_format(text, " %-*s %-*s", page->unit_width, row->series->unit, NAME_WIDTH,
		    row->series->name);
	if (page->has_cgroups)
		text_format(text, " %-*s", CGROUP_WIDTH, row->series->cgroup);
	print_table_metric(&row->metrics[0], text);
	if (page->style->shows_spread && row->error_percent)
		text_format(text, "  ( +-%6.2f%% )", row->error_percent);
	if (row->percent_running != 100)
		text_format(text, "  (%.2f%%)", row->percent_running);
	text_char(text, '\n');
	for (size_t i = 1; i < MOST_METRICS_IN_ROW && row->metrics[i].metric; i++) {
		start_table_line(page, row);
		text_repeat(text, ' ',
			    COUNT_WIDTH + 1 + page->unit_width + 1 + NAME_WIDTH +
				    (page->has_cgroups ? 1 + CGROUP_WIDTH : 0));
		print_table_metric(&row->metrics[i], text);
		text_char(text, '\n');
	}
}

static void start_fields(const struct page *page, const struct count_row *row)
{
	const char *separator = page->style->separator;
	struct text *text = page->text;

	if (page->time) {
		text_seconds(text, *page->time, 0, true);
		text_add(text, separator);
	} else if (page->is_summary && page->style->labels_summary) {
		text_format(text, "summary%s", separator);
	}
	if (page->aggregation == BY_THREAD)
		text_format(text, "%s-%" PRIu64 "%s", row->place->name, row->place->key, separator);
	else if (page->aggregation != BY_TARGET)
		text_format(text, "%s%s", row->place->name, separator);
	if (page->aggregation > BY_CPU)
		text_format(text, "%u%s", row->counters, separator);
}

static void end_fields(const struct page *page, const struct metric_value *value)
{
	AUTO_FREE char *label = value->metric ? metric_label(value->metric) : NULL;

	if (label)
		text_format(page->text, "%.*f", metric_decimals(value->metric), value->value);
	text_format(page->text, "%s%s\n", page->style->separator, label ? label : "");
}

static void print_fields(const struct page *page, const struct count_row *row)
{
	enum {
		USUAL_FIELDS = 5 /* from the count to the percentage */
	};
	int fields_before_metric = USUAL_FIELDS + page->has_cgroups + page->style->shows_spread;
	const char *separator = page->style->separator;
	struct text *text = page->text;

	start_fields(page, row);
	if (excuse_of(row))
		text_add(text, excuse_of(row));
	else
		text_format(text, "%.*f", decimals_of(row), row->value);
	text_format(text, "%s%s%s%s%s", separator, row->series->unit, separator, row->series->name,
		    separator);
	if (page->has_cgroups)
		text_format(text, "%s%s", row->series->cgroup, separator);
	if (page->style->shows_spread)
		text_format(text, "%.2f%%%s", row->error_percent, separator);
	text_format(text, "%" PRIu64 "%s%.2f%s", row->running, separator, row->percent_running,
		    separator);
	end_fields(page, &row->metrics[0]);
	for (size_t i = 1; i < MOST_METRICS_IN_ROW && row->metrics[i].metric; i++) {
		start_fields(page, row);
		for (int field = 0; field < fields_before_metric; field++)
			text_add(text, separator);
		end_fields(page, &row->metrics[i]);
	}
}

/* Scripts match perf's spacing and digits, so only the strings are left to the JSON library. */
static void put_key(struct text *text, const char *key)
{
	text_format(text, "%s\"%s\" : ", *vector_last(text) == '{' ? "" : ", ", key);
}

static void put_string(struct text *text, const char *key, const char *value)
{
	put_key(text, key);
	json_write(json_of_string(value), text);
}

static void put_number(struct text *text, const char *key, double value, int decimals)
{
	put_key(text, key);
	text_format(text, "%.*f", decimals, value);
}

static void put_quoted_number(struct text *text, const char *key, double value)
{
	put_key(text, key);
	text_format(text, "\"%f\"", value);
}

static void start_object(const struct page *page, const struct count_row *row)
{
	const char *key = place_columns[page->aggregation].json_key;
	struct text *text = page->text;

	text_char(text, '{');
	if (page->time) {
		put_key(text, "interval");
		text_seconds(text, *page->time, 0, true);
	}
	if (page->aggregation == BY_THREAD || page->aggregation == BY_CPU) {
		bool is_thread = page->aggregation == BY_THREAD;
		AUTO_FREE char *name =
			string_format("%s%s%" PRIu64, is_thread ? row->place->name : "",
				      is_thread ? "-" : "", row->place->key);

		put_string(text, key, name);
	} else if (page->aggregation != BY_TARGET) {
		put_string(text, key, row->place->name);
		put_number(text, "counters", row->counters, 0);
	}
}

static void end_object(struct text *text, const struct metric_value *value)
{
	if (value->metric) {
		AUTO_FREE char *label = metric_label(value->metric);

		put_quoted_number(text, "metric-value", value->value);
		put_string(text, "metric-unit", label);
	}
	text_add(text, "}\n");
}

static void print_object(const struct page *page, const struct count_row *row)
{
	struct text *text = page->text;

	start_object(page, row);
	if (excuse_of(row))
		put_string(text, "counter-value", excuse_of(row));
	else
		put_quoted_number(text, "counter-value",
				  decimals_of(row) ? row->value : rint(row->value));
	put_string(text, "unit", row->series->unit);
	put_string(text, "event", row->series->name);
	if (page->has_cgroups)
		put_string(text, "cgroup", row->series->cgroup);
	if (page->style->shows_spread)
		put_number(text, "variance", row->error_percent, 2);
	put_key(text, "event-runtime");
	text_unsigned(text, row->running, 0);
	put_number(text, "pcnt-running", row->percent_running, 2);
	end_object(text, &row->metrics[0]);
	for (size_t i = 1; i < MOST_METRICS_IN_ROW && row->metrics[i].metric; i++) {
		start_object(page, row);
		end_object(text, &row->metrics[i]);
	}
}

static bool is_table(const struct counts_style *style)
{
	return !style->separator && !style->as_json;
}

/* Only a table is for people, and so follows their locale. Returns what leave_locale() takes. */
static locale_t enter_locale(const struct counts_style *style)
{
	locale_t users = is_table(style) && style->groups_digits
				 ? newlocale(LC_NUMERIC_MASK, "", (locale_t)0)
				 : (locale_t)0;

	return users ? uselocale(users) : (locale_t)0;
}

static void leave_locale(locale_t earlier)
{
	if (earlier)
		freelocale(uselocale(earlier));
}

static void print_rows(const struct sheet *sheet, struct page page)
{
	count_row_vector rows = { 0 };

	page.aggregation = sheet->places->aggregation;
	page.has_cgroups = sheet->plan->options->capture.cgroups.count;
	page.unit_width = unit_width_of(sheet);
	json_init();
	sheet_list_rows(sheet, &rows);
	vector_each (row, &rows) {
		if (page.style->as_json)
			print_object(&page, row);
		else if (page.style->separator)
			print_fields(&page, row);
		else
			print_table_row(&page, row);
	}
	vector_deinit(&rows);
}

void counts_print_headings(const struct sheet *sheet, const struct counts_style *style,
			   struct text *text)
{
	enum aggregation aggregation = sheet->places->aggregation;
	const struct place_column *column = &place_columns[aggregation];

	if (!is_table(style))
		return;
	text_format(text, "#%*s", TIME_WIDTH - 1, "time");
	if (aggregation == BY_THREAD)
		text_format(text, " %*s-%-*s", THREAD_NAME_WIDTH, "comm", THREAD_ID_WIDTH, "pid");
	else if (aggregation != BY_TARGET)
		text_format(text, " %-*s%s", column->width, column->heading,
			    aggregation > BY_CPU ? " ctrs" : "");
	text_format(text, " %*s %*s events\n", COUNT_WIDTH, "counts", unit_width_of(sheet), "unit");
}

void counts_print_interval(const struct sheet *sheet, u64 time, const struct counts_style *style,
			   struct text *text)
{
	locale_t earlier = enter_locale(style);

	print_rows(sheet, (struct page){ style, .time = &time, .text = text });
	leave_locale(earlier);
}

static void print_numbers(const char *before, const struct number_set *numbers, struct text *text)
{
	text_add(text, before);
	number_set_format(numbers, text);
}

static void print_title(const struct counting *counting, struct text *text)
{
	const struct target *target = &counting->options->capture.target;

	text_add(text, "\n Performance counter stats for ");
	if (target->pids.ranges.count) {
		print_numbers("process id '", &target->pids, text);
	} else if (target->tids.ranges.count) {
		print_numbers("thread id '", &target->tids, text);
	} else if (target->cpus.ranges.count) {
		print_numbers("'CPU(s) ", &target->cpus, text);
	} else if (counting->is_of_cpus) {
		text_add(text, "'system wide");
	} else {
		for (char *const *word = counting->command; *word; word++) {
			text_char(text, word == counting->command ? '\'' : ' ');
			text_printable(text, *word);
		}
	}
	text_char(text, '\'');
	if (counting->run_times.count > 1)
		text_format(text, " (%zu runs)", counting->run_times.count);
	text_add(text, ":\n\n");
}

static double seconds_of(double nanoseconds)
{
	return nanoseconds / (double)NS_PER_SECOND;
}

static void print_runs(const struct counting *counting, struct text *text)
{
	double mean = seconds_of(counting->sheet.elapsed.mean);

	text_add(text, "       # Table of individual measurements:\n");
	vector_each (nanoseconds, &counting->run_times) {
		double time = seconds_of((double)*nanoseconds);
		double percent_off = 100 * fabs(time - mean) / MAX(time, mean);

		text_format(text, " %17.9f (%+.9f) ", time, time - mean);
		text_repeat(text, '#', 1 + (long)(percent_off / PERCENT_PER_MARK));
		text_char(text, '\n');
	}
	text_add(text, "\n       # Final result:\n");
}

static void print_times(const struct counting *counting, const struct counts_style *style,
			struct text *text)
{
	const struct target *target = &counting->options->capture.target;
	double mean = seconds_of(counting->sheet.elapsed.mean);
	double error = seconds_of(average_error(&counting->sheet.elapsed));

	if (counting->sheet.series.count)
		text_char(text, '\n');
	if (counting->run_times.count > 1) {
		if (style->lists_runs)
			print_runs(counting, text);
		text_format(text, " %17.9f +- %.9f seconds time elapsed  ( +-%6.2f%% )\n\n", mean,
			    error, 100 * error / mean);
		return;
	}
	text_format(text, " %17.9f seconds time elapsed\n\n", mean);
	/* Beside another target, the command only says for how long to count. */
	if (!counting->is_of_cpus && !target->pids.ranges.count && !target->tids.ranges.count &&
	    !style->shows_spread)
		text_format(text, " %17.9f seconds user\n %17.9f seconds sys\n\n\n",
			    seconds_of((double)counting->command_time.user),
			    seconds_of((double)counting->command_time.system));
}

void counts_print(const struct counting *counting, const struct counts_style *style,
		  struct text *text)
{
	bool is_summary = counting->options->interval;
	locale_t earlier = enter_locale(style);

	if (is_table(style) && !is_summary)
		print_title(counting, text);
	print_rows(&counting->sheet,
		   (struct page){ style, .is_summary = is_summary, .text = text });
	if (is_table(style))
		print_times(counting, style, text);
	leave_locale(earlier);
}

#include "counting/sheet.h"

#include <math.h>

#include "capture/event_list.h"
#include "capture/event_names.h"

/* Welford's method, which loses no precision when large counts differ little. */
static void average_add(struct average *average, double value)
{
	double step = value - average->mean;

	average->mean += step / (double)++average->count;
	average->squares += step * (value - average->mean);
}

double average_error(const struct average *average)
{
	double count = (double)average->count;

	return count > 1 ? sqrt(average->squares / (count - 1) / count) : 0;
}

/* A sum that lacked one PMU's part would pass for the whole, so such events stay apart. */
static bool is_merged(const struct count_plan *plan, const struct planned_event *event)
{
	if (!event->common_name || plan->words.items[event->word].was_refused)
		return false;
	return event->pmu->is_core ? plan->options->merges_hybrid
				   : plan->options->aggregation != BY_CPU;
}

static const char *printable_copy(struct sheet *sheet, const char *string)
{
	return string_make_printable(arena_string(&sheet->arena, string ? string : ""));
}

static struct count_series series_of(struct sheet *sheet, u32 index)
{
	struct planned_event event = sheet->plan->plan.events.items[index];
	bool is_of_one_pmu = event.common_name && !is_merged(sheet->plan, &event);

	if (event.common_name && !is_of_one_pmu && !event.has_given_name)
		event.name = event.common_name;
	return (struct count_series){
		.name = event_full_name(&event, &sheet->arena),
		.unit = printable_copy(sheet, event.unit),
		.cgroup = printable_copy(sheet,
					 event.attr.type == TYPE_TOOL ? NULL : event.cgroup_name),
		.scale = event.scale,
		.is_supported = sheet->plan->fates.items[index] == FATE_COUNTED,
		.word = event.word,
		.pmu = is_of_one_pmu ? event.pmu : NULL,
	};
}

/* A software event in a group has a copy for each type of core, and those always share rows. */
static u32 add_series(struct sheet *sheet, struct count_series added)
{
	vector_each (series, &sheet->series) {
		if (series->word == added.word && series->pmu == added.pmu &&
		    series->is_supported == added.is_supported &&
		    string_equals(series->name, added.name))
			return series - sheet->series.items;
	}
	vector_push(&sheet->series, added);
	return sheet->series.count - 1;
}

void sheet_init(struct sheet *sheet, const struct count_plan *plan, const struct places *places)
{
	*sheet = (struct sheet){ plan, places };
	for (u32 index = 0; index < plan->plan.events.count; index++)
		vector_push(&sheet->series_of_event,
			    plan->fates.items[index] == FATE_OMITTED
				    ? NO_ID
				    : add_series(sheet, series_of(sheet, index)));
}

void sheet_deinit(struct sheet *sheet)
{
	vector_deinit(&sheet->series);
	vector_deinit(&sheet->series_of_event);
	dict_deinit(&sheet->cells);
	arena_deinit(&sheet->arena);
}

void sheet_clear(struct sheet *sheet)
{
	dict_deinit(&sheet->cells);
	sheet->elapsed = (struct average){ 0 };
}

static void add_measurement(struct sheet *sheet, const struct measurement *measurement)
{
	u32 series = sheet->series_of_event.items[measurement->event];
	u32 place = places_find(sheet->places, measurement->thread, measurement->cpu);
	struct count_sums *sums = &dict_add(&sheet->cells, { series, place })->run;
	bool is_tool = sheet->plan->plan.events.items[measurement->event].attr.type == TYPE_TOOL;
	bool is_scaled = sheet->plan->options->scales && measurement->running;
	u64 covered = is_scaled ? measurement->available : measurement->running;

	if (is_tool && sums->counters) /* a copy from a group on another type of core */
		return;
	sums->counters++;
	sums->value += (double)measurement->value *
		       (is_scaled ? (double)covered / (double)measurement->running : 1);
	sums->available += measurement->available;
	sums->running += measurement->running;
	sums->covered += covered;
}

/*
 * A run in which the event never got a counter says nothing about its count. A run in which it had
 * no time to occur, as on the other type of core, counts as 0.
 */
static void finish_run(struct count_cell *cell)
{
	const struct count_sums *run = &cell->run;

	if (run->running || !run->available)
		average_add(&cell->value, run->value);
	cell->total.counters = MAX(cell->total.counters, run->counters);
	cell->total.value += run->value;
	cell->total.available += run->available;
	cell->total.running += run->running;
	cell->total.covered += run->covered;
	cell->run = (struct count_sums){ 0 };
}

void sheet_add_run(struct sheet *sheet, const measurement_vector *measurements, u64 elapsed)
{
	vector_each (measurement, measurements)
		add_measurement(sheet, measurement);
	vector_each (cell, &sheet->cells)
		finish_run(cell);
	average_add(&sheet->elapsed, (double)elapsed);
}

static bool is_input(const struct sheet *sheet, const struct count_series *series, const char *name)
{
	const char *input = sheet->plan->words.items[series->word].input;

	return input && name && string_equals(input, name);
}

/* Even under --no-scale, a ratio needs counts that stand for the same time. */
static double estimate_of(const struct sheet *sheet, const struct count_cell *cell)
{
	return sheet->plan->options->scales ? cell->value.mean
					    : cell->value.mean * (double)cell->total.available /
						      (double)cell->total.running;
}

/* Another event's estimate for the same place, PMU and cgroup. NAN if it was not counted. */
static double count_beside(const struct sheet *sheet, const struct count_cell *cell,
			   const char *input)
{
	const struct count_series *own = &sheet->series.items[cell->key.series];

	vector_each (series, &sheet->series) {
		if (series->pmu != own->pmu || !string_equals(series->cgroup, own->cgroup) ||
		    !is_input(sheet, series, input))
			continue;

		const struct count_cell *other =
			dict_find(&sheet->cells, { series - sheet->series.items, cell->key.place });
		if (other && other->total.running)
			return estimate_of(sheet, other);
	}
	return NAN;
}

/* Not finite if an input is missing or 0. */
static double evaluate(const struct sheet *sheet, const struct count_cell *cell,
		       const struct count_metric *metric)
{
	switch (metric->form) {
	case PER_CPU_TIME:
		return cell->total.value / (double)cell->total.covered;
	case PER_ELAPSED_TIME:
		return cell->value.mean / sheet->elapsed.mean;
	case PER_OTHER:
		return estimate_of(sheet, cell) / count_beside(sheet, cell, metric->others[0]);
	case OTHERS_PER_EVENT:
		return fmax(count_beside(sheet, cell, metric->others[0]),
			    count_beside(sheet, cell, metric->others[1])) /
		       estimate_of(sheet, cell);
	}
	return NAN;
}

static void add_metrics(const struct sheet *sheet, const struct count_cell *cell,
			struct count_row *row)
{
	size_t count = 0;

	vector_each (metric, &sheet->plan->metrics) {
		if (!is_input(sheet, row->series, (*metric)->event))
			continue;

		double value = evaluate(sheet, cell, *metric) * (*metric)->factor;
		assert(count < MOST_METRICS_IN_ROW);
		if (isfinite(value))
			row->metrics[count++] = (struct metric_value){ *metric, value };
	}
}

static struct count_row row_of(const struct sheet *sheet, const struct count_cell *cell)
{
	const struct count_series *series = &sheet->series.items[cell->key.series];
	const struct count_sums *total = &cell->total;
	double mean = cell->value.mean;
	struct count_row row = {
		.series = series,
		.place = &sheet->places->all.items[cell->key.place],
		.counters = total->counters,
		.was_counted = total->running,
		.value = series->scale ? mean * series->scale : mean,
		.error_percent = mean ? 100 * average_error(&cell->value) / mean : 0,
		.running = total->running / sheet->elapsed.count,
		.percent_running = total->running == total->available
					   ? 100
					   : percent_of(total->running, total->available),
	};

	if (row.was_counted)
		add_metrics(sheet, cell, &row);
	return row;
}

/* An event's threads or CPUs stand together, but so do the events of a core or a larger place. */
static int compare_rows(const void *a, const void *b, void *places)
{
	const struct count_row *left = a, *right = b;
	int by_series = COMPARE(left->series, right->series);
	int by_place = COMPARE(left->place->key, right->place->key);

	if (((const struct places *)places)->aggregation > BY_CPU)
		return by_place ? by_place : by_series;
	return by_series ? by_series : by_place;
}

void sheet_list_rows(const struct sheet *sheet, count_row_vector *rows)
{
	vector_each (cell, &sheet->cells)
		vector_push(rows, row_of(sheet, cell));
	vector_sort(rows, compare_rows, sheet->places);
}

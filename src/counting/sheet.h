/*
 * Adds up measurements into rows, each for one event at one place. A measurement is scaled before
 * it is added, and a row is the mean of all the runs that the sheet has been given.
 */
#pragma once

#include "counting/meters.h"
#include "counting/places.h"

/* The mean and the spread of some numbers. A zeroed struct has none. */
struct average {
	u64 count;
	double mean, squares;
};

/* The standard error of the mean. */
double average_error(const struct average *average);

/* The events that share rows: one, or the copies of one on several PMUs. */
struct count_series {
	const char *name, *unit;
	const char *cgroup; /* "" if it is not limited to one */
	double scale;	    /* 0 for whole numbers */
	bool is_supported;
	u32 word;
	const struct pmu *pmu; /* NULL unless the series is that of one PMU among several */
};

enum {
	MOST_METRICS_IN_ROW = 2
};

struct count_row {
	const struct count_series *series;
	const struct count_place *place;
	u32 counters; /* how many were added up */
	bool was_counted;
	double value;	      /* in the series' unit */
	double error_percent; /* the standard error, as a share of the value */
	u64 running;	      /* nanoseconds */
	double percent_running;
	struct metric_value {
		const struct count_metric *metric; /* NULL after the last */
		double value;
	} metrics[MOST_METRICS_IN_ROW];
};

typedef VECTOR(struct count_row) count_row_vector;

/* The sums of a row in one run. */
struct count_sums {
	u32 counters;
	double value;
	u64 available, running;
	u64 covered; /* the nanoseconds that the value stands for */
};

struct count_cell {
	struct {
		u32 series, place;
	} key;
	struct count_sums run, total;
	struct average value;
};

struct sheet {
	const struct count_plan *plan;
	const struct places *places;
	VECTOR(struct count_series) series;
	id_vector series_of_event;
	DICT(struct count_cell) cells;
	struct average elapsed; /* in nanoseconds; it counts the runs */
	struct arena arena;
};

/* The plan has been fitted. It and the places must outlive the sheet. */
void sheet_init(struct sheet *sheet, const struct count_plan *plan, const struct places *places);
void sheet_deinit(struct sheet *sheet);

/* Adds a run, or an interval. */
void sheet_add_run(struct sheet *sheet, const measurement_vector *measurements, u64 elapsed);

/* Forgets all runs. */
void sheet_clear(struct sheet *sheet);

/* Adds the rows in the order in which they are shown. They point into the sheet and the places. */
void sheet_list_rows(const struct sheet *sheet, count_row_vector *rows);

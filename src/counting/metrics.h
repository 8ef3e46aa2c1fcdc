/* The figures that are worked out from counts, such as instructions per cycle. */
#pragma once

#include "base/error.h"

/* Stands for task-clock, or for cpu-clock where whole CPUs are counted. */
#define METRIC_CLOCK "clock"

enum metric_form {
	PER_CPU_TIME,	  /* the event, per nanosecond in which it was counted */
	PER_ELAPSED_TIME, /* the event, per nanosecond of the wall clock */
	PER_OTHER,	  /* the event, divided by the other one */
	OTHERS_PER_EVENT  /* the larger of the others, divided by the event */
};

struct count_metric {
	const char *name;
	unsigned detail;   /* the number of -d that it takes to be shown by default */
	const char *event; /* on whose row it is shown */
	enum metric_form form;
	double factor;
	const char *unit; /* NULL for a plain ratio */
	const char *description;
	const char *others[2];
};

/* In the order of their rows, and ending with one that has no name. */
extern const struct count_metric count_metrics[];

/* The name of the group of metrics for each level of detail, ending with NULL. */
extern const char *const metric_group_names[];

typedef VECTOR(const struct count_metric *) metric_vector;

/* Adds the metrics of a list of metrics and groups, unless they are there already. */
struct error *metrics_parse(metric_vector *metrics, const char *list);

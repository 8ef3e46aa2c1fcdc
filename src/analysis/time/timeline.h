/*
 * What each thread or CPU did when. A timeline has a lane for each, and cuts time into buckets of
 * one length. There may be thousands of lanes, so a view adds up the cells of only those that it
 * draws. Any number of threads may read a finished timeline.
 *
 * Waits come from the selection. Running time comes from switch records, which have no stacks. So
 * it is estimated from the selected samples if the selection chooses by code, as it is if the
 * recording has no such records.
 */
#pragma once

#include "analysis/select/event_set.h"
#include "analysis/select/selection.h"

enum lane_kind {
	LANES_OF_THREADS,
	LANES_OF_CPUS
};

/* Groups are sorted in the same way as the lanes within each. CPUs are always in their own order.
 */
enum lane_order {
	LANES_BY_START,
	LANES_BY_RUNNING,
	LANES_BY_RUNNABLE,
	LANES_BY_BLOCKED,
	LANE_ORDERS
};

struct timeline_options {
	enum lane_kind kind;
	enum lane_order order;
	u32 most_buckets;
	double percent_limit; /* hides the lanes under this share of the time that they are sorted
				 by */
	const bool
		*marked; /* by location: samples and waits with such a frame are marked; or NULL */
	u64 origin;	 /* stands in for the first sample's time, if the header lacks that; or 0 */
};

/* The sums of a cell or of a whole lane. */
struct lane_times {
	u64 running, runnable, blocked; /* in nanoseconds, but see timeline.knows_running */
	u64 samples;			/* that were taken while the threads ran */
	u64 marked;			/* those of the samples and waits that are marked */
};

static inline void lane_times_add(struct lane_times *sum, const struct lane_times *more)
{
	sum->running += more->running;
	sum->runnable += more->runnable;
	sum->blocked += more->blocked;
	sum->samples += more->samples;
	sum->marked += more->marked;
}

/* The time that an order goes by. For the order by start, that is the running time. */
static inline u64 lane_times_sorted_by(const struct lane_times *times, enum lane_order order)
{
	return order == LANES_BY_BLOCKED    ? times->blocked
	       : order == LANES_BY_RUNNABLE ? times->runnable
					    : times->running;
}

struct stretch;

struct lane {
	struct {
		s32 group, id; /* a process and a thread, or a type of core and a CPU */
	} key;
	const char *name; /* printable: the thread's latest name, or as in "CPU 3" */
	struct lane_times total;
	u64 first, last; /* the times of its first and last stretch */
	u32 moment;	 /* at which it has its name */
	VECTOR(struct stretch) stretches;
};

struct lane_group {
	s32 id; /* a process, or an index into the topology's core PMUs; -1 for plain CPUs */
	const char *name; /* printable */
	struct lane_times total;
	u64 first;
	struct slice lanes;
};

struct timeline {
	const struct profile *profile;
	struct timeline_options options;

	u64 origin; /* the time that is shown as +0, as in --time */
	u64 start, bucket_length;
	u32 bucket_count; /* 0 if nothing has a time */

	bool has_waits;
	bool is_estimated;  /* running time is from samples */
	bool knows_running; /* otherwise the event is no timer, and `running` counts its samples */
	u64 full;	    /* the `running` of a busy lane's cell */

	DICT(struct lane)
	lanes; /* only a vector once it is finished; each group's are side by side */
	VECTOR(struct lane_group) groups;
	size_t hidden_lanes; /* by the percent limit */
	struct arena arena;
};

/* Fails, and names the option to record with, if the recording cannot give such lanes. */
struct error *timeline_check(const struct session *session,
			     const struct selection_options *selected, enum lane_kind kind);

/* Makes a profile hold a timeline of the ranges, or of the whole recording if there are none. */
void timeline_add_needs(struct profile_needs *needs, const struct header *header,
			const time_range_vector *times);

/*
 * Narrows those needs to one timeline of so many buckets. Its edges are then steps of the time
 * logs, so its cells are exact, and the logs hold only a few items for each.
 */
void timeline_fit_needs(struct profile_needs *needs, const struct header *header,
			const time_range_vector *times, u32 most_buckets);

/* The event set says which samples are drawn. If it is NULL or has only waits, the timer's are. */
void timeline_init(struct timeline *timeline, const struct selection *selection,
		   const struct event_set *event_set, const struct timeline_options *options);
void timeline_deinit(struct timeline *timeline);

/*
 * Cuts `span` into new buckets, of a round length that is at least `least_length`. Their edges are
 * steps of the time logs, so each bucket holds exactly the samples that --time selects for it. To
 * that end the origin moves back by less than a step.
 */
void timeline_align_buckets(struct timeline *timeline, struct time_piece span, u64 least_length);

/* A time outside the buckets is in the nearest one. */
static inline u32 timeline_bucket_of(const struct timeline *timeline, u64 time)
{
	return time < timeline->start ? 0
				      : MIN((time - timeline->start) / timeline->bucket_length,
					    timeline->bucket_count - 1);
}

/* Adds up some lanes into `cells`, which has room for each bucket. */
void timeline_fill(const struct timeline *timeline, struct slice lanes, struct lane_times *cells);

/* Fills only the cells of the buckets in which the lane lives, and returns those buckets. */
struct slice timeline_fill_lane(const struct timeline *timeline, const struct lane *lane,
				struct lane_times *cells);

static inline u64 timeline_bucket_start(const struct timeline *timeline, u32 bucket)
{
	return timeline->start + bucket * timeline->bucket_length;
}

/* What a cell is drawn as. */
enum cell_state {
	CELL_EMPTY,
	CELL_BLOCKED,
	CELL_RUNNABLE, /* for longer than it ran, and for a good part of the bucket */
	CELL_RUNNING
};

enum cell_state timeline_cell_state(const struct timeline *timeline, const struct lane_times *cell);

/* From 0 to 1, which stands for one CPU or more that was busy all the time. */
static inline double timeline_cell_load(const struct timeline *timeline,
					const struct lane_times *cell)
{
	return MIN((double)cell->running / (double)timeline->full, 1);
}

enum {
	HEAT_MAP_ROWS = 50
};

struct heat_column {
	u64 samples[HEAT_MAP_ROWS];
};

/*
 * The timeline's samples by their offset within a second, which shows periodic work. A column is a
 * second, and its rows are fiftieths of it. In a long recording each column adds up several
 * seconds.
 */
struct heat_map {
	u64 start; /* of the first column, a whole number of seconds from the origin */
	u64 seconds_per_column;
	VECTOR(struct heat_column) columns;
	u64 hottest; /* the samples of the fullest cell */
};

/* As timeline_fit_needs(), for a timeline that serves only for its heat map. */
void heat_map_fit_needs(struct profile_needs *needs, const struct header *header);

void heat_map_init(struct heat_map *map, const struct timeline *timeline, size_t most_columns);
void heat_map_deinit(struct heat_map *map);

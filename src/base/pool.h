/*
 * A pool of worker threads. The thread that creates the pool is worker 0. Only that thread may
 * start and finish jobs, except through pool_ask_favour(), and it works on a job while it waits for
 * it. A pool of one worker starts no threads.
 */
#pragma once

#include "base/types.h"

/* Does one item of a job. No two calls with the same `worker` overlap. */
typedef void job_function(void *data, size_t item, unsigned worker);

/* A job's items are handed out in ascending order. A zeroed job counts as finished. */
struct job {
	job_function *function;
	void *data;
	size_t count;
	size_t claimed; /* changed atomically, and may run past `count` */
	unsigned busy;	/* the workers that are running its items */
	struct job *next;
	bool is_queued, is_favour;
};

struct pool *pool_create(unsigned workers);
void pool_destroy(struct pool *pool);
unsigned pool_workers(const struct pool *pool);

/* Lets the other workers begin on a job, whose storage must last until pool_finish(). */
void pool_start(struct pool *pool, struct job *job, size_t count, job_function *function,
		void *data);
void pool_finish(struct pool *pool, struct job *job);
bool pool_is_finished(struct pool *pool, const struct job *job);

/* Starts a job and finishes it. */
void pool_run(struct pool *pool, size_t count, job_function *function, void *data);

/*
 * Like pool_run(), but any thread may call it, even from within a job, and idle workers help. The
 * items may wait only for favours of their own, and must not rely on their `worker` argument.
 */
void pool_ask_favour(struct pool *pool, size_t count, job_function *function, void *data);

/* The number of CPUs that this process may run on. */
unsigned available_cpus(void);

/* For jobs whose items are slices of a longer array. */
struct slice {
	size_t start, end;
};

static inline size_t slice_count(size_t total, size_t slice_size)
{
	return (total + slice_size - 1) / slice_size;
}

static inline struct slice slice_at(size_t item, size_t total, size_t slice_size)
{
	return (struct slice){ item * slice_size, MIN((item + 1) * slice_size, total) };
}

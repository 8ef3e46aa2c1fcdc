/*
 * Worker threads. The thread that creates the pool is worker 0; it alone starts and finishes jobs,
 * favours aside, and it works on a job while it waits for it. A pool of one worker has no threads.
 */
#pragma once

#include "base/types.h"

/* Does one item of a job. No two calls with the same `worker` overlap. */
typedef void job_function(void *data, size_t item, unsigned worker);

/* Items are handed out in ascending order. All zeroes is a job that is finished. */
struct job {
	job_function *function;
	void *data;
	size_t count;
	size_t started, finished;
	struct job *next;
	bool is_favour;
};

struct pool *pool_create(unsigned workers);
void pool_destroy(struct pool *pool);
unsigned pool_workers(const struct pool *pool);

/* Lets the other workers begin on a job, whose storage must last until pool_finish(). */
void pool_start(struct pool *pool, struct job *job, size_t count, job_function *function,
		void *data);
void pool_finish(struct pool *pool, struct job *job);

/* Starts a job and finishes it. */
void pool_run(struct pool *pool, size_t count, job_function *function, void *data);

/*
 * The same for any thread, even within a job: whoever is idle lends a hand. The items must not wait
 * for anything, and their `worker` means nothing.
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

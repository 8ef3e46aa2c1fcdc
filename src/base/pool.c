#include "base/pool.h"

#include <pthread.h>
#include <sched.h>

#include "base/memory.h"

struct worker {
	struct pool *pool;
	pthread_t thread;
	bool has_started;
};

struct pool {
	pthread_mutex_t lock;
	pthread_cond_t work_arrived, waiter_needed; /* a job has finished, or a favour is asked */
	struct job *queue; /* the jobs that may have items left to begin, oldest first */
	bool closing;
	cpu_set_t cpus; /* on which the process may run; empty if they are too many for a set */
	unsigned worker_count;
	struct worker *workers;
};

/* The link that points to `job`; for NULL, the end of the queue. */
static struct job **link_to(struct pool *pool, const struct job *job)
{
	struct job **link = &pool->queue;

	while (*link && *link != job)
		link = &(*link)->next;
	return link;
}

/*
 * Runs items of the job until none is left to begin. The caller holds the pool's lock, which is
 * released meanwhile: an item is claimed without it. Each thread that comes to a job wakes two more
 * while items are left, so a small job leaves most workers asleep.
 */
static void run_items(struct pool *pool, struct job *job, unsigned worker)
{
	size_t claimed = __atomic_load_n(&job->claimed, __ATOMIC_RELAXED);

	job->busy++;
	pthread_mutex_unlock(&pool->lock);
	for (size_t later = 1; later <= 2 && claimed + later < job->count; later++)
		pthread_cond_signal(&pool->work_arrived);
	for (size_t item;
	     (item = __atomic_fetch_add(&job->claimed, 1, __ATOMIC_RELAXED)) < job->count;)
		job->function(job->data, item, worker);
	pthread_mutex_lock(&pool->lock);
	if (job->is_queued)
		*link_to(pool, job) = job->next;
	job->is_queued = false;
	if (!--job->busy)
		pthread_cond_broadcast(&pool->waiter_needed);
}

static void *work(void *argument);

/*
 * The kernel often puts a new thread on its creator's CPU, and moves it only some milliseconds
 * later. So a worker starts with an affinity for the other CPUs, where that is allowed, and then
 * widens it. If a worker cannot start, neither do those that it would start, and the others claim
 * all items.
 */
static void start_worker(struct pool *pool, unsigned number)
{
	if (number >= pool->worker_count)
		return;

	struct worker *worker = &pool->workers[number];
	cpu_set_t others = pool->cpus;
	pthread_attr_t attributes;

	worker->pool = pool;
	CPU_CLR(sched_getcpu(), &others);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(others), &others);
	worker->has_started = (CPU_COUNT(&others) &&
			       pthread_create(&worker->thread, &attributes, work, worker) == 0) ||
			      pthread_create(&worker->thread, NULL, work, worker) == 0;
	pthread_attr_destroy(&attributes);
}

static void join_worker(struct pool *pool, unsigned number)
{
	if (number < pool->worker_count && pool->workers[number].has_started)
		pthread_join(pool->workers[number].thread, NULL);
}

/* Each worker starts and joins two others, so that hundreds do not hold up the main thread. */
static void *work(void *argument)
{
	struct worker *worker = argument;
	struct pool *pool = worker->pool;
	unsigned number = worker - pool->workers;

	sched_setaffinity(0, sizeof(pool->cpus), &pool->cpus);
	start_worker(pool, 2 * number);
	start_worker(pool, 2 * number + 1);
	memory_tune_thread();
	pthread_mutex_lock(&pool->lock);
	while (!pool->closing) {
		if (pool->queue)
			run_items(pool, pool->queue, number);
		else
			pthread_cond_wait(&pool->work_arrived, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
	join_worker(pool, 2 * number);
	join_worker(pool, 2 * number + 1);
	return NULL;
}

struct pool *pool_create(unsigned workers)
{
	struct pool *pool = NEW(struct pool);

	sched_getaffinity(0, sizeof(pool->cpus), &pool->cpus);
	pthread_mutex_init(&pool->lock, NULL);
	pthread_cond_init(&pool->work_arrived, NULL);
	pthread_cond_init(&pool->waiter_needed, NULL);
	pool->worker_count = MAX(workers, 1);
	pool->workers = NEW_ARRAY(struct worker, pool->worker_count);
	start_worker(pool, 1);
	return pool;
}

void pool_destroy(struct pool *pool)
{
	if (!pool)
		return;
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->work_arrived);
	pthread_mutex_unlock(&pool->lock);
	join_worker(pool, 1);
	free(pool->workers);
	free(pool);
}

unsigned pool_workers(const struct pool *pool)
{
	return pool->worker_count;
}

static void enqueue(struct pool *pool, struct job *job)
{
	if (!job->count)
		return;
	pthread_mutex_lock(&pool->lock);
	*link_to(pool, NULL) = job;
	job->is_queued = true;
	pthread_cond_signal(&pool->work_arrived);
	if (job->is_favour)
		pthread_cond_broadcast(&pool->waiter_needed);
	pthread_mutex_unlock(&pool->lock);
}

void pool_start(struct pool *pool, struct job *job, size_t count, job_function *function,
		void *data)
{
	*job = (struct job){ .function = function, .data = data, .count = count };
	enqueue(pool, job);
}

/* The caller holds the pool's lock. */
static bool is_under_way(const struct job *job)
{
	return job->is_queued || job->busy;
}

bool pool_is_finished(struct pool *pool, const struct job *job)
{
	pthread_mutex_lock(&pool->lock);
	bool is_finished = !is_under_way(job);
	pthread_mutex_unlock(&pool->lock);
	return is_finished;
}

static struct job *first_favour(const struct pool *pool)
{
	struct job *job = pool->queue;

	while (job && !job->is_favour)
		job = job->next;
	return job;
}

void pool_finish(struct pool *pool, struct job *job)
{
	pthread_mutex_lock(&pool->lock);
	while (is_under_way(job)) {
		struct job *next = job->is_queued ? job : first_favour(pool);

		if (next)
			run_items(pool, next, 0);
		else
			pthread_cond_wait(&pool->waiter_needed, &pool->lock);
	}
	pthread_mutex_unlock(&pool->lock);
}

void pool_ask_favour(struct pool *pool, size_t count, job_function *function, void *data)
{
	struct job job = { function, data, count, .is_favour = true };

	enqueue(pool, &job);
	pool_finish(pool, &job);
}

void pool_run(struct pool *pool, size_t count, job_function *function, void *data)
{
	struct job job;

	pool_start(pool, &job, count, function, data);
	pool_finish(pool, &job);
}

unsigned available_cpus(void)
{
	cpu_set_t cpus;

	/* The call fails only on a machine with more CPUs than the set can hold. */
	return sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? CPU_COUNT(&cpus) : CPU_SETSIZE;
}

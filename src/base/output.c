#include "base/output.h"

#include <errno.h>
#include <pthread.h>

#include "base/file.h"

enum {
	ROPES_PER_WORKER = 4
};

struct rendering {
	struct rope rope;
	unsigned worker; /* that rendered it */
	bool is_ready;
};

/*
 * The state of output_in_parallel(). Workers render concurrently, up to a few items ahead of the
 * output. The worker that finishes the oldest unwritten item writes it, and then every following
 * item that is ready.
 */
struct relay {
	struct output *output;
	render_function *render;
	void *data;
	VECTOR(struct rendering) ring; /* indexed by item number */
	pthread_mutex_t lock;
	pthread_cond_t turn_passed;
	size_t turn;
};

void output_flush(struct output *output)
{
	if (!output->failure && !file_write(output->fd, output->text.items, output->text.count))
		output->failure = errno;
	output->text.count = 0;
}

static void write_rope(struct output *output, struct rope *rope)
{
	if (!output->failure && !rope_write(rope, output->fd))
		output->failure = errno;
	rope_clear(rope);
}

static struct rendering *rendering_of(const struct relay *relay, size_t item)
{
	return &relay->ring.items[item % relay->ring.count];
}

/* The caller holds the relay's lock, which is released during each write. */
static void write_ready_ropes(struct relay *relay)
{
	for (struct rendering *next; (next = rendering_of(relay, relay->turn))->is_ready;
	     relay->turn++) {
		pthread_mutex_unlock(&relay->lock);
		write_rope(relay->output, &next->rope);
		pthread_mutex_lock(&relay->lock);
		vector_push(&relay->output->spare, *next);
		next->is_ready = false;
		pthread_cond_broadcast(&relay->turn_passed);
	}
}

/* Prefers the rope that the worker filled last, which is still in its core's cache. */
static struct rope take_rope(struct relay *relay, unsigned worker)
{
	if (!relay->output->spare.count)
		return (struct rope){ 0 };

	size_t at = relay->output->spare.count - 1;
	while (at && relay->output->spare.items[at].worker != worker)
		at--;

	struct rope rope = relay->output->spare.items[at].rope;
	vector_remove(&relay->output->spare, at);
	return rope;
}

static void relay_item(void *data, size_t item, unsigned worker)
{
	struct relay *relay = data;

	pthread_mutex_lock(&relay->lock);
	while (item >= relay->turn + relay->ring.count)
		pthread_cond_wait(&relay->turn_passed, &relay->lock);
	struct rope rope = take_rope(relay, worker);
	pthread_mutex_unlock(&relay->lock);

	relay->render(relay->data, item, worker, &rope);

	pthread_mutex_lock(&relay->lock);
	*rendering_of(relay, item) = (struct rendering){ rope, worker, true };
	if (item == relay->turn)
		write_ready_ropes(relay);
	pthread_mutex_unlock(&relay->lock);
}

void output_in_parallel(struct output *output, struct pool *pool, size_t count,
			render_function *render, void *data)
{
	struct relay relay = {
		.output = output,
		.render = render,
		.data = data,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_passed = PTHREAD_COND_INITIALIZER,
	};

	output_flush(output);
	vector_extend(&relay.ring, (size_t)pool_workers(pool) * ROPES_PER_WORKER);
	pool_run(pool, count, relay_item, &relay);
	vector_deinit(&relay.ring);
}

struct error *output_finish(struct output *output)
{
	output_flush(output);
	text_deinit(&output->text);
	vector_each (spare, &output->spare)
		rope_deinit(&spare->rope);
	vector_deinit(&output->spare);
	errno = output->failure;
	return errno && errno != EPIPE ? error_from_errno("cannot write the output") : NULL;
}

#include "base/output.h"

#include <errno.h>
#include <pthread.h>

#include "base/file.h"

/* Workers render at the same time and then take turns to write. */
struct relay {
	struct output *output;
	render_function *render;
	void *data;
	struct text *texts; /* one per worker */
	pthread_mutex_t lock;
	pthread_cond_t turn_passed;
	size_t turn;
};

static void write_text(struct output *output, struct text *text)
{
	if (!output->failure && !file_write(output->fd, text->items, text->count))
		output->failure = errno;
	text->count = 0;
}

void output_flush(struct output *output)
{
	write_text(output, &output->text);
}

static void relay_item(void *data, size_t item, unsigned worker)
{
	struct relay *relay = data;
	struct text text = relay->texts[worker]; /* a copy, as neighbours share a cache line */

	relay->render(relay->data, item, worker, &text);

	pthread_mutex_lock(&relay->lock);
	while (relay->turn != item)
		pthread_cond_wait(&relay->turn_passed, &relay->lock);
	write_text(relay->output, &text);
	relay->texts[worker] = text;
	relay->turn++;
	pthread_cond_broadcast(&relay->turn_passed);
	pthread_mutex_unlock(&relay->lock);
}

void output_in_parallel(struct output *output, struct pool *pool, size_t count,
			render_function *render, void *data)
{
	struct relay relay = {
		.output = output,
		.render = render,
		.data = data,
		.texts = NEW_ARRAY(struct text, pool_workers(pool)),
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_passed = PTHREAD_COND_INITIALIZER,
	};

	output_flush(output);
	pool_run(pool, count, relay_item, &relay);
	for (unsigned i = 0; i < pool_workers(pool); i++)
		text_deinit(&relay.texts[i]);
	free(relay.texts);
}

struct error *output_finish(struct output *output)
{
	output_flush(output);
	text_deinit(&output->text);
	errno = output->failure;
	return output->failure ? error_from_errno("cannot write the output") : NULL;
}

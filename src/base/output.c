#include "base/output.h"

#include <errno.h>
#include <pthread.h>

#include "base/file.h"

enum {
	SHEETS_PER_WORKER = 4
};

struct sheet {
	struct text text;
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
	VECTOR(struct sheet) sheets; /* a ring buffer, indexed by item number */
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

static struct sheet *sheet_of(const struct relay *relay, size_t item)
{
	return &relay->sheets.items[item % relay->sheets.count];
}

/* The caller holds the relay's lock, which is released during each write. */
static void write_ready_sheets(struct relay *relay)
{
	for (struct sheet *sheet; (sheet = sheet_of(relay, relay->turn))->is_ready; relay->turn++) {
		pthread_mutex_unlock(&relay->lock);
		write_text(relay->output, &sheet->text);
		pthread_mutex_lock(&relay->lock);
		vector_push(&relay->output->spare, *sheet);
		sheet->is_ready = false;
		pthread_cond_broadcast(&relay->turn_passed);
	}
}

/* Prefers the buffer that the worker filled last, which is still in its core's cache. */
static struct text take_buffer(struct relay *relay, unsigned worker)
{
	if (!relay->output->spare.count)
		return (struct text){ 0 };

	size_t at = relay->output->spare.count - 1;
	while (at && relay->output->spare.items[at].worker != worker)
		at--;

	struct text text = relay->output->spare.items[at].text;
	vector_remove(&relay->output->spare, at);
	return text;
}

static void relay_item(void *data, size_t item, unsigned worker)
{
	struct relay *relay = data;

	pthread_mutex_lock(&relay->lock);
	while (item >= relay->turn + relay->sheets.count)
		pthread_cond_wait(&relay->turn_passed, &relay->lock);
	struct text text = take_buffer(relay, worker);
	pthread_mutex_unlock(&relay->lock);

	relay->render(relay->data, item, worker, &text);

	pthread_mutex_lock(&relay->lock);
	*sheet_of(relay, item) = (struct sheet){ text, worker, true };
	if (item == relay->turn)
		write_ready_sheets(relay);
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
	vector_extend(&relay.sheets, (size_t)pool_workers(pool) * SHEETS_PER_WORKER);
	pool_run(pool, count, relay_item, &relay);
	vector_deinit(&relay.sheets);
}

struct error *output_finish(struct output *output)
{
	output_flush(output);
	text_deinit(&output->text);
	vector_each (sheet, &output->spare)
		text_deinit(&sheet->text);
	vector_deinit(&output->spare);
	errno = output->failure;
	return errno && errno != EPIPE ? error_from_errno("cannot write the output") : NULL;
}

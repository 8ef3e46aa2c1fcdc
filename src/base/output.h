/*
 * Buffered output to a file descriptor. The first write error is remembered, and all later output
 * is discarded.
 */
#pragma once

#include "base/error.h"
#include "base/pool.h"
#include "base/rope.h"

struct output {
	int fd;
	struct text text;		/* callers append to this buffer */
	int failure;			/* an errno value, or 0 */
	VECTOR(struct rendering) spare; /* ropes that output_in_parallel() uses again */
};

void output_flush(struct output *output);

/* Fills an empty rope with one item. No two calls with the same `worker` overlap. */
typedef void render_function(void *data, size_t item, unsigned worker, struct rope *rope);

/* Renders `count` items on all workers, and writes them in the order of their numbers. */
void output_in_parallel(struct output *output, struct pool *pool, size_t count,
			render_function *render, void *data);

/* Flushes and frees the buffer. A pipe closed by its reader, such as head, is not an error. */
struct error *output_finish(struct output *output);

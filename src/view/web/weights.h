/*
 * The weight of each of a page's stacks in each thread and bucket of time, from which the page adds
 * up any range of buckets and any set of threads. page/weights.js reads them.
 * The models' tree must have grown.
 */
#pragma once

#include "view/web/parts.h"

/* The times of all the samples that have weights. The end is 0 if none has a time. */
struct time_piece web_weights_span(const struct web_models *models);

/* Adds the weights in the timeline's buckets to `data`, unless they take more than `room` bytes. */
bool web_weights_add(const struct web_models *models, const struct timeline *timeline, size_t room,
		     json_t *data);

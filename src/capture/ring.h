/* The buffer through which the kernel hands over the records of one CPU. One thread only. */
#pragma once

#include "base/error.h"
#include "base/text.h"

struct ring {
	int fd; /* of the event that it was mapped from, which the ring does not own */
	void *mapping;
	size_t size; /* of the mapping */
};

struct error *ring_map(struct ring *ring, int fd);
void ring_unmap(struct ring *ring);

/* Moves all the records that are in the ring to the end of `records`. */
void ring_drain(struct ring *ring, struct text *records);

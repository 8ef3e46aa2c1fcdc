/*
 * The buffer through which the kernel hands over the records of one CPU. The kernel fills a forward
 * ring only as far as it has been drained. It fills a backward ring without end, from high
 * addresses to low ones, so that the newest record is always at its head. One thread only.
 */
#pragma once

#include "base/text.h"

struct ring {
	int fd; /* of the event that it was mapped from, which the ring does not own */
	void *mapping;
	size_t size;	      /* of the mapping */
	bool was_nearly_full; /* when it last had any records to drain */
	u64 copied_head;      /* of a backward ring, when it was last copied */
};

/* `data_size` is a number of pages that is a power of two, in bytes. Failure sets errno. */
bool ring_map(struct ring *ring, int fd, size_t data_size, bool is_backward);
void ring_unmap(struct ring *ring);

/* Moves all the records that are in a forward ring to the end of `records`. */
void ring_drain(struct ring *ring, struct text *records);

/*
 * Adds to an empty text what a paused backward ring has gained since the last call. The newest
 * record comes first, and the oldest may be cut off. Returns whether any records were overwritten
 * unread.
 */
bool ring_copy_backward(struct ring *ring, struct text *copy);

/* Adds the whole records of such a copy to `records`, from the oldest on. */
void ring_reverse_records(const struct text *copy, struct text *records);

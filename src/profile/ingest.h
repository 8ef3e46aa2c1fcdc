/* Counts all the samples of a session into a tally, on all workers. */
#pragma once

#include "profile/filter.h"
#include "profile/tally.h"

struct ingest_options {
	unsigned facets;
	u64 time_quantum;
	size_t most_frames; /* 0 leaves stacks out */
	const struct filter *filter;
};

struct error *ingest(struct session *session, const struct ingest_options *options,
		     struct tally *tally);

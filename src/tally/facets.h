/*
 * Builds the context of a sample, with only the facets that were asked for. This header is private
 * to its folder.
 */
#pragma once

#include "session/sample_access.h"
#include "tally/shard.h"

#define FACETS_OF_DATA (FACET_DATA_ADDRESS | FACET_DATA_SOURCE)

struct sample_finders {
	const struct session *session;
	const struct locator *locator;
	struct access_reader *accesses; /* only for FACETS_OF_DATA */
};

/*
 * Replaces `bytes` with a struct context and its payload. locator_seek() must have been called for
 * the sample.
 */
void facets_lay_out(struct text *bytes, const struct tally_options *options,
		    const struct sample *sample, const struct circumstances *circumstances,
		    struct context_thread thread, const struct sample_finders *finders);

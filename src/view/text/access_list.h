/* The list of single accesses that `perch mem report -D` prints. */
#pragma once

#include "analysis/select/sample_stream.h"
#include "base/output.h"

struct access_list_options {
	const char *separator; /* NULL aligns the columns */
	bool shows_physical_addresses, shows_page_sizes, hides_unresolved;
};

/* Runs the stream. Timer samples whose address cannot be known are left out. */
struct error *access_list_print(struct sample_stream *stream,
				const struct access_list_options *options, struct output *output);

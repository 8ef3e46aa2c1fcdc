/* The raw dump of -D: every record of a recording, first as bytes and then decoded. */
#pragma once

#include "analysis/select/sample_stream.h"
#include "base/output.h"

enum {
	DUMPED_PER_SLICE = 32 /* a record may give 300 KB of text */
};

/* Runs the stream, which must not have run yet, and prints all its records. */
struct error *dump_print(struct sample_stream *stream, struct output *output);

/*
 * The rest is for a listing that puts its own lines between the records. This call comes before the
 * stream is run. It makes the stream raw, and prints the records that begin a pipe.
 */
void dump_begin(struct sample_stream *stream, struct output *output);

/* Prints the record at an index of the current portion. Any worker may call it. */
void dump_record(const struct sample_stream *stream, size_t index, struct text *text);

/* Prints the thread and the binary of the cursor's item, if that is a sample. */
void dump_sample_site(struct sample_cursor *cursor, struct text *text);

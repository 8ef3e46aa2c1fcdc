/*
 * One file or stream that the recorder writes. A recording has a single part, unless its output is
 * switched. The struct must not be moved after part_init().
 */
#pragma once

#include "perfdata/compressor.h"
#include "perfdata/writer.h"

struct part {
	/* A copy of the recording's, with its own arena, times, build ids and command lines. */
	struct header header;
	struct writer writer;
	struct compressor compressor;
	struct text packed;
	u64 samples;
	u64 lost_by_rings, lost_by_counters; /* two accounts of the same losses */
};

/* `whole` must outlive the part. Close its writer and call part_deinit() even after a failure. */
struct error *part_init(struct part *part, const char *path, const struct header *whole,
			int compression);

/* Counts a record among the part's samples or losses. */
void part_note(struct part *part, const struct record *record);

/* Writes the kernel's records, and ends the round. */
struct error *part_add_round(struct part *part, const struct text *records);

/*
 * Widens the header's times to those at which the recorder began and ceased to watch, since threads
 * that hang leave no records. Either time may be 0, to leave it as it is.
 */
void part_span(struct part *part, u64 start, u64 end);

static inline u64 part_losses(const struct part *part)
{
	return MAX(part->lost_by_rings, part->lost_by_counters);
}

void part_deinit(struct part *part);

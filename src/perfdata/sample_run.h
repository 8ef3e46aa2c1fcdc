/*
 * Fast iteration over a run: consecutive samples with the same size, mode, event and thread, which
 * is what a CPU mostly writes. Comparing three words with those of the first sample is several
 * times faster than decoding each sample.
 */
#pragma once

#include "perfdata/events.h"

struct sample_run {
	const u8 *at;	   /* the current record */
	size_t size, left; /* bytes in one record, and bytes after the current one */
	struct sample_places places;
	u64 header, id, thread; /* the first sample's words, in file byte order */
};

static inline u64 sample_run_word(const struct sample_run *run, size_t place)
{
	u64 word;

	memcpy(&word, run->at + place, sizeof(word));
	return word;
}

/* Starts at a sample of the event, which must hold all its SAMPLE_START fields. */
static inline struct sample_run sample_run_from(struct span records, size_t size,
						const struct event *event)
{
	struct sample_run run = { records.bytes, size, records.size - size, event->places };

	run.header = sample_run_word(&run, 0);
	run.id = sample_run_word(&run, run.places.id);
	run.thread = sample_run_word(&run, run.places.thread);
	return run;
}

/* Steps to the next record, and says whether that is a sample like the first. */
static inline bool sample_run_next(struct sample_run *run)
{
	run->at += run->size;
	if (run->left < run->size)
		return false;
	run->left -= run->size;
	records_prefetch(run->at);
	return !((sample_run_word(run, 0) ^ run->header) |
		 (sample_run_word(run, run->places.id) ^ run->id) |
		 (sample_run_word(run, run->places.thread) ^ run->thread));
}

static inline u64 sample_run_field(const struct sample_run *run, size_t place, bool big_endian,
				   u64 otherwise)
{
	return place ? load_u64(run->at + place, big_endian) : otherwise;
}

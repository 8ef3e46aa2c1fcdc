/*
 * A batch is a range of consecutive, whole records of a recording. A batch that has to wait can be
 * evicted from memory and loaded again later, by any thread.
 */
#pragma once

#include "base/error.h"
#include "machine/machine.h"
#include "perfdata/stream.h"

struct batch {
	struct run_memory memory;
	u8 *bytes; /* NULL while evicted */
	size_t size;
	int fd; /* with `offset`, where the bytes can be read again */
	u64 offset;
	u32 file; /* among the reader's */
	bool is_inflated;
	u64 place;		  /* these two are as in struct run */
	u64 position;		  /* its byte offset among all the records of the recording */
	u64 earliest_time;	  /* earlier records are late, and are given this time */
	struct stamp first, last; /* bounds on the stamps of its kernel records */
	bool has_times;		  /* if false, records are ordered by file position alone */
	bool big_endian;
	/* All its records form one run of samples (perfdata/sample_run.h), or it has only one. */
	bool is_one_run;
};

typedef VECTOR(struct batch) batch_vector;

/* The stamp of the record at offset `at`. */
static inline struct stamp batch_stamp(const struct batch *batch, size_t at, u64 time)
{
	bool is_known = batch->has_times && time != UINT64_MAX;

	return (struct stamp){ MAX(is_known ? time : 0, batch->earliest_time),
			       batch->position + at };
}

static inline struct span batch_from(const struct batch *batch, size_t at)
{
	return (struct span){ batch->bytes + at, batch->size - at };
}

/*
 * Reads the record at offset `at`. Returns false at the end of the batch, or if no whole record is
 * there because the file has changed since the first pass.
 */
static inline bool batch_record_at(const struct batch *batch, size_t at, struct record *record)
{
	if (batch->size - at < RECORD_HEADER_SIZE)
		return false;
	record_read(record, batch->bytes + at, batch->big_endian);
	return record->size >= RECORD_HEADER_SIZE && record->size <= batch->size - at;
}

/* A temporary file for evicted batches that came from a pipe or were compressed. Start fd at -1. */
struct spool {
	int fd;
	u64 size;
};

struct error *batch_evict(struct batch *batch, struct spool *spool);

/* Loads an evicted batch, and does nothing for another. Returns false if the read fails. */
bool batch_load(struct batch *batch);

void batch_release(struct batch *batch);
void batches_release(batch_vector *batches);

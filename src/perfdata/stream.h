/*
 * Cuts the bytes of one file or pipe into runs of whole, plain records. It inflates compressed
 * records and steps over the payloads that follow some records. It copies or maps each stretch of
 * a file, whichever is faster for the samples there. One thread only.
 */
#pragma once

#include "base/error.h"
#include "base/mapped_file.h"
#include "base/text.h"
#include "perfdata/record.h"

#define STREAM_UNTIL_END UINT64_MAX
#define NOT_IN_FILE UINT64_MAX

struct window {
	u8 *bytes;
	size_t start, end; /* the range of bytes that are read but not yet consumed */
};

struct stream {
	int fd;
	const char *name;
	bool big_endian, seekable;
	bool hands_out_compressed; /* each such record is a run, before the records in it */
	u64 offset;		   /* the file offset of the next byte to read */
	u64 remaining;		   /* bytes left to read, or STREAM_UNTIL_END */
	struct window input, inflated;
	u8 *buffer; /* `input` lies in this or in `mapping` */
	struct mapped_file *mapping;
	struct ZSTD_DCtx_s *zstd;
	struct span deflated; /* what is left of the current compressed record, in `input` */
	bool inflating;
	u64 compressed_place; /* the offset of the current compressed record */
	u64 *record_counts;   /* by type; counts the compressed records that are in no run */
	u64 payload_size;     /* unread bytes that follow the last record handed out */
	const char *damage;   /* why the stream ended early, or NULL */
	u64 damage_offset;
};

/* Records that lie back to back. A FINISHED_ROUND or a record with a payload ends a run. */
struct run {
	struct span records; /* valid until the next call on the stream */
	u64 offset;	     /* where they can be read again, or NOT_IN_FILE */
	u64 place; /* their offset even in a pipe, or that of the record that they were inflated
		      from */
	bool is_inflated, is_mapped;
};

/* Owns the bytes of a run, in one of two ways. Any thread may release it. */
struct run_memory {
	void *block;
	struct mapped_file *mapping;
};

void run_memory_release(struct run_memory *memory);

/* Reads `size` bytes from `offset` on. If the file cannot seek, it must already be at `offset`. */
void stream_init(struct stream *stream, int fd, const char *name, u64 offset, u64 size,
		 bool seekable, bool big_endian);
void stream_deinit(struct stream *stream);

/* Reads the next run. An empty run means the end, and `damage` is set if it was premature. */
struct error *stream_next(struct stream *stream, struct run *run);

/* Keeps the run that was just handed out valid beyond the next call. Its bytes may move. */
struct run_memory stream_keep(struct stream *stream, struct run *run);

/* Takes back the last `size` bytes of the run just handed out. */
void stream_unread(struct stream *stream, const struct run *run, size_t size);

/*
 * Adds to `payload` the bytes that follow the last record handed out, which are otherwise skipped.
 */
struct error *stream_read_payload(struct stream *stream, struct text *payload);

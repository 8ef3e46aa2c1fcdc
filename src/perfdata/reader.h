/*
 * Opens a recording in any of its forms (file, pipe or directory), reads its header and then hands
 * out its records in file order. Errors name the file. One thread only.
 */
#pragma once

#include <time.h>

#include "perfdata/header.h"
#include "perfdata/stream.h"

struct tarball;

struct reader_file {
	int fd;
	char *name;
	u64 part; /* the N of a directory's data.N */

	/* The size and modification time of the file when it was opened. */
	u64 size;
	struct timespec modified;
};

/* One of the records that begin a pipe. */
struct preamble_record {
	u64 place; /* as in struct run */
	const u8 *bytes;
};

struct reader {
	char *name; /* for messages */
	struct header header;
	bool is_directory;
	bool has_rounds; /* false for a directory, whose files are written independently */
	u64 total_size;	 /* of the records in all files; 0 if unknown */
	u64 consumed[RECORD_TYPES];		 /* records that were not handed out, by type */
	VECTOR(struct preamble_record) preamble; /* copies of those, up to a limit */
	size_t preamble_size;
	bool hands_out_compressed; /* as in struct stream; the caller may set it */

	/* The main file, and then the parts of a directory by their numbers. All stay open. */
	VECTOR(struct reader_file) files;
	size_t current;
	u64 size_of_finished;
	struct stream stream;
	struct notices *notices;
};

/*
 * `path` is "-" for standard input. Unless `force` is set, a file that belongs to another user is
 * refused. Call reader_close() even after a failure. `notices` must outlive the reader.
 */
struct error *reader_open(struct reader *reader, const char *path, bool force,
			  struct notices *notices);

/* The same for the recording in an archive (see archive.h). */
struct error *reader_open_archived(struct reader *reader, const struct tarball *archive,
				   struct notices *notices);

/*
 * Reads the next run of records; an empty run means the end. Damage ends a file early, with a
 * notice. At the end of a file that has changed since it was opened, returns an error.
 */
struct error *reader_next(struct reader *reader, struct run *run);

/*
 * Fails if any of the files has changed since it was opened. A caller that reads runs a second time
 * from their offsets must check this afterwards. A recording that is still being written may grow.
 */
struct error *reader_check_unchanged(const struct reader *reader);

/*
 * After the end was reached, continues with more records of the same events from `fd`. The caller
 * still owns `fd`.
 */
struct error *reader_go_on(struct reader *reader, int fd, u64 offset, u64 size);

/* The file that the last run came from. */
static inline int reader_fd(const struct reader *reader)
{
	return reader->files.items[reader->current].fd;
}

/* How much of `total_size` has been read. */
static inline u64 reader_progress(const struct reader *reader)
{
	return reader->size_of_finished + reader->stream.offset;
}

void reader_close(struct reader *reader);

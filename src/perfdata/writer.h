/* Writes a recording as a file or a pipe, in this machine's byte order. Errors name the file. */
#pragma once

#include "perfdata/header.h"
#include "perfdata/side_band.h"
#include "perfdata/thread_count.h"

struct writer {
	const char *path;
	int fd;		  /* -1 until writer_attach() */
	struct text held; /* the output that is buffered until writer_attach() */
	const struct header *header;
	u64 attrs_offset, data_offset, data_size;
	u64 size;	 /* of the file so far */
	bool has_failed; /* a write failed, so writer_close() adds nothing to the file */

	/*
	 * An optional callback for each record that the writer synthesizes. Set it after
	 * writer_init() or writer_open().
	 */
	void (*observe)(void *observer, const struct record *record);
	void *observer;
};

/* Begins a recording in memory with the events of `header`, which must outlive the writer. */
void writer_init(struct writer *writer, const char *path, const struct header *header);

/*
 * The same for a header that `is_pipe`. All of it but the build ids is written at the start, so it
 * must be complete. Call writer_close() even after a failure.
 */
struct error *writer_init_pipe(struct writer *writer, const char *path,
			       const struct header *header);

/*
 * Moves the recording to an empty file, which writer_close() will close. From here on the file can
 * be read, even if writer_close() is never called.
 */
struct error *writer_attach(struct writer *writer, int fd);

/*
 * Creates the file, then calls writer_init() and writer_attach(). After a failure there is nothing
 * to close.
 */
struct error *writer_open(struct writer *writer, const char *path, const struct header *header);

/* Adds whole records, as the kernel wrote them. */
struct error *writer_add_records(struct writer *writer, struct span records);

/* Each of these synthesizes a record that the kernel did not send. Its time is 0. */
struct error *writer_add_mmap(struct writer *writer, enum cpu_mode mode, s32 pid,
			      const struct mmap_record *mmap);
struct error *writer_add_comm(struct writer *writer, s32 pid, s32 tid, const char *comm);
struct error *writer_add_lost_samples(struct writer *writer, u64 id, u64 count);
struct error *writer_add_cgroup(struct writer *writer, u64 id, const char *path);

/* Adds a copy of one of the kernel's side-band records, with the time 0. */
struct error *writer_add_without_time(struct writer *writer, const struct record *record);

/* Adds a READ record. The event must read neither its group nor its times. */
struct error *writer_add_thread_count(struct writer *writer, const struct thread_count *count,
				      u64 time);

/* Adds THREAD_MAP records, which list the threads that the events were opened on. */
struct error *writer_add_target_threads(struct writer *writer, const id_vector *tids);

/* Adds a FINISHED_ROUND record, which says that every ring buffer has been drained again. */
struct error *writer_finish_round(struct writer *writer);

/* Writes the rest of the header as it is now, and closes the file, if there is one. */
struct error *writer_close(struct writer *writer);

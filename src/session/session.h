/*
 * A session is one reading of one recording: its header, the machine that it describes, and the
 * local files for its objects. It belongs to the thread that owns the pool; workers may read it
 * while a job runs.
 */
#pragma once

#include "base/pool.h"
#include "base/progress.h"
#include "machine/machine.h"
#include "perfdata/reader.h"
#include "session/deferred_chains.h"
#include "session/early_dwarf.h"
#include "session/loaded_binaries.h"

/* How much is looked up about an address. Each level includes those before it. */
enum detail {
	DETAIL_NONE,
	DETAIL_OBJECT,
	DETAIL_SYMBOL
};

struct event_census {
	u64 samples, lost;
};

/* The sum of the READ records of one thread and one event. */
struct thread_total {
	struct {
		s32 pid, tid;
		u32 event;
	} key;
	u64 value;
	u64 time; /* of the earliest record */
};

/* How many records of each kind have been read. */
struct census {
	u64 records[RECORD_TYPES]; /* by type; the last also counts all higher types */
	VECTOR(struct event_census) events;
	DICT(struct thread_total) thread_totals;
	u64 lost_samples; /* as counted by the kernel for each event */
	u64 lost_records; /* dropped because a ring buffer was full */
	u64 late;	  /* records that came after their round */
	_Atomic u64 unreadable;
};

struct session_options {
	const char *path;
	const char *const *further_paths; /* other recordings that a profile adds to this one */
	size_t further_count;
	bool force;
	bool forgets_exited; /* see struct machine */
	bool is_live;	     /* see live.h */
	bool shows_inlined;  /* inlined functions become frames of stacks */
	bool groups_unnamed; /* group code without symbols into functions by unwind tables */
	struct search search;
	/* `binaries` and the pointers below must outlive the session. */
	struct loaded_binaries *binaries;
	struct pool *pool;
	struct notices *notices;
	struct progress *progress;
};

struct session {
	struct session_options options;
	struct reader reader;
	struct machine machine;
	struct census census;
	struct deferred_chains deferred;
	enum detail detail;   /* set it before reading, so that symbols load in the background */
	bool may_skip_kernel; /* its symbols are of use only with its code */
	bool names_while_reading; /* so the first samples wait for the kernel's symbols */

	struct search search;
	VECTOR(_Atomic(struct image *)) images; /* by object, filled at first use */
	struct job kernel_loading;
	bool knows_kernel;
	struct early_dwarf early_dwarf;

	struct pool *pool;
	struct notices *notices;
	struct progress *progress;
};

/* The session must not be moved in memory. Call session_close() even after a failure. */
struct error *session_open(struct session *session, const struct session_options *options);
void session_close(struct session *session);

/* Call this after the header or the machine has changed, before workers read them. */
void session_catch_up(struct session *session);

/* Returns an object's image, which is looked up at first use. Any thread may call this. */
struct image *session_image(const struct session *session, u32 object);

static inline const struct header *session_header(const struct session *session)
{
	return &session->reader.header;
}

static inline const struct events *session_events(const struct session *session)
{
	return &session->reader.header.events;
}

static inline const struct object *session_object(const struct session *session, u32 object)
{
	return session->machine.objects.all.items[object];
}

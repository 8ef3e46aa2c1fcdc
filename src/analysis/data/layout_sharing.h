/*
 * Which threads read and write each member of a layout, and where that is false or true sharing.
 *
 * The two are different knowledge. Any recording tells the threads of a member, but each of them
 * may have an object of its own. Only data addresses show that threads meet on one cache line, so
 * only `conflicts` and `kinds` are evidence of sharing, and they are empty without addresses.
 *
 * Load the workspace with sharing_add_needs(), get its workspace_thread_costs(), and then any
 * thread may call layout_sharing_init().
 */
#pragma once

#include "analysis/data/layout.h"
#include "analysis/data/sharing.h"

struct thread_cost {
	struct {
		u64 location;
		s32 pid, tid;
	} key;
	const char *name; /* NULL if the thread has none */
	u32 moment;	  /* at which it had that name, which is its latest at the location */
	u64 samples;
};

/* The shown samples of an event set's lead series, by location and thread. Those without a type may
 * be missing. */
struct thread_costs {
	const struct sharing *sharing;
	bool *may_be_typed;	      /* by location */
	DICT(struct thread_cost) all; /* sorted by location, which invalidates dict lookups */
};

/* The typing and the sharing must be those of the selection, and the sharing must outlive the
 * costs. */
void thread_costs_init(struct thread_costs *costs, const struct selection *selection,
		       const struct event_set *event_set, const struct typing *typing,
		       const struct sharing *sharing);
void thread_costs_deinit(struct thread_costs *costs);

struct member_thread {
	s32 pid, tid;
	const char *name;	    /* NULL if the thread has none */
	u64 samples, reads, writes; /* a sample may do both */
};

struct member_sharing {
	struct slice threads; /* most samples first; those of a struct include its members' */
	unsigned kinds;	      /* of the conflicts that name this very row */
};

/* Two threads were seen to use these members on one cache line, and at least one of them wrote. */
struct member_conflict {
	/*
	 * Rows of the layout: the innermost members, which may be one and the same. The second is
	 * NO_ID for data of another or an unknown type.
	 */
	u32 rows[2];
	enum sharing_kind kind;
	bool is_in_one_object; /* otherwise they are in neighbours, which only padding keeps apart
				*/
	u64 samples;	       /* that show it */
};

struct layout_sharing {
	const struct layout *layout;
	bool has_addresses;	     /* the recording could have shown conflicts */
	struct member_sharing *rows; /* by row of the layout */
	VECTOR(struct member_thread) threads;
	VECTOR(struct member_conflict) conflicts; /* most samples first */
};

/* The layout must be of the same event set as the costs, and must outlive the result. */
void layout_sharing_init(struct layout_sharing *sharing, const struct layout *layout,
			 const struct thread_costs *costs);
void layout_sharing_deinit(struct layout_sharing *sharing);

/* How many threads touch the type at all. */
static inline size_t layout_sharing_thread_count(const struct layout_sharing *sharing)
{
	return sharing->rows[0].threads.end - sharing->rows[0].threads.start;
}

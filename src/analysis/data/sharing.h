/*
 * The cache lines that threads contend for, and whether they use the same bytes of them. With a
 * timer's samples those are the lines that threads use at the same time, while one of them writes.
 * With hardware samples they are the lines that a load found in another core's cache. Any thread
 * may read the model.
 */
#pragma once

#include "analysis/select/selection.h"
#include "profile/typing.h"
#include "tally/line_tally.h"

enum sharing_kind {
	FALSE_SHARING = 1, /* one thread writes bytes beside those that the other needs */
	TRUE_SHARING = 2   /* one thread writes bytes that the other uses too */
};

/* For a set of kinds: "false sharing", "true sharing", "false sharing and true sharing" or "". */
const char *sharing_name(unsigned kinds);

/* What one instruction of one thread does to some bytes of a line. */
struct line_use {
	s32 pid, tid;
	const char *thread_name; /* NULL if it has none */
	u16 offset, size;	 /* within the line; the size is 0 if it is not known */
	struct site code;
	const struct access *data;  /* its type may be NULL */
	u64 samples, reads, writes; /* a timer's sample of an update such as `x++` does both */
	u64 transfers;		    /* hardware samples that got the line from another core */
	u64 first, last;	    /* times */
	bool is_locked;
	unsigned kinds; /* of its conflicts */
};

/* Two uses by different threads, of which at least one writes. */
struct conflict {
	u32 uses[2];
	enum sharing_kind kind;
	u64 samples; /* that show it */
};

struct shared_line {
	u32 id; /* in the tally */
	const struct cache_line *line;
	struct slice uses; /* by thread, and then by offset */
	struct slice conflicts;
	u64 samples;
	unsigned kinds; /* with hardware samples it may be empty, as when no store was sampled */
};

struct sharing {
	const struct profile *profile;
	const struct line_tally *tally; /* NULL if the profile has none; the rest is then empty */
	u64 samples, samples_with_address; /* those that are shown, of the tally's events */
	u64 thread_count;		   /* that have samples with an address */
	bool *is_shown;			   /* by access of the tally */
	VECTOR(struct shared_line) lines;  /* hottest first */
	VECTOR(struct line_use) uses;
	VECTOR(struct conflict) conflicts;
};

/* Whether a line's count is a thousandth of the whole or more, which is perf's limit. */
static inline bool line_is_worth_showing(u64 count, u64 whole)
{
	return count && count * 1000 >= whole;
}

/* Adds what this model and that of layout_sharing.h need, as far as the recording has it. */
void sharing_add_needs(const struct header *header, struct profile_needs *needs);

/* The typing must have the accesses of the selection. Both must outlive the model. */
void sharing_init(struct sharing *sharing, const struct selection *selection,
		  const struct typing *typing);
void sharing_deinit(struct sharing *sharing);

/* How many of the lines, from the hottest on, are worth showing. */
size_t sharing_hot_line_count(const struct sharing *sharing);

/* Whether a conflict may be within one object. If not, or if a type is unknown, it returns false.
 */
bool conflict_is_in_one_object(const struct sharing *sharing, const struct conflict *conflict);

/* Appends the name of the variable that has the bytes, or returns false if that is not known. */
bool line_use_format_variable(const struct sharing *sharing, const struct shared_line *line,
			      const struct line_use *use, struct text *text);

/*
 * Where an object may begin, counted from the start of the line. The two differ if the access is
 * to an array within the object, since its index is not known.
 */
struct object_start {
	s64 lowest, highest;
};

static inline bool object_starts_agree(struct object_start a, struct object_start b)
{
	return a.lowest <= b.highest && b.lowest <= a.highest;
}

/* For the object that the first `depth` steps of the use's member path lead to. */
struct object_start line_use_object_start(const struct line_use *use, u8 depth);

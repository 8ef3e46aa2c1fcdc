/*
 * The counts of the accesses to each cache line. Which threads use a line at the same time depends
 * on the order of the samples, and times in the keys would make the tally grow with the recording.
 * So all workers find the accesses of the samples, and one thread then counts them in time order.
 * Ids therefore do not depend on the number of workers.
 */
#pragma once

#include "session/sequence.h"
#include "tally/tally.h"

enum line_source {
	LINES_FROM_NOTHING,
	LINES_FROM_TIMER,   /* and registers, which say nothing about caches */
	LINES_FROM_HARDWARE /* with data sources */
};

/* If a recording has both kinds of event, only those of the hardware are counted. */
enum line_source line_source_of(const struct header *header);
enum line_source line_source_of_event(const struct header *header, const struct event *event);

/* The same byte has the same place in every process that can reach it. */
struct memory_place {
	u64 offset; /* in the shared memory; otherwise the address */
	u32 shared; /* numbers the files and segments that are mapped as shared, from 1; or 0 */
	s32 pid;    /* the owner of private memory; -1 for shared memory and the kernel's */
};

struct cache_line {
	struct memory_place key;
	u64 address;	      /* in the first process that touched it */
	struct location data; /* of that address */
	u64 last_physical, physical_changes;
	u32 last_access, page;
	bool is_used_at_once, is_crowded; /* according to the timer's samples; see turns.h */
};

/* The samples of one thread's instruction at one address. */
struct line_access {
	struct line_access_key {
		struct context_thread thread;
		struct location code, sampled;
		u64 source, physical; /* these two and the CPU are kept only for hardware samples */
		s32 cpu;
		u32 line;	  /* NO_ID for a hardware sample without an address */
		u16 offset, size; /* within the line; the size is 0 if it is not known */
		bool reads, writes, is_locked;
		bool is_mapped; /* both the code and the data are */
	} key;
	u64 samples, weight;
	u64 ip;		 /* of the first sample */
	u64 first, last; /* times */
};

/* Two threads that ran at once had successive samples on a line, and at least one wrote. */
struct meeting {
	struct {
		u32 accesses[2];
	} key;
	u64 count;
};

/* A block that an allocator had in its registers when one thread was sampled. */
struct handled_block {
	struct {
		u64 address;
		s32 pid, tid;
	} key;
	u64 first, last; /* times */
};

struct line_tally {
	enum line_source source;
	u32 line_size;
	u64 timer_samples;
	u64 parallel_samples; /* those of them that were taken while another thread ran */
	DICT(struct cache_line) lines;
	DICT(struct line_access) accesses;

	/* These two are only of a timer's samples. */
	DICT(struct meeting) meetings;
	DICT(struct handled_block) blocks;
};

/* A counter fills a new tally, which line_counter_finish() hands to the caller. */
struct line_counter *line_counter_create(const struct session *session, const struct filter *filter,
					 u32 line_size);

/* One worker goes on counting in `aside`, which must be finished before line_counter_finish(). */
void line_counter_add(struct line_counter *counter, const struct ordered_record *records,
		      size_t count, struct job *aside);
struct line_tally *line_counter_finish(struct line_counter *counter);

void line_tally_destroy(struct line_tally *tally); /* accepts NULL */

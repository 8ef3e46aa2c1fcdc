/*
 * A tally holds samples that are reduced to integers and counted. Its size grows with the number of
 * distinct stacks, threads and locations, not with the number of samples. Ids depend on which
 * worker met what first, so no output may depend on their order. A zeroed struct is an empty tally.
 */
#pragma once

#include "base/pool.h"
#include "stack/stack.h"
#include "tally/branch_types.h"
#include "tally/time_log.h"

/* What the tally tells apart beyond event, thread and stack, if the query asks for it. */
enum facet {
	FACET_CPU = 1 << 0,
	FACET_TIME = 1 << 1,
	FACET_IP = 1 << 2,
	FACET_WEIGHT = 1 << 3,
	FACET_LATENCIES = 1 << 4,
	FACET_DATA_ADDRESS = 1 << 5,
	FACET_DATA_SOURCE = 1 << 6,
	FACET_PHYSICAL_ADDRESS = 1 << 7,
	FACET_PAGE_SIZES = 1 << 8,
	FACET_TRANSACTION = 1 << 9,
	FACET_CGROUP = 1 << 10,
	FACET_PAYLOAD = 1 << 11,
	FACET_BRANCH_CYCLES = 1 << 12,
	FACET_BRANCHES = 1 << 13, /* fills `branches` in each part */
	FACET_PERIOD_SIZE = 1 << 14,
	FACET_PARALLELISM = 1 << 15,
	FACET_STATE = 1 << 16,
	FACET_WAKER = 1 << 17, /* and whether the wait is partial */
};

/* How branch stacks are used, independently of FACET_BRANCHES. */
enum branch_use {
	BRANCHES_IGNORED,
	BRANCHES_AS_SAMPLES, /* each branch gets an entry, instead of its sample */
	BRANCHES_AS_STACKS,
};

/* Which time of its threads a profile is about. */
enum time_use {
	TIME_AS_RECORDED, /* with the event offcpu-time if perch recorded for it, or a facet needs
			     it */
	TIME_OFF_CPU,
	TIME_WALL,
};

struct context_wait {
	struct waker waker;
	u32 state; /* enum run_state */
	u32 is_partial;
};

/* What a tally keeps of each sample. The less it keeps, the faster it is counted. */
struct tally_options {
	enum branch_use branches;
	unsigned facets;
	u64 time_quantum;
	enum time_use time_use;
	u64 log_step;	   /* the resolution of the time logs, in nanoseconds; 0 for no logs */
	u64 log_origin;	   /* a time at which a step begins */
	u32 longest_waits; /* unless 0, the logs have only so many waits of each entry, and no runs
			    */
	bool ignores_switches; /* the samples at switches count as they are, and make no waits */
	bool merges_threads;   /* the first thread of each name stands for all of that name */
	bool marks_returns;    /* locations in stacks say whether they follow a call */
	bool gathers_links;
	size_t most_frames; /* 0 leaves stacks out */
	u32 line_size;	    /* of the cache lines in `lines`; 0 for no such tally */
};

static inline struct log_steps tally_log_steps(const struct tally_options *options)
{
	return (struct log_steps){ options->log_step, options->log_origin };
}

/* What the reading of a recording knows of a sample, beyond what the sample says. */
struct circumstances {
	u32 parallelism;
	struct context_wait wait;
};

struct context_thread {
	u32 event;
	s32 pid, tid;
	u32 moment; /* a moment when the thread had the same name as at the sample */
};

/* Everything about a sample except where its code was. Facets that were not asked for are zero. */
struct context {
	struct context_thread thread;
	u64 time; /* the start of its quantum */
	u64 ip, weight, data_address, data_source, physical_address;
	u64 code_page_size, data_page_size, transaction, cgroup;
	u64 period_size; /* the period, rounded up by less than a quarter */
	struct location data_location;
	struct context_branch branch;
	struct context_wait wait;
	s32 cpu;
	u16 instruction_latency, retire_latency;
	u32 parallelism;
	u32 payload_size;
	u8 payload[]; /* a tracepoint's raw data */
};

struct entry_key {
	u64 address; /* the sampled address, as the view interprets it */
	u32 view;    /* the worker's id for a context and an address space */
	u32 stack;   /* in the entry's part; NO_ID if the sample has none */
};

/*
 * The samples with one context, location and stack. Several entries may have the same three, and
 * must then be added up.
 */
struct entry {
	struct entry_key key;
	u64 samples, period;
	u64 first; /* orders entries by their earliest sample */
	u32 context, location;
};

static inline void entry_add(struct entry *entry, u64 samples, u64 period, u64 first)
{
	entry->first = entry->samples ? MIN(entry->first, first) : first;
	entry->samples += samples;
	entry->period += period;
}

struct known_location {
	struct location key;
};

typedef DICT(struct known_location) location_dict;

/*
 * A frame of a branch history. Until tally_unite(), a stack refers to it as NOTED_FRAME plus its
 * index.
 */
struct noted_frame {
	struct {
		u32 location;
		struct branch_note note;
	} key;
};

#define NOTED_FRAME (UINT32_C(1) << 31)

/* What one worker has counted. tally_unite() moves its locations and contexts to the tally. */
struct tally_part {
	DICT(struct entry) entries;
	struct interner stacks; /* each an array of location ids, innermost first */
	VECTOR(struct taken_branch) branches;
	struct time_log log;
	location_dict locations;
	DICT(struct noted_frame) noted_frames;
	struct interner contexts;
	bool is_united; /* it has the tally's ids of locations and contexts, and none of its own */
};

/* The new id for each of a part's locations and contexts. */
struct renumbering {
	u32 *locations, *contexts;
};

void tally_part_renumber(struct tally_part *part, const struct renumbering *ids);
void tally_part_deinit(struct tally_part *part);

/* Nanoseconds of wall-clock time, as far as the filter's times admit them. */
struct wall_time {
	u64 total;
	u64 idle; /* when no recorded thread was running */
};

struct tally {
	VECTOR(struct tally_part) parts;
	location_dict locations;
	struct interner contexts;

	/*
	 * The locations from `first_noted` on are copies of earlier ones, each with an entry in
	 * `notes`.
	 */
	u32 first_noted;
	VECTOR(struct branch_note) notes;

	struct run_log runs;	    /* with `log_step`, if the recording has switch records */
	struct wall_time wall_time; /* with FACET_PARALLELISM */
	struct line_tally *lines;   /* with `line_size`; otherwise NULL */
	struct stack_health health;
	struct stack_links links;      /* with `gathers_links` */
	atomic_bool has_exact_samples; /* the kernel has vouched for the address of some */
};

/* Gives all parts the same ids for locations and contexts. No samples may be added afterwards. */
void tally_unite(struct tally *tally, struct pool *pool);

static inline const struct context *tally_context(const struct tally *tally, u32 context)
{
	return interner_value(&tally->contexts, context);
}

/* NULL unless the location is a frame of a branch history. */
static inline const struct branch_note *tally_note(const struct tally *tally, u32 location)
{
	u32 index = location - tally->first_noted;

	return index < tally->notes.count ? &tally->notes.items[index] : NULL;
}

void tally_deinit(struct tally *tally);

/*
 * A profile is a finished tally, with a site for each of its locations. Models read its samples
 * through a selection (analysis/select/selection.h). Any number of threads may read a profile.
 */
#pragma once

#include "tally/ingest.h"
#include "tally/parallelism.h"

/* What is sure to be read of a profile later, and what is sure not to be. */
struct forecast {
	const char *function;	  /* the DWARF of binaries with this symbol is read, unless NULL */
	bool dwarf_of_all;	  /* that of all binaries is */
	bool only_lines;	  /* neither inlined calls nor types will be read */
	bool shows_only_function; /* nothing but the code of `function` is shown */
};

/* What a profile must hold to answer some question. */
struct profile_needs {
	struct tally_options keep;
	enum detail detail;
	bool types;
	struct forecast forecast;
};

/* Extends `needs` to cover `more` too. Returns whether `needs` had to be extended. */
bool profile_needs_add(struct profile_needs *needs, const struct profile_needs *more);

struct entry_place {
	u32 part, index;
};

typedef VECTOR(struct entry_place) entry_place_vector;

struct profile {
	struct session *session;
	struct tally tally;
	bool merges_threads;   /* same-named threads share entries, so some contexts have none */
	bool skips_kernel;     /* the sites in the kernel have no symbols, as none could be shown */
	bool periods_overflow; /* the sum of some event's periods does not fit in 64 bits */
	u64 log_step;	       /* of the tally's time logs; 0 if it has none */
	u64 log_origin;
	struct site *sites;  /* by location id, to the session's level of detail */
	u32 first_call_site; /* see profile_add_call_sites(); 0 until then */
	VECTOR(entry_place_vector) by_event;
	struct latency_scale latency; /* with FACET_PARALLELISM */
};

/* Reads the whole session. Call profile_deinit() even after a failure. */
struct error *profile_load(struct profile *profile, struct session *session,
			   const struct ingest_options *options, struct forecast forecast);
void profile_deinit(struct profile *profile);

static inline u32 profile_location_count(const struct profile *profile)
{
	return profile->tally.locations.count;
}

/* Whether any of the events has samples, whatever a selection hides. */
bool profile_has_samples(const struct profile *profile, const id_vector *events);

/* Returns the thread of a context. Before a thread was first named, its first name is used. */
struct thread_state profile_thread(const struct profile *profile, const struct context *context);

/* Appends the name of the context's thread, or its id as in ":1234" if it has no name. */
void profile_format_thread_name(const struct profile *profile, const struct context *context,
				struct text *text);

/* Appends what ended a wait, such as "postgres (1234)" or "interrupt", or "-" if that is unknown.
 */
void profile_format_waker(const struct profile *profile, const struct waker *waker,
			  struct text *text);

/* The number of samples at each location, whatever a selection hides. The caller frees the array.
 */
u64 *profile_samples_by_location(const struct profile *profile);

/* A total order of locations that does not depend on their ids. */
static inline bool location_precedes(const struct profile *profile, u32 a, u32 b)
{
	return location_compare(&profile->sites[a].location, &profile->sites[b].location) < 0;
}

/*
 * Whether a stack, innermost frame first, begins in the function of a location. It may not: a stack
 * can lack the kernel's frames, and a precise sample can lie before the call in which its stack
 * begins.
 */
bool stack_holds_location(const struct profile *profile, const u32 *stack, size_t depth,
			  u32 location);

/*
 * Moves the entries of the chosen events to copies of their locations, so that a location can be
 * interpreted differently for those events. Returns the id of the first copy. This reallocates
 * `sites`.
 */
u32 profile_split_locations(struct profile *profile, const bool *by_event);

/*
 * Gives each location a copy, its call site, for the samples that are charged to it from a callee.
 * A call site accesses no data. The call site of an inlined frame belongs to the function that
 * contains the frame. The first call reallocates `sites`, and later calls do nothing.
 */
void profile_add_call_sites(struct profile *profile);

static inline u32 profile_call_site(const struct profile *profile, u32 location)
{
	return location < profile->first_call_site ? profile->first_call_site + location : location;
}

/* Only real functions have listings, so that is where the samples of an inlined frame stand. */
static inline u32 profile_in_real_function(const struct profile *profile, u32 location)
{
	return site_is_inlined(&profile->sites[location]) ? profile_call_site(profile, location)
							  : location;
}

/* Whether samples are charged to the location only on behalf of a callee. */
static inline bool profile_is_call(const struct profile *profile, u32 location)
{
	return (profile->first_call_site && location >= profile->first_call_site) ||
	       profile->sites[location].location.level;
}

/* Gives the code without symbols of the chosen objects one site for each address again. */
void profile_ungroup_unnamed(struct profile *profile, const bool *by_object);

/* A step of profile_load(). */
void profile_add_inlined_frames(struct profile *profile);

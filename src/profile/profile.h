/* A finished tally, with a name for each of its locations. Any number of threads may read it. */
#pragma once

#include "profile/ingest.h"

struct profile {
	struct session *session;
	struct tally tally;
	struct site *sites;	    /* by location id, to the session's level of detail */
	VECTOR(id_vector) by_event; /* the ids of each event's entries */
};

/* Reads the whole session. Call profile_deinit() even after a failure. */
struct error *profile_load(struct profile *profile, struct session *session,
			   const struct ingest_options *options);
void profile_deinit(struct profile *profile);

/* The thread of a context. Its first name also stands for the time before it got one. */
struct thread_state profile_thread(const struct profile *profile, const struct context *context);

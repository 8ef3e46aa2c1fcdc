/*
 * Reads a session's records and hands them over in batches, each once the machine's history up to
 * its time is complete. Only side-band records are sorted here; samples stay in file order.
 */
#pragma once

#include "session/batch.h"
#include "session/jit_feed.h"

struct queued_record {
	struct stamp stamp;
	u8 *bytes;
};

struct feed {
	struct session *session;
	struct error *failure; /* for the next call to return */
	bool ended;
	bool stamps_tool_records; /* they count as written when the last round ended */

	/*
	 * A consumer may leave work running here while the feed reads ahead. The feed finishes it
	 * before it changes the header or the machine.
	 */
	struct job consuming;

	VECTOR(struct queued_record) side_band; /* read, but not yet applied */
	struct jit_feed jit;
	batch_vector waiting;
	size_t ready_count, ready_size; /* of the leading batches in `waiting` */
	size_t before_round_count;	/* the batches that came before the last FINISHED_ROUND */
	size_t size_in_memory;
	struct spool spool;
	u64 position;
	struct stamp latest, latest_before_round;
	struct stamp horizon; /* no record older than this is still to come */
};

void feed_init(struct feed *feed, struct session *session);
void feed_deinit(struct feed *feed);

/*
 * Replaces the batches in `ready`, which starts empty, with the next ones. `feed->ended` is set
 * when these are the last. An error is returned only after the batches that were ready before it,
 * so what a consumer gets does not depend on how far the feed reads ahead.
 */
struct error *feed_next(struct feed *feed, batch_vector *ready);

/* Every record from before this stamp has been handed over. */
struct stamp feed_handed_until(const struct feed *feed);

/* Reads all the remaining records without handing them over, to complete the session's census. */
struct error *feed_skip_all(struct session *session);

struct error *feed_reload_error(const struct feed *feed);

/*
 * Counts the time of threads as events of its own: each wait as a sample of offcpu-time, and for a
 * wall-clock profile the running time as samples of oncpu-time. From then on they are events like
 * any other. This header is private to its folder.
 */
#pragma once

#include "tally/ingest.h"
#include "tally/shard.h"

/* Returns NULL if there is no such time to count. Otherwise it adds the events to the session. */
struct thread_time *thread_time_create(struct session *session,
				       const struct ingest_options *options,
				       struct shard *const *shards, struct stack_reader *readers);

/* Whether thread_time_follow() must get the records. Without that, perf has recorded the waits. */
bool thread_time_follows_switches(const struct thread_time *time);

/*
 * Takes the next records in time order. The other workers go on counting their waits in `aside`,
 * while the caller puts further records in order. Returns false to stop.
 */
bool thread_time_follow(struct thread_time *time, const struct ordered_record *records,
			size_t count, struct job *aside);

/* Counts a sample of perf's own offcpu-time, on one worker. */
void thread_time_count_recorded(struct thread_time *time, unsigned worker,
				const struct sample *sample, struct stamp stamp);

/* Counts what was unfinished when the recording stopped, gives up the runs, and destroys `time`. */
struct error *thread_time_finish(struct thread_time *time, struct run_log *runs);

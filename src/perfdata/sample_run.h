/*
 * A run is a series of consecutive samples with the same size, event and thread, the same flags
 * except for the CPU mode, and times that do not fall. That is what a CPU mostly writes. Comparing
 * three words with those of the first sample is several times faster than decoding each sample.
 */
#pragma once

#include "perfdata/events.h"

struct sample_run {
	const u8 *first;
	size_t size; /* of one record */
	size_t count;
	struct sample_places places;
	u64 usual_period; /* for samples that have none of their own */
};

/* Runs are read only from little-endian files. */
static inline bool event_can_have_runs(const struct event *event, bool big_endian)
{
	return !big_endian && event->places.ip && event->places.time;
}

/*
 * Returns the run of `count` samples that follows a sample of the event, without checking them. The
 * event must be able to have runs, and the sample must hold all its SAMPLE_START fields.
 */
static inline struct sample_run sample_run_after(const u8 *sample, const struct event *event,
						 size_t count)
{
	size_t size = record_at(sample, false).size;

	return (struct sample_run){ sample + size, size, count, event->places, event->attr.period };
}

/*
 * Counts the samples that are in a run with the first of `records`, apart from that one. Their
 * times must be at least `from`, and less than `until`.
 */
size_t sample_run_measure(struct span records, const struct event *event, u64 from, u64 until);

static inline const u8 *sample_run_at(const struct sample_run *run, size_t index)
{
	return run->first + index * run->size;
}

static inline u64 sample_run_ip(const struct sample_run *run, size_t index)
{
	return load_u64(sample_run_at(run, index) + run->places.ip, false);
}

static inline u64 sample_run_time(const struct sample_run *run, size_t index)
{
	return load_u64(sample_run_at(run, index) + run->places.time, false);
}

static inline u64 sample_run_period(const struct sample_run *run, size_t index)
{
	return run->places.period ? load_u64(sample_run_at(run, index) + run->places.period, false)
				  : run->usual_period;
}

static inline s32 sample_run_cpu(const struct sample_run *run, size_t index)
{
	return run->places.cpu ? (s32)load_u32(sample_run_at(run, index) + run->places.cpu, false)
			       : -1;
}

static inline enum cpu_mode sample_run_mode(const struct sample_run *run, size_t index)
{
	return record_at(sample_run_at(run, index), false).misc & MISC_CPU_MODE;
}

/*
 * What the two halves of the recorder share. recorder.c decides when something is to be done, and
 * recorder_output.c moves the records from the capture to the parts. This header is private to its
 * folder.
 */
#pragma once

#include "capture/binaries.h"
#include "capture/command_lines.h"
#include "capture/finished_parts.h"
#include "capture/jvms.h"
#include "capture/part.h"
#include "capture/recorder.h"
#include "capture/thread_counts.h"
#include "capture/workload.h"

struct recorder {
	const struct recorder_options *options;
	struct header *header;
	struct recorder_result *result;
	struct notices *notices;
	struct workload workload;
	struct capture *capture;

	struct part part;
	u64 part_start;	   /* when it began to be watched, if the records' clock can be read */
	u64 prologue_size; /* of its file, before the kernel's records */
	u64 logged_since; /* it has the side-band records from this time on, and the state before */
	bool begins_at_exec;
	struct finished_parts finished;

	struct text records; /* drained, and not yet noted */
	bool is_holding; /* no samples are to be written yet, so records only go to the prologue */
	u64 newest_time; /* of any record that has been noted */
	u64 settled_time, settling_time; /* the same, two rounds ago and one round ago */

	struct prologue prologue;
	struct binaries binaries;
	struct command_lines command_lines;
	struct thread_counts thread_counts;
	struct jvms jvms;
};

/* Begins the first part in memory, with what was there before the capture. */
struct error *recorder_begin_output(struct recorder *recorder);

/* Takes the records that the kernel has ready. */
struct error *recorder_add_round(struct recorder *recorder);

/* Call this just before sampling starts, if the capture has started paused. */
struct error *recorder_end_delay(struct recorder *recorder);

/* Finishes the part, and begins another. */
struct error *recorder_switch_output(struct recorder *recorder);

/* Pauses the capture, and finishes the last part. */
struct error *recorder_end_output(struct recorder *recorder);

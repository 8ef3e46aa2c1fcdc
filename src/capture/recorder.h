/* Writes the samples of a capture to files or a pipe, for as long as a command or the target runs.
 */
#pragma once

#include <signal.h>

#include "capture/capture.h"

/* When the file is finished and another is begun. */
struct switching {
	bool is_on;	    /* which allows a request at any time */
	u64 size, interval; /* in bytes and in nanoseconds; 0 for no limit */
	u64 most_files;	    /* 0 to keep all */
};

/* A file that has been finished. */
struct recorded_file {
	const char *path;
	u64 samples, size;
};

struct recorder_options {
	const char *path; /* "-" for standard output */
	struct capture_options capture;
	int compression;   /* a level of zstd's, or 0 */
	const char *cache; /* where to copy the sampled binaries, or NULL */
	bool skips_build_ids;
	bool keeps_kcore; /* the recording becomes a directory, with all the kernel's code */
	bool with_command_lines;
	bool dates_files; /* must be set with switching */
	bool asks_jvms;
	struct switching switching;
	/* The rising milliseconds at which sampling starts and stops in turn; none for always. */
	id_vector toggles;
	char *const *command; /* with no words, the recording lasts as long as its target */
	const volatile sig_atomic_t *interrupted;     /* ends the recording early once it is set */
	const volatile sig_atomic_t *switch_requests; /* a count that grows; may be NULL */
	void (*announce)(const struct recorded_file *file); /* each but the last; may be NULL */
};

struct recorder_result {
	struct recorded_file last; /* its path is in the header's arena */
	u64 samples, lost;	   /* of all the files */
	int command_status;
};

/*
 * `header` brings the version and the command line. An earlier file is kept as PATH.old. If the
 * recording cannot begin, both files stay as they were.
 */
struct error *recorder_run(const struct recorder_options *options, struct header *header,
			   struct recorder_result *result, struct notices *notices);

/* Counts events over one or more runs of a command, or while some threads or CPUs are watched. */
#pragma once

#include "counting/cpu_times.h"
#include "counting/sheet.h"

/* Gets the counts of an interval, which ended `time` nanoseconds after counting began. */
typedef struct error *interval_receiver(void *data, const struct sheet *sheet, u64 time);

struct counting {
	/* Set these, and leave the rest zero. The struct must not move. */
	const struct count_options *options;
	char *const *command; /* its first word is NULL if there is none */
	struct notices *notices;
	interval_receiver *receive_interval;
	void *receiver;

	/* What the runs so far have found. */
	struct sheet sheet;
	VECTOR(u64) run_times;	      /* in nanoseconds */
	struct cpu_time command_time; /* of the last run */
	int status;		      /* of the last run's command, as a shell reports it */
	size_t failed_runs;	      /* in which the command ended with a status other than 0 */
	bool is_of_cpus;

	struct count_plan plan;
	struct places places;
	struct sheet interval_sheet;
	bool is_fitted;
};

/* Parses the events, and catches the signals of waiting.h. Call counting_deinit() in any case. */
struct error *counting_start(struct counting *counting);
void counting_deinit(struct counting *counting);

/*
 * Counts until the command ends. Without one, counts until the threads have exited or the user
 * interrupts. A run that is interrupted is added to the sheet only if it is the first.
 */
struct error *counting_run(struct counting *counting);

/* Forgets the runs so far. */
void counting_clear(struct counting *counting);

/* Runs a shell command without counting it. A status other than 0 is an error. */
struct error *counting_run_aside(const char *shell_command);

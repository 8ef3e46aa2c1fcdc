/*
 * Collects the command lines of recorded processes for the header. The kernel's records give only
 * the name of a new program, so its arguments are read from /proc while the process still lives.
 */
#pragma once

#include "capture/prologue.h"

struct unread_command {
	s32 pid;
	u64 time; /* of its exec; 0 for a process that was there before the recording */
	u32 tries;
};

/* A zeroed struct is ready for use. */
struct command_lines {
	VECTOR(struct unread_command) unread;
	size_t size; /* of all that have been read */
};

/* Takes each record, including those that the recorder makes up for existing processes. */
void command_lines_note(struct command_lines *lines, const struct events *events,
			const struct record *record);

/* Adds to the header the command lines that the records so far call for. */
void command_lines_read(struct command_lines *lines, struct header *header,
			struct notices *notices);

/*
 * These give a part of the recording its share of the command lines in `whole`: those of the
 * processes in the state that it begins with, and those from that time on.
 */
void command_lines_add_living(const struct header *whole, const struct prologue *prologue,
			      struct header *part);
void command_lines_add_later(const struct header *whole, u64 since, struct header *part);

void command_lines_deinit(struct command_lines *lines);

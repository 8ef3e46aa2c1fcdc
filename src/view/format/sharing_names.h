/* The words in which all views speak of threads that share data. */
#pragma once

#include "analysis/data/layout_sharing.h"

enum {
	USUAL_THREADS = 3 /* that a layout names for each member */
};

/* Appends "worker (1234)". */
void format_thread(const char *name, s32 tid, struct text *text);

/* Appends "counters.produced" or the like, else the type's name, else nothing. */
void line_use_format_member(const struct line_use *use, struct text *text);

/* Whether the row has bytes of its own that were sampled, in a type that several threads touch. */
bool member_has_threads_to_show(const struct layout_sharing *sharing, u32 row);

/* Appends "worker (1234) writes, main (1230) reads and 2 more", naming `most` threads at most. */
void member_format_threads(const struct layout_sharing *sharing, u32 row, size_t most,
			   struct text *text);

/* Appends "false sharing with consumed; true sharing", or nothing. */
void member_format_conflicts(const struct layout_sharing *sharing, u32 row, struct text *text);

/*
 * Like site_format_line(). But for code that was inlined from a system header, as all of
 * std::atomic is, it adds the line of the program that calls for it.
 */
bool format_own_line(const struct session *session, const struct site *code, struct text *text);

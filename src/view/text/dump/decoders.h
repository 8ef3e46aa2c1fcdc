/*
 * The decoded part of each dumped record, which follows the name of its type. Each function ends
 * its last line, and returns false if the record is too short for what it should hold. The caller
 * then discards the text. This header is private to its folder.
 */
#pragma once

#include "perfdata/header.h"

bool dump_sample(const struct header *header, const struct record *record, struct text *text);
bool dump_kernel_record(const struct header *header, const struct record *record,
			struct text *text);
bool dump_tool_record(const struct header *header, const struct record *record, struct text *text);

/* These serve samples and other records alike. */
void dump_chain(struct cursor chain, struct text *text);
void dump_counters(struct cursor *cursor, u64 read_format, struct text *text);

/* Ends the line of a record whose type has nothing that is decoded, as perf does. */
static inline void dump_unhandled(struct text *text)
{
	text_add(text, ": unhandled!\n");
}

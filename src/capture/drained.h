/* Walks the records that have come out of a capture's rings. They are whole, and need no checks. */
#pragma once

#include "perfdata/sample.h"

/* Reads the record at `*at` and steps over it. Returns false at the end. */
static inline bool drained_next(const struct text *records, size_t *at, struct record *record)
{
	if (*at == records->count)
		return false;
	*record = record_at((const u8 *)records->items + *at, false);
	*at += record->size;
	return true;
}

/* All the events of a capture keep the time in the same place. */
static inline u64 drained_time(const struct events *events, const struct record *record)
{
	return record->type < RECORD_FIRST_OF_TOOL ? record_time(events->all.items, record) : 0;
}

static inline const u8 *record_bytes(const struct record *record)
{
	return record->body.at - RECORD_HEADER_SIZE;
}

/* Moves the records from after `time` to the end of `later`. */
static inline void drained_split(struct text *records, const struct events *events, u64 time,
				 struct text *later)
{
	struct record record;
	size_t kept = 0;

	for (size_t at = 0; drained_next(records, &at, &record);) {
		if (drained_time(events, &record) > time) {
			text_bytes(later, record_bytes(&record), record.size);
		} else {
			memmove(records->items + kept, record_bytes(&record), record.size);
			kept += record.size;
		}
	}
	records->count = kept;
}

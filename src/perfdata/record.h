/* A view of one record: its header, and a cursor over the rest. */
#pragma once

#include "base/cursor.h"
#include "perfdata/format.h"

struct record {
	u32 type;
	u16 misc;
	u16 size; /* including the header */
	struct cursor body;
};

/* The caller has made sure that the header is there, and checks `size` before it uses the body. */
static inline void record_read(struct record *record, const u8 *bytes, bool big_endian)
{
	record->type = load_u32(bytes, big_endian);
	record->misc = load_u16(bytes + 4, big_endian);
	record->size = load_u16(bytes + 6, big_endian);
	record->body.at = bytes + RECORD_HEADER_SIZE;
	record->body.left = (size_t)record->size - RECORD_HEADER_SIZE;
	record->body.big_endian = big_endian;
	record->body.overrun = false;
}

static inline struct record record_at(const u8 *bytes, bool big_endian)
{
	struct record record;

	record_read(&record, bytes, big_endian);
	return record;
}

/* For a walk over small records. The CPU's own prefetching stops at the end of each mapped page. */
static inline void records_prefetch(const u8 *at)
{
	enum {
		LEAD = 2048
	};

	prefetch_line(at + LEAD);
}

/*
 * Counts the consecutive records, from `first` on, that have its type and size. Stepping by a known
 * size is several times faster than loading each size before the next step.
 */
static inline size_t records_alike(const u8 *first, size_t size, size_t available)
{
	const u64 type_and_size = htole64(0xffff0000ffffffff); /* leaves out `misc` */
	u64 wanted, header;
	size_t count = 1;

	memcpy(&wanted, first, sizeof(wanted));
	for (size_t at = size; at + size <= available; at += size, count++) {
		records_prefetch(first + at);
		memcpy(&header, first + at, sizeof(header));
		if ((header ^ wanted) & type_and_size)
			break;
	}
	return count;
}

/* Such as "MMAP2", or NULL for a type that is newer than this program. */
const char *record_type_name(u32 type);

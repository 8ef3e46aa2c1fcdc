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
static inline struct record record_at(const u8 *bytes, bool big_endian)
{
	u16 size = load_u16(bytes + 6, big_endian);

	return (struct record){
		.type = load_u32(bytes, big_endian),
		.misc = load_u16(bytes + 4, big_endian),
		.size = size,
		.body = { bytes + RECORD_HEADER_SIZE, (size_t)size - RECORD_HEADER_SIZE,
			  big_endian },
	};
}

/* Such as "MMAP2", or NULL for a type that is newer than this program. */
const char *record_type_name(u32 type);

#include "perfdata/thread_count.h"

static void skip_fields(struct cursor *cursor, u64 fields)
{
	cursor_take(cursor, size_of_fields(fields));
}

/* Each member of a group writes a record that has the counts of all the members. */
bool thread_count_read(struct thread_count *count, const struct events *events, u32 event,
		       const struct record *record)
{
	const u64 format = events->all.items[event].attr.read_format;
	const u64 times = format & (READ_TIME_ENABLED | READ_TIME_RUNNING);
	const bool is_of_group = format & READ_GROUP;
	struct cursor cursor = record->body;

	count->pid = (s32)cursor_u32(&cursor);
	count->tid = (s32)cursor_u32(&cursor);

	u64 members = is_of_group ? cursor_u64(&cursor) : 1;
	skip_fields(&cursor, is_of_group ? times : 0);
	for (; members && !cursor.overrun; members--) {
		count->value = cursor_u64(&cursor);
		skip_fields(&cursor, is_of_group ? 0 : times);
		count->id = format & READ_ID ? cursor_u64(&cursor) : 0;
		skip_fields(&cursor, format & READ_LOST);
		if (!is_of_group || events_find(events, count->id) == event)
			return !cursor.overrun;
	}
	return false;
}

#include "perfdata/side_band.h"

#include <sys/mman.h>

enum {
	KSYMBOL_REMOVED = 1
};

static void read_thread(struct side_band *side_band, struct cursor *cursor)
{
	side_band->pid = (s32)cursor_u32(cursor);
	side_band->tid = (s32)cursor_u32(cursor);
}

/* The same 24 bytes hold either a build id or a device and an inode. */
static void read_file_identity(struct mmap_record *mmap, struct cursor *cursor, u16 misc)
{
	if (misc & MISC_MMAP_BUILD_ID) {
		u8 size = cursor_u8(cursor);

		cursor_take(cursor, 3);
		struct span id = cursor_take(cursor, BUILD_ID_MAX_SIZE);
		mmap->build_id = build_id_from((struct span){ id.bytes, MIN(size, id.size) });
		return;
	}
	mmap->major = cursor_u32(cursor);
	mmap->minor = cursor_u32(cursor);
	mmap->inode = cursor_u64(cursor);
	mmap->generation = cursor_u64(cursor);
}

static void read_mmap(struct side_band *side_band, struct cursor *cursor)
{
	struct mmap_record *mmap = &side_band->mmap;

	read_thread(side_band, cursor);
	mmap->start = cursor_u64(cursor);
	mmap->size = cursor_u64(cursor);
	mmap->offset = cursor_u64(cursor);
	if (side_band->type == RECORD_MMAP2) {
		read_file_identity(mmap, cursor, side_band->misc);
		mmap->protection = cursor_u32(cursor);
		mmap->flags = cursor_u32(cursor);
	} else {
		mmap->protection = side_band->misc & MISC_MMAP_DATA ? PROT_READ : PROT_EXEC;
	}
	mmap->path = cursor_string(cursor);
}

static void read_task(struct side_band *side_band, struct cursor *cursor)
{
	side_band->pid = (s32)cursor_u32(cursor);
	side_band->parent.pid = (s32)cursor_u32(cursor);
	side_band->tid = (s32)cursor_u32(cursor);
	side_band->parent.tid = (s32)cursor_u32(cursor);
}

static void read_kernel_symbol(struct side_band *side_band, struct cursor *cursor)
{
	side_band->kernel_symbol.start = cursor_u64(cursor);
	side_band->kernel_symbol.size = cursor_u32(cursor);
	cursor_u16(cursor); /* what kind of code it is */
	side_band->kernel_symbol.removed = cursor_u16(cursor) & KSYMBOL_REMOVED;
	side_band->kernel_symbol.name = cursor_string(cursor);
}

static void read_namespaces(struct side_band *side_band, struct cursor *cursor)
{
	read_thread(side_band, cursor);

	u64 count = cursor_u64(cursor);
	side_band->namespaces.count = MIN(count, MOST_NAMESPACES);
	for (u32 i = 0; i < side_band->namespaces.count; i++) {
		side_band->namespaces.links[i].device = cursor_u64(cursor);
		side_band->namespaces.links[i].inode = cursor_u64(cursor);
	}
}

bool side_band_read(struct side_band *side_band, const struct record *record)
{
	struct cursor cursor = record->body;

	memset(side_band, 0, sizeof(*side_band));
	side_band->type = record->type;
	side_band->misc = record->misc;
	switch (record->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		read_mmap(side_band, &cursor);
		break;
	case RECORD_COMM:
		read_thread(side_band, &cursor);
		side_band->comm = cursor_string(&cursor);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		read_task(side_band, &cursor);
		break;
	case RECORD_LOST:
		cursor_u64(&cursor); /* the event's id */
		side_band->lost = cursor_u64(&cursor);
		break;
	case RECORD_LOST_SAMPLES:
		side_band->lost = cursor_u64(&cursor);
		break;
	case RECORD_SWITCH_CPU_WIDE:
		read_thread(side_band, &cursor);
		break;
	case RECORD_NAMESPACES:
		read_namespaces(side_band, &cursor);
		break;
	case RECORD_KSYMBOL:
		read_kernel_symbol(side_band, &cursor);
		break;
	case RECORD_CGROUP:
		side_band->cgroup.id = cursor_u64(&cursor);
		side_band->cgroup.path = cursor_string(&cursor);
		break;
	default:
		break;
	}
	return !cursor.overrun;
}

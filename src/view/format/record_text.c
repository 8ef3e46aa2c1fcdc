#include "view/format/record_text.h"

#include <sys/mman.h>

static void print_mmap(const struct side_band *record, struct text *text)
{
	const struct mmap_record *mmap = &record->mmap;
	u32 protection = mmap->protection;

	text_format(text, " %d/%d: [%#" PRIx64 "(%#" PRIx64 ") @ %#" PRIx64, record->pid,
		    record->tid, mmap->start, mmap->size, mmap->offset);
	if (record->type == RECORD_MMAP) {
		text_format(text, "]: %c ", protection & PROT_EXEC ? 'x' : 'r');
	} else {
		if (record->misc & MISC_MMAP_BUILD_ID)
			text_format(text, " <%s>", build_id_format(&mmap->build_id).hex);
		else
			text_format(text, " %02x:%02x %" PRIu64 " %" PRIu64, mmap->major,
				    mmap->minor, mmap->inode, mmap->generation);
		text_format(text, "]: %c%c%c%c ", protection & PROT_READ ? 'r' : '-',
			    protection & PROT_WRITE ? 'w' : '-', protection & PROT_EXEC ? 'x' : '-',
			    mmap->flags & MAP_SHARED ? 's' : 'p');
	}
	text_printable(text, mmap->path);
}

static void print_switch(const struct side_band *record, struct text *text)
{
	bool is_out = record->misc & MISC_SWITCH_OUT;

	text_format(text, " %-11s",
		    !is_out				 ? "IN"
		    : record->misc & MISC_SWITCH_PREEMPT ? "OUT preempt"
							 : "OUT");
	if (record->type == RECORD_SWITCH_CPU_WIDE)
		text_format(text, "  %s pid/tid: %5d/%-5d", is_out ? "next" : "prev", record->pid,
			    record->tid);
}

static void print_namespaces(const struct side_band *record, struct text *text)
{
	static const char *const names[MOST_NAMESPACES] = { "net",  "uts", "ipc",    "pid",
							    "user", "mnt", "cgroup", "time" };
	u32 count = record->namespaces.count;

	text_format(text, " %d/%d - nr_namespaces: %u\n\t\t[", record->pid, record->tid, count);
	for (u32 i = 0; i < count; i++) {
		const struct namespace_link *link = &record->namespaces.links[i];

		text_format(text, "%s%u/%s: %" PRIu64 "/%#" PRIx64 "%s",
			    i && i % 4 == 0 ? "\n\t\t " : "", i, names[i], link->device,
			    link->inode, i + 1 < count ? ", " : "]");
	}
}

void side_band_format(const struct side_band *record, struct text *text)
{
	switch (record->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		print_mmap(record, text);
		break;
	case RECORD_COMM:
		text_add(text, record->misc & MISC_COMM_EXEC ? " exec: " : ": ");
		text_printable(text, record->comm);
		text_format(text, ":%d/%d", record->pid, record->tid);
		break;
	case RECORD_FORK:
	case RECORD_EXIT:
		text_format(text, "(%d:%d):(%d:%d)", record->pid, record->tid, record->parent.pid,
			    record->parent.tid);
		break;
	case RECORD_SWITCH:
	case RECORD_SWITCH_CPU_WIDE:
		print_switch(record, text);
		break;
	case RECORD_LOST:
		text_format(text, " lost %" PRIu64, record->lost);
		break;
	case RECORD_NAMESPACES:
		print_namespaces(record, text);
		break;
	case RECORD_CGROUP:
		text_format(text, " cgroup: %" PRIu64 " ", record->cgroup.id);
		text_printable(text, record->cgroup.path);
		break;
	default:
		break;
	}
}

void register_format_name(const char *arch, unsigned number, struct text *text)
{
	static const char *const x86[] = { "AX", "BX",	  "CX", "DX", "SI", "DI", "BP", "SP",
					   "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS", "GS" };
	static const char *const arm[] = { "fp", "ip", "sp", "lr", "pc" };
	static const char *const arm64[] = { "lr", "sp", "pc" };

	if (string_starts(arch, "x86") || (arch[0] == 'i' && strstr(arch, "86"))) {
		if (number < ARRAY_SIZE(x86))
			text_add(text, x86[number]);
		else
			text_format(text, number < 32 ? "R%u" : "XMM%u",
				    number < 32 ? number - 8 : (number - 32) / 2);
	} else if (string_starts(arch, "aarch64") || string_starts(arch, "arm64")) {
		if (number - 30 < ARRAY_SIZE(arm64))
			text_add(text, arm64[number - 30]);
		else
			text_format(text, "x%u", number);
	} else if (string_starts(arch, "arm") && number - 11 < ARRAY_SIZE(arm)) {
		text_add(text, arm[number - 11]);
	} else {
		text_format(text, "r%u", number);
	}
}

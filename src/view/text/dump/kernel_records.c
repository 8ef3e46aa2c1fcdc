/* The kernel's records other than samples, in a dump. */
#include "perfdata/sample.h"
#include "view/format/record_text.h"
#include "view/text/dump/decoders.h"

/* A record that is being decoded. Reading beyond its body marks it as damaged. */
struct decoding {
	const struct header *header;
	const struct record *record;
	struct cursor body;
	struct text *text;
};

static const struct event *owner_of(const struct decoding *at)
{
	const struct events *events = &at->header->events;

	return &events->all.items[events_owner_or_first(events, at->record)];
}

static void print_side_band(struct decoding *at)
{
	struct side_band side_band;

	if (side_band_read(&side_band, at->record))
		side_band_format(&side_band, at->text);
	else
		cursor_fail(&at->body);
	text_char(at->text, '\n');
}

static void print_lost(struct decoding *at)
{
	u64 id = cursor_u64(&at->body), lost = cursor_u64(&at->body);

	text_format(at->text, ": id:%" PRIu64 ": lost:%" PRIu64 "\n", id, lost);
}

/* The id is among the fields that end the record, which struct origin does not keep. */
static u64 trailing_id(const struct decoding *at)
{
	const struct attr *attr = &owner_of(at)->attr;
	u64 fields = attr->flags & ATTR_SAMPLE_ID_ALL ? attr->sample_type : 0;
	u64 from_id = fields & SAMPLE_IDENTIFIER
			      ? SAMPLE_IDENTIFIER
			      : fields & (SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU);
	struct cursor body = at->record->body;

	cursor_take(&body, body.left - size_of_fields(from_id));
	return fields & (SAMPLE_IDENTIFIER | SAMPLE_ID) ? cursor_u64(&body) : 0;
}

static void print_lost_samples(struct decoding *at)
{
	text_format(at->text, ": id:%" PRIu64 ": lost samples :%" PRIu64 "%s\n", trailing_id(at),
		    cursor_u64(&at->body), at->record->misc & MISC_LOST_BY_FILTER ? " (BPF)" : "");
}

static void print_read(struct decoding *at)
{
	static const struct {
		u64 field;
		const char *name;
	} fields[] = { { READ_TIME_ENABLED, "time enabled" },
		       { READ_TIME_RUNNING, "time running" },
		       { READ_ID, "id" },
		       { READ_LOST, "lost" } };
	const struct event *event = owner_of(at);
	s32 pid = (s32)cursor_u32(&at->body), tid = (s32)cursor_u32(&at->body);

	text_format(at->text, ": %d %d %s", pid, tid, event->name);
	if (event->attr.read_format & READ_GROUP) {
		text_char(at->text, '\n');
		dump_counters(&at->body, event->attr.read_format, at->text);
		return;
	}
	text_format(at->text, " %" PRIu64 "\n", cursor_u64(&at->body));
	array_each (field, fields) {
		if (event->attr.read_format & field->field)
			text_format(at->text, "... %-12s : %" PRIu64 "\n", field->name,
				    cursor_u64(&at->body));
	}
}

static void print_aux(struct decoding *at)
{
	u64 offset = cursor_u64(&at->body), size = cursor_u64(&at->body),
	    flags = cursor_u64(&at->body);

	text_format(at->text, " offset: %#" PRIx64 " size: %#" PRIx64 " flags: %#" PRIx64 " [",
		    offset, size, flags);
	/* The letters stand for truncated, overwritten, partial and collided. */
	for (int bit = 0; bit < 4; bit++) {
		if (flags & BIT(bit))
			text_char(at->text, "TOPC"[bit]);
	}
	text_add(at->text, "]\n");
}

static void print_trace_start(struct decoding *at)
{
	u32 pid = cursor_u32(&at->body), tid = cursor_u32(&at->body);

	text_format(at->text, " pid: %u tid: %u\n", pid, tid);
}

static void print_hardware_id(struct decoding *at)
{
	text_format(at->text, " hw_id: %#" PRIx64 "\n", cursor_u64(&at->body));
}

static void print_kernel_symbol(struct decoding *at)
{
	u64 address = cursor_u64(&at->body);
	u32 size = cursor_u32(&at->body);
	u16 type = cursor_u16(&at->body), flags = cursor_u16(&at->body);

	text_format(at->text, " addr %" PRIx64 " len %u type %u flags 0x%x name ", address, size,
		    type, flags);
	text_printable(at->text, cursor_string(&at->body));
	text_char(at->text, '\n');
}

static void print_bpf_event(struct decoding *at)
{
	u16 type = cursor_u16(&at->body), flags = cursor_u16(&at->body);

	text_format(at->text, " type %u, flags %u, id %u\n", type, flags, cursor_u32(&at->body));
}

static void print_code(const char *age, struct span code, struct text *text)
{
	for (size_t i = 0; i < code.size; i++) {
		if (i % 16 == 0)
			text_format(text, "\n            %s bytes:", age);
		text_format(text, " %02x", code.bytes[i]);
	}
}

static void print_text_poke(struct decoding *at)
{
	u64 address = cursor_u64(&at->body);
	u16 old_size = cursor_u16(&at->body), new_size = cursor_u16(&at->body);

	text_format(at->text, " %" PRIx64 " old len %u new len %u", address, old_size, new_size);
	print_code("Old", cursor_take(&at->body, old_size), at->text);
	print_code("New", cursor_take(&at->body, new_size), at->text);
	text_char(at->text, '\n');
}

static void print_deferred_chain(struct decoding *at)
{
	struct origin origin = origin_read(&owner_of(at)->attr, at->record);
	u64 cookie = cursor_u64(&at->body), count = cursor_u64(&at->body);

	text_format(at->text, "(IP, 0x%x): %d/%d: %#" PRIx64 "\n", at->record->misc, origin.pid,
		    origin.tid, cookie);
	dump_chain(cursor_over(cursor_take_array(&at->body, count, sizeof(u64)),
			       at->header->big_endian),
		   at->text);
}

static void (*const printers[RECORD_FIRST_OF_TOOL])(struct decoding *at) = {
	[RECORD_MMAP] = print_side_band,
	[RECORD_LOST] = print_lost,
	[RECORD_COMM] = print_side_band,
	[RECORD_EXIT] = print_side_band,
	[RECORD_FORK] = print_side_band,
	[RECORD_READ] = print_read,
	[RECORD_MMAP2] = print_side_band,
	[RECORD_AUX] = print_aux,
	[RECORD_ITRACE_START] = print_trace_start,
	[RECORD_LOST_SAMPLES] = print_lost_samples,
	[RECORD_SWITCH] = print_side_band,
	[RECORD_SWITCH_CPU_WIDE] = print_side_band,
	[RECORD_NAMESPACES] = print_side_band,
	[RECORD_KSYMBOL] = print_kernel_symbol,
	[RECORD_BPF_EVENT] = print_bpf_event,
	[RECORD_CGROUP] = print_side_band,
	[RECORD_TEXT_POKE] = print_text_poke,
	[RECORD_AUX_OUTPUT_HW_ID] = print_hardware_id,
	[RECORD_CALLCHAIN_DEFERRED] = print_deferred_chain,
};

bool dump_kernel_record(const struct header *header, const struct record *record, struct text *text)
{
	struct decoding decoding = { header, record, record->body, text };

	if (printers[record->type])
		printers[record->type](&decoding);
	else
		dump_unhandled(text);
	return !decoding.body.overrun;
}

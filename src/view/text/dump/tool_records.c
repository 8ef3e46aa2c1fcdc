/* The records that the recorder writes itself, in a dump. */
#include "view/format/header_text.h"
#include "view/text/dump/decoders.h"

/* Reading beyond the body marks the record as damaged. */
typedef void tool_printer(const struct header *header, struct cursor *body, struct text *text);

static void print_nothing(const struct header *header, struct cursor *body, struct text *text)
{
	text_char(text, '\n');
}

static void print_attr(const struct header *header, struct cursor *body, struct text *text)
{
	struct cursor start = *body;

	cursor_u32(&start); /* the type */

	u32 size = cursor_u32(&start);
	struct attr attr =
		attr_read(cursor_take(body, MAX(size, ATTR_SMALLEST_SIZE)), body->big_endian);
	text_add(text, ", ");
	event_print_attributes(header, &attr, " = ", text);
	text_char(text, '\n');
}

/* The header has read the feature by now. */
static void print_feature(const struct header *header, struct cursor *body, struct text *text)
{
	u64 feature = cursor_u64(body);
	AUTO_TEXT struct text lines = { 0 };

	if (feature < FEATURE_COUNT)
		header_print_feature(header, feature, true, &lines);
	text_add(text, lines.count ? ", " : "\n");
	text_bytes(text, lines.items, lines.count);
}

static void print_id_index(const struct header *header, struct cursor *body, struct text *text)
{
	u64 count = cursor_u64(body);

	text_format(text, " nr: %" PRIu64 "\n", count);
	for (u64 i = 0; i < count && !body->overrun; i++) {
		u64 id = cursor_u64(body), ring = cursor_u64(body);
		s64 cpu = (s64)cursor_u64(body), tid = (s64)cursor_u64(body);

		text_format(text,
			    " ... id: %" PRIu64 "  idx: %" PRIu64 "  cpu: %" PRId64
			    "  tid: %" PRId64 "\n",
			    id, ring, cpu, tid);
	}
}

static void print_trace_info(const struct header *header, struct cursor *body, struct text *text)
{
	text_format(text, " type: %u\n", cursor_u32(body));
}

static void print_trace(const struct header *header, struct cursor *body, struct text *text)
{
	u64 size = cursor_u64(body), offset = cursor_u64(body), reference = cursor_u64(body);
	u32 ring = cursor_u32(body);
	s32 tid = (s32)cursor_u32(body), cpu = (s32)cursor_u32(body);

	text_format(text,
		    " size: %#" PRIx64 "  offset: %#" PRIx64 "  ref: %#" PRIx64
		    "  idx: %u  tid: %d  cpu: %d\n",
		    size, offset, reference, ring, tid, cpu);
}

static void print_threads(const struct header *header, struct cursor *body, struct text *text)
{
	u64 count = cursor_u64(body);

	text_format(text, " nr: %" PRIu64 " thread%s: ", count, count > 1 ? "s" : "");
	for (u64 i = 0; i < count && !body->overrun; i++) {
		text_format(text, "%s%d", i ? ", " : "", (s32)cursor_u64(body));
		cursor_take(body, THREAD_MAP_NAME_SIZE);
	}
	text_char(text, '\n');
}

/* Joins the CPUs that it is given into a list such as "0-3,8". */
struct cpu_list {
	struct text *text;
	size_t start,
		end_of_first; /* in the text: of the list, and of its last range's first number */
	int last;
};

static void add_cpu(struct cpu_list *list, int cpu)
{
	struct text *text = list->text;

	if (text->count > list->start && list->last >= 0 && cpu == list->last + 1) {
		text->count = list->end_of_first;
		text_format(text, "-%d", cpu);
	} else {
		text_format(text, "%s%d", text->count > list->start ? "," : "", cpu);
		list->end_of_first = text->count;
	}
	list->last = cpu;
}

static void add_listed_cpus(struct cpu_list *list, struct cursor *body)
{
	for (u16 left = cursor_u16(body); left && !body->overrun; left--) {
		u16 cpu = cursor_u16(body);

		add_cpu(list, cpu == UINT16_MAX ? -1 : cpu);
	}
}

static void add_masked_cpus(struct cpu_list *list, struct cursor *body)
{
	int words = cursor_u16(body), bits = cursor_u16(body) == sizeof(u32) ? 32 : 64;

	cursor_take(body, bits == 64 ? sizeof(u32) : 0); /* padding */
	for (int word = 0; word < words && !body->overrun; word++) {
		for (u64 mask = bits == 64 ? cursor_u64(body) : cursor_u32(body); mask;
		     mask &= mask - 1)
			add_cpu(list, word * bits + __builtin_ctzll(mask));
	}
}

static void add_range_of_cpus(struct cpu_list *list, struct cursor *body)
{
	if (cursor_u8(body))
		add_cpu(list, -1); /* stands for any CPU */
	cursor_u8(body);	   /* padding */

	u16 first = cursor_u16(body), last = cursor_u16(body);
	add_cpu(list, first);
	if (last > first)
		text_format(list->text, "-%u", last);
}

static void print_cpu_list(struct cursor *body, struct text *text)
{
	static void (*const forms[])(struct cpu_list * list,
				     struct cursor * body) = { add_listed_cpus, add_masked_cpus,
							       add_range_of_cpus };
	u16 form = cursor_u16(body);

	if (form < ARRAY_SIZE(forms))
		forms[form](&(struct cpu_list){ text, text->count }, body);
	else
		text_add(text, "unknown type");
}

static void print_cpus(const struct header *header, struct cursor *body, struct text *text)
{
	text_add(text, ": ");
	print_cpu_list(body, text);
	text_char(text, '\n');
}

static void print_event_update(const struct header *header, struct cursor *body, struct text *text)
{
	enum {
		UNIT,
		SCALE,
		NAME,
		CPUS
	};
	u64 kind = cursor_u64(body);

	text_format(text, "\n... id:    %" PRIu64 "\n... ", cursor_u64(body));
	if (kind == UNIT || kind == NAME) {
		text_add(text, kind == UNIT ? "unit:  " : "name:  ");
		text_printable(text, cursor_string(body));
	} else if (kind == SCALE) {
		union {
			u64 bits;
			double value;
		} scale = { cursor_u64(body) };

		text_format(text, "scale: %f", scale.value);
	} else if (kind == CPUS) {
		print_cpu_list(body, text);
	} else {
		text_add(text, "unknown type");
	}
	text_char(text, '\n');
}

static void print_labelled(const char *label, u64 value, struct text *text)
{
	text_format(text, "... %-15s %" PRIu64 "\n", label, value);
}

static void print_time_conversion(const struct header *header, struct cursor *body,
				  struct text *text)
{
	text_char(text, '\n');
	print_labelled("Time Shift", cursor_u64(body), text);
	print_labelled("Time Multiplier", cursor_u64(body), text);
	print_labelled("Time Zero", cursor_u64(body), text);
	if (!body->left) /* as before Linux 5.10 */
		return;
	print_labelled("Time Cycles", cursor_u64(body), text);
	text_format(text, "... Time Mask       %#" PRIx64 "\n", cursor_u64(body));
	print_labelled("Cap Time Zero", cursor_u8(body), text);
	print_labelled("Cap Time Short", cursor_u8(body), text);
}

static tool_printer *const printers[RECORD_TYPES] = {
	[RECORD_ATTR] = print_attr,
	[RECORD_TRACING_DATA] = print_nothing,
	[RECORD_BUILD_ID] = print_nothing,
	[RECORD_FINISHED_ROUND] = print_nothing,
	[RECORD_ID_INDEX] = print_id_index,
	[RECORD_AUXTRACE_INFO] = print_trace_info,
	[RECORD_AUXTRACE] = print_trace,
	[RECORD_THREAD_MAP] = print_threads,
	[RECORD_CPU_MAP] = print_cpus,
	[RECORD_EVENT_UPDATE] = print_event_update,
	[RECORD_TIME_CONV] = print_time_conversion,
	[RECORD_FEATURE] = print_feature,
	[RECORD_COMPRESSED] = print_nothing,
	[RECORD_COMPRESSED2] = print_nothing,
};

bool dump_tool_record(const struct header *header, const struct record *record, struct text *text)
{
	struct cursor body = record->body;

	if (record->type < RECORD_TYPES && printers[record->type])
		printers[record->type](header, &body, text);
	else
		dump_unhandled(text);
	return !body.overrun;
}

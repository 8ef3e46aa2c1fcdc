#include "view/text/dump/dump.h"

#include "view/text/dump/decoders.h"

enum {
	BYTES_PER_LINE = 16
};

/* This is most of a dump, so each line is filled in at fixed places. */
static void print_line_of_bytes(const u8 *bytes, size_t count, struct text *text)
{
	enum {
		START_OF_CHARACTERS = 3 * BYTES_PER_LINE + 2,
		LENGTH = START_OF_CHARACTERS + BYTES_PER_LINE
	};
	static const char digits[] = "0123456789abcdef";
	char *line = memset(vector_extend(text, LENGTH + 1), ' ', LENGTH);

	for (size_t i = 0; i < count; i++) {
		line[3 * i + 1] = digits[bytes[i] >> 4];
		line[3 * i + 2] = digits[bytes[i] & 15];
		line[START_OF_CHARACTERS + i] =
			bytes[i] >= ' ' && bytes[i] <= '~' ? (char)bytes[i] : '.';
	}
	line[LENGTH] = '\n';
}

static void print_bytes(const u8 *bytes, size_t size, struct text *text)
{
	text_format(text, ".\n. ... raw event: size %zu bytes\n", size);
	for (size_t at = 0; at < size; at += BYTES_PER_LINE) {
		text_add(text, ".  ");
		text_hex_zeroes(text, at, 4);
		text_add(text, ": ");
		print_line_of_bytes(bytes + at, MIN(size - at, BYTES_PER_LINE), text);
	}
	text_char(text, '\n');
}

/* The recorder's own records have no CPU and no time, and show zeroes. */
static void print_origin(const struct events *events, const struct record *record,
			 struct text *text)
{
	bool is_of_tool = record->type >= RECORD_FIRST_OF_TOOL;
	u32 event = is_of_tool ? 0 : events_owner_or_first(events, record);
	const struct attr *attr = &events->all.items[event].attr;
	u64 fields = events_sample_types(events);
	struct sample sample = { 0 };

	if (record->type == RECORD_SAMPLE) {
		sample_read_start(&sample, events, event, record);
	} else if (!(attr->flags & ATTR_SAMPLE_ID_ALL)) {
		text_add(text, "-1 -1 ");
		return;
	} else if (!is_of_tool) {
		sample.origin = origin_read(attr, record);
	}
	if (fields & SAMPLE_CPU)
		text_format(text, "%u ", (u32)sample.origin.cpu);
	if (fields & SAMPLE_TIME)
		text_format(text, "%" PRIu64 " ", sample.origin.time);
}

static void print_decoded(const struct header *header, const struct record *record,
			  struct text *text)
{
	text_format(text, "PERF_RECORD_%s", record_type_name(record->type) ?: "UNKNOWN");

	size_t start = text->count;
	bool is_whole = record->type == RECORD_SAMPLE ? dump_sample(header, record, text)
			: record->type < RECORD_FIRST_OF_TOOL
				? dump_kernel_record(header, record, text)
				: dump_tool_record(header, record, text);
	if (!is_whole) {
		text->count = start;
		text_add(text, ": damaged!\n");
	}
}

/* `follows_events` is false in a pipe that has yet to describe an event. */
static void print_record(const struct reader *reader, const struct raw_record *raw,
			 bool follows_events, struct text *text)
{
	const struct header *header = &reader->header;
	struct record record = record_at(raw->bytes, header->big_endian);
	u64 place = raw->place - (header->is_pipe ? PIPE_HEADER_SIZE : 0);
	const char *file = reader->files.items[raw->file].name;

	text_format(text, "\n%#" PRIx64 "@", place);
	text_printable(text, header->is_pipe ? "pipe" : file);
	text_add(text, reader->files.count > 1 && !raw->file ? "/data" : "");
	text_format(text, " [%#x]: event: %u\n", record.size, record.type);
	print_bytes(raw->bytes, record.size, text);
	if (follows_events)
		print_origin(&header->events, &record, text);
	else
		text_add(text, "-1 -1 ");
	text_format(text, "%#" PRIx64 " [%#x]: ", place, record.size);
	print_decoded(header, &record, text);
}

void dump_record(const struct sample_stream *stream, size_t index, struct text *text)
{
	print_record(&stream->session->reader, raw_record_of(&stream->records[index]), true, text);
}

void dump_sample_site(struct sample_cursor *cursor, struct text *text)
{
	if (cursor->record_type != RECORD_SAMPLE)
		return;

	const struct object *object = sample_cursor_site(cursor)->object;
	const char *name = cursor->locator.thread.name;
	s32 tid = cursor->sample.origin.tid;

	if (name)
		text_format(text, " ... thread: %s:%d\n", name, tid);
	else
		text_format(text, " ... thread: :%d:%d\n", tid, tid);
	text_add(text, " ...... dso: ");
	text_printable(text, object					       ? object->long_name
			     : sample_mode(&cursor->sample) == MODE_HYPERVISOR ? "[hypervisor]"
									       : "<not found>");
	text_char(text, '\n');
}

void dump_begin(struct sample_stream *stream, struct output *output)
{
	const struct reader *reader = &stream->session->reader;
	bool follows_events = false;
	size_t printed_size = 0;

	stream->is_raw = true;
	vector_each (kept, &reader->preamble) {
		struct record record = record_at(kept->bytes, reader->header.big_endian);

		print_record(reader, &(struct raw_record){ kept->bytes, kept->place },
			     follows_events, &output->text);
		output_flush(output);
		follows_events |= record.type == RECORD_ATTR;
		printed_size += record.size;
	}
	if (printed_size < reader->preamble_size)
		notices_add(stream->session->notices, (struct notice){ NOTICE_NOT_DECODED },
			    "of the records that describe the pipe, only the first %zu are dumped",
			    reader->preamble.count);
}

struct dumper {
	struct sample_stream *stream;
	struct output *output;
	size_t length; /* of the current portion */
};

static void print_slice(void *data, size_t item, unsigned worker, struct rope *rope)
{
	const struct dumper *dumper = data;
	size_t start = item * DUMPED_PER_SLICE, end = MIN(start + DUMPED_PER_SLICE, dumper->length);

	for (size_t index = start; index < end; index++) {
		struct sample_cursor *cursor = sample_stream_seek(
			dumper->stream, worker, (struct slice){ index, index + 1 });

		dump_record(dumper->stream, index, &rope->text);
		while (sample_cursor_next(cursor))
			dump_sample_site(cursor, &rope->text);
	}
}

static bool print_portion(void *data, size_t length)
{
	struct dumper *dumper = data;

	dumper->length = length;
	output_in_parallel(dumper->output, dumper->stream->session->pool,
			   slice_count(length, DUMPED_PER_SLICE), print_slice, dumper);
	return !dumper->output->failure;
}

struct error *dump_print(struct sample_stream *stream, struct output *output)
{
	dump_begin(stream, output);
	return sample_stream_run(stream, print_portion, &(struct dumper){ stream, output });
}

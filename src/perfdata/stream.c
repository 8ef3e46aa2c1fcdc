#include "perfdata/stream.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

enum {
	WINDOW_SIZE = 128 << 10, /* enough for any record, and fits a core's private cache */
	TINY_SAMPLE = 56,
	LARGE_SAMPLE = 8 << 10,
	MAPPING_ALIGNMENT = 2 << 20, /* lets the kernel map a huge page of its cache at once */
	MAPPING_SIZE = 3 * MAPPING_ALIGNMENT
};

void stream_init(struct stream *stream, int fd, const char *name, u64 offset, u64 size,
		 bool seekable, bool big_endian)
{
	*stream = (struct stream){
		.fd = fd,
		.name = name,
		.big_endian = big_endian,
		.seekable = seekable,
		.offset = offset,
		.remaining = size,
		.buffer = memory_resize(NULL, WINDOW_SIZE, 1),
	};
	stream->input.bytes = stream->buffer;
}

void stream_deinit(struct stream *stream)
{
	ZSTD_freeDCtx(stream->zstd);
	mapped_file_destroy(stream->mapping);
	free(stream->buffer);
	free(stream->inflated.bytes);
	*stream = (struct stream){ 0 };
}

static size_t window_size(const struct window *window)
{
	return window->end - window->start;
}

/* Moves the unconsumed bytes to the start of `buffer`, which becomes the window's storage. */
static void window_move(struct window *window, u8 *buffer)
{
	size_t size = window_size(window);

	*window = (struct window){ memmove(buffer, window->bytes + window->start, size), 0, size };
}

static void mark_damaged(struct stream *stream, const char *damage)
{
	if (!stream->damage) {
		stream->damage = damage;
		stream->damage_offset = stream->offset - window_size(&stream->input);
	}
}

static void advance_input(struct stream *stream, size_t size)
{
	stream->input.end += size;
	stream->offset += size;
	if (stream->remaining != STREAM_UNTIL_END)
		stream->remaining -= size;
}

/*
 * Most bytes of a large sample are never looked at, so a copy would be wasted. Tiny samples have no
 * stacks and therefore equal sizes, which lets the CPU fetch them from a mapping in time. All
 * others are read sooner from a copy in the core's cache.
 */
static bool is_worth_mapping(const struct stream *stream)
{
	const struct window *input = &stream->input;

	if (window_size(input) < RECORD_HEADER_SIZE)
		return false;

	struct record record = record_at(input->bytes + input->start, stream->big_endian);
	return record.type == RECORD_SAMPLE &&
	       (record.size <= TINY_SAMPLE || record.size >= LARGE_SAMPLE);
}

/* Moves the input to a new mapping, if there is one that goes further than the input does. */
static struct mapped_file *map_input(struct stream *stream)
{
	u64 start = stream->offset - window_size(&stream->input);
	u64 base = start - start % MAPPING_ALIGNMENT;

	mapped_files_guard();

	struct mapped_file *mapping =
		mapped_file_create_part(stream->fd, stream->name, base, MAPPING_SIZE);
	if (!mapping || base + mapping->bytes.size <= stream->offset) {
		mapped_file_destroy(mapping);
		return NULL;
	}
	stream->input =
		(struct window){ (u8 *)mapping->bytes.bytes, start - base, stream->offset - base };
	return mapping;
}

/* Makes room after the part of a record that the input ends with. */
static void renew_input(struct stream *stream)
{
	struct mapped_file *previous = stream->mapping;

	stream->mapping = stream->seekable && is_worth_mapping(stream) ? map_input(stream) : NULL;
	if (!stream->mapping)
		window_move(&stream->input, stream->buffer);
	mapped_file_destroy(previous);
}

/* Reads some more input; *got is 0 at its end. */
static struct error *fill(struct stream *stream, size_t *got)
{
	struct window *input = &stream->input;
	ssize_t size;

	if (!stream->mapping || input->end == stream->mapping->bytes.size)
		renew_input(stream);
	if (stream->mapping) {
		*got = MIN(MIN(WINDOW_SIZE, stream->mapping->bytes.size - input->end),
			   stream->remaining);
		advance_input(stream, *got);
		return NULL;
	}
	do {
		size_t wanted = MIN(WINDOW_SIZE - input->end, stream->remaining);

		size = stream->seekable ? pread(stream->fd, input->bytes + input->end, wanted,
						(off_t)stream->offset)
					: read(stream->fd, input->bytes + input->end, wanted);
	} while (size < 0 && errno == EINTR);
	*got = MAX(size, 0);
	if (size < 0)
		return error_from_errno("cannot read");
	advance_input(stream, size);
	return NULL;
}

/* Consumes the pending payload, and appends it to `copy` unless that is NULL. */
static struct error *pass_payload(struct stream *stream, struct text *copy)
{
	struct window *input = &stream->input;

	while (stream->payload_size && !stream->damage) {
		size_t size = MIN(window_size(input), stream->payload_size), got = 1;

		if (copy)
			text_bytes(copy, input->bytes + input->start, size);
		input->start += size;
		stream->payload_size -= size;
		if (stream->payload_size)
			TRY(fill(stream, &got));
		if (!got)
			mark_damaged(stream, "it ends in the middle of a record");
	}
	return NULL;
}

struct error *stream_read_payload(struct stream *stream, struct text *payload)
{
	return pass_payload(stream, payload);
}

static bool is_compressed(u32 type)
{
	return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2;
}

/* Takes the whole records at the front of a window, up to the first compressed one. */
static struct span take_run(struct stream *stream, struct window *window)
{
	size_t start = window->start, at = start;

	while (window->end - at >= RECORD_HEADER_SIZE) {
		struct record record = record_at(window->bytes + at, stream->big_endian);

		if (record.size < RECORD_HEADER_SIZE || record.size > window->end - at)
			break;
		if (record.type < RECORD_FIRST_OF_TOOL) {
			at += record.size *
			      records_alike(window->bytes + at, record.size, window->end - at);
			continue;
		}
		if (is_compressed(record.type))
			break;
		at += record.size;
		if (window == &stream->input && record.type == RECORD_AUXTRACE)
			stream->payload_size = cursor_u64(&record.body);
		if (window == &stream->input && record.type == RECORD_TRACING_DATA)
			stream->payload_size = cursor_u32(&record.body);
		if (record.type == RECORD_FINISHED_ROUND || stream->payload_size)
			break;
	}
	window->start = at;
	return (struct span){ at > start ? window->bytes + start : NULL, at - start };
}

/* Whether the record that stopped take_run() is all there; if so, it is a compressed one. */
static bool peek_whole(struct stream *stream, const struct window *window, struct record *record)
{
	if (window_size(window) < RECORD_HEADER_SIZE)
		return false;
	*record = record_at(window->bytes + window->start, stream->big_endian);
	if (record->size < RECORD_HEADER_SIZE)
		mark_damaged(stream, "a record has an impossible size");
	return !stream->damage && record->size <= window_size(window);
}

/* All the compressed records of a file form one zstd stream, so records may span them. */
static void begin_inflating(struct stream *stream, struct record *record)
{
	u64 size =
		record->type == RECORD_COMPRESSED2 ? cursor_u64(&record->body) : record->body.left;

	if (!stream->zstd) {
		stream->zstd = ZSTD_createDCtx();
		stream->inflated.bytes = memory_resize(NULL, WINDOW_SIZE, 1);
	}
	stream->deflated = cursor_take(&record->body, size);
	if (record->body.overrun || !stream->zstd)
		mark_damaged(stream, "a compressed record is damaged");
	stream->record_counts[record->type] += !stream->hands_out_compressed;
	stream->compressed_place = stream->offset - window_size(&stream->input);
	stream->inflating = true;
	stream->input.start += record->size;
}

static void inflate_some(struct stream *stream)
{
	struct record nested;

	if (peek_whole(stream, &stream->inflated, &nested))
		mark_damaged(stream, "a compressed record holds another");
	if (stream->damage)
		return;
	window_move(&stream->inflated, stream->inflated.bytes);

	ZSTD_inBuffer from = { stream->deflated.bytes, stream->deflated.size, 0 };
	ZSTD_outBuffer to = { stream->inflated.bytes, WINDOW_SIZE, stream->inflated.end };
	if (ZSTD_isError(ZSTD_decompressStream(stream->zstd, &to, &from))) {
		mark_damaged(stream, "a compressed record is damaged");
		return;
	}
	stream->deflated = (struct span){ stream->deflated.bytes + from.pos, from.size - from.pos };
	stream->inflated.end = to.pos;
	stream->inflating = stream->deflated.size || to.pos == to.size;
}

static void check_clean_end(struct stream *stream)
{
	if (window_size(&stream->input) || window_size(&stream->inflated))
		mark_damaged(stream, "it ends in the middle of a record");
	else if (stream->remaining && stream->remaining != STREAM_UNTIL_END)
		mark_damaged(stream, "it is shorter than its header says");
}

struct error *stream_next(struct stream *stream, struct run *run)
{
	*run = (struct run){ .offset = NOT_IN_FILE };
	TRY(pass_payload(stream, NULL));

	for (size_t got = 1; got && !stream->damage;) {
		struct record compressed;

		run->records = take_run(stream, &stream->inflated);
		if (run->records.size) {
			run->place = stream->compressed_place;
			run->is_inflated = true;
			return NULL;
		}
		if (stream->inflating) {
			inflate_some(stream);
			continue;
		}

		const u8 *first = stream->input.bytes + stream->input.start;
		run->place = stream->offset - window_size(&stream->input);
		run->records = take_run(stream, &stream->input);
		if (!run->records.size && peek_whole(stream, &stream->input, &compressed)) {
			begin_inflating(stream, &compressed);
			if (!stream->hands_out_compressed)
				continue;
			run->records = (struct span){ first, compressed.size };
		}
		if (run->records.size) {
			run->offset = stream->seekable ? run->place : NOT_IN_FILE;
			run->is_mapped = stream->mapping;
			return NULL;
		}
		if (!stream->damage)
			TRY(fill(stream, &got));
	}
	check_clean_end(stream);
	stream->input = (struct window){ stream->buffer };
	mapped_file_destroy(stream->mapping);
	stream->mapping = NULL;
	return NULL;
}

static struct window *window_of(struct stream *stream, const struct run *run)
{
	return run->is_inflated ? &stream->inflated : &stream->input;
}

/* A mapping is shared. A short run is copied out of its buffer, and a long one keeps the buffer. */
struct run_memory stream_keep(struct stream *stream, struct run *run)
{
	struct window *window = window_of(stream, run);
	u8 *block = window->bytes;

	if (run->is_mapped)
		return (struct run_memory){ .mapping = mapped_file_share(stream->mapping) };
	if (run->records.size < WINDOW_SIZE / 2) {
		block = memcpy(memory_resize(NULL, run->records.size, 1), run->records.bytes,
			       run->records.size);
		run->records.bytes = block;
		return (struct run_memory){ block };
	}
	window_move(window, memory_resize(NULL, WINDOW_SIZE, 1));
	if (!run->is_inflated)
		stream->buffer = window->bytes;
	return (struct run_memory){ block };
}

void run_memory_release(struct run_memory *memory)
{
	free(memory->block);
	mapped_file_destroy(memory->mapping);
	*memory = (struct run_memory){ 0 };
}

void stream_unread(struct stream *stream, const struct run *run, size_t size)
{
	window_of(stream, run)->start -= size;
	stream->payload_size = 0;
}

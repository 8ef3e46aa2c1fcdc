#include "perfdata/stream.h"

#include <errno.h>
#include <unistd.h>
#include <zstd.h>

#include "base/file.h"

/* Large enough for any record, and small enough for a core's private cache. */
enum {
	WINDOW_SIZE = 128 << 10,
	LEAST_SKIPPED = 8 << 10 /* copying fewer bytes is cheaper than another system call */
};

void stream_init(struct stream *stream, int fd, u64 offset, u64 size, bool seekable,
		 bool big_endian)
{
	*stream = (struct stream){
		.fd = fd,
		.big_endian = big_endian,
		.seekable = seekable,
		.offset = offset,
		.remaining = size,
		.input.bytes = memory_resize(NULL, WINDOW_SIZE, 1),
	};
}

void stream_deinit(struct stream *stream)
{
	ZSTD_freeDCtx(stream->zstd);
	free(stream->input.bytes);
	free(stream->inflated.bytes);
	*stream = (struct stream){ 0 };
}

static size_t window_size(const struct window *window)
{
	return window->end - window->start;
}

static void window_compact(struct window *window)
{
	memmove(window->bytes, window->bytes + window->start, window_size(window));
	window->end -= window->start;
	window->start = 0;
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

/* Reads some more input; *got is 0 at its end. */
static struct error *fill(struct stream *stream, size_t *got)
{
	struct window *input = &stream->input;
	ssize_t size;

	window_compact(input);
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

/* The size of the record at `at` if it is a large sample of which the window has only a part. */
static size_t size_of_cut_sample(const struct stream *stream, size_t at)
{
	if (stream->input.end - at < SAMPLE_HEAD_SIZE)
		return 0;

	struct record record = record_at(stream->input.bytes + at, stream->big_endian);
	return record.type == RECORD_SAMPLE && record.size >= LEAST_SKIPPED &&
			       record.size > stream->input.end - at
		       ? record.size
		       : 0;
}

/*
 * Passes over the rest of each large sample, and reads only the head of the record after it. That
 * also proves the sample to be whole. Returns false if there was nothing to pass over.
 */
static bool fill_with_heads(struct stream *stream)
{
	struct window *input = &stream->input;
	size_t at = 0;

	if (!stream->skims || !stream->seekable || stream->damage)
		return false;
	window_compact(input);
	for (size_t size; (size = size_of_cut_sample(stream, at)); at += size) {
		size_t next = at + size, advance = next + SAMPLE_HEAD_SIZE - input->end;

		if (input->end + advance > WINDOW_SIZE || advance > stream->remaining ||
		    !file_read_at(stream->fd, input->bytes + next, SAMPLE_HEAD_SIZE,
				  stream->offset + (next - input->end)))
			break;
		advance_input(stream, advance);
	}
	return at;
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
	window_compact(&stream->inflated);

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
			return NULL;
		}
		if (!fill_with_heads(stream))
			TRY(fill(stream, &got));
	}
	check_clean_end(stream);
	return NULL;
}

static struct window *window_of(struct stream *stream, const struct run *run)
{
	const u8 *end = run->records.bytes + run->records.size;

	return end == stream->input.bytes + stream->input.start ? &stream->input
								: &stream->inflated;
}

/* Whichever is smaller is copied: the run, or the rest of its window. */
void *stream_keep(struct stream *stream, struct run *run)
{
	struct window *window = window_of(stream, run);
	u8 *block = window->bytes;

	if (run->records.size < WINDOW_SIZE / 2) {
		block = memcpy(memory_resize(NULL, run->records.size, 1), run->records.bytes,
			       run->records.size);
		run->records.bytes = block;
		return block;
	}
	window->bytes = memcpy(memory_resize(NULL, WINDOW_SIZE, 1), block + window->start,
			       window_size(window));
	window->end -= window->start;
	window->start = 0;
	return block;
}

void stream_unread(struct stream *stream, const struct run *run, size_t size)
{
	window_of(stream, run)->start -= size;
	stream->payload_size = 0;
}

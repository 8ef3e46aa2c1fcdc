/* Lays a finished recording out as a file, a pipe or a directory. */
#include <stdio.h>
#include <sys/stat.h>
#include <zstd.h>

#include "support/recording.h"

static u32 attr_size_of(const struct recording *recording)
{
	return recording->attr_size ? recording->attr_size : 128;
}

static void put_attr(struct bytes *bytes, const struct recording *recording,
		     const struct event_spec *event)
{
	size_t end = bytes->text.count + attr_size_of(recording);
	u64 flags = 0;

	/* A big-endian compiler counts bit-fields from the top. */
	for (int bit = 0; bit < 64; bit++)
		flags |= (event->flags >> bit & 1) << (bytes->big_endian ? 63 - bit : bit);
	put(bytes, event->type, 4);
	put(bytes, attr_size_of(recording), 4);
	put(bytes, event->config, 8);
	put(bytes, 1, 8);
	put(bytes, event->fields, 8);
	put(bytes, event->read_format, 8);
	put(bytes, flags, 8);
	text_repeat(&bytes->text, '\0', 24);
	put(bytes, event->branch_type, 8);
	put(bytes, event->registers, 8);
	put(bytes, 0, 4);
	put(bytes, event->clock, 4);
	put(bytes, event->registers, 8);
	text_repeat(&bytes->text, '\0', 24);
	text_repeat(&bytes->text, 'x',
		    (long)end - (long)bytes->text.count); /* fields of the future */
	bytes->text.count = end;
}

static void complete_features(struct recording *recording)
{
	struct bytes *names = feature(recording, FEATURE_EVENT_DESC),
		     *times = feature(recording, FEATURE_SAMPLE_TIME);

	if (!feature(recording, FEATURE_HOSTNAME)->text.count)
		put_string(feature(recording, FEATURE_HOSTNAME), "synthetic");
	names->text.count = times->text.count = 0;
	put(times, recording->first_sample_time, 8);
	put(times, recording->last_sample_time, 8);
	if (!recording->events.items[0].name)
		return;
	put(names, recording->events.count, 4);
	put(names, attr_size_of(recording), 4);
	vector_each (event, &recording->events) {
		put_attr(names, recording, event);
		put(names, 1, 4);
		put_string(names, event->name);
		put(names, event - recording->events.items + 1, 8);
	}
}

/* One zstd stream, flushed into a record after every chunk, wherever that cuts. */
static void put_compressed(struct bytes *bytes, const struct recording *recording,
			   const struct text *plain)
{
	ZSTD_CCtx *zstd = ZSTD_createCCtx();
	char buffer[UINT16_MAX - 32];

	for (size_t done = 0; done < plain->count; done += recording->chunk_size) {
		ZSTD_inBuffer from = { plain->items + done,
				       MIN(recording->chunk_size, plain->count - done), 0 };
		ZSTD_outBuffer to = { buffer, sizeof(buffer), 0 };
		struct bytes body = new_bytes(recording);

		if (ZSTD_compressStream2(zstd, &to, &from, ZSTD_e_flush) != 0)
			abort();
		put(&body, to.pos, recording->compression == RECORD_COMPRESSED2 ? 8 : 0);
		text_bytes(&body.text, buffer, to.pos);
		if (recording->compression == RECORD_COMPRESSED2)
			text_repeat(&body.text, '\0', (long)(round_up(to.pos, 8) - to.pos));
		put_record(bytes, recording->compression, 0, &body);
	}
	ZSTD_freeCCtx(zstd);
}

static struct bytes records_of(const struct recording *recording, size_t file)
{
	struct bytes records = new_bytes(recording);

	if (file < recording->files.count && recording->compression)
		put_compressed(&records, recording, &recording->files.items[file].text);
	else if (file < recording->files.count)
		put_bytes(&records, &recording->files.items[file]);
	return records;
}

static void put_pipe(struct bytes *file, const struct recording *recording,
		     const struct bytes *records)
{
	struct bytes body = new_bytes(recording);

	put(file, PIPE_HEADER_SIZE, 8);
	vector_each (event, &recording->events) {
		put_attr(&body, recording, event);
		put(&body, event - recording->events.items + 1, 8);
		put_record(file, RECORD_ATTR, 0, &body);
	}
	array_each (section, recording->features) {
		bool follows_record = section - recording->features == FEATURE_TRACING_DATA;

		if (!section->text.count)
			continue;
		put(&body,
		    follows_record ? section->text.count : (size_t)(section - recording->features),
		    follows_record ? 4 : 8);
		put_bytes(&body, follows_record ? NULL : section);
		put_record(file, follows_record ? RECORD_TRACING_DATA : RECORD_FEATURE, 0, &body);
		put_bytes(file, follows_record ? section : NULL);
	}
	put_bytes(file, records);
}

/* Returns how many there are. */
static size_t put_feature_bits(struct bytes *file, const struct recording *recording)
{
	size_t word_bits = recording->has_32_bit_longs ? 32 : 64, count = 0;

	for (size_t first = 0; first < FEATURE_BITS; first += word_bits) {
		u64 word = 0;

		for (size_t bit = 0; bit < word_bits; bit++)
			word |= recording->features[first + bit].text.count ? BIT(bit) : 0;
		put(file, word, word_bits / 8);
		count += __builtin_popcountll(word);
	}
	return count;
}

static void put_file(struct bytes *file, const struct recording *recording,
		     const struct bytes *records)
{
	size_t events = recording->events.count,
	       entry_size = attr_size_of(recording) + SECTION_SIZE;
	size_t attrs = FILE_HEADER_SIZE + 8 * events, data = attrs + entry_size * events;
	const u64 words[] = { FILE_HEADER_SIZE,	   entry_size, attrs, data - attrs, data,
			      records->text.count, 0,	       0 };

	array_each (word, words)
		put(file, *word, 8);

	size_t offset =
		data + records->text.count + SECTION_SIZE * put_feature_bits(file, recording);
	for (size_t i = 0; i < events; i++)
		put(file, i + 1, 8);
	for (size_t i = 0; i < events; i++) {
		put_attr(file, recording, &recording->events.items[i]);
		put(file, FILE_HEADER_SIZE + 8 * i, 8);
		put(file, 8, 8);
	}
	put_bytes(file, records);
	array_each (section, recording->features) {
		put(file, offset, section->text.count ? 8 : 0);
		put(file, section->text.count, section->text.count ? 8 : 0);
		offset += section->text.count;
	}
	array_each (section, recording->features)
		put_bytes(file, section);
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
	AUTO_FREE char *folder = string_copy(path);

	for (char *slash = folder; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(folder, 0777);
	}

	FILE *file = fopen(path, "we");
	if (!file || (size && fwrite(bytes, size, 1, file) != 1) || fclose(file) != 0) {
		perror(path);
		abort();
	}
}

void write_recording(struct recording *recording, const char *path)
{
	AUTO_FREE char *main_path =
		string_format(recording->files.count > 1 ? "%s/data" : "%s", path);
	struct bytes file = new_bytes(recording), records = records_of(recording, 0);

	complete_features(recording);
	put(&file, FILE_MAGIC, 8);
	(recording->is_pipe ? put_pipe : put_file)(&file, recording, &records);
	write_bytes(main_path, file.text.items, file.text.count);
	text_deinit(&file.text);
	text_deinit(&records.text);

	for (size_t i = 1; i < recording->files.count; i++) {
		AUTO_FREE char *part = string_format("%s.%zu", main_path, i - 1);

		records = records_of(recording, i);
		write_bytes(part, records.text.items, records.text.count);
		text_deinit(&records.text);
	}
}

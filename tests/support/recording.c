#include "support/recording.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <zstd.h>

enum {
	TIME_STEP = 1000,
	BUILD_ID_SIZE = 20
};

#define USUAL_FIELDS                                                                               \
	(SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_CPU | SAMPLE_PERIOD)

void put(struct bytes *bytes, u64 value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		text_char(&bytes->text,
			  (char)(value >> 8 * (bytes->big_endian ? size - 1 - i : i)));
}

void put_padded(struct bytes *bytes, const char *string, size_t unit)
{
	text_add(&bytes->text, string);
	text_repeat(&bytes->text, '\0', (long)(unit - strlen(string) % unit));
}

void put_string(struct bytes *bytes, const char *string)
{
	put(bytes, round_up(strlen(string) + 1, 64), 4);
	put_padded(bytes, string, 64);
}

static void append(struct bytes *bytes, const struct bytes *more)
{
	if (more)
		text_bytes(&bytes->text, more->text.items, more->text.count);
}

struct bytes new_bytes(const struct recording *recording)
{
	return (struct bytes){ .big_endian = recording->big_endian };
}

struct bytes *feature(struct recording *recording, unsigned number)
{
	recording->features[number].big_endian = recording->big_endian;
	return &recording->features[number];
}

void start_thread_file(struct recording *recording)
{
	vector_push(&recording->files, new_bytes(recording));
}

/* Empties `body`. */
static void put_record(struct bytes *bytes, u32 type, u16 misc, struct bytes *body)
{
	put(bytes, type, 4);
	put(bytes, misc, 2);
	put(bytes, RECORD_HEADER_SIZE + body->text.count, 2);
	append(bytes, body);
	text_deinit(&body->text);
}

void add_record(struct recording *recording, u32 type, u16 misc, struct bytes *body)
{
	if (!recording->files.count)
		start_thread_file(recording);
	put_record(vector_last(&recording->files), type, misc, body);
}

void end_round(struct recording *recording)
{
	add_record(recording, RECORD_FINISHED_ROUND, 0, &(struct bytes){ 0 });
}

static u64 next_time(struct recording *recording)
{
	recording->time = recording->time ? recording->time : NS_PER_SECOND;
	return (recording->time += TIME_STEP) - TIME_STEP;
}

u32 add_event(struct recording *recording, struct event_spec event)
{
	event.fields |= USUAL_FIELDS | (recording->has_stacks ? SAMPLE_CALLCHAIN : 0);
	event.flags |= recording->lacks_sample_id_all ? 0 : ATTR_SAMPLE_ID_ALL;
	vector_push(&recording->events, event);
	return recording->events.count - 1;
}

void add_sample(struct recording *recording, struct sample_spec sample)
{
	u64 fields = recording->events.items[sample.event].fields;
	u64 time = sample.time ? sample.time : next_time(recording);
	s32 pid = sample.pid ? sample.pid : TEST_PID;
	struct bytes body = new_bytes(recording);

	put(&body, sample.event + 1, 8);
	put(&body, sample.ip, 8);
	put(&body, pid, 4);
	put(&body, sample.tid ? sample.tid : pid, 4);
	put(&body, time, 8);
	put(&body, sample.address, fields & SAMPLE_ADDR ? 8 : 0);
	put(&body, sample.event + 1, fields & SAMPLE_ID ? 8 : 0);
	put(&body, sample.event + 1, fields & SAMPLE_STREAM_ID ? 8 : 0);
	put(&body, sample.cpu, 4);
	put(&body, 0, 4);
	put(&body, sample.period ? sample.period : 1, 8);
	append(&body, sample.before_chain);
	put(&body, sample.chain_length, fields & SAMPLE_CALLCHAIN ? 8 : 0);
	for (size_t i = 0; fields & SAMPLE_CALLCHAIN && i < sample.chain_length; i++)
		put(&body, sample.chain[i], 8);
	append(&body, sample.after_chain);
	add_record(recording, RECORD_SAMPLE, sample.mode ? sample.mode : MODE_USER, &body);

	recording->first_sample_time =
		recording->first_sample_time ? MIN(recording->first_sample_time, time) : time;
	recording->last_sample_time = MAX(recording->last_sample_time, time);
}

void add_kernel_record(struct recording *recording, u32 type, u16 misc, s32 pid, struct bytes *body)
{
	u64 fields = recording->events.items[0].fields;

	if (!recording->lacks_sample_id_all) {
		put(body, pid, 4);
		put(body, pid, 4);
		put(body, next_time(recording), 8);
		put(body, 1, fields & SAMPLE_ID ? 8 : 0);
		put(body, 1, fields & SAMPLE_STREAM_ID ? 8 : 0);
		put(body, 0, 8); /* the CPU */
		put(body, 1, 8);
	}
	add_record(recording, type, misc, body);
}

void add_comm(struct recording *recording, s32 pid, s32 tid, const char *name)
{
	struct bytes body = new_bytes(recording);

	put(&body, pid, 4);
	put(&body, tid, 4);
	put_padded(&body, name, 8);
	add_kernel_record(recording, RECORD_COMM, MODE_USER, pid, &body);
}

void add_task(struct recording *recording, u32 type, s32 pid, s32 tid, s32 parent)
{
	struct bytes body = new_bytes(recording);

	put(&body, pid, 4);
	put(&body, parent, 4);
	put(&body, tid, 4);
	put(&body, parent, 4);
	put(&body, recording->time, 8);
	add_kernel_record(recording, type, MODE_USER, pid, &body);
}

/* The pid -1 maps into the kernel. A build id is `build` twenty times, and 0 gives none. */
void add_mmap(struct recording *recording, s32 pid, u64 start, u64 size, u64 offset,
	      const char *path, u8 build)
{
	struct bytes body = new_bytes(recording);

	put(&body, pid, 4);
	put(&body, pid, 4);
	put(&body, start, 8);
	put(&body, size, 8);
	put(&body, offset, 8);
	put(&body, build ? BUILD_ID_SIZE : 0, 1);
	put(&body, 0, 3);
	text_repeat(&body.text, (char)build, BUILD_ID_SIZE);
	put(&body, PROT_READ | PROT_EXEC, 4);
	put(&body, MAP_PRIVATE, 4);
	put_padded(&body, path, 8);
	add_kernel_record(recording, RECORD_MMAP2,
			  (pid == -1 ? MODE_KERNEL : MODE_USER) | (build ? MISC_MMAP_BUILD_ID : 0),
			  pid, &body);
}

void describe_this_machine(struct recording *recording)
{
	struct utsname host;

	if (uname(&host) != 0)
		abort();
	put_string(feature(recording, FEATURE_HOSTNAME), host.nodename);
	put_string(feature(recording, FEATURE_OSRELEASE), host.release);
	put_string(feature(recording, FEATURE_ARCH), host.machine);
}

void set_core_pmus(struct recording *recording, const char *const *names)
{
	struct bytes *topology = feature(recording, FEATURE_HYBRID_TOPOLOGY);
	size_t count = 0;

	while (names[count])
		count++;
	put(topology, count, 4);
	for (size_t i = 0; i < count; i++) {
		put_string(topology, names[i]);
		put_string(topology, (char[]){ (char)('0' + i), '\0' });
	}
}

void set_groups(struct recording *recording, u32 count, u32 size)
{
	struct bytes *groups = feature(recording, FEATURE_GROUP_DESC);

	put(groups, count, 4);
	for (u32 i = 0; i < count; i++) {
		put_string(groups, "{anon_group}");
		put(groups, (u64)i * size, 4);
		put(groups, size, 4);
	}
}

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
		append(&records, &recording->files.items[file]);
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
		append(&body, follows_record ? NULL : section);
		put_record(file, follows_record ? RECORD_TRACING_DATA : RECORD_FEATURE, 0, &body);
		append(file, follows_record ? section : NULL);
	}
	append(file, records);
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
	append(file, records);
	array_each (section, recording->features) {
		put(file, offset, section->text.count ? 8 : 0);
		put(file, section->text.count, section->text.count ? 8 : 0);
		offset += section->text.count;
	}
	array_each (section, recording->features)
		append(file, section);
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

void recording_deinit(struct recording *recording)
{
	array_each (section, recording->features)
		text_deinit(&section->text);
	vector_each (file, &recording->files)
		text_deinit(&file->text);
	vector_deinit(&recording->files);
	vector_deinit(&recording->events);
	*recording = (struct recording){ 0 };
}

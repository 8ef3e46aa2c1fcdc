#include "perfdata/writer.h"

#include <assert.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "base/file.h"
#include "perfdata/feature_writing.h"
#include "perfdata/pipe_writing.h"
#include "perfdata/put.h"

static struct error *append(struct writer *writer, const void *bytes, size_t size)
{
	if (writer->fd < 0) {
		text_bytes(&writer->held, bytes, size);
	} else if (!file_write(writer->fd, bytes, size)) {
		writer->has_failed = true;
		return error_from_errno("cannot write %s", writer->path);
	}
	writer->size += size;
	return NULL;
}

static void put_file_header(struct text *bytes, const struct writer *writer, u64 features)
{
	put_u64(bytes, FILE_MAGIC);
	put_u64(bytes, FILE_HEADER_SIZE);
	put_u64(bytes, sizeof(struct attr) + SECTION_SIZE);
	put_u64(bytes, writer->attrs_offset);
	put_u64(bytes, writer->data_offset - writer->attrs_offset);
	put_u64(bytes, writer->data_offset);
	put_u64(bytes, writer->data_size);
	vector_extend(bytes, SECTION_SIZE);
	put_u64(bytes, features);
	vector_extend(bytes, FEATURE_BITS / 8 - sizeof(features));
}

void writer_init(struct writer *writer, const char *path, const struct header *header)
{
	const struct events *events = &header->events;
	struct text *bytes = &writer->held;
	u64 ids_offset = FILE_HEADER_SIZE;

	*writer = (struct writer){ .path = path, .fd = -1, .header = header };
	writer->attrs_offset = ids_offset + events->by_id.count * sizeof(u64);
	writer->data_offset =
		writer->attrs_offset + events->all.count * (sizeof(struct attr) + SECTION_SIZE);

	put_file_header(bytes, writer, 0);
	vector_each (event, &events->all)
		text_bytes(bytes, event->ids.items, event->ids.count * sizeof(u64));
	vector_each (event, &events->all) {
		text_bytes(bytes, &event->attr, sizeof(event->attr));
		put_u64(bytes, ids_offset);
		put_u64(bytes, event->ids.count * sizeof(u64));
		ids_offset += event->ids.count * sizeof(u64);
	}
}

struct error *writer_init_pipe(struct writer *writer, const char *path, const struct header *header)
{
	assert(header->is_pipe);
	*writer = (struct writer){ .path = path, .fd = -1, .header = header };
	return pipe_put_opening(&writer->held, header);
}

struct error *writer_attach(struct writer *writer, int fd)
{
	AUTO_TEXT struct text held = writer->held;

	writer->fd = fd;
	writer->held = (struct text){ 0 };
	writer->size = 0;
	return append(writer, held.items, held.count);
}

struct error *writer_open(struct writer *writer, const char *path, const struct header *header)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0)
		return error_from_errno("cannot create %s", path);
	writer_init(writer, path, header);

	struct error *error = writer_attach(writer, fd);
	if (error)
		close(fd);
	return error;
}

struct error *writer_add_records(struct writer *writer, struct span records)
{
	writer->data_size += records.size;
	return append(writer, records.bytes, records.size);
}

static u64 origin_fields(const struct writer *writer)
{
	return writer->header->events.all.items[0].attr.sample_type & SAMPLE_ORIGIN;
}

/* The sample_id fields that the writer can fill in. The others are zero. */
struct label {
	u64 id, time;
};

static void put_origin(struct text *record, u64 fields, struct label label)
{
	vector_extend(record, size_of_fields(fields & SAMPLE_TID));
	if (fields & SAMPLE_TIME)
		put_u64(record, label.time);
	vector_extend(record, size_of_fields(fields & (SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU)));
	if (fields & SAMPLE_IDENTIFIER)
		put_u64(record, label.id);
}

static struct error *add_labelled(struct writer *writer, u32 type, u16 misc,
				  const struct text *body, struct label label)
{
	u64 fields = type < RECORD_FIRST_OF_TOOL ? origin_fields(writer) : 0;
	AUTO_TEXT struct text record = { 0 };

	put_record_header(&record, type, misc, body->count + size_of_fields(fields));
	text_bytes(&record, body->items, body->count);
	put_origin(&record, fields, label);
	if (writer->observe) {
		struct record view = record_at((u8 *)record.items, BYTE_ORDER == BIG_ENDIAN);

		writer->observe(writer->observer, &view);
	}
	return writer_add_records(writer, (struct span){ (u8 *)record.items, record.count });
}

static struct error *add_record(struct writer *writer, u32 type, u16 misc, const struct text *body)
{
	return add_labelled(writer, type, misc, body, (struct label){ 0 });
}

struct error *writer_add_mmap(struct writer *writer, enum cpu_mode mode, s32 pid,
			      const struct mmap_record *mmap)
{
	AUTO_TEXT struct text body = { 0 };
	u8 build_id_size[4] = { mmap->build_id.size };

	put_u32(&body, pid);
	put_u32(&body, MAX(pid, 0));
	put_u64(&body, mmap->start);
	put_u64(&body, mmap->size);
	put_u64(&body, mmap->offset);
	if (mmap->build_id.size) {
		text_bytes(&body, build_id_size, sizeof(build_id_size));
		text_bytes(&body, mmap->build_id.bytes, BUILD_ID_MAX_SIZE);
	} else {
		put_u32(&body, mmap->major);
		put_u32(&body, mmap->minor);
		put_u64(&body, mmap->inode);
		put_u64(&body, mmap->generation);
	}
	put_u32(&body, mmap->protection);
	put_u32(&body, mmap->flags);
	put_padded(&body, mmap->path, sizeof(u64));
	return add_record(writer, RECORD_MMAP2,
			  mode | (mmap->build_id.size ? MISC_MMAP_BUILD_ID : 0) |
				  (mmap->protection & PROT_EXEC ? 0 : MISC_MMAP_DATA),
			  &body);
}

struct error *writer_add_comm(struct writer *writer, s32 pid, s32 tid, const char *comm)
{
	AUTO_TEXT struct text body = { 0 };

	put_u32(&body, pid);
	put_u32(&body, tid);
	put_padded(&body, comm, sizeof(u64));
	return add_record(writer, RECORD_COMM, 0, &body);
}

struct error *writer_add_lost_samples(struct writer *writer, u64 id, u64 count)
{
	AUTO_TEXT struct text body = { 0 };

	put_u64(&body, count);
	return add_labelled(writer, RECORD_LOST_SAMPLES, 0, &body, (struct label){ id });
}

struct error *writer_add_cgroup(struct writer *writer, u64 id, const char *path)
{
	AUTO_TEXT struct text body = { 0 };

	put_u64(&body, id);
	put_padded(&body, path, sizeof(u64));
	return add_record(writer, RECORD_CGROUP, 0, &body);
}

struct error *writer_add_without_time(struct writer *writer, const struct record *record)
{
	AUTO_TEXT struct text body = { 0 };

	text_bytes(&body, record->body.at,
		   record->body.left - size_of_fields(origin_fields(writer)));
	return add_record(writer, record->type, record->misc, &body);
}

struct error *writer_add_thread_count(struct writer *writer, const struct thread_count *count,
				      u64 time)
{
	const struct events *events = &writer->header->events;
	u64 format = events->all.items[events_find(events, count->id)].attr.read_format;
	AUTO_TEXT struct text body = { 0 };

	assert((format & ~(u64)READ_LOST) == READ_ID);
	put_u32(&body, count->pid);
	put_u32(&body, count->tid);
	put_u64(&body, count->value);
	put_u64(&body, count->id);
	vector_extend(&body, size_of_fields(format & READ_LOST));
	return add_labelled(writer, RECORD_READ, 0, &body, (struct label){ count->id, time });
}

/* The names stay empty, since COMM records give them. */
struct error *writer_add_target_threads(struct writer *writer, const id_vector *tids)
{
	const size_t most = UINT16_MAX / (sizeof(u64) + THREAD_MAP_NAME_SIZE) - 1;

	for (size_t first = 0; first < tids->count; first += most) {
		size_t count = MIN(tids->count - first, most);
		AUTO_TEXT struct text body = { 0 };

		put_u64(&body, count);
		for (size_t i = first; i < first + count; i++) {
			put_u64(&body, tids->items[i]);
			vector_extend(&body, THREAD_MAP_NAME_SIZE);
		}
		TRY(add_record(writer, RECORD_THREAD_MAP, 0, &body));
	}
	return NULL;
}

struct error *writer_finish_round(struct writer *writer)
{
	return add_record(writer, RECORD_FINISHED_ROUND, 0, &(struct text){ 0 });
}

static struct error *append_features(struct writer *writer, u64 *present)
{
	struct text features[FEATURE_COUNT] = { 0 };
	AUTO_TEXT struct text index = { 0 };
	AUTO_TEXT struct text bodies = { 0 };

	*present = features_put(features, writer->header);

	u64 offset = writer->data_offset + writer->data_size +
		     (u64)SECTION_SIZE * __builtin_popcountll(*present);
	array_each (feature, features) {
		if (*present & BIT(feature - features)) {
			put_u64(&index, offset + bodies.count);
			put_u64(&index, feature->count);
			text_bytes(&bodies, feature->items, feature->count);
		}
		text_deinit(feature);
	}
	TRY(append(writer, index.items, index.count));
	return append(writer, bodies.items, bodies.count);
}

static struct error *finish_header(struct writer *writer)
{
	AUTO_TEXT struct text bytes = { 0 };
	u64 features;
	struct error *error = append_features(writer, &features);

	/* Even without its features, the file must say where its records end. */
	put_file_header(&bytes, writer, features);
	if (pwrite(writer->fd, bytes.items, bytes.count, 0) != (ssize_t)bytes.count && !error)
		error = error_from_errno("cannot write %s", writer->path);
	return error;
}

static struct error *finish_pipe(struct writer *writer)
{
	AUTO_TEXT struct text bytes = { 0 };

	features_put_build_ids(&bytes, writer->header);
	return append(writer, bytes.items, bytes.count);
}

struct error *writer_close(struct writer *writer)
{
	text_deinit(&writer->held);
	if (writer->fd < 0)
		return NULL;

	/* After a failed write the file is left as a killed recorder's would be. */
	struct error *error = writer->has_failed	? NULL
			      : writer->header->is_pipe ? finish_pipe(writer)
							: finish_header(writer);

	if (close(writer->fd) != 0 && !error)
		error = error_from_errno("cannot write %s", writer->path);
	writer->fd = -1;
	return error;
}

#include "perfdata/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/date.h"
#include "base/file.h"
#include "base/number.h"
#include "perfdata/archive.h"
#include "perfdata/features.h"
#include "perfdata/sections.h"

#define STANDARD_INPUT "standard input"

/* perf users expect `perch record ./app | perch report` to work. */
static struct error *refuse_contents(const struct reader *reader, const char *why)
{
	return error_create("%s%s", why,
			    string_equals(reader->name, STANDARD_INPUT)
				    ? "; `perch record` writes to a pipe only with -o -, and -i "
				      "names a file to read"
				    : "");
}

static struct error *read_signature(const struct reader *reader, int fd,
				    u8 signature[PIPE_HEADER_SIZE])
{
	for (size_t done = 0; done < PIPE_HEADER_SIZE;) {
		ssize_t got = read(fd, signature + done, PIPE_HEADER_SIZE - done);

		if (got < 0 && errno != EINTR)
			return error_from_errno("cannot read");
		if (got == 0)
			return refuse_contents(reader, done ? "too short to be a perf.data file"
							    : "it is empty");
		done += MAX(got, 0);
	}
	return NULL;
}

static void note_state(struct reader_file *file)
{
	struct stat status = { 0 };

	fstat(file->fd, &status);
	file->size = status.st_size;
	file->modified = status.st_mtim;
}

static struct reader_file *add_file(struct reader *reader, int fd, const char *name)
{
	vector_push(&reader->files, { fd, string_copy(name) });
	note_state(vector_last(&reader->files));
	return vector_last(&reader->files);
}

static bool has_changed(const struct reader *reader, const struct reader_file *file)
{
	/* Only a file that its recorder has finished states the size of its records. */
	bool may_grow = !reader->header.data_size;
	struct stat now;

	if (fstat(file->fd, &now) != 0 || !S_ISREG(now.st_mode))
		return false;
	if ((u64)now.st_size != file->size)
		return (u64)now.st_size < file->size || !may_grow;
	return now.st_mtim.tv_sec != file->modified.tv_sec ||
	       now.st_mtim.tv_nsec != file->modified.tv_nsec;
}

static struct error *check_unchanged(const struct reader *reader, const struct reader_file *file)
{
	return has_changed(reader, file)
		       ? error_create("%s: it changed while it was being read", file->name)
		       : NULL;
}

struct error *reader_check_unchanged(const struct reader *reader)
{
	vector_each (file, &reader->files)
		TRY(check_unchanged(reader, file));
	return NULL;
}

static void start_stream(struct reader *reader, int fd, u64 offset, u64 size, bool seekable)
{
	stream_init(&reader->stream, fd, reader->files.items[reader->current].name, offset, size,
		    seekable, reader->header.big_endian);
	reader->stream.record_counts = reader->consumed;
}

static struct error *read_tracing_payload(struct reader *reader)
{
	AUTO_TEXT struct text payload = { 0 };

	if (reader->stream.payload_size > LARGEST_SECTION)
		return error_create("its tracepoint formats take more than %d MB",
				    LARGEST_SECTION >> 20);
	TRY(stream_read_payload(&reader->stream, &payload));
	feature_read(&reader->header, FEATURE_TRACING_DATA,
		     cursor_over((struct span){ (u8 *)payload.items, payload.count }, false),
		     reader->notices);
	return NULL;
}

/* The copies are for a dump. No recorder writes nearly as much as the limit. */
static void keep_preamble_record(struct reader *reader, const struct run *run, size_t at,
				 size_t size)
{
	enum {
		LARGEST_PREAMBLE = 16 << 20
	};

	reader->preamble_size += size;
	if (reader->preamble_size <= LARGEST_PREAMBLE)
		vector_push(&reader->preamble,
			    { run->place + (run->is_inflated ? 0 : at),
			      arena_copy(&reader->header.arena, run->records.bytes + at, size) });
}

/* Applies the leading perf-generated records of a run to the header, and puts back the rest. */
static struct error *read_preamble_run(struct reader *reader, const struct run *run, bool *more)
{
	for (size_t at = 0; at < run->records.size;) {
		struct record record =
			record_at(run->records.bytes + at, reader->header.big_endian);

		if (record.type < RECORD_FIRST_OF_TOOL || record.type == RECORD_AUXTRACE) {
			stream_unread(&reader->stream, run, run->records.size - at);
			*more = false;
			break;
		}
		keep_preamble_record(reader, run, at, record.size);
		at += record.size;
		reader->consumed[MIN(record.type, RECORD_TYPES - 1)]++;
		if (record.type == RECORD_TRACING_DATA)
			TRY(read_tracing_payload(reader));
		else if (header_wants(record.type))
			TRY(header_add_record(&reader->header, &record, reader->notices));
	}
	return NULL;
}

/* A pipe begins with the records that stand for a file's header. */
static struct error *open_pipe(struct reader *reader, int fd, const struct stat *status)
{
	bool seekable = S_ISREG(status->st_mode);
	u64 offset = seekable ? (u64)lseek(fd, 0, SEEK_CUR) : PIPE_HEADER_SIZE;

	reader->header.is_pipe = true;
	reader->total_size = seekable ? status->st_size : 0;
	start_stream(reader, fd, offset, STREAM_UNTIL_END, seekable);
	reader->stream.hands_out_compressed = true;
	for (bool more = true; more;) {
		struct run run;

		TRY(stream_next(&reader->stream, &run));
		more = run.records.size;
		TRY(read_preamble_run(reader, &run, &more));
	}
	return NULL;
}

static struct error *open_file(struct reader *reader, int fd, u64 size)
{
	struct header *header = &reader->header;

	TRY(sections_read(header, fd, size, reader->notices));
	reader->total_size = size;
	/*
	 * Without a data size, stop at the current end of the file: a recorder that is still
	 * running will append feature sections, which must not be read as records.
	 */
	start_stream(reader, fd, header->data_offset,
		     header->data_size ? header->data_size : size - header->data_offset, true);
	return NULL;
}

/* A file's header points to its end, so a file that comes through a pipe is saved first. */
static struct error *open_piped_file(struct reader *reader, const u8 signature[PIPE_HEADER_SIZE])
{
	AUTO_CLOSE int source = reader->files.items[0].fd;
	int copy = reader->files.items[0].fd = file_create_temporary();

	if (copy < 0 || !file_write(copy, signature, PIPE_HEADER_SIZE) || !file_copy(source, copy))
		return error_from_errno("cannot save it to a temporary file");
	note_state(&reader->files.items[0]);
	return open_file(reader, copy, lseek(copy, 0, SEEK_CUR));
}

static struct error *open_main_file(struct reader *reader, int fd, bool force)
{
	u8 signature[PIPE_HEADER_SIZE];
	struct header *header = &reader->header;
	struct stat status;

	if (fd < 0)
		return error_create("%s", strerror(errno));
	add_file(reader, fd, reader->name);
	if (fstat(fd, &status) != 0)
		return error_from_errno("cannot read");
	if (isatty(fd))
		return error_create("it is a terminal, not a recording");
	if (!force && !file_is_trusted(fd))
		return error_create("it belongs to neither you nor root; -f reads it anyway");
	TRY(read_signature(reader, fd, signature));

	header->modified = status.st_mtime;
	/* Archives and some file systems round dates down to a second. */
	header->written =
		date_of(status.st_mtim) + (status.st_mtim.tv_nsec ? FILE_DATE_LAG : SECOND);
	header->big_endian = load_u64(signature, true) == FILE_MAGIC;
	if (!S_ISREG(status.st_mode) &&
	    tarball_is_recognised((struct span){ signature, PIPE_HEADER_SIZE }))
		return error_create("an archive must be a file, or be piped to -i -");
	if (memcmp(signature, "BZh", strlen("BZh")) == 0)
		return error_create("perch does not read bzip2; if `perf archive` made it, unpack "
				    "it with `tar xf` into ~/.debug, and give -i the recording");
	if (load_u64(signature, header->big_endian) != FILE_MAGIC)
		return refuse_contents(
			reader, memcmp(signature, "PERFFILE", 8) == 0
					? "it is in the format of perf 2.6, which is not supported"
					: "not a perf.data file");
	if (load_u64(signature + 8, header->big_endian) == PIPE_HEADER_SIZE)
		return open_pipe(reader, fd, &status);
	return S_ISREG(status.st_mode) ? open_file(reader, fd, status.st_size)
				       : open_piped_file(reader, signature);
}

static bool parse_part(const char *name, u64 *number)
{
	return string_starts(name, "data.") &&
	       parse_unsigned(name + strlen("data."), UINT32_MAX, number);
}

static int is_part(const struct dirent *entry)
{
	u64 number;

	return parse_part(entry->d_name, &number);
}

static struct error *add_part(struct reader *reader, int fd, const char *path)
{
	if (fd < 0)
		return error_from_errno("%s", path_base(path));

	struct reader_file *file = add_file(reader, fd, path);
	parse_part(path_base(path), &file->part);
	reader->has_rounds = false;
	reader->total_size += file->size;
	return NULL;
}

static struct error *open_part(struct reader *reader, const char *directory, const char *name)
{
	AUTO_FREE char *path = string_format("%s/%s", directory, name);

	return add_part(reader, file_open_regular(path), path);
}

/*
 * The header is in "data", and the samples of `perf record --threads` in data.0, data.1 and so on.
 */
static struct error *open_directory(struct reader *reader, const char *path, bool force)
{
	AUTO_FREE char *main_path = string_format("%s/data", path);
	AUTO_FREE struct dirent **entries = NULL;
	struct error *error = NULL;
	int fd = file_open_regular(main_path);

	if (fd < 0 && errno == ENOENT)
		return error_create("it is a directory with no recording in it");
	reader->is_directory = true;
	TRY(open_main_file(reader, fd, force));

	int count = scandir(path, &entries, is_part, versionsort);
	if (count < 0)
		return error_from_errno("cannot list it");
	for (int i = 0; i < count; i++) {
		error = error ? error : open_part(reader, path, entries[i]->d_name);
		free(entries[i]);
	}
	return error;
}

static int compare_parts(const void *a, const void *b, void *context)
{
	return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static struct error *open_archived(struct reader *reader, const struct tarball *archive)
{
	const char *main_name = ARCHIVED_RECORDING "/data";
	string_vector names = { 0 };
	struct error *error = NULL;
	u64 number;

	if (tarball_has(archive, ARCHIVED_RECORDING))
		return open_main_file(reader, tarball_open_member(archive, ARCHIVED_RECORDING),
				      true);
	if (!tarball_has(archive, main_name))
		return error_create("it is an archive with no " ARCHIVED_RECORDING " in it");
	reader->is_directory = true;
	TRY(open_main_file(reader, tarball_open_member(archive, main_name), true));
	tarball_list(archive, main_name, &names);
	vector_sort(&names, compare_parts, NULL);
	vector_each (name, &names) {
		AUTO_FREE char *path = string_format("%s/%s", reader->name, *name);

		if (!error && parse_part(*name + strlen(ARCHIVED_RECORDING "/"), &number))
			error = add_part(reader, tarball_open_member(archive, *name), path);
	}
	vector_deinit(&names);
	return error;
}

static struct error *open_any(struct reader *reader, const char *path,
			      const struct tarball *archive, bool force)
{
	struct stat status;

	if (archive)
		TRY(open_archived(reader, archive));
	else if (string_equals(path, "-"))
		TRY(open_main_file(reader, fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), true));
	else if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
		TRY(open_directory(reader, path, force));
	else
		TRY(open_main_file(reader, open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY), force));

	if (!reader->header.events.all.count)
		return error_create("it describes no events");
	if (header_has(&reader->header, FEATURE_DIR_FORMAT) && reader->files.count == 1)
		notices_add(
			reader->notices,
			(struct notice){ NOTICE_DAMAGED,
					 .cure = "give -i the directory with all its data.N files",
					 .names_source = true },
			"%s is only the header of a recording", reader->name);
	header_name_events(&reader->header);
	return NULL;
}

static struct error *start(struct reader *reader, const char *path, const struct tarball *archive,
			   bool force, struct notices *notices)
{
	*reader = (struct reader){
		.name = string_copy(string_equals(path, "-") ? STANDARD_INPUT : path),
		.has_rounds = true,
		.notices = notices,
	};
	return error_within(open_any(reader, path, archive, force), "%s", reader->name);
}

struct error *reader_open(struct reader *reader, const char *path, bool force,
			  struct notices *notices)
{
	return start(reader, path, NULL, force, notices);
}

struct error *reader_open_archived(struct reader *reader, const struct tarball *archive,
				   struct notices *notices)
{
	return start(reader, tarball_name(archive), archive, true, notices);
}

static void report_damage(struct reader *reader)
{
	notices_add(reader->notices, (struct notice){ NOTICE_DAMAGED, .names_source = true },
		    "%s is incomplete: %s; the records before byte %" PRIu64 " were recovered",
		    reader->files.items[reader->current].name, reader->stream.damage,
		    reader->stream.damage_offset);
}

/*
 * Adds a notice if data.N files are missing. The recorder writes one for each ring buffer, even an
 * empty one, numbered from 0. The main file gives the number of ring buffers, so call this after it
 * has been read.
 */
static void report_missing_parts(struct reader *reader)
{
	const struct reader_file *parts = reader->files.items + 1;
	u64 present = reader->files.count - 1, first_missing = 0;
	u64 expected = MAX(reader->header.ring_count, parts[present - 1].part + 1);

	if (expected <= present)
		return;
	while (first_missing < present && parts[first_missing].part == first_missing)
		first_missing++;
	notices_add(reader->notices,
		    (struct notice){ NOTICE_DAMAGED,
				     .cure = "copy the directory with all its data.N files",
				     .percent = percent_of(expected - present, expected),
				     .names_source = true },
		    "%s is incomplete: it lacks %" PRIu64 " of its %" PRIu64
		    " parts (%.1f%%), %sdata.%" PRIu64 ", and so the samples of some CPUs",
		    reader->name, expected - present, expected,
		    percent_of(expected - present, expected),
		    expected - present > 1 ? "the first being " : "", first_missing);
}

struct error *reader_next(struct reader *reader, struct run *run)
{
	for (;;) {
		reader->stream.hands_out_compressed = reader->hands_out_compressed;
		TRY(error_within(stream_next(&reader->stream, run), "%s", reader->name));
		if (run->records.size)
			return NULL;
		TRY(check_unchanged(reader, &reader->files.items[reader->current]));
		if (reader->stream.damage)
			report_damage(reader);
		if (reader->current + 1 == reader->files.count)
			return reader_check_unchanged(reader);
		if (!reader->current)
			report_missing_parts(reader);

		reader->size_of_finished += reader->stream.offset;
		reader->current++;
		stream_deinit(&reader->stream);
		start_stream(reader, reader_fd(reader), 0, STREAM_UNTIL_END, true);
	}
}

struct error *reader_go_on(struct reader *reader, int fd, u64 offset, u64 size)
{
	if (dup3(fd, reader_fd(reader), O_CLOEXEC) < 0)
		return error_from_errno("%s", reader->name);
	note_state(&reader->files.items[reader->current]);
	stream_deinit(&reader->stream);
	start_stream(reader, reader_fd(reader), offset, size, true);
	return NULL;
}

void reader_close(struct reader *reader)
{
	stream_deinit(&reader->stream);
	header_deinit(&reader->header);
	vector_each (file, &reader->files) {
		file_close_at(&file->fd);
		free(file->name);
	}
	vector_deinit(&reader->files);
	vector_deinit(&reader->preamble);
	free(reader->name);
}

#include "tar/tarball_writer.h"

#include <fnmatch.h>
#include <zstd.h>

#include "base/file.h"
#include "tar/libarchive.h"
#include "tar/tarball.h"

enum {
	BLOCK_SIZE = 128 << 10,
	MOST_THREADS = 8,
	LARGEST_HEADERS = 12 << 10 /* of an entry with the longest name and target */
};

struct tarball_writer {
	int fd;
	struct tar_options options;
	struct libarchive library;
	struct archive *archive;
	ZSTD_CCtx *zstd;       /* libarchive 3.6 would leave out the checksum that shows damage */
	struct error *failure; /* after which nothing more is written */
	u64 plain_size, size;
	u8 block[BLOCK_SIZE];
};

struct error *tar_compression_of(const char *path, enum tar_compression *compression)
{
	static const struct {
		const char *pattern;
		enum tar_compression compression;
	} endings[] = {
		{ "*.gz", TAR_GZIP }, { "*.tgz", TAR_GZIP },  { "*.xz", TAR_XZ },
		{ "*.txz", TAR_XZ },  { "*.tar", TAR_PLAIN },
	};
	static const char *const refused[] = { "*.bz2", "*.tbz", "*.tbz2", "*.lz4", "*.zip" };

	*compression = TAR_ZSTD;
	array_each (ending, endings) {
		if (fnmatch(ending->pattern, path, FNM_CASEFOLD) == 0)
			*compression = ending->compression;
	}
	array_each (pattern, refused) {
		if (fnmatch(*pattern, path, FNM_CASEFOLD) == 0)
			return error_create("%s: perch does not write that format; end the name "
					    "with .tar.zst, .tar.gz, .tar.xz or .tar",
					    path);
	}
	return NULL;
}

static struct error *put(struct tarball_writer *writer, const void *bytes, size_t size)
{
	writer->size += size;
	return file_write(writer->fd, bytes, size) ? NULL : error_from_errno("cannot write");
}

static struct error *compress(struct tarball_writer *writer, struct span plain,
			      ZSTD_EndDirective directive)
{
	ZSTD_inBuffer input = { plain.bytes, plain.size };
	size_t pending;

	do {
		ZSTD_outBuffer output = { writer->block, BLOCK_SIZE };

		pending = ZSTD_compressStream2(writer->zstd, &output, &input, directive);
		if (ZSTD_isError(pending))
			return error_create("cannot compress: %s", ZSTD_getErrorName(pending));
		TRY(put(writer, writer->block, output.pos));
	} while (directive == ZSTD_e_end ? pending : input.pos < input.size);
	return NULL;
}

static la_ssize_t receive(struct archive *archive, void *data, const void *bytes, size_t size)
{
	struct tarball_writer *writer = data;

	if (!writer->failure)
		writer->failure = writer->zstd ? compress(writer, (struct span){ bytes, size },
							  ZSTD_e_continue)
					       : put(writer, bytes, size);
	return (la_ssize_t)size;
}

/* The library is never told of a failure to write, so that it always gets to free its memory. */
static struct error *check(const struct tarball_writer *writer, bool has_succeeded)
{
	if (writer->failure)
		return error_create("%s", writer->failure->message);
	return has_succeeded ? NULL
			     : error_create("cannot write: %s",
					    writer->library.error_string(writer->archive) ?: "");
}

static void start_zstd(struct tarball_writer *writer)
{
	writer->zstd = ZSTD_createCCtx();
	if (!writer->zstd)
		memory_exhausted(NULL);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, true);
	ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_nbWorkers,
			       (int)MIN(writer->options.threads, MOST_THREADS));
}

struct error *tarball_writer_open(struct tarball_writer **result, int fd,
				  const struct tar_options *options)
{
	static const int filters[] = { [TAR_ZSTD] = ARCHIVE_FILTER_NONE,
				       [TAR_GZIP] = ARCHIVE_FILTER_GZIP,
				       [TAR_XZ] = ARCHIVE_FILTER_XZ,
				       [TAR_PLAIN] = ARCHIVE_FILTER_NONE };
	struct tarball_writer *writer = *result = NEW(struct tarball_writer);
	const struct libarchive *library = &writer->library;

	writer->fd = fd;
	writer->options = *options;
	TRY(libarchive_load(&writer->library));
	writer->archive = library->write_new();
	if (!writer->archive)
		memory_exhausted(NULL);
	if (options->compression == TAR_ZSTD)
		start_zstd(writer);
	/* GNU's format takes names of any length and encoding, and files of any size. */
	library->write_set_format_gnutar(writer->archive);
	library->write_set_bytes_in_last_block(writer->archive, 1);
	TRY(check(writer, library->write_add_filter(writer->archive,
						    filters[options->compression]) == ARCHIVE_OK));
	return check(writer, library->write_open(writer->archive, writer, NULL, receive, NULL) ==
				     ARCHIVE_OK);
}

struct error *tarball_writer_add(struct tarball_writer *writer, const struct tar_entry *entry)
{
	const struct libarchive *library = &writer->library;
	struct archive_entry *header = library->entry_new();
	mode_t permissions = writer->options.is_private ? 0600 : 0644;

	assert(tarball_name_is_plain(entry->name));
	if (!header)
		memory_exhausted(NULL);
	library->entry_copy_pathname(header, entry->name);
	library->entry_set_mode(header, entry->link ? AE_IFLNK | 0777 : AE_IFREG | permissions);
	library->entry_set_mtime(header, entry->modified, 0);
	library->entry_set_size(header, (la_int64_t)entry->size);
	if (entry->link)
		library->entry_copy_symlink(header, entry->link);
	if (entry->hard_link)
		library->entry_copy_hardlink(header, entry->hard_link);

	int status = library->write_header(writer->archive, header);
	library->entry_free(header);
	writer->plain_size += LARGEST_HEADERS + entry->size;
	return check(writer, status == ARCHIVE_OK);
}

struct error *tarball_writer_append(struct tarball_writer *writer, struct span contents)
{
	for (size_t done = 0; done < contents.size;) {
		la_ssize_t taken =
			writer->library.write_data(writer->archive, contents.bytes + done,
						   MIN(contents.size - done, BLOCK_SIZE));

		TRY(check(writer, taken > 0));
		done += taken;
	}
	return NULL;
}

/* Copies of stacks can shrink so much that they look like a bomb. zstd skips a frame of padding. */
static struct error *pad_to_limit(struct tarball_writer *writer)
{
	const u32 header[] = { htole32(ZSTD_MAGIC_SKIPPABLE_START), htole32(BLOCK_SIZE) };

	memset(writer->block, 0, BLOCK_SIZE);
	while (tarball_size_limit(writer->size) < writer->plain_size) {
		if (!writer->zstd)
			return error_create("it shrinks past the limit up to which archives are "
					    "read; end its name with .tar.zst");
		TRY(put(writer, header, sizeof(header)));
		TRY(put(writer, writer->block, BLOCK_SIZE));
	}
	return NULL;
}

static struct error *finish(struct tarball_writer *writer)
{
	TRY(check(writer, writer->library.write_close(writer->archive) == ARCHIVE_OK));
	if (writer->zstd)
		TRY(compress(writer, (struct span){ 0 }, ZSTD_e_end));
	return pad_to_limit(writer);
}

struct error *tarball_writer_close(struct tarball_writer *writer, struct error *outcome, u64 *size)
{
	struct error *error = outcome ?: finish(writer);

	writer->failure = error = error_first(error, writer->failure);
	if (writer->archive)
		writer->library.write_free(writer->archive);
	ZSTD_freeCCtx(writer->zstd);
	*size = writer->size;
	free(writer);
	return error;
}

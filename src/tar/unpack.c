/* The one pass over a tar file, which puts its contents into nameless files. */
#include <elf.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/file.h"
#include "tar/libarchive.h"
#include "tar/members.h"
#include "tar/plain_reader.h"

enum {
	MOST_MEMBERS = 1000000,
	LARGE_MEMBER = 1 << 20,
	MOST_FILES = 64,
	ALIGNMENT = 16 /* of the members that share a file, which are read in place */
};

struct unpacking {
	struct tarball *tarball;
	struct libarchive library;
	struct archive *archive;
	struct plain_reader *reader;
	struct error *failure; /* of the callback, which explains the library's own */
	u64 limit;
	u64 stream_size, contents_size; /* a sparse member is larger than its part of the stream */
};

static struct error *too_large(const struct unpacking *unpacking)
{
	return error_create("the archive unpacks to more than %" PRIu64
			    " MB, which is the limit for its size",
			    unpacking->limit >> 20);
}

static struct error *next_block(struct unpacking *unpacking, struct span *block)
{
	TRY(plain_reader_next(unpacking->reader, block));
	unpacking->stream_size += block->size;
	return unpacking->stream_size > unpacking->limit ? too_large(unpacking) : NULL;
}

static la_ssize_t supply(struct archive *archive, void *data, const void **bytes)
{
	struct unpacking *unpacking = data;
	struct span block = { 0 };

	unpacking->failure = unpacking->failure ?: next_block(unpacking, &block);
	*bytes = block.bytes;
	return unpacking->failure ? ARCHIVE_FATAL : (la_ssize_t)block.size;
}

static struct error *damage(const struct unpacking *unpacking)
{
	return error_create("the archive is damaged: %s",
			    unpacking->library.error_string(unpacking->archive)
				    ?: "it is cut short");
}

/*
 * Returns the plain name for a path that starts in the folder of the member `from`, or NULL if it
 * may lead outside. A ".." after another part could undo a link and not a folder, so it is refused.
 */
static const char *plain_name(struct arena *arena, const char *from, const char *path)
{
	AUTO_FREE char *parts = string_copy(path);
	AUTO_TEXT struct text name = { 0 };
	bool has_descended = false;

	if (path[0] == '/')
		return NULL;
	text_bytes(&name, from, path_base(from) - from);
	for (char *rest = parts, *part; (part = strsep(&rest, "/"));) {
		if (string_equals(part, "..")) {
			if (has_descended || !name.count)
				return NULL;
			for (name.count--; name.count && name.items[name.count - 1] != '/';)
				name.count--;
		} else if (*part && !string_equals(part, ".")) {
			text_add(&name, part);
			text_char(&name, '/');
			has_descended = true;
		}
	}
	return arena_copy(arena, name.items, name.count - (name.count > 0));
}

static struct error *add_file(struct tarball *tarball)
{
	int fd = file_create_temporary();

	if (fd < 0)
		return error_from_errno("cannot create a temporary file in $TMPDIR");
	vector_push(&tarball->files, fd);
	return NULL;
}

/* ELF files are read in place, and the archives of a diff may have thousands between them. */
static struct error *choose_file(struct tarball *tarball, struct member *member, struct span start)
{
	bool is_elf = start.size >= SELFMAG && memcmp(start.bytes, ELFMAG, SELFMAG) == 0;

	if (member->size >= LARGE_MEMBER && !is_elf && tarball->files.count < MOST_FILES) {
		TRY(add_file(tarball));
		member->fd = *vector_last(&tarball->files);
		return NULL;
	}
	member->offset = round_up(tarball->shared.size, ALIGNMENT);
	tarball->shared.size = member->offset + member->size;
	return lseek(member->fd, (off_t)member->offset, SEEK_SET) < 0
		       ? error_from_errno("cannot unpack it to a temporary file in $TMPDIR")
		       : NULL;
}

static struct error *save_contents(struct unpacking *unpacking, struct member *member)
{
	u8 block[1 << 16];

	unpacking->contents_size = saturating_add(unpacking->contents_size, member->size);
	if (unpacking->contents_size > unpacking->limit)
		return too_large(unpacking);
	member->fd = unpacking->tarball->files.items[0];
	for (u64 left = member->size; left;) {
		la_ssize_t got = unpacking->library.read_data(unpacking->archive, block,
							      MIN(left, sizeof(block)));

		if (got <= 0)
			return damage(unpacking);
		if (left == member->size)
			TRY(choose_file(unpacking->tarball, member, (struct span){ block, got }));
		if (!file_write(member->fd, block, got))
			return error_from_errno("cannot unpack it to a temporary file in $TMPDIR");
		left -= got;
	}
	file_set_modified(member->fd, member->modified);
	return NULL;
}

static struct error *read_link(struct arena *arena, struct member *member, enum member_kind kind,
			       const char *target)
{
	member->kind = kind;
	member->target = plain_name(arena, kind == MEMBER_LINK ? member->name : "", target);
	return member->target ? NULL
			      : error_create("the link %s leads outside the archive, to %s",
					     member->name, target);
}

static struct error *read_member(struct unpacking *unpacking, struct archive_entry *entry,
				 struct member *member)
{
	const struct libarchive *library = &unpacking->library;
	struct arena *arena = &unpacking->tarball->arena;
	const char *path = library->entry_pathname(entry) ?: "";
	const char *link = library->entry_symlink(entry) ?: "";
	const char *hard_link = library->entry_hardlink(entry);

	if (MAX(strlen(path), strlen(hard_link ?: link)) >= PATH_MAX)
		return error_create("the archive has a path of more than %d bytes", PATH_MAX - 1);
	*member = (struct member){ plain_name(arena, "", path),
				   .size = MAX(library->entry_size(entry), 0),
				   .modified = library->entry_mtime(entry) };
	if (!member->name)
		return error_create("the path %s leads outside the archive", path);
	if (hard_link)
		return read_link(arena, member, MEMBER_HARD_LINK, hard_link);
	switch (library->entry_filetype(entry)) {
	case AE_IFREG:
		return save_contents(unpacking, member);
	case AE_IFLNK:
		return read_link(arena, member, MEMBER_LINK, link);
	case AE_IFDIR:
		member->kind = MEMBER_FOLDER;
		return NULL;
	default:
		return error_create("the archive has a device or a pipe in it, %s", path);
	}
}

static struct error *read_members(struct unpacking *unpacking)
{
	const struct libarchive *library = &unpacking->library;
	struct tarball *tarball = unpacking->tarball;
	struct archive_entry *entry;

	library->read_support_format_tar(unpacking->archive);
	if (library->read_open(unpacking->archive, unpacking, NULL, supply, NULL) != ARCHIVE_OK)
		return error_create("it is not a tar archive; a recording that was compressed as "
				    "a whole must be decompressed first");
	TRY(add_file(tarball));
	/* A name that is not in the locale's encoding gives a warning, and keeps its bytes. */
	for (int status;
	     (status = library->read_next_header(unpacking->archive, &entry)) != ARCHIVE_EOF;) {
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			return damage(unpacking);
		if (tarball->members.count == MOST_MEMBERS)
			return error_create("the archive has more than %d members", MOST_MEMBERS);
		TRY(read_member(unpacking, entry, vector_extend(&tarball->members, 1)));
	}
	/* The checksum comes after the end of the tar data. */
	for (struct span block = { .size = 1 }; block.size;)
		TRY(next_block(unpacking, &block));
	return NULL;
}

struct error *tarball_unpack(struct tarball *tarball, int fd)
{
	struct unpacking unpacking = { tarball };
	struct stat status;

	if (fstat(fd, &status) != 0)
		return error_from_errno("cannot read");
	TRY(libarchive_load(&unpacking.library));
	unpacking.limit = tarball_size_limit(status.st_size);
	unpacking.archive = unpacking.library.read_new();
	if (!unpacking.archive)
		memory_exhausted(NULL);
	unpacking.reader = plain_reader_create(fd);

	struct error *error = read_members(&unpacking);
	unpacking.library.read_free(unpacking.archive);
	plain_reader_destroy(unpacking.reader);
	return error_first(unpacking.failure, error);
}

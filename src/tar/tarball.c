#include "tar/tarball.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>

#include "base/decompressor.h"
#include "base/file.h"
#include "tar/members.h"
#include "tar/plain_reader.h"

#define TAR_MAGIC "ustar"

enum {
	TAR_MAGIC_OFFSET = 257,
	SIZE_ALLOWANCE = 256 << 20,
	LARGEST_RATIO = 256,
	MOST_LINKS_IN_A_ROW = 8
};

static bool has_tar_magic(struct span start)
{
	return start.size >= TAR_MAGIC_OFFSET + strlen(TAR_MAGIC) &&
	       memcmp(start.bytes + TAR_MAGIC_OFFSET, TAR_MAGIC, strlen(TAR_MAGIC)) == 0;
}

bool tarball_is_recognised(struct span start)
{
	return codec_of(start) || has_tar_magic(start);
}

bool file_is_tarball(int fd)
{
	struct plain_reader *reader = plain_reader_create(fd);
	struct span start;
	struct error *error = plain_reader_next(reader, &start);
	bool is_tarball = !error && has_tar_magic(start);

	error_destroy(error);
	plain_reader_destroy(reader);
	return is_tarball;
}

u64 tarball_size_limit(u64 packed_size)
{
	return SIZE_ALLOWANCE + MIN(packed_size, INT64_MAX / LARGEST_RATIO) * LARGEST_RATIO;
}

bool tarball_name_is_plain(const char *name)
{
	AUTO_FREE char *framed = string_format("/%s/", name);

	return strlen(name) < PATH_MAX && !strstr(framed, "//") && !strstr(framed, "/./") &&
	       !strstr(framed, "/../");
}

static int rank_of(char byte)
{
	return byte == '/' ? 1 : byte ? (u8)byte + 1 : 0;
}

/* In this order, whatever lies beneath a name comes directly after it. */
static int compare_names(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return COMPARE(rank_of(*a), rank_of(*b));
}

static int compare_members(const void *a, const void *b, void *context)
{
	return compare_names(((const struct member *)a)->name, ((const struct member *)b)->name);
}

/* Returns the member of this name, or the link that the name passes through, if any. */
static const struct member *member_along(const struct tarball *tarball, const char *name)
{
	size_t after = vector_partition_point(&tarball->members, member,
					      compare_names(member->name, name) <= 0);
	const struct member *member = after ? &tarball->members.items[after - 1] : NULL;

	return member && path_is_within(name, member->name) ? member : NULL;
}

static struct error *join_hard_link(const struct tarball *tarball, struct member *link)
{
	const struct member *file = member_along(tarball, link->target);
	const char *name = link->name;

	if (!file || file->kind != MEMBER_FILE || !string_equals(file->name, link->target))
		return error_create("the archive is damaged: %s is a link to %s, which it lacks",
				    name, link->target);
	*link = *file;
	link->name = name;
	return NULL;
}

/* Each link has been checked on the assumption that it lies in real folders. */
static struct error *index_members(struct tarball *tarball)
{
	vector_sort(&tarball->members, compare_members, NULL);
	for (size_t i = 1; i < tarball->members.count; i++) {
		const struct member *member = &tarball->members.items[i], *before = member - 1;

		if (string_equals(member->name, before->name) &&
		    (member->kind != MEMBER_FOLDER || before->kind != MEMBER_FOLDER))
			return error_create("the archive has %s twice", member->name);
		if (before->kind == MEMBER_LINK && path_is_within(member->name, before->name))
			return error_create("the path %s passes through a link, and so may lead "
					    "outside the archive",
					    member->name);
	}
	vector_each (member, &tarball->members) {
		if (member->kind == MEMBER_HARD_LINK)
			TRY(join_hard_link(tarball, member));
	}
	return NULL;
}

static struct error *map_shared_file(struct tarball *tarball)
{
	size_t size = tarball->shared.size;
	void *bytes =
		size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, tarball->files.items[0], 0) : NULL;

	if (bytes == MAP_FAILED)
		return error_from_errno("cannot map its contents");
	tarball->shared.bytes = bytes;
	return NULL;
}

struct error *tarball_open(int fd, const char *name, struct tarball **result)
{
	struct tarball *tarball = NEW(struct tarball);
	struct error *error = tarball_unpack(tarball, fd) ?: index_members(tarball) ?: map_shared_file(tarball);

	tarball->name = arena_string(&tarball->arena, name);
	if (!error) {
		*result = tarball;
		return NULL;
	}
	tarball_close(tarball);
	string_make_printable(error->message); /* a member's name may have line breaks */
	return error;
}

void tarball_close(struct tarball *tarball)
{
	if (!tarball)
		return;
	if (tarball->shared.bytes)
		munmap((void *)tarball->shared.bytes, tarball->shared.size);
	vector_each (fd, &tarball->files)
		close(*fd);
	vector_deinit(&tarball->files);
	vector_deinit(&tarball->members);
	arena_deinit(&tarball->arena);
	free(tarball);
}

const char *tarball_name(const struct tarball *tarball)
{
	return tarball->name;
}

static const struct member *find_file(const struct tarball *tarball, const char *name,
				      unsigned links_left)
{
	const struct member *member = member_along(tarball, name);

	if (!member)
		return NULL;

	const char *rest = name + strlen(member->name);
	if (member->kind != MEMBER_LINK || !links_left)
		return member->kind == MEMBER_FILE && !*rest ? member : NULL;

	AUTO_FREE char *moved = string_format("%s%s", member->target, rest);
	return find_file(tarball, moved + (moved[0] == '/'), links_left - 1);
}

bool tarball_has(const struct tarball *tarball, const char *name)
{
	return find_file(tarball, name, MOST_LINKS_IN_A_ROW);
}

static struct span shared_bytes(const struct tarball *tarball, const struct member *member)
{
	return member && member->size && member->fd == tarball->files.items[0]
		       ? (struct span){ tarball->shared.bytes + member->offset, member->size }
		       : (struct span){ 0 };
}

struct span tarball_member_in_memory(const struct tarball *tarball, const char *name)
{
	return shared_bytes(tarball, find_file(tarball, name, MOST_LINKS_IN_A_ROW));
}

s64 tarball_member_modified(const struct tarball *tarball, const char *name)
{
	const struct member *member = find_file(tarball, name, MOST_LINKS_IN_A_ROW);

	return member ? member->modified : 0;
}

static int copy_out(const struct tarball *tarball, const struct member *member)
{
	struct span bytes = shared_bytes(tarball, member);
	int copy = file_create_temporary();

	if (copy < 0 ||
	    (file_write(copy, bytes.bytes, bytes.size) && lseek(copy, 0, SEEK_SET) == 0 &&
	     file_set_modified(copy, member->modified)))
		return copy;
	close(copy);
	return -1;
}

int tarball_open_member(const struct tarball *tarball, const char *name)
{
	const struct member *member = find_file(tarball, name, MOST_LINKS_IN_A_ROW);

	if (!member) {
		errno = ENOENT;
		return -1;
	}
	if (member->fd == tarball->files.items[0])
		return copy_out(tarball, member);

	AUTO_FREE char *path = file_descriptor_path(member->fd);
	return open(path, O_RDONLY | O_CLOEXEC);
}

void tarball_list(const struct tarball *tarball, const char *start, string_vector *names)
{
	vector_each (member, &tarball->members) {
		if (string_starts(member->name, start))
			vector_push(names, member->name);
	}
}

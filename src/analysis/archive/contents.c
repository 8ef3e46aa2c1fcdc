#include "analysis/archive/contents.h"

#include <fts.h>

#include "analysis/archive/packer.h"
#include "perfdata/archive.h"
#include "session/sample_access.h"

enum {
	BLOCK_SIZE = 1 << 20
};

struct profile_needs archive_needs(const struct header *header)
{
	u64 sample_types = events_sample_types(&header->events);

	return (struct profile_needs){
		{ .merges_threads = true,
		  .ignores_switches = true,
		  .facets = sample_types & SAMPLE_BRANCH_STACK ? FACET_BRANCHES : 0,
		  .most_frames = sample_types & SAMPLE_CALLCHAIN ? MOST_FRAMES : 0 },
		DETAIL_SYMBOL
	};
}

/* Data addresses, branches and the samples from which waits are made lead to further objects. */
static bool needs_all_objects(const struct header *header)
{
	return events_sample_types(&header->events) & (SAMPLE_ADDR | SAMPLE_BRANCH_STACK) ||
	       addresses_come_from(header, ADDRESSES_DERIVED) ||
	       events_with_role(&header->events, ROLE_INGREDIENT) != NO_ID;
}

static bool is_needed(const struct packer *packer, u32 id)
{
	const struct session *session = packer->session;
	const struct object *object = session_object(session, id);

	if (packer->is_sampled[id] || needs_all_objects(session_header(session)) ||
	    object->kind == OBJECT_JIT_DUMP)
		return true;
	/* The fields of tracepoints are printed with the kernel's names. */
	return object_is_in_kernel(object) && session_header(session)->tracing;
}

static void pack_objects(struct packer *packer)
{
	const struct profile *profile = packer->profile;
	id_vector in_kernel = { 0 };

	for (u32 location = 0; location < profile_location_count(profile); location++) {
		if (profile->sites[location].object)
			packer->is_sampled[profile->sites[location].location.object] = true;
	}
	for (u32 id = 0; id < packer->session->images.count; id++) {
		const struct object *object = session_object(packer->session, id);
		bool is_of_kernel = object->kind == OBJECT_KERNEL || object->kind == OBJECT_MODULE;

		if (!is_needed(packer, id))
			continue;
		if (object_is_jit(object))
			pack_jit_file(packer, id);
		else if (is_of_kernel || object->kind == OBJECT_FILE || object->kind == OBJECT_VDSO)
			pack_elf_files(packer, id);
		if (is_of_kernel)
			vector_push(&in_kernel, id);
	}
	if (in_kernel.count)
		pack_boot_files(packer, &in_kernel);
	vector_deinit(&in_kernel);
}

/* The files of a directory are packed as they are, so a link there could bring in any file. */
static struct error *refuse_links(const char *directory)
{
	char *roots[] = { (char *)directory, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	struct error *error = NULL;

	if (!walk)
		return error_from_errno("%s", directory);
	for (const FTSENT *entry; !error && (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE ||
		    entry->fts_info == FTS_DNR)
			error = error_create("%s %s; a recording is packed only with its own files",
					     entry->fts_path,
					     entry->fts_info == FTS_DNR ? "cannot be listed"
									: "is a symbolic link");
	}
	fts_close(walk);
	return error;
}

/* The header goes last, so that even a plain tar file cannot be cut short unnoticed. */
static void pack_recording(struct archive_contents *contents, const struct reader *reader)
{
	for (size_t i = 1; i <= reader->files.count; i++) {
		const struct reader_file *file = &reader->files.items[i % reader->files.count];
		const char *name =
			!reader->is_directory ? ARCHIVED_RECORDING
			: file == reader->files.items
				? ARCHIVED_RECORDING "/data"
				: arena_format(&contents->arena, ARCHIVED_RECORDING "/%s",
					       path_base(file->name));

		vector_push(&contents->files, { { name, file->modified.tv_sec, file->size },
						"recording",
						file->name,
						.fd = file->fd });
	}
}

struct error *archive_contents_init(struct archive_contents *contents,
				    const struct profile *profile, struct source_files *sources,
				    const struct archive_options *options)
{
	const struct session *session = profile->session;

	*contents = (struct archive_contents){ 0 };
	if (!session->reader.stream.seekable)
		return error_create("%s can be read only once; save it to a file first",
				    session->reader.name);
	if (session->reader.is_directory && !session->search.archive)
		TRY(refuse_links(session->options.path));

	struct packer packer = {
		contents,
		profile,
		session,
		*options,
		{ realpath(".", NULL), realpath(session->options.path, NULL) },
		session->search.cache ? realpath(session->search.cache, NULL) : NULL,
		NEW_ARRAY(bool, session->images.count),
	};
	pack_objects(&packer);
	if (options->has_sources)
		pack_sources(&packer, sources);
	pack_recording(contents, &session->reader);
	array_each (path, packer.visited)
		free(*path);
	free(packer.cache);
	free(packer.is_sampled);
	interner_deinit(&packer.names);
	dict_deinit(&packer.copies);
	dict_deinit(&packer.builds);
	return NULL;
}

void archive_contents_deinit(struct archive_contents *contents)
{
	vector_deinit(&contents->files);
	vector_deinit(&contents->omitted);
	arena_deinit(&contents->arena);
}

static struct error *write_file(const struct packed_file *file, struct tarball_writer *writer,
				struct progress *progress)
{
	AUTO_FREE u8 *block = file->bytes ? NULL : memory_resize(NULL, BLOCK_SIZE, 1);

	TRY(tarball_writer_add(writer, &file->entry));
	for (u64 done = 0; done < file->entry.size; done += BLOCK_SIZE) {
		size_t size = MIN(file->entry.size - done, BLOCK_SIZE);

		if (!file->bytes && !file_read_at(file->fd, block, size, done))
			return error_from_errno("cannot read %s", file->subject);
		TRY(tarball_writer_append(writer,
					  (struct span){ block ?: file->bytes + done, size }));
		progress->done += size;
	}
	return NULL;
}

struct error *archive_contents_write(const struct archive_contents *contents,
				     struct tarball_writer *writer, struct progress *progress)
{
	u64 total = 0;

	vector_each (file, &contents->files)
		total += file->entry.size;
	progress_begin(progress, "packing", total);
	vector_each (file, &contents->files)
		TRY(write_file(file, writer, progress));
	return NULL;
}

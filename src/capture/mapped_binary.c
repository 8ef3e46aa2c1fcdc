#include "capture/mapped_binary.h"

#include "base/date.h"
#include "base/file.h"
#include "base/mapped_file.h"
#include "binary/elf/elf_summary.h"
#include "binary/find/kept_files.h"
#include "binary/find/process_files.h"
#include "binary/symbols/symbol_lists.h"
#include "capture/build_cache.h"

enum {
	MOST_ANCESTORS = 8
};

/* Returns whether the open file has been written to since `status` was taken. */
static bool has_changed(const struct mapped_binary *binary)
{
	struct stat now;

	return fstat(binary->file.fd, &now) == 0 &&
	       (now.st_size != binary->status.st_size ||
		date_of(now.st_mtim) != date_of(binary->status.st_mtim));
}

/* A process that is gone already may have left a parent in the same container. */
static void open_mapped(struct mapped_binary *binary, const struct recorded_processes *processes)
{
	s32 pid = binary->pid;

	held_file_open_mapped(&binary->file, pid, &binary->mapping);
	if (binary->first_pid != pid)
		held_file_open_in_root_of(&binary->file, binary->first_pid, &binary->mapping);
	for (int i = 0; i < MOST_ANCESTORS && (pid = recorded_processes_parent(processes, pid));
	     i++)
		held_file_open_in_root_of(&binary->file, pid, &binary->mapping);
}

/* A file that is overwritten later still has a build id, which is checked when it is copied. */
static void open_with_build_id(struct mapped_binary *binary,
			       const struct recorded_processes *processes)
{
	if (has_changed(binary))
		held_file_close(&binary->file);
	if (binary->is_copied || binary->file.fd >= 0)
		return;
	open_mapped(binary, processes);
	fstat(binary->file.fd, &binary->status);
}

/* The mappings of a file that is overwritten in place look the same before and after. */
static void open_without_build_id(struct mapped_binary *binary,
				  const struct recorded_processes *processes)
{
	open_mapped(binary, processes);
	if (!binary->status.st_ino && fstat(binary->file.fd, &binary->status) == 0) {
		s64 mapped = recorded_processes_date(processes, binary->first_time);
		s64 written = date_of(binary->status.st_mtim);

		binary->is_refused = mapped && written > mapped && written <= date_now();
	}
	binary->is_refused |= has_changed(binary);
}

/* Returns a date that is before the start of the process, or at least before its first code. */
static s64 start_date(const struct mapped_binary *binary,
		      const struct recorded_processes *processes)
{
	s64 first_code = recorded_processes_date(processes, binary->first_time);

	return process_start_date(binary->pid) ?: first_code - SECOND;
}

/* After a process has ended, whatever is at the path of its file may be another's. */
static void open_jit_file(struct mapped_binary *binary, const struct recorded_processes *processes)
{
	if (binary->is_copied || (binary->ended && binary->file.fd >= 0))
		return;
	binary->started = binary->started ?: start_date(binary, processes);
	binary->ended = recorded_processes_end_date(processes, binary->pid);
	if (binary->kind == OBJECT_JIT)
		held_file_open_jit_map(&binary->file, binary->pid);
	else
		open_mapped(binary, processes);
	fstat(binary->file.fd, &binary->status);
}

void mapped_binary_open(struct mapped_binary *binary, const struct recorded_processes *processes)
{
	if (binary->kind != OBJECT_FILE)
		open_jit_file(binary, processes);
	else if (binary->key.id.size)
		open_with_build_id(binary, processes);
	else
		open_without_build_id(binary, processes);
}

/* The file is read and not mapped, because its runtime may still be writing it. */
static struct error *copy_jit_file(struct mapped_binary *binary, const char *cache)
{
	AUTO_TEXT struct text text = { 0 };

	if (!file_read_all(binary->file.fd, LARGEST_SYMBOL_LIST, &text) || !text.count ||
	    fstat(binary->file.fd, &binary->status) != 0)
		return NULL;

	s64 written = date_of(binary->status.st_mtim);
	binary->is_refused = written < binary->started - FILE_DATE_LAG ||
			     (binary->ended && written > binary->ended);
	if (binary->is_refused)
		return NULL;

	struct file_contents contents = { { (u8 *)text.items, text.count },
					  binary->status.st_mtime };
	binary->status.st_size = (off_t)text.count;
	return build_cache_add_unidentified(cache, &binary->status, contents, &binary->copy);
}

static struct error *add_to_cache(struct mapped_binary *binary, struct span bytes,
				  const char *cache)
{
	struct file_contents contents = { bytes, file_modified(binary->file.fd) };
	struct recorded_build build = { binary->mapping.path, binary->found };

	if (!build.id.size)
		return build_cache_add_unidentified(cache, &binary->status, contents,
						    &binary->copy);

	bool was_cached = build_cache_has(cache, &build.id, "elf");
	TRY(build_cache_add(cache, &build, "elf", contents));
	binary->copy = build_id_cache_path(&build.id, cache, "/elf");
	if (!was_cached && has_changed(binary))
		unlink(binary->copy); /* it may mix two builds */
	return NULL;
}

/* Only write() reads this mapping. If the file shrinks, that call fails and raises no signal. */
static struct error *copy_elf_file(struct mapped_binary *binary, const char *cache)
{
	struct mapped_file *file = mapped_file_create(binary->file.fd, binary->mapping.path);
	struct error *error = file ? add_to_cache(binary, file->bytes, cache)
				   : error_from_errno("cannot read %s", binary->mapping.path);

	mapped_file_destroy(file);
	if (!error || !has_changed(binary))
		return error;
	error_destroy(error);
	return error_create("%s was overwritten while it was being copied", binary->mapping.path);
}

static struct error *copy_binary(struct mapped_binary *binary, const char *cache)
{
	struct elf_summary summary = elf_summary_read(binary->file.fd);
	bool is_wanted = binary->key.id.size ? build_id_equals(&binary->key.id, &summary.build_id)
					     : summary.is_elf && !binary->is_refused;

	if (!is_wanted)
		return NULL;
	binary->found = summary.build_id;
	return cache && !summary.is_cut_short ? copy_elf_file(binary, cache) : NULL;
}

struct error *mapped_binary_copy(struct mapped_binary *binary, const char *cache)
{
	if (binary->is_copied || binary->file.fd < 0)
		return NULL;
	binary->is_copied = true;
	if (binary->kind != OBJECT_FILE)
		return copy_jit_file(binary, cache);

	struct error *error = copy_binary(binary, cache);
	binary->is_refused |= !binary->key.id.size && has_changed(binary);
	return error;
}

struct error *mapped_binary_keep(const struct mapped_binary *binary, const struct header *header,
				 const char *cache)
{
	struct search search = { .cache = cache,
				 .first_sample_time = header->first_sample_time,
				 .last_sample_time = header->last_sample_time };
	struct object object = { binary->kind, binary->mapping.path, .pid = binary->pid,
				 .identity = binary->key.identity };
	AUTO_FREE char *path = kept_file_path(&search, &object);

	if (path && binary->is_refused)
		return build_cache_write(
			path, (struct file_contents){ .modified = binary->status.st_mtime });
	return path && binary->copy ? build_cache_link(binary->copy, path) : NULL;
}

/* A running JIT adds to its file, and the copies of a part go when that part is removed. */
static bool copy_is_current(const struct mapped_binary *binary)
{
	return (binary->kind == OBJECT_FILE || binary->ended) &&
	       (!binary->copy || access(binary->copy, R_OK) == 0);
}

void mapped_binary_take_over(struct mapped_binary *binary, struct mapped_binary *earlier)
{
	binary->file = earlier->file;
	earlier->file = NO_HELD_FILE;
	binary->status = earlier->status;
	binary->started = earlier->started;
	binary->ended = earlier->ended;
	binary->is_refused = earlier->is_refused;
	binary->found = earlier->found;
	if (!copy_is_current(earlier))
		return;
	binary->is_copied = earlier->is_copied;
	binary->copy = earlier->copy;
	earlier->copy = NULL;
}

void mapped_binary_deinit(struct mapped_binary *binary)
{
	held_file_close(&binary->file);
	free(binary->copy);
}

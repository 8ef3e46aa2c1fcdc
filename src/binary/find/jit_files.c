#include "binary/find/jit_files.h"

#include <sys/stat.h>

#include "base/date.h"
#include "binary/find/archived_files.h"
#include "binary/find/kept_files.h"
#include "binary/find/process_files.h"
#include "binary/find/provenance.h"

enum {
	COMPARED_SIZE = 4096
};

/* A process in a container has its own file, whatever the host has at that path. */
static char *find_original(const struct search *search, const struct object *object)
{
	char *places[] = {
		search->root ? search_path(search, object->path) : NULL,
		object->kind == OBJECT_JIT ? process_jit_map(search, object)
					   : process_path(object, object->path),
		string_copy(object->path),
	};
	char *found = NULL;

	array_each (place, places) {
		if (!found && *place && access(*place, F_OK) == 0)
			found = *place;
		else
			free(*place);
	}
	return found;
}

/* Whether the original is longer than the copy, and has the copy's last bytes in the same place. */
static bool continues(int original, const char *copy_path, off_t copy_size)
{
	AUTO_CLOSE int copy = file_open_regular(copy_path);
	u8 original_bytes[COMPARED_SIZE + 1], copy_bytes[COMPARED_SIZE];
	size_t size = MIN(copy_size, COMPARED_SIZE);

	return copy >= 0 && file_read_at(original, original_bytes, size + 1, copy_size - size) &&
	       file_read_at(copy, copy_bytes, size, copy_size - size) &&
	       memcmp(original_bytes, copy_bytes, size) == 0;
}

/* A runtime that outlives the recording may write more, or write its whole map again. */
static bool supersedes(const struct search *search, const struct object *object,
		       const char *original_path, const char *copy_path, off_t copy_size)
{
	AUTO_CLOSE int original = file_open_regular(original_path);

	return original >= 0 && (search->is_forced || file_is_trusted(original)) &&
	       (continues(original, copy_path, copy_size) || recorded_process_runs(search, object));
}

static char *find_on_this_machine(const struct search *search, const struct object *object,
				  bool *is_of_other_process)
{
	AUTO_FREE char *original = find_original(search, object);
	AUTO_FREE char *kept = kept_file_path(search, object);
	struct stat status, kept_status;
	bool has_original = original && stat(original, &status) == 0;
	bool is_kept = kept && stat(kept, &kept_status) == 0;

	if (is_kept && kept_status.st_size) {
		bool is_outdated = has_original &&
				   supersedes(search, object, original, kept, kept_status.st_size);
		return string_copy(is_outdated ? original : kept);
	}
	if (!has_original)
		return NULL;

	bool was_refused = is_kept && !search->is_forced && status.st_mtime == kept_status.st_mtime;
	*is_of_other_process =
		was_refused ||
		(object->kind == OBJECT_JIT &&
		 jit_map_is_of_other_process(search, object, date_of(status.st_mtim)));
	return string_copy(original);
}

char *search_jit_file(const struct search *search, const struct object *object,
		      bool *is_of_other_process)
{
	char *archived = archived_path(search->archive, archived_file_name(search, object, NULL));

	*is_of_other_process = false;
	if (archived || search_is_confined(search, &(struct build_id){ 0 }))
		return archived;
	return find_on_this_machine(search, object, is_of_other_process);
}

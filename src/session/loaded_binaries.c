#include "session/loaded_binaries.h"

#include "binary/find/process_maps.h"
#include "datatype/model/program_index.h"
#include "perfdata/archive.h"

struct loaded_binaries *loaded_binaries_create(void)
{
	struct loaded_binaries *binaries = NEW(struct loaded_binaries);

	binaries->servers = debuginfod_open();
	binaries->maps = process_maps_create();
	binaries->images = image_cache_create();
	return binaries;
}

void loaded_binaries_destroy(struct loaded_binaries *binaries)
{
	if (!binaries)
		return;
	vector_each (index, &binaries->program_indexes)
		program_index_destroy(*index);
	vector_deinit(&binaries->program_indexes);
	image_cache_destroy(binaries->images);
	vector_each (opened, &binaries->archives)
		tarball_close(*opened);
	vector_deinit(&binaries->archives);
	process_maps_destroy(binaries->maps);
	debuginfod_close(binaries->servers);
	free(binaries);
}

/* Copies of a binary share their debug info, and so their index. */
const struct program_index *loaded_binaries_index(struct loaded_binaries *binaries,
						  struct image *image, struct pool *pool)
{
	vector_each (index, &binaries->program_indexes) {
		if ((*index)->image == image ||
		    ((*index)->info && (*index)->info == image_debug_info(image)))
			return *index;
	}
	vector_push(&binaries->program_indexes, program_index_create(image, pool));
	return *vector_last(&binaries->program_indexes);
}

struct error *loaded_binaries_archive(struct loaded_binaries *binaries, const char *path,
				      bool force, const struct tarball **archive)
{
	struct tarball *unpacked;

	vector_each (opened, &binaries->archives) {
		if (string_equals(tarball_name(*opened), archive_name(path))) {
			*archive = *opened;
			return NULL;
		}
	}
	TRY(archive_open_if_any(path, force, &unpacked));
	if (unpacked)
		vector_push(&binaries->archives, unpacked);
	*archive = unpacked;
	return NULL;
}

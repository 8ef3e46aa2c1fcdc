/* The mappings of a process that still runs. */
#include "binary/find/process_maps.h"

#include <sys/mman.h>

#include "support/test.h"

TEST(process_maps_are_read_once_until_they_are_forgotten)
{
	write_text("library", "code");

	AUTO_FREE char *path = realpath("library", NULL);
	AUTO_CLOSE int fd = file_open_regular(path);
	void *bytes = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0);
	const struct object object = { OBJECT_FILE, path, .pid = getpid() };
	struct process_maps *maps = process_maps_create();

	assert_int_equal(process_maps_find(maps, &object).start, (uintptr_t)bytes);
	unlink(path);
	assert_false(process_maps_find(maps, &object).is_deleted);
	process_maps_forget(maps);
	assert_true(process_maps_find(maps, &object).is_deleted);
	munmap(bytes, 1);
	process_maps_forget(maps);
	assert_false(process_maps_find(maps, &object).exists);
	process_maps_destroy(maps);
}

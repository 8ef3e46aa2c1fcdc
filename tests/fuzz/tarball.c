/* An archive, for its compression, its names and its links. */
#include "tar/tarball.h"

#include <sys/mman.h>

#include "base/file.h"
#include "fuzz/fuzz.h"

static void open_members(const struct tarball *tarball)
{
	string_vector names = { 0 };

	tarball_list(tarball, "", &names);
	vector_each (name, &names) {
		AUTO_FREE char *beneath = string_format("%s/elf", *name);
		AUTO_CLOSE int fd = tarball_open_member(tarball, *name);

		if ((**name && !tarball_name_is_plain(*name)) ||
		    (fd >= 0) != tarball_has(tarball, *name))
			abort();
		tarball_has(tarball, beneath);
	}
	vector_deinit(&names);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	AUTO_CLOSE int fd = memfd_create("archive", MFD_CLOEXEC);
	struct tarball *tarball = NULL;

	if (!file_write(fd, bytes, size))
		abort();
	error_destroy(tarball_open(fd, "archive", &tarball));
	if (tarball)
		open_members(tarball);
	tarball_close(tarball);
	return 0;
}

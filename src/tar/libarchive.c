#include "tar/libarchive.h"

#include <dlfcn.h>

struct error *libarchive_load(struct libarchive *library)
{
	void *handle = dlopen("libarchive.so.13", RTLD_NOW | RTLD_NODELETE);
	bool is_whole = handle;

#define LOAD(name) is_whole &= handle && (library->name = dlsym(handle, "archive_" #name));
	LIBARCHIVE_FUNCTIONS(LOAD)
#undef LOAD

	struct error *error =
		is_whole ? NULL : error_create("archives need libarchive: %s", dlerror());
	if (handle)
		dlclose(handle);
	return error;
}

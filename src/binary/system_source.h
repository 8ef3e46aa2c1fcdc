/* Tells the sources of compilers and system libraries from a program's own. */
#pragma once

#include "base/text.h"

static inline bool source_is_of_system(const char *path)
{
	static const char *const folders[] = { "/usr/include/", "/usr/local/include/", "/usr/lib/",
					       "/usr/bin/../", "/rustc/" };
	bool is_found = strstr(path, "/include/c++/");

	array_each (folder, folders)
		is_found |= string_starts(path, *folder);
	return is_found;
}

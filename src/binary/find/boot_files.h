/*
 * The files in which one boot of a kernel shows its symbols, its code and its types. They are those
 * of the running kernel, or copies in a folder that is laid out as `perf record --kcore` does it.
 */
#pragma once

#include "binary/find/search.h"

#define BOOT_FOLDER "kcore_dir"

/* NULL for `folder` means the running kernel. The caller frees the paths. */
char *boot_kallsyms_path(const char *folder);
char *boot_kcore_path(const char *folder);

/* `module` is a name such as "[ext4]", or NULL for the kernel. Returns NULL for a bad name. */
char *boot_btf_path(const char *folder, const char *module);

/* Where the cache has the copies for a recording, or NULL. The folder need not exist. */
char *boot_cached_folder(const struct search *search);

/* The folder with the recording's copies: in its archive, its directory or the cache. Or NULL. */
char *search_boot_folder(const struct search *search);

/*
 * Whether this machine runs the recorded build of the kernel or module, and nothing shows that it
 * has booted since. A recording names no boot, so the caller compares addresses too.
 */
bool search_boot_is_running(const struct search *search, const struct object *object);

/* By a name such as "[ext4]". Unknown if the module is not loaded. */
struct build_id running_module_id(const char *module);

/*
 * Finding the files that hold an object's symbols. A file is taken only if its build id is the one
 * that was recorded. Any thread may call these functions.
 */
#pragma once

#include "binary/elf/elf_file.h"
#include "binary/find/debuginfod.h"
#include "binary/object.h"

/* Paths are NULL where they are not given. */
struct search {
	const char *root;  /* --symfs */
	bool root_is_flat; /* it holds files by their base names */
	const char *cache; /* ~/.debug */
	const char *kallsyms, *vmlinux;
	bool ignore_vmlinux;
	bool fetches_vmlinux; /* only from the servers, as the one at hand has no DWARF */
	bool demangle, demangle_kernel;
	bool is_forced; /* to take a JIT's files from any owner, and binaries that have changed */
	struct search_folders *folders; /* --search-dir, or NULL */
	struct process_maps *maps;	/* NULL leaves running processes out */
	struct debuginfod *servers;
	struct pool *pool; /* whose workers will read what is found */

	/* The kernel that the recording was made on. */
	struct build_id kernel_id;
	const char *kernel_release, *hostname;

	/* The recording itself. Whatever is not known is 0. */
	const struct tarball *archive;		 /* that it came in */
	const char *recording;			 /* a path at which it can be read again */
	u64 first_sample_time, last_sample_time; /* on its own clock */
	s64 last_sample_date, written;		 /* upper bounds, as dates of base/date.h */
};

struct found_files {
	struct elf_file *binary; /* what was mapped */
	struct elf_file *debug;	 /* its separate debug file */
	struct elf_file *mini;	 /* its .gnu_debugdata, for want of a debug file */
	char *cut_short;      /* the path of a binary or debug file whose end is missing, or NULL */
	bool is_unverifiable; /* nothing could show a file to be right, so none was sought */
	bool saw_changed_file; /* with no build id to check, it was not the file that was mapped */
	bool saw_other_build;  /* where the binary should have been */
	bool saw_too_large, saw_other_kind;
	bool was_served_other_build;
};

void found_files_deinit(struct found_files *files);

/* Where a path of the recorded machine is on this one, which --symfs changes. To be freed. */
char *search_path(const struct search *search, const char *path);

/* Fills `found` for a file or the vDSO. */
void search_files(const struct search *search, const struct object *object,
		  struct found_files *found);

/* The same for a module, of which the recording may have only the name. */
void search_module_files(const struct search *search, const struct object *module,
			 struct found_files *found);

/* The same for the kernel, whose vmlinux becomes found->binary. */
void search_vmlinux(const struct search *search, const struct object *kernel,
		    struct found_files *found);

/* Where a debug file says that dwz has moved what it shares with others. To be freed, or NULL. */
char *search_shared_dwarf_path(const struct search *search, const struct elf_file *file);

/* That file, from there or elsewhere, or NULL. */
struct elf_file *search_shared_dwarf(const struct search *search, const struct elf_file *file);

/* The recorded kernel's kallsyms in the cache, to be freed; NULL unless it is a regular file. */
char *search_cached_kallsyms(const struct search *search);

/* By its name alone. */
bool search_is_on_recorded_host(const struct search *search);

/* Whether this machine runs the recorded kernel, so that its kallsyms and vDSO may be used. */
bool search_kernel_is_running(const struct search *search);

/* Unknown if the kernel does not tell. */
struct build_id running_kernel_id(void);

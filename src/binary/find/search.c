#include "binary/find/search.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/cursor.h"
#include "base/file.h"
#include "binary/find/archived_files.h"
#include "binary/find/finder.h"
#include "binary/find/kept_files.h"
#include "binary/find/module_path.h"
#include "binary/find/process_files.h"
#include "binary/find/provenance.h"
#include "binary/find/vdso32.h"

enum {
	LARGEST_NOTES = 1 << 20
};

struct build_id running_kernel_id(void)
{
	AUTO_TEXT struct text notes = { 0 };

	file_read_path("/sys/kernel/notes", LARGEST_NOTES, &notes);
	return build_id_from_notes((struct span){ (u8 *)notes.items, notes.count });
}

bool search_is_on_recorded_host(const struct search *search)
{
	struct utsname host;

	return search->hostname && uname(&host) == 0 &&
	       string_equals(search->hostname, host.nodename);
}

bool search_kernel_is_running(const struct search *search)
{
	struct build_id running = running_kernel_id();
	struct utsname host;

	if (search->root)
		return false;
	if (search->kernel_id.size && running.size)
		return build_id_equals(&search->kernel_id, &running);
	return search->kernel_release && uname(&host) == 0 &&
	       string_equals(search->kernel_release, host.release) &&
	       search_is_on_recorded_host(search);
}

char *search_path(const struct search *search, const char *path)
{
	if (!search->root)
		return string_copy(path);

	const char *rest = search->root_is_flat ? path_base(path) : path;
	int length = (int)strlen(search->root);

	while (length && search->root[length - 1] == '/')
		length--;
	return string_format("%.*s/%s", length, search->root, rest + strspn(rest, "/"));
}

/* `rest` follows the link for the build: "/elf", say, or "" where an old perf made the link. */
static char *cache_path(const struct search *search, const struct build_id *id, const char *rest)
{
	return search->cache && id->size ? build_id_cache_path(id, search->cache, rest) : NULL;
}

static void try_cache(struct finder *finder, const char *rest)
{
	AUTO_FREE char *path = cache_path(finder->search, &finder->wanted, rest);

	if (finder->wanted.size && *rest)
		finder_try_archive(finder, &(struct object){ .build_id = finder->wanted },
				   rest + 1);
	if (path)
		finder_try_path(finder, string_equals(rest, "/debug") ? 'D' : 'B', path);
}

char *search_cached_kallsyms(const struct search *search)
{
	AUTO_FREE char *path =
		archived_path(search->archive,
			      build_id_cache_path(&search->kernel_id, ARCHIVED_CACHE, "/kallsyms"))
			?: cache_path(search, &search->kernel_id, "/kallsyms");
	AUTO_CLOSE int fd = path ? archived_open(search->archive, path) : -1;

	return fd >= 0 ? string_copy(path) : NULL;
}

static void try_build_id(struct finder *finder)
{
	struct build_id_text id = build_id_format(&finder->wanted);

	try_cache(finder, "/debug");
	if (finder->wanted.size)
		finder_try_recorded_path(finder, 'b', "/usr/lib/debug/.build-id/%.2s/%s.debug",
					 id.hex, id.hex + 2);
}

static void try_debug_link(struct finder *finder, const char *link, const char *path)
{
	int folder = (int)(path_base(path) - path);

	if (!string_equals(link, path_base(path)))
		finder_try_recorded_path(finder, 'l', "%.*s%s", folder, path, link);
	finder_try_recorded_path(finder, 'l', "%.*s.debug/%s", folder, path, link);
	finder_try_recorded_path(finder, 'l', "/usr/lib/debug%.*s%s", folder, path, link);
}

/* A debug package has plain files for modules that are installed compressed. */
static void try_module_debug_file(struct finder *finder, const char *path)
{
	const char *ending = strstr(path_base(path), ".ko.");

	if (!ending)
		return;
	finder_try_recorded_path(finder, 'u', "/usr/lib/debug%.*s.ko", (int)(ending - path), path);
	finder_try_recorded_path(finder, 'f', "/usr/lib/debug%.*s.ko.debug", (int)(ending - path),
				 path);
}

static void find_debug_file(const struct search *search, const struct object *object,
			    const struct object *running, struct found_files *found)
{
	const struct elf_file *binary = found->binary;
	struct finder finder = { search, binary ? binary->build_id : object->build_id,
				 .needs_symbols = true, .running = running,
				 .cut_short = &found->cut_short };

	if (binary && elf_file_section_of_type(binary, SHT_SYMTAB).handle &&
	    elf_file_section(binary, ".debug_info").handle)
		return;

	GElf_Word checksum = 0;
	const char *link = binary ? dwelf_elf_gnu_debuglink(binary->elf, &checksum) : NULL;
	finder.checksum = link ? &checksum : NULL;
	finder_try_archive(&finder, object, "debug");
	try_build_id(&finder);
	if (object->path[0] == '/' && !search_is_confined(search, &finder.wanted)) {
		if (link)
			try_debug_link(&finder, link, object->path);
		finder_try_recorded_path(&finder, 'f', "/usr/lib/debug%s.debug", object->path);
		if (!search->root_is_flat)
			finder_try_recorded_path(&finder, 'u', "/usr/lib/debug%s", object->path);
		if (object->kind == OBJECT_MODULE)
			try_module_debug_file(&finder, object->path);
		/* The cache may have a stripped copy of a binary that is whole in its place. */
		if (binary && binary->source_letter == 'B' && !elf_has_symbols_or_lines(binary))
			finder_try_recorded_path(&finder, 'd', "%s", object->path);
	}
	finder_try_folders(&finder, false);
	finder_try_servers(&finder, SERVED_DEBUG_FILE);
	found->debug = finder.file;
	found->saw_too_large |= finder.saw_too_large;
	found->was_served_other_build |= finder.was_served_other_build;
}

struct shared_link {
	const char *path;
	struct build_id id;
};

static struct shared_link shared_link_of(const struct elf_file *file)
{
	struct elf_section section = elf_file_section(file, ".gnu_debugaltlink");
	struct cursor link = cursor_over(elf_section_bytes(&section), false);
	const char *path = cursor_string(&link);

	return (struct shared_link){ path, build_id_from(cursor_take(&link, link.left)) };
}

char *search_shared_dwarf_path(const struct search *search, const struct elf_file *file)
{
	struct shared_link link = shared_link_of(file);

	if (!link.id.size)
		return NULL;
	if (link.path[0] == '/')
		return search_path(search, link.path);
	return string_format("%.*s%s", (int)(path_base(file->path) - file->path), file->path,
			     link.path);
}

struct elf_file *search_shared_dwarf(const struct search *search, const struct elf_file *file)
{
	AUTO_FREE char *path = search_shared_dwarf_path(search, file);
	struct finder finder = { search, shared_link_of(file).id };

	if (!path)
		return NULL;
	try_build_id(&finder);
	finder_try_path(&finder, 'l', path);
	finder_try_folders(&finder, false);
	finder_try_servers(&finder, SERVED_DEBUG_FILE);
	return finder.file;
}

static void find_vdso(struct finder *finder, const struct object *object)
{
	bool is_vdso32 = string_equals(object->path, VDSO32_NAME);
	bool is_known_kind = is_vdso32 || object->base > UINT32_MAX;

	try_cache(finder, "/vdso");
	if (!finder->file &&
	    (finder->wanted.size ? !finder->search->root
				 : is_known_kind && search_kernel_is_running(finder->search)))
		finder_try_file(finder, 'd',
				is_vdso32 ? vdso32_of_running_kernel() : elf_file_of_own_vdso());
}

/*
 * The recorder has checked the original, so the copy's own inode and dates do not matter. Returns
 * false if the recorder saw that the file was overwritten.
 */
static bool try_kept_copy(struct finder *finder, const struct object *object)
{
	AUTO_FREE char *path = finder->wanted.size ? NULL : kept_file_path(finder->search, object);
	struct finder kept = { finder->search };
	struct stat status;

	if (!path || stat(path, &status) != 0)
		return true;
	if (!status.st_size)
		return finder->search->is_forced;
	finder_try_path(&kept, 'B', path);
	finder->file = kept.file;
	return true;
}

/* Returns the file at the recorded path if it is of the recorded build, or else NULL. */
static struct elf_file *open_original(const struct search *search, const struct object *object)
{
	AUTO_FREE char *path = search_path(search, object->path);
	struct elf_file *file = elf_file_open(path);

	if (file && build_id_equals(&file->build_id, &object->build_id))
		return file;
	elf_file_close(file);
	return NULL;
}

/*
 * Source files are compared with the date of their binary, so a copy takes that of its original.
 * Its own may be the date of a recording, or that of an earlier build with the same result.
 */
static void compare_with_original(struct finder *finder, const struct object *object)
{
	bool is_copy = finder->file->source_letter == 'B';
	struct elf_file *opened = is_copy ? open_original(finder->search, object) : NULL;
	const struct elf_file *original = is_copy ? opened : finder->file;

	if (original && listed_build_is_of_successor(finder->search, object, original)) {
		elf_file_close(finder->file);
		finder->file = NULL;
		finder->saw_changed_file = true;
	} else if (original) {
		finder->file->modified = original->modified;
	}
	elf_file_close(opened);
}

static void find_file(struct finder *finder, const struct object *object)
{
	struct live_mapping live = object->kind == OBJECT_FILE
					   ? process_mapping(finder->search, object)
					   : (struct live_mapping){ 0 };
	AUTO_FREE char *link = live.exists ? process_mapped_file(object, &live) : NULL;

	finder->running = live.exists ? object : NULL;
	/* Only a build id can show that a deleted file's successor is the same. */
	if (!live.is_deleted || finder->wanted.size)
		finder_try_recorded_path(finder, 'd', "%s", object->path);
	if (link)
		finder_try_path(finder, 'd', link);
	if (live.is_deleted && finder->search->is_forced)
		finder_try_recorded_path(finder, 'd', "%s", object->path);
}

/* Returns false if the files here must not be used, and then says why in `found`. */
static bool find_on_this_machine(struct finder *finder, const struct object *object,
				 struct found_files *found)
{
	const struct search *search = finder->search;

	if (search_is_confined(search, &object->build_id))
		return false;
	/* Nothing but a build id ties a module on this machine to one of another kernel. */
	found->is_unverifiable = object->kind == OBJECT_MODULE && !object->build_id.size &&
				 !search->root && !search_kernel_is_running(search);
	if (found->is_unverifiable)
		return false;
	try_cache(finder, "/elf");
	try_cache(finder, "");
	found->saw_changed_file = !try_kept_copy(finder, object);
	if (found->saw_changed_file)
		return false;
	if (object->kind == OBJECT_VDSO)
		find_vdso(finder, object);
	else if (object->path[0] == '/')
		find_file(finder, object);
	finder_try_folders(finder, true);
	if (object->kind == OBJECT_FILE)
		finder_try_servers(finder, SERVED_BINARY);
	if (finder->file && finder->wanted.size && object->kind == OBJECT_FILE)
		compare_with_original(finder, object);
	return true;
}

void search_files(const struct search *search, const struct object *object,
		  struct found_files *found)
{
	struct finder finder = { search, object->build_id, .mapped = object,
				 .cut_short = &found->cut_short };

	finder_try_archive(&finder, object, object->kind == OBJECT_VDSO ? "vdso" : "elf");
	if (!finder.file && !find_on_this_machine(&finder, object, found))
		return;
	found->saw_changed_file = finder.saw_changed_file && !finder.file;
	if (found->saw_changed_file)
		return;
	found->was_served_other_build = finder.was_served_other_build;
	found->binary = finder.file;
	found->saw_too_large = finder.saw_too_large;
	found->saw_other_kind = finder.saw_other_kind;
	found->saw_other_build = finder.saw_other_build && object->kind != OBJECT_VDSO;
	find_debug_file(search, object, finder.running, found);
	if (!found->binary || found->debug)
		return;
	found->mini = elf_file_of_mini_debug_info(found->binary);
	if (!found->mini && errno == ENOMEM)
		memory_exhausted(NULL);
}

void found_files_deinit(struct found_files *files)
{
	elf_file_close(files->binary);
	elf_file_close(files->debug);
	elf_file_close(files->mini);
	free(files->cut_short);
}

void search_module_files(const struct search *search, const struct object *module,
			 struct found_files *found)
{
	AUTO_FREE char *path = search_is_confined(search, &module->build_id)
				       ? NULL
				       : search_module_path(search, module->path);
	struct object installed = *module;

	installed.path = path ?: module->path;
	search_files(search, &installed, found);
}

void search_vmlinux(const struct search *search, const struct object *kernel,
		    struct found_files *found)
{
	struct finder finder = { search, kernel->build_id, .needs_symbols = true,
				 .anchor = kernel->anchor };
	const char *release = search->kernel_release;

	if (search->fetches_vmlinux) {
		finder_try_archive(&finder, kernel, "vmlinux");
		finder_try_servers(&finder, SERVED_DEBUG_FILE);
		found->binary = finder.file;
		return;
	}
	if (search->vmlinux) {
		finder_try_path(&finder, 'v', search->vmlinux);
		found->saw_other_build = finder.saw_other_build;
	}
	if (!search->ignore_vmlinux)
		finder_try_archive(&finder, kernel, "elf");
	if (!search->ignore_vmlinux && !search_is_confined(search, &kernel->build_id) &&
	    (finder.wanted.size || search->root || search_kernel_is_running(search))) {
		try_cache(&finder, "/elf");
		try_build_id(&finder);
		if (kernel->path[0] == '/')
			finder_try_recorded_path(&finder, 'd', "%s", kernel->path);
		if (finder.wanted.size || search->root) {
			finder_try_recorded_path(&finder, 'v', "vmlinux");
			finder_try_recorded_path(&finder, 'v', "/boot/vmlinux");
		}
		if (release) {
			finder_try_recorded_path(&finder, 'v', "/boot/vmlinux-%s", release);
			finder_try_recorded_path(&finder, 'v', "/usr/lib/debug/boot/vmlinux-%s",
						 release);
			finder_try_recorded_path(&finder, 'v', "/lib/modules/%s/build/vmlinux",
						 release);
			finder_try_recorded_path(&finder, 'v',
						 "/usr/lib/debug/lib/modules/%s/vmlinux", release);
			finder_try_recorded_path(&finder, 'v',
						 "/usr/lib/debug/boot/vmlinux-%s.debug", release);
		}
		finder_try_folders(&finder, false);
	}
	found->binary = finder.file;
}

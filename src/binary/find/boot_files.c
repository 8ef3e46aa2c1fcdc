#include "binary/find/boot_files.h"

#include "base/date.h"
#include "binary/find/archived_files.h"
#include "binary/find/kept_files.h"
#include "perfdata/archive.h"

enum {
	LARGEST_NOTE = 4096
};

char *boot_kallsyms_path(const char *folder)
{
	return string_format("%s/kallsyms", folder ?: "/proc");
}

char *boot_kcore_path(const char *folder)
{
	return string_format("%s/kcore", folder ?: "/proc");
}

/* Returns the name without its brackets, or NULL if it could not be that of a file. */
static char *bare_name(const char *module)
{
	size_t length = strlen(module);

	if (length < strlen("[x]") || module[0] != '[' || module[1] == '.' || strchr(module, '/'))
		return NULL;
	return string_format("%.*s", (int)length - 2, module + 1);
}

char *boot_btf_path(const char *folder, const char *module)
{
	AUTO_FREE char *name = module ? bare_name(module) : string_copy("vmlinux");

	return name ? string_format("%s/btf/%s", folder ?: "/sys/kernel", name) : NULL;
}

char *boot_cached_folder(const struct search *search)
{
	AUTO_FREE char *folder = kept_files_folder(search);

	return folder ? string_format("%s/" BOOT_FOLDER, folder) : NULL;
}

static bool has_copies(const char *folder)
{
	AUTO_FREE char *kallsyms = folder ? boot_kallsyms_path(folder) : NULL;
	AUTO_CLOSE int fd = kallsyms ? file_open_dense(kallsyms) : -1;

	return fd >= 0;
}

static char *folder_in_archive(const struct search *search)
{
	AUTO_FREE char *cached = archived_boot_folder(search);
	const char *const folders[] = { ARCHIVED_RECORDING "/" BOOT_FOLDER, cached };

	array_each (folder, folders) {
		AUTO_FREE char *kallsyms = boot_kallsyms_path(*folder);

		if (tarball_has(search->archive, kallsyms))
			return string_format("%s/%s", tarball_name(search->archive), *folder);
	}
	return NULL;
}

char *search_boot_folder(const struct search *search)
{
	char *archived = search->archive ? folder_in_archive(search) : NULL;

	if (archived)
		return archived;

	AUTO_FREE char *own =
		search->recording ? string_format("%s/" BOOT_FOLDER, search->recording) : NULL;
	AUTO_FREE char *cached = boot_cached_folder(search);

	return has_copies(own) ? string_copy(own) : has_copies(cached) ? string_copy(cached) : NULL;
}

struct build_id running_module_id(const char *module)
{
	AUTO_FREE char *name = bare_name(module);
	AUTO_FREE char *path = string_format("/sys/module/%s/notes/.note.gnu.build-id", name ?: "");
	AUTO_TEXT struct text notes = { 0 };

	file_read_path(path, LARGEST_NOTE, &notes);
	return build_id_from_notes((struct span){ (u8 *)notes.items, notes.count });
}

bool search_boot_is_running(const struct search *search, const struct object *object)
{
	s64 date = search->last_sample_date;

	if (!search_kernel_is_running(search) || !search_is_on_recorded_host(search) ||
	    (date && date < date_of_clock_start(CLOCK_BOOTTIME)))
		return false;
	if (object->kind != OBJECT_MODULE || !object->build_id.size)
		return true;

	struct build_id running = running_module_id(object->name);
	return build_id_equals(&running, &object->build_id);
}

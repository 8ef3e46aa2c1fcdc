#include "binary/find/finder.h"

#include <errno.h>
#include <libdeflate.h>

#include "binary/elf/symbol_table.h"
#include "binary/find/archived_files.h"
#include "binary/find/process_files.h"
#include "binary/find/provenance.h"
#include "binary/find/search_folders.h"

bool elf_has_symbols_or_lines(const struct elf_file *file)
{
	return elf_file_section_of_type(file, SHT_SYMTAB).handle ||
	       elf_file_section(file, ".debug_info").handle;
}

static bool has_symbol(const struct elf_file *file, const char *wanted)
{
	struct elf_section section = elf_file_section_of_type(file, SHT_SYMTAB);
	struct elf_symbol_table table = elf_symbol_table_in(file, &section);
	const char *name;
	GElf_Sym symbol;

	for (size_t i = 1; (name = elf_symbol_table_get(&table, i, &symbol)); i++) {
		if (string_equals(name, wanted))
			return true;
	}
	return false;
}

static bool is_wanted_build(const struct finder *finder, const struct elf_file *file)
{
	if (finder->wanted.size)
		return build_id_equals(&finder->wanted, &file->build_id);
	if (finder->anchor)
		return has_symbol(file, finder->anchor);
	return !finder->checksum ||
	       libdeflate_crc32(0, file->bytes.bytes, file->bytes.size) == *finder->checksum;
}

static bool has_changed_since_recording(const struct finder *finder, const struct elf_file *file)
{
	return finder->mapped && !finder->wanted.size &&
	       binary_is_not_the_mapped_one(finder->search, finder->mapped, file, finder->running);
}

void finder_try_file(struct finder *finder, char letter, struct elf_file *file)
{
	if (!file)
		return;

	file->source_letter = letter;

	bool matches = is_wanted_build(finder, file);
	bool has_changed = has_changed_since_recording(finder, file);
	finder->saw_other_build |= !matches;
	finder->saw_changed_file |= has_changed;
	/* A file that is cut short fails its checksum, and may have lost its build id. */
	if (file->is_cut_short && (matches || !file->build_id.size) && finder->cut_short &&
	    !*finder->cut_short)
		*finder->cut_short = string_copy(file->path);
	if (matches && !has_changed && (!finder->needs_symbols || elf_has_symbols_or_lines(file)))
		finder->file = file;
	else
		elf_file_close(file);
}

void finder_try_path(struct finder *finder, char letter, const char *path)
{
	if (finder->file)
		return;
	errno = 0;

	struct elf_file *file = archived_open_elf(finder->search->archive, path);
	if (!file && errno == ENOMEM)
		memory_exhausted(string_make_printable(string_copy(path)));
	finder->saw_too_large |= !file && errno == EFBIG;
	finder->saw_other_kind |= !file && errno == ENOEXEC;
	finder_try_file(finder, letter, file);
}

void finder_try_recorded_path(struct finder *finder, char letter, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *path = string_vformat(format, arguments);
	va_end(arguments);

	AUTO_FREE char *moved = search_path(finder->search, path);
	AUTO_FREE char *in_container = finder->running ? process_path(finder->running, path) : NULL;
	/* Only a build id can tell that this machine's file is the container's too. */
	if (!in_container || finder->wanted.size)
		finder_try_path(finder, letter, moved);
	if (in_container)
		finder_try_path(finder, letter, in_container);
}

/* The file was judged when it was packed, so its inode and dates do not matter. */
void finder_try_archive(struct finder *finder, const struct object *object, const char *kind)
{
	const struct search *search = finder->search;

	if (finder->file || !search->archive)
		return;

	AUTO_FREE char *path =
		archived_path(search->archive, archived_file_name(search, object, kind));
	struct finder archived = *finder;
	archived.mapped = NULL;
	if (path)
		finder_try_path(&archived, string_equals(kind, "debug") ? 'D' : 'B', path);
	finder->file = archived.file;
}

void finder_try_folders(struct finder *finder, bool needs_code)
{
	const struct folder_file *files = NULL;
	size_t count =
		!finder->file && finder->search->folders && finder->wanted.size
			? search_folders_find(finder->search->folders, &finder->wanted, &files)
			: 0;

	for (size_t i = 0; i < count; i++) {
		if (!needs_code || !files[i].lacks_code)
			finder_try_path(finder, needs_code ? 'd' : 'b', files[i].path);
	}
}

void finder_try_servers(struct finder *finder, enum served_file kind)
{
	AUTO_FREE char *path = finder->file ? NULL
					    : debuginfod_fetch(finder->search->servers,
							       &finder->wanted, kind, NULL);
	struct finder served = { finder->search, finder->wanted, finder->needs_symbols };

	if (!path)
		return;
	finder_try_path(&served, kind == SERVED_BINARY ? 'B' : 'D', path);
	finder->file = served.file;
	finder->was_served_other_build = served.saw_other_build;
}

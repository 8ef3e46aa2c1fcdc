#include "binary/dwarf/source_files.h"

#include <errno.h>

#include "base/file.h"
#include "binary/find/archived_files.h"

enum {
	TAB_WIDTH = 8,
	LARGEST_SOURCE_FILE = 64 << 20
};

void source_files_init(struct source_files *files, const struct source_search *search)
{
	*files = (struct source_files){ .search = *search };
	pthread_mutex_init(&files->lock, NULL);
}

void source_files_deinit(struct source_files *files)
{
	vector_each (file, &files->all) {
		vector_deinit(&(*file)->lines);
		text_deinit(&(*file)->text);
		free((*file)->path);
		free((*file)->origin);
		free(*file);
	}
	vector_deinit(&files->all);
	interner_deinit(&files->paths);
}

char *source_compiled_path(const struct source_line *line)
{
	if (line->path[0] == '/' || !line->directory || string_starts(line->path, line->directory))
		return string_copy(line->path);
	return string_format("%s/%s", line->directory, line->path);
}

static char *moved_path(const struct source_search *search, const char *path)
{
	for (u64 i = 0; i < search->stripped && strchr(path + 1, '/'); i++)
		path = strchr(path + 1, '/');
	return string_format("%s%s%s", search->prefix, path[0] == '/' ? "" : "/", path);
}

bool path_is_of_source_code(const char *path)
{
	static const char endings[] = " adb ads asm c c++ cc cjs clj cpp cppm cr cs cu cuh cxx d "
				      "dart def erl ex f f03 f08 "
				      "f77 f90 f95 for go groovy h h++ hh hpp hs hxx inc inl ipp "
				      "ixx java jl js jsx kt l ll "
				      "lua m mjs ml mm nim odin pas php pp pxd py pyx rb rs s "
				      "scala swift tcc tpp ts tsx v "
				      "vala y yy zig ";
	AUTO_FREE char *real = realpath(path, NULL);

	if (!real)
		return false;

	const char *dot = strrchr(path_base(real), '.');
	if (!dot)
		return strstr(real, "/include/") && !file_is_private(real, NULL);

	AUTO_FREE char *word = string_format(" %s ", dot + 1);
	return !strchr(dot, ' ') && strcasestr(endings, word);
}

static bool read_source(struct source_file *file, const struct tarball *archive, const char *path)
{
	AUTO_CLOSE int fd = archived_open(archive, path);

	if (fd < 0 || !file_read_all(fd, LARGEST_SOURCE_FILE, &file->text)) {
		file->is_too_large |= errno == EFBIG;
		text_deinit(&file->text);
		return false;
	}
	file->modified = file_modified(fd);
	text_string(&file->text);
	for (char *rest = file->text.items, *line; (line = string_next_line(&rest));)
		vector_push(&file->lines, line);
	return true;
}

/* An archive brings its own DWARF, which must not get other files of this machine into a page. */
static bool read_local_source(struct source_file *file, const char *path, bool is_distrusted)
{
	if ((is_distrusted && !path_is_of_source_code(path)) || !read_source(file, NULL, path))
		return false;
	file->origin = string_copy(path);
	return true;
}

static void load(struct source_file *file, const struct source_search *search, const char *compiled,
		 const struct elf_file *binary)
{
	const char *path = file->path;
	AUTO_FREE char *in_root = search->root ? string_format("%s/%s", search->root, path) : NULL;
	bool is_distrusted = binary ? binary->archive : search->archive;

	if ((in_root && read_local_source(file, in_root, is_distrusted)) ||
	    read_local_source(file, path, is_distrusted) || !binary)
		return;

	AUTO_FREE char *fetched =
		debuginfod_fetch(search->servers, &binary->build_id, SERVED_SOURCE, compiled);
	if (fetched)
		read_source(file, NULL, fetched);
	file->modified = 0;
}

/* Of several archives, only one with the same build is sure to have the same version of a file. */
static const struct tarball *find_archive(const struct source_search *search, const char *compiled,
					  const struct elf_file *binary)
{
	AUTO_FREE char *name = archived_source_name(compiled);

	if (binary && binary->archive && tarball_has(binary->archive, name))
		return binary->archive;
	if (!search->archives)
		return search->archive && tarball_has(search->archive, name) ? search->archive
									     : NULL;
	vector_each (archive, search->archives) {
		if (tarball_has(*archive, name) &&
		    (!binary || archive_has_binary(*archive, binary)))
			return *archive;
	}
	return NULL;
}

const struct source_file *source_files_find(struct source_files *files,
					    const struct source_line *line,
					    const struct elf_file *binary)
{
	AUTO_FREE char *compiled = source_compiled_path(line);
	AUTO_FREE char *moved = files->search.prefix ? moved_path(&files->search, compiled) : NULL;
	const struct tarball *archive = find_archive(&files->search, compiled, binary);
	AUTO_FREE char *archived =
		archive ? archived_path(archive, archived_source_name(compiled)) : NULL;
	/* The system's headers have not moved with the program. */
	const char *path =
		moved && (access(moved, F_OK) == 0 || (!archived && access(compiled, F_OK) != 0))
			? moved
			: compiled;
	const char *key = archived && path == compiled ? archived : path;

	pthread_mutex_lock(&files->lock);
	u32 id = interner_add(&files->paths, key, strlen(key));
	if (id == files->all.count)
		vector_push(&files->all, NEW(struct source_file));

	struct source_file *file = files->all.items[id];
	if (!file->path) {
		file->path = string_copy(path);
		if (key == archived)
			read_source(file, archive, archived);
		else
			load(file, &files->search, compiled, binary);
	}
	/* The time of a packaged header says nothing, and nor does that of a fresh copy. */
	file->is_newer |= binary && binary->modified && file->modified > binary->modified &&
			  !string_starts(path, "/usr/") && !files->search.prefix;
	pthread_mutex_unlock(&files->lock);
	return file;
}

bool source_file_format_line(const struct source_file *file, int number, bool keeps_indent,
			     struct text *text)
{
	size_t start = text->count;

	if (number < 1 || (size_t)number > file->lines.count)
		return false;

	const char *line = file->lines.items[number - 1];
	for (const char *at = line + (keeps_indent ? 0 : strspn(line, " \t")); *at; at++) {
		if (*at == '\t')
			text_repeat(text, ' ', TAB_WIDTH - (long)(text->count - start) % TAB_WIDTH);
		else
			text_char(text, *at);
	}
	text_string(text);
	string_make_printable(text->items + start);
	return true;
}

static bool is_missing(const struct source_file *file)
{
	return !file->lines.count && !file->is_too_large;
}

static bool is_too_large(const struct source_file *file)
{
	return !file->lines.count && file->is_too_large;
}

static bool is_newer(const struct source_file *file)
{
	return file->is_newer;
}

static void add_notice_on_files(const struct source_files *files,
				bool (*applies)(const struct source_file *), const char *trouble,
				const char *cure, struct notices *notices)
{
	const char *first = NULL;
	size_t count = 0;

	vector_each (file, &files->all) {
		count += applies(*file);
		if (applies(*file) && (!first || strcmp((*file)->path, first) < 0))
			first = (*file)->path;
	}
	if (!first)
		return;

	AUTO_TEXT struct text subject = { 0 };
	text_printable(&subject, first);
	if (count > 1)
		text_format(&subject, " and %zu more", count - 1);
	notices_add(notices, (struct notice){ NOTICE_NO_CODE, cure }, "%s: %s", trouble,
		    text_string(&subject));
}

void source_files_add_notices(const struct source_files *files, struct notices *notices)
{
	add_notice_on_files(
		files, is_missing, "source not found",
		"--prefix DIR looks under DIR, and --prefix-strip N drops the first N directories",
		notices);
	add_notice_on_files(files, is_too_large, "source too large",
			    "a file may have at most 64 MB", notices);
	add_notice_on_files(files, is_newer, "source newer than the binary",
			    "if it was edited, its lines may not be those that were compiled",
			    notices);
}

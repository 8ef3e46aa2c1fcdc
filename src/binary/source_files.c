#include "binary/source_files.h"

#include "base/file.h"

enum {
	TAB_WIDTH = 8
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
		free(*file);
	}
	vector_deinit(&files->all);
	interner_deinit(&files->paths);
}

static char *compiled_path(const struct source_line *line)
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

static bool read_source(struct source_file *file, const char *path)
{
	AUTO_CLOSE int fd = file_open_regular(path);

	if (fd < 0 || !file_read_all(fd, LARGEST_SOURCE_FILE, &file->text))
		return false;
	text_string(&file->text);
	for (char *rest = file->text.items, *line; (line = string_next_line(&rest));)
		vector_push(&file->lines, line);
	return true;
}

static struct source_file *load(const struct source_search *search, const char *path)
{
	struct source_file *file = NEW(struct source_file);
	AUTO_FREE char *in_root = search->root ? string_format("%s/%s", search->root, path) : NULL;

	file->path = path;
	if (!in_root || !read_source(file, in_root))
		read_source(file, path);
	return file;
}

const struct source_file *source_files_find(struct source_files *files,
					    const struct source_line *line)
{
	AUTO_FREE char *compiled = compiled_path(line);
	AUTO_FREE char *moved = files->search.prefix ? moved_path(&files->search, compiled) : NULL;
	/* The system's headers have not moved with the program. */
	const char *path = moved && (access(moved, F_OK) == 0 || access(compiled, F_OK) != 0)
				   ? moved
				   : compiled;

	pthread_mutex_lock(&files->lock);
	u32 id = interner_add(&files->paths, path, strlen(path));
	if (id == files->all.count)
		vector_push(&files->all, load(&files->search, interner_value(&files->paths, id)));

	const struct source_file *file = files->all.items[id];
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

void source_files_remark(const struct source_files *files, struct notices *notices)
{
	const char *first = NULL;
	size_t missing = 0;

	vector_each (file, &files->all) {
		if ((*file)->lines.count)
			continue;
		missing++;
		if (!first || strcmp((*file)->path, first) < 0)
			first = (*file)->path;
	}
	if (!missing)
		return;

	AUTO_TEXT struct text subject = { 0 };
	text_printable(&subject, first);
	if (missing > 1)
		text_format(&subject, " and %zu more", missing - 1);
	notices_add(notices,
		    "source not found: %s; --prefix DIR looks under DIR, and --prefix-strip N "
		    "drops the first N directories",
		    text_string(&subject));
}

#include "cli/commands/input.h"

#include <errno.h>
#include <sys/stat.h>

#include "binary/find/search_folders.h"
#include "view/format/header_text.h"

enum {
	MOST_JOBS = 1024
};

static struct error *parse_jobs(void *target, const struct option_value *value)
{
	u64 *jobs = target;

	TRY(option_needs_text(value));
	return parse_unsigned(value->text, MOST_JOBS, jobs) && *jobs
		       ? NULL
		       : error_create("'%s' is not a number from 1 to %d", value->text, MOST_JOBS);
}

/*
 * "e" asks for no samples from an AUX trace, only for its errors; the other letters need a decoder.
 */
static struct error *parse_itrace(void *target, const struct option_value *value)
{
	if (value->negated || (value->text && value->text[0] == 'e' &&
			       !value->text[1 + strspn(value->text + 1, "+-ol")]))
		return NULL;
	return error_create(
		"AUX traces are not decoded; --itrace=e reads the ordinary samples beside one");
}

/* --no-search-dir drops the folders so far, such as those of the configuration. */
static struct error *parse_search_folder(void *target, const struct option_value *value)
{
	string_vector *folders = target;
	struct stat status;

	if (value->negated) {
		folders->count = 0;
		return NULL;
	}
	TRY(option_needs_text(value));
	if (stat(value->text, &status) != 0)
		return error_from_errno("%s", value->text);
	if (!S_ISDIR(status.st_mode))
		return error_create("%s is not a directory", value->text);
	vector_push(folders, value->text);
	return NULL;
}

#define AT(member) offsetof(struct input, member)
#define IN_SESSION(member) AT(opening.session.member)

const struct option input_options[] = {
	{ 'i', "input", VALUE("FILE", option_strings, AT(paths)),
	  "the recording: a file, a directory, an archive or - (perf.data); in report, annotate "
	  "and export, several add up" },
	{ 'f', "force", FLAG(IN_SESSION(force)), "read files that belong to another user" },
	{ 0, "time", VALUE("RANGES", option_string, AT(opening.times)),
	  "count only these times: START,STOP as in 12.5,13 or +1s,-300ms or 14:03:05, "
	  "or a part such as 10%-20% or 10%/2" },
	{ 0, "header", FLAG(AT(shows_header)), "first show how and where it was recorded" },
	{ 0, "header-only", FLAG(AT(only_header)), "show only that" },
	{ 'I', "show-info", FLAG(AT(full_header)), "add the machine's topology to the header" },
	{ 0, "symfs", VALUE("DIR[,flat]", option_string, AT(symfs)),
	  "look for binaries under this directory" },
	{ 0, "search-dir", VALUE("DIR", parse_search_folder, AT(search_folders)),
	  "also look for binaries and debug files anywhere in this directory, by their build ids; "
	  "may come again",
	  "buildid.search-dir" },
	{ 'k', "vmlinux", VALUE("FILE", option_string, IN_SESSION(search.vmlinux)),
	  "take the kernel's symbols from this ELF file" },
	{ 0, "kallsyms", VALUE("FILE", option_string, IN_SESSION(search.kallsyms)),
	  "take them from this copy of /proc/kallsyms" },
	{ 0, "ignore-vmlinux", FLAG(IN_SESSION(search.ignore_vmlinux)),
	  "do not search for a vmlinux" },
	{ 0, "demangle", FLAG(IN_SESSION(search.demangle)), "demangle C++ and Rust names (on)" },
	{ 0, "demangle-kernel", FLAG(IN_SESSION(search.demangle_kernel)),
	  "demangle the kernel's names too" },
	{ 0, "inline", FLAG(IN_SESSION(shows_inlined)), "show inlined functions in stacks (on)" },
	{ 0, "complete-stacks", FLAG(AT(opening.completes_stacks)),
	  "go on with a truncated DWARF stack where another sample of its thread does" },
	{ 0, "itrace", TAKES_ATTACHED, "e", parse_itrace, 0,
	  "skip AUX traces such as Intel PT (always so)" },
	{ 0, "jobs", VALUE("N", parse_jobs, AT(jobs)), "use this many threads (one for each CPU)" },
	{ 0, NULL, VALUE(NULL, option_string, IN_SESSION(search.cache)),
	  .config_key = "buildid.dir" },
	{ 0 },
};

const struct option grouping_options[] = {
	{ 0, "group-unnamed", SWITCH(option_switch, AT(groups_unnamed)),
	  "group code without symbols into functions by its unwind tables (on, except in text)" },
	{ 0 },
};

struct input input_defaults(void)
{
	return (struct input){ .opening.session = { .shows_inlined = true,
						    .search.demangle = true },
			       .jobs = MIN(available_cpus(), MOST_JOBS) };
}

static bool has_suffix(const char *string, const char *suffix)
{
	return strlen(string) >= strlen(suffix) &&
	       string_equals(string + strlen(string) - strlen(suffix), suffix);
}

static struct error *settle_root(struct input *input)
{
	struct search *search = &input->opening.session.search;
	const char *root = input->symfs;
	struct stat status;

	search->root_is_flat = has_suffix(root, ",flat");
	if (search->root_is_flat || has_suffix(root, ",hierarchy"))
		root = arena_copy(&input->arena, root, strrchr(root, ',') - root);
	if (stat(root, &status) != 0)
		return error_from_errno("--symfs: %s", root);
	if (!S_ISDIR(status.st_mode))
		return error_create("--symfs: %s is not a directory", root);
	search->root = root;
	search->cache = arena_format(&input->arena, "%s/.debug", root);
	return NULL;
}

static struct error *check_vmlinux(const char *path)
{
	if (access(path, R_OK) != 0)
		return error_from_errno("--vmlinux: %s", path);

	errno = 0;

	struct elf_file *file = elf_file_open(path);
	if (!file && errno == EFBIG)
		return error_from_errno("--vmlinux: %s", path);

	bool has_symbols = file && elf_file_section_of_type(file, SHT_SYMTAB).handle;
	elf_file_close(file);
	return has_symbols
		       ? NULL
		       : error_create("--vmlinux: %s is not an ELF file with a symbol table", path);
}

static struct error *settle_search(struct input *input, const struct invocation *invocation)
{
	struct search *search = &input->opening.session.search;

	search->is_forced = input->opening.session.force;
	search->cache = command_find_cache(invocation, search->cache, &input->arena);
	if (input->symfs && *input->symfs)
		TRY(settle_root(input));
	if (input->search_folders.count && !search->folders)
		search->folders = search_folders_create(&input->search_folders);
	if (search->kallsyms && access(search->kallsyms, R_OK) != 0)
		return error_from_errno("--kallsyms: %s", search->kallsyms);
	return search->vmlinux ? check_vmlinux(search->vmlinux) : NULL;
}

static const char *default_path(void)
{
	struct stat status;

	return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

struct error *input_prepare(struct input *input, struct invocation *invocation)
{
	struct session_options *session = &input->opening.session;

	elf_files_init();
	input->opening.jobs = input->jobs;
	session->groups_unnamed =
		input->groups_unnamed ? input->groups_unnamed == SWITCH_ON : input->is_graphical;
	session->notices = &invocation->notices;
	session->progress = &input->progress.progress;
	return settle_search(input, invocation);
}

static struct error *settle_paths(struct input *input, struct notices *notices)
{
	string_vector *paths = &input->paths;

	if (!paths->count)
		vector_push(paths, default_path());
	if (!input->adds_up && paths->count > 1) {
		vector_drop_front(paths, paths->count - 1);
		notices_add(notices, (struct notice){ NOTICE_IGNORED },
			    "only the last recording, %s, was read", paths->items[0]);
	}
	input->opening.session.path = paths->items[0];
	input->opening.session.further_paths = paths->items + 1;
	input->opening.session.further_count = paths->count - 1;
	if (paths->count == 1)
		return NULL;
	if (input->only_header || input->shows_header || input->opening.completes_stacks)
		return error_create("--header, --header-only and --complete-stacks take one "
				    "recording at a time");
	if (input->opening.times && !time_ranges_are_absolute(input->opening.times))
		return error_create("--time: percentages, times from the start or the end and "
				    "times of day are of one "
				    "recording; for several, give seconds");
	vector_each (path, paths) {
		if (!string_equals(*path, "-") && access(*path, R_OK) != 0)
			return error_from_errno("%s", *path);
	}
	return NULL;
}

struct error *input_open(struct input *input, struct invocation *invocation)
{
	TRY(input_prepare(input, invocation));
	TRY(settle_paths(input, &invocation->notices));
	return workspace_open(&input->workspace, &input->opening);
}

void input_start_progress(struct input *input, const struct invocation *invocation)
{
	if (!invocation->quiet)
		progress_line_start(&input->progress);
}

struct text *input_start_output(struct input *input, struct invocation *invocation)
{
	progress_line_stop(&input->progress);
	pager_start(invocation);
	if ((input->shows_header && !invocation->quiet) || input->only_header)
		header_print(workspace_header(&input->workspace), input->full_header,
			     &invocation->output.text);
	return &invocation->output.text;
}

void input_close(struct input *input)
{
	progress_line_stop(&input->progress);
	workspace_close(&input->workspace);
	search_folders_destroy(input->opening.session.search.folders);
	vector_deinit(&input->search_folders);
	vector_deinit(&input->paths);
	arena_deinit(&input->arena);
}

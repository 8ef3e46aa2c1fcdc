#include <errno.h>

#include "capture/build_cache.h"
#include "capture/cache_entries.h"
#include "cli/commands/input.h"
#include "cli/commands/recorded_builds.h"

struct upkeep {
	struct input input;
	string_vector added, removed, purged, updated; /* each a list with commas */
	const char *recording;
	bool lists, purges_all, verbose;

	const char *cache;
	struct invocation *invocation;
};

#define AT(member) offsetof(struct upkeep, member)

static const struct option rows[] = {
	{ 'a', "add", VALUE("FILE,...", option_strings, AT(added)),
	  "copy these binaries, and their debug files, into the cache" },
	{ 'u', "update", VALUE("FILE,...", option_strings, AT(updated)),
	  "the same, but replace the copies that are there" },
	{ 'r', "remove", VALUE("FILE,...", option_strings, AT(removed)),
	  "remove the builds that these files are of" },
	{ 'p', "purge", VALUE("FILE,...", option_strings, AT(purged)),
	  "remove all the builds that had these paths" },
	{ 'P', "purge-all", FLAG(AT(purges_all)),
	  "remove all builds, and the files that were kept for recordings" },
	{ 'l', "list", FLAG(AT(lists)), "list the builds in the cache" },
	{ 'M', "missing", VALUE("FILE", option_string, AT(recording)),
	  "list the binaries of this recording that the cache lacks" },
	{ 'v', "verbose", FLAG(AT(verbose)), "say what is added and removed" },
	{ 0 },
};

static void say_done(const struct upkeep *upkeep, const char *verb, const char *id,
		     const char *path)
{
	if (upkeep->verbose)
		notices_add(&upkeep->invocation->notices, (struct notice){ NOTICE_INFO },
			    "%s %s %s", verb, id, path ?: "(a stray link)");
}

static void say_absent(const struct upkeep *upkeep, const char *path)
{
	notices_add(&upkeep->invocation->notices, (struct notice){ NOTICE_INFO },
		    "%s was not in the cache", path);
}

static struct error *open_binary(const char *path, struct elf_file **file)
{
	errno = 0;
	*file = elf_file_open(path);
	if (!*file)
		return errno && errno != ENOEXEC ? error_from_errno("%s", path)
						 : error_create("%s is not an ELF file", path);
	if ((*file)->build_id.size)
		return NULL;
	elf_file_close(*file);
	return error_create("%s has no build id; link it with -Wl,--build-id", path);
}

/* A build has one link, so a further file goes into the folder that the link leads to. */
static struct error *store(const struct upkeep *upkeep, const char *path,
			   const struct elf_file *file, bool replaces)
{
	AUTO_ARENA struct arena arena = { 0 };
	struct build_id_text id = build_id_format(&file->build_id);
	struct cache_entry entry = cache_entry_find(upkeep->cache, id.hex, &arena);
	const struct recorded_build build = { entry.path ?: path, file->build_id };
	const char *kind = file->lacks_code ? "debug" : "elf";
	const struct file_contents contents = { file->bytes, file->modified };

	if (entry.id && !entry.path)
		TRY(cache_entry_remove(upkeep->cache, &entry));
	if (!replaces || !entry.path)
		return build_cache_add(upkeep->cache, &build, kind, contents);
	return build_cache_write(arena_format(&arena, "%s/%s/%s/%s", upkeep->cache,
					      build_cache_folder_name(entry.path), id.hex, kind),
				 contents);
}

static struct error *add_or_update(struct upkeep *upkeep, const char *path, bool replaces)
{
	struct elf_file *file;

	TRY(open_binary(path, &file));

	AUTO_FREE char *real = realpath(path, NULL) ?: string_copy(path);
	struct found_files found = { 0 };
	if (!file->lacks_code)
		search_files(&(struct search){ 0 },
			     &(struct object){ OBJECT_FILE, real, .build_id = file->build_id },
			     &found);

	struct error *error = file->is_cut_short ? error_create("%s is cut short", path)
						 : store(upkeep, real, file, replaces);
	if (!error && found.debug && found.debug->lacks_code && !found.debug->is_cut_short)
		error = store(upkeep, real, found.debug, replaces);
	if (!error)
		say_done(upkeep, replaces ? "updated" : "added",
			 build_id_format(&file->build_id).hex, real);
	found_files_deinit(&found);
	elf_file_close(file);
	return error;
}

static struct error *add(struct upkeep *upkeep, const char *path)
{
	return add_or_update(upkeep, path, false);
}

static struct error *update(struct upkeep *upkeep, const char *path)
{
	return add_or_update(upkeep, path, true);
}

static struct error *remove_entry(const struct upkeep *upkeep, const struct cache_entry *entry)
{
	TRY(cache_entry_remove(upkeep->cache, entry));
	say_done(upkeep, "removed", entry->id, entry->path);
	return NULL;
}

/* Frees the entries. */
static struct error *remove_entries(const struct upkeep *upkeep, struct cache_entries *entries)
{
	struct error *error = NULL;

	vector_each (entry, &entries->all)
		error = error_first(error, remove_entry(upkeep, entry));
	cache_entries_deinit(entries);
	return error;
}

static struct error *remove_build(struct upkeep *upkeep, const char *path)
{
	struct elf_file *file;

	TRY(open_binary(path, &file));

	struct cache_entry entry = cache_entry_find(
		upkeep->cache, build_id_format(&file->build_id).hex, &upkeep->input.arena);
	elf_file_close(file);
	if (entry.id)
		return remove_entry(upkeep, &entry);
	say_absent(upkeep, path);
	return NULL;
}

/* The binary may be gone, and a name such as "[vdso]" never was a file. */
static char *cached_path_of(const char *path)
{
	char *real = realpath(path, NULL);

	if (real || path[0] == '[')
		return real ?: string_copy(path);

	AUTO_FREE char *folder = string_format("%.*s.", (int)(path_base(path) - path), path);
	AUTO_FREE char *real_folder = realpath(folder, NULL), *here = realpath(".", NULL);
	if (real_folder)
		return string_format("%s/%s", real_folder[1] ? real_folder : "", path_base(path));
	return path[0] == '/' || !here ? string_copy(path) : string_format("%s/%s", here, path);
}

static struct error *purge(struct upkeep *upkeep, const char *path)
{
	AUTO_FREE char *cached = cached_path_of(path);
	struct cache_entries entries;

	cache_entries_init_of_path(&entries, upkeep->cache, cached);
	if (!entries.all.count)
		say_absent(upkeep, path);
	return remove_entries(upkeep, &entries);
}

static struct error *purge_all(const struct upkeep *upkeep)
{
	struct cache_entries entries;

	cache_entries_init(&entries, upkeep->cache);
	TRY(remove_entries(upkeep, &entries));
	return cache_remove_unlinked(upkeep->cache);
}

static void list(const struct upkeep *upkeep, struct text *text)
{
	struct cache_entries entries;

	cache_entries_init(&entries, upkeep->cache);
	vector_each (entry, &entries.all) {
		AUTO_FREE char *link = string_format("%s/.build-id/%.2s/%s", upkeep->cache,
						     entry->id, entry->id + 2);

		if (!entry->path || access(link, F_OK) != 0)
			continue;
		text_format(text, "%s ", entry->id);
		text_printable(text, entry->path);
		text_char(text, '\n');
	}
	cache_entries_deinit(&entries);
}

static struct error *list_missing(struct upkeep *upkeep, struct text *text)
{
	static const char *const kinds[] = { "elf", "vdso", "kallsyms" };
	build_vector builds = { 0 };

	vector_push(&upkeep->input.paths, upkeep->recording);
	TRY(input_open(&upkeep->input, upkeep->invocation));

	struct error *error = recorded_builds_list(&upkeep->input.workspace, false, &builds);
	vector_each (build, &builds) {
		bool is_missing = build->id.size;

		array_each (kind, kinds)
			is_missing =
				is_missing && !build_cache_has(upkeep->cache, &build->id, *kind);
		if (is_missing)
			recorded_build_print(build, text);
	}
	vector_deinit(&builds);
	return error;
}

/* A file that fails does not keep the others from being dealt with. */
static void apply(struct upkeep *upkeep, const string_vector *lists,
		  struct error *(*action)(struct upkeep *upkeep, const char *path),
		  struct text *failures)
{
	vector_each (item, lists) {
		for (const char **path = arena_split(&upkeep->input.arena, *item, ","); *path;
		     path++) {
			struct error *error = action(upkeep, *path);

			if (error)
				text_format(failures, "%s%s", failures->count ? "\n" : "",
					    error->message);
			error_destroy(error);
		}
	}
}

static struct error *parse_and_apply(struct invocation *invocation, struct upkeep *upkeep)
{
	const struct option_table tables[] = {
		{ rows, upkeep }, { input_options, &upkeep->input, "force buildid.dir" }, { 0 }
	};
	AUTO_TEXT struct text failures = { 0 };
	bool done = false;

	TRY(command_parse(invocation,
			  &(struct option_set){ tables, "k/kcore debuginfod target-ns" }, &done));
	if (done)
		return NULL;
	if (!upkeep->added.count && !upkeep->removed.count && !upkeep->purged.count &&
	    !upkeep->updated.count && !upkeep->purges_all && !upkeep->lists && !upkeep->recording)
		return error_create("give --list, --add, --update, --remove, --purge, --purge-all "
				    "or --missing");
	TRY(input_prepare(&upkeep->input, invocation));
	upkeep->cache = upkeep->input.opening.session.search.cache;
	if (!upkeep->cache || !*upkeep->cache)
		return error_create("there is no cache; set HOME, or give perch --buildid-dir DIR");

	apply(upkeep, &upkeep->added, add, &failures);
	apply(upkeep, &upkeep->removed, remove_build, &failures);
	apply(upkeep, &upkeep->purged, purge, &failures);
	if (upkeep->purges_all)
		TRY(purge_all(upkeep));
	apply(upkeep, &upkeep->updated, update, &failures);
	if (upkeep->lists)
		list(upkeep, &invocation->output.text);
	if (upkeep->recording)
		TRY(list_missing(upkeep, &invocation->output.text));
	return failures.count ? error_create("%s", text_string(&failures)) : NULL;
}

static struct error *run(struct invocation *invocation)
{
	struct upkeep upkeep = { input_defaults(), .invocation = invocation };
	struct error *error = parse_and_apply(invocation, &upkeep);
	string_vector *lists[] = { &upkeep.added, &upkeep.removed, &upkeep.purged,
				   &upkeep.updated };

	array_each (one, lists)
		vector_deinit(*one);
	input_close(&upkeep.input);
	return error;
}

const struct command buildid_cache_command = {
	"buildid-cache",
	"",
	"list, add and remove the binaries in the cache",
	run,
	.instead_of_operands = "files follow an option such as --add, with commas between them",
};

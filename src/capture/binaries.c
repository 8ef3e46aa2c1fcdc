#include "capture/binaries.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "base/sort.h"
#include "binary/elf/elf_file.h"
#include "binary/find/boot_files.h"
#include "binary/symbols/jit_dump.h"
#include "binary/symbols/symbol_lists.h"
#include "capture/boot_copy.h"
#include "capture/build_cache.h"
#include "machine/objects.h"
#include "perfdata/sample.h"

#define VDSO_NAME "[vdso]"

enum {
	PAGE_BITS = 12,
	BYTES_COPIED_IN_A_ROUND = 16 << 20 /* more would let the kernel's buffers overflow */
};

typedef VECTOR(struct sampled_page) page_vector;

static struct mapped_range range_of(const struct mmap_record *mmap, u32 binary)
{
	return (struct mapped_range){ { mmap->start >> PAGE_BITS,
					(mmap->start + mmap->size - 1) >> PAGE_BITS, binary } };
}

static char *jit_map_path(s32 pid)
{
	return string_format("/tmp/perf-%d.map", pid);
}

static u32 intern_binary(struct binaries *binaries, enum object_kind kind, const char *path,
			 const struct side_band *record)
{
	const struct mmap_record *mmap = &record->mmap;
	struct mapped_binary binary = { .key.path = interner_add(&binaries->paths, path,
								 strlen(path)) };

	if (kind != OBJECT_FILE)
		binary.key.writer = record->pid;
	else if (mmap->build_id.size)
		binary.key.id = mmap->build_id;
	else
		binary.key.identity = (struct file_identity){ makedev(mmap->major, mmap->minor),
							      mmap->inode, mmap->generation };
	return dict_intern(&binaries->all, binary.key);
}

static void take_over(struct binaries *binaries, struct mapped_binary *binary)
{
	struct mapped_binary *earlier = dict_find(&binaries->earlier, binary->key);

	if (earlier)
		mapped_binary_take_over(binary, earlier);
}

static void note_mapping(struct binaries *binaries, const struct side_band *record, u64 time)
{
	const struct mmap_record *mmap = &record->mmap;
	bool in_kernel = (record->misc & MISC_CPU_MODE) == MODE_KERNEL;
	enum object_kind kind = path_is_jit_dump(mmap->path)		  ? OBJECT_JIT_DUMP
				: !in_kernel && mmap_is_of_jit_code(mmap) ? OBJECT_JIT
									  : OBJECT_FILE;
	AUTO_FREE char *map = kind == OBJECT_JIT ? jit_map_path(record->pid) : NULL;
	const char *path = string_starts(mmap->path, KERNEL_NAME) ? KERNEL_NAME : map ?: mmap->path;
	u32 id = intern_binary(binaries, kind, path, record);
	struct mapped_binary *binary = &binaries->all.items[id];

	if (!binary->mapping.path) {
		binary->kind = kind;
		binary->in_kernel = in_kernel;
		binary->file = NO_HELD_FILE;
		binary->first_time = UINT64_MAX;
		take_over(binaries, binary);
	}
	if (time < binary->first_time) {
		binary->first_time = time;
		binary->first_pid = record->pid;
	}
	if (time >= binary->time) {
		binary->mapping = *mmap;
		binary->mapping.path = interner_value(&binaries->paths, binary->key.path);
		binary->time = time;
		binary->pid = record->pid;
	}
	binary->is_due = true;
	(void)dict_intern(&binaries->ranges, range_of(mmap, id).key);
}

static void note_sample(struct binaries *binaries, const struct sample *sample)
{
	struct cursor chain = cursor_over(sample->chain, false);

	(void)dict_intern(&binaries->pages_of_round, sample->ip >> PAGE_BITS);
	while (chain.left)
		(void)dict_intern(&binaries->pages_of_round, cursor_u64(&chain) >> PAGE_BITS);
}

static void note_side_band(struct binaries *binaries, const struct side_band *record, u64 time)
{
	if (record->type == RECORD_MMAP2 && record->mmap.protection & PROT_EXEC)
		note_mapping(binaries, record, time);
	else if (record->type == RECORD_FORK || record->type == RECORD_EXIT)
		recorded_processes_note(&binaries->processes, record, time);
}

void binaries_note(struct binaries *binaries, const struct events *events,
		   const struct record *record)
{
	u32 id = events_owner_or_first(events, record);
	const struct event *event = &events->all.items[id];
	u64 time = record_time(event, record);
	struct side_band side_band;
	struct sample sample;

	binaries->processes.newest_time = MAX(binaries->processes.newest_time, time);
	if (record->type != RECORD_SAMPLE) {
		if (side_band_read(&side_band, record))
			note_side_band(binaries, &side_band, time);
	} else if (sample_read(&sample, events, id, record)) {
		note_sample(binaries, &sample);
		binaries->needs_all |=
			!!(event->attr.sample_type & (SAMPLE_STACK_USER | SAMPLE_BRANCH_STACK));
	}
}

static bool range_is_sampled(struct mapped_range range, const page_vector *sorted)
{
	size_t next = vector_partition_point(sorted, page, page->key < range.key.first_page);

	return next < sorted->count && sorted->items[next].key <= range.key.last_page;
}

/* A jitdump's own mapping never has samples. They fall in the JIT code of its process. */
static bool is_needed(const struct binaries *binaries, const struct mapped_binary *binary)
{
	if (binaries->needs_all || binary->kind != OBJECT_JIT_DUMP)
		return binaries->needs_all || binary->is_sampled;

	AUTO_FREE char *path = jit_map_path(binary->pid);
	const struct mapped_binary *map = dict_find(
		&binaries->all, { .path = interner_find(&binaries->paths, path, strlen(path)),
				  .writer = binary->pid });
	return !map || map->is_sampled;
}

static bool is_in_file(const struct mapped_binary *binary)
{
	return !binary->in_kernel && binary->mapping.path[0] == '/';
}

/* Returns NULL if the file is not to be copied. */
static const char *cache_for(const struct binaries *binaries, const struct mapped_binary *binary)
{
	return binaries->copies_only_builds && !binary->key.id.size ? NULL : binaries->cache;
}

static void note_error(struct binaries *binaries, struct error *error)
{
	binaries->error = error_first(binaries->error, error);
}

/* A JIT's file is complete only when its process has ended. */
static bool is_ready_to_copy(const struct binaries *binaries, const struct mapped_binary *binary)
{
	return !binary->is_copied && binary->status.st_size <= BYTES_COPIED_IN_A_ROUND &&
	       (binary->kind == OBJECT_FILE ? is_needed(binaries, binary) : binary->ended);
}

/* Opens a file that is due, and copies it if the budget of bytes allows. */
static void attend_to(struct binaries *binaries, struct mapped_binary *binary, off_t *budget)
{
	mapped_binary_open(binary, &binaries->processes);
	binary->is_due = binary->kind != OBJECT_FILE && !binary->ended;
	if (binary->file.fd >= 0 && is_ready_to_copy(binaries, binary)) {
		binary->is_due = binary->status.st_size > *budget;
		if (!binary->is_due) {
			*budget -= binary->status.st_size;
			note_error(binaries, mapped_binary_copy(binary, binaries->cache));
		}
	}
	if (binary->is_copied || (binary->ended && binary->file.fd < 0))
		held_file_close(&binary->file);
	held_file_release_if_in_the_way(&binary->file);
}

static void forget_earlier(struct binaries *binaries)
{
	vector_each (binary, &binaries->earlier)
		mapped_binary_deinit(binary);
	dict_deinit(&binaries->earlier);
}

/* Only the latest mapping of each binary is matched here, and the others at the end. */
void binaries_finish_round(struct binaries *binaries)
{
	off_t budget = BYTES_COPIED_IN_A_ROUND;
	page_vector pages = { 0 };

	forget_earlier(binaries);
	recorded_processes_read_clock(&binaries->processes);
	vector_each (page, &binaries->pages_of_round) {
		vector_push(&pages, *page);
		(void)dict_intern(&binaries->pages, page->key);
	}
	dict_deinit(&binaries->pages_of_round);
	vector_sort_by(&pages, key);
	vector_each (binary, &binaries->all) {
		if (!binary->is_sampled &&
		    (binaries->needs_all ||
		     range_is_sampled(range_of(&binary->mapping, 0), &pages)))
			binary->is_sampled = binary->is_due = true;
		if (binary->is_due && cache_for(binaries, binary) && is_in_file(binary))
			attend_to(binaries, binary, &budget);
	}
	vector_deinit(&pages);
}

static page_vector sorted_pages(const struct binaries *binaries)
{
	page_vector pages = { 0 };

	vector_each (page, &binaries->pages)
		vector_push(&pages, *page);
	vector_sort_by(&pages, key);
	return pages;
}

static bool code_is_sampled(const void *pages, u64 start, u64 end)
{
	return range_is_sampled(
		(struct mapped_range){ { start >> PAGE_BITS, (end - 1) >> PAGE_BITS } }, pages);
}

/* Only root can read the kernel's code, and not on every kernel, so that is no failure. */
static struct error *keep_kernel_code(const struct binaries *binaries, const struct header *header,
				      const page_vector *pages)
{
	AUTO_FREE char *folder = boot_cached_folder(
		&(struct search){ .cache = binaries->cache,
				  .first_sample_time = header->first_sample_time,
				  .last_sample_time = header->last_sample_time });
	struct error *refusal = boot_copy_check();
	bool is_readable = !refusal, is_sampled = false;

	error_destroy(refusal);
	vector_each (binary, &binaries->all)
		is_sampled |= binary->in_kernel && binary->is_sampled;
	if (!folder || !is_readable || !is_sampled)
		return NULL;
	return boot_copy_run(
		&(struct boot_copy){ NULL, folder, binaries->cache, code_is_sampled, pages });
}

static struct error *copy_kallsyms(const struct mapped_binary *kernel, const char *cache)
{
	struct recorded_build build = { KERNEL_NAME, kernel->key.id };
	AUTO_TEXT struct text symbols = { 0 };

	if (!cache || !build.id.size || build_cache_has(cache, &build.id, "kallsyms"))
		return NULL;
	if (!file_read_path("/proc/kallsyms", LARGEST_SYMBOL_LIST, &symbols))
		return error_from_errno("cannot read /proc/kallsyms");
	return build_cache_add(cache, &build, "kallsyms",
			       (struct file_contents){ { (u8 *)symbols.items, symbols.count } });
}

static struct error *copy_vdso(struct mapped_binary *vdso, const char *cache)
{
	struct elf_file *file = elf_file_of_own_vdso();
	struct error *error = NULL;

	if (file)
		vdso->found = file->build_id;
	if (file && cache && file->build_id.size)
		error = build_cache_add(cache, &(struct recorded_build){ VDSO_NAME, vdso->found },
					"vdso", (struct file_contents){ file->bytes });
	elf_file_close(file);
	return error;
}

static struct error *copy_at_end(struct binaries *binaries, struct mapped_binary *binary)
{
	if (string_equals(binary->mapping.path, KERNEL_NAME))
		return copy_kallsyms(binary, binaries->cache);
	if (string_equals(binary->mapping.path, VDSO_NAME))
		return copy_vdso(binary, binaries->cache);
	if (binary->is_copied || !is_in_file(binary) ||
	    (!cache_for(binaries, binary) && binary->kind != OBJECT_FILE))
		return NULL;
	mapped_binary_open(binary, &binaries->processes);
	return mapped_binary_copy(binary, cache_for(binaries, binary));
}

static struct build_id build_of(const struct mapped_binary *binary)
{
	if (binary->key.id.size)
		return binary->key.id;
	return binary->is_refused ? (struct build_id){ 0 } : binary->found;
}

/* What the needed binaries that have one path have in common. */
struct path_use {
	u32 key;
	struct build_id build;
	bool is_known, has_several_builds, has_mapping_without_build;
};

/*
 * A reader gives a mapping without a build id the one that the header lists for its path. So where
 * that would be wrong, the path is not listed, and such files are kept by their inodes.
 */
static void list_builds(struct binaries *binaries, struct header *header)
{
	DICT(struct path_use) uses = { 0 };

	vector_each (binary, &binaries->all) {
		struct path_use *use = dict_add(&uses, binary->key.path);
		struct build_id build = build_of(binary);

		if (!is_needed(binaries, binary))
			continue;
		use->has_several_builds |= use->is_known && !build_id_equals(&use->build, &build);
		use->has_mapping_without_build |= !binary->key.id.size;
		use->is_known = true;
		use->build = build;
	}
	vector_each (binary, &binaries->all) {
		const struct path_use *use = dict_add(&uses, binary->key.path);
		bool is_ambiguous = use->has_several_builds && use->has_mapping_without_build;

		if (!is_needed(binaries, binary))
			continue;
		if (build_of(binary).size && !is_ambiguous)
			vector_push(&header->builds,
				    { arena_string(&header->arena, binary->mapping.path),
				      build_of(binary), binary->in_kernel });
		else if (!binary->key.id.size)
			note_error(binaries, mapped_binary_keep(binary, header, binaries->cache));
	}
	dict_deinit(&uses);
}

void binaries_keep(struct binaries *binaries, struct header *header, struct notices *notices)
{
	page_vector pages = sorted_pages(binaries);

	vector_each (range, &binaries->ranges)
		binaries->all.items[range->key.binary].is_sampled |=
			range_is_sampled(*range, &pages);
	note_error(binaries, keep_kernel_code(binaries, header, &pages));
	vector_deinit(&pages);
	vector_each (binary, &binaries->all) {
		if (!is_needed(binaries, binary))
			continue;
		note_error(binaries, copy_at_end(binaries, binary));
		held_file_close(&binary->file);
	}
	list_builds(binaries, header);
	notices_add_error(notices, NOTICE_NO_SYMBOLS, binaries->error,
			  "the sampled binaries were not all copied");
	binaries->error = NULL;
}

void binaries_restart(struct binaries *binaries)
{
	forget_earlier(binaries);
	binaries->earlier = binaries->all;
	binaries->all = (mapped_binary_dict){ 0 };
	dict_deinit(&binaries->ranges);
	dict_deinit(&binaries->pages);
	dict_deinit(&binaries->pages_of_round);
	recorded_processes_forget(&binaries->processes);
}

void binaries_deinit(struct binaries *binaries)
{
	forget_earlier(binaries);
	vector_each (binary, &binaries->all)
		mapped_binary_deinit(binary);
	interner_deinit(&binaries->paths);
	dict_deinit(&binaries->all);
	dict_deinit(&binaries->ranges);
	dict_deinit(&binaries->pages);
	dict_deinit(&binaries->pages_of_round);
	recorded_processes_forget(&binaries->processes);
	error_destroy(binaries->error);
}

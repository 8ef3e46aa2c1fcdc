#include "binary/dwarf/debug_info.h"

#include <dwarf.h>

#include "base/file.h"
#include "base/sort.h"
#include "binary/dwarf/plain_elf.h"

/*
 * libdw would open dwz's file itself, be that a FIFO or another build, and has no call to stop
 * that. This is its private mark for a search that has failed; limits_test.c shows that it still
 * holds.
 */
#define NO_SHARED_DWARF ((Dwarf *)-1)

struct unit_range {
	u64 start, end;
	Dwarf_Off die;
	u32 lot;
};

/* libdw finds a unit only through .debug_aranges, which clang omits, hence an index of our own. */
struct debug_info {
	struct plain_elf plain, shared;
	bool lacks_shared, is_split;
	VECTOR(struct unit_range) ranges;
	size_t reader_count;
	struct dwarf_reader readers[UNIT_LOTS];
};

static Dwarf *begin(const struct plain_elf *plain, Elf **elf)
{
	*elf = plain->bytes.size ? elf_memory((char *)plain->bytes.bytes, plain->bytes.size) : NULL;
	return *elf ? dwarf_begin_elf(*elf, DWARF_C_READ, NULL) : NULL;
}

static void open_reader(const struct debug_info *info, struct dwarf_reader *reader)
{
	reader->is_open = true;
	reader->dwarf = begin(&info->plain, &reader->elf);
	reader->shared_dwarf = begin(&info->shared, &reader->shared_elf);
	if (reader->shared_dwarf)
		dwarf_setalt(reader->shared_dwarf, NO_SHARED_DWARF);
	if (reader->dwarf)
		dwarf_setalt(reader->dwarf, reader->shared_dwarf ?: NO_SHARED_DWARF);
}

static void index_units(struct debug_info *info, Dwarf *dwarf)
{
	Dwarf_Addr base, start, end;
	Dwarf_Die unit;
	u32 dealt = 0;
	u8 type;

	for (Dwarf_CU *at = NULL; dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, NULL) == 0;
	     dealt++) {
		info->is_split |= type == DW_UT_skeleton;
		for (ptrdiff_t next = 0;
		     (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;) {
			/* Code that the linker dropped is left at address 0. */
			if (start && start < end)
				vector_push(&info->ranges, { start, end, dwarf_dieoffset(&unit),
							     dealt % UNIT_LOTS });
		}
	}
	vector_sort_by(&info->ranges, start);
}

struct debug_info *debug_info_create(const struct elf_file *file, const struct elf_file *shared,
				     struct pool *pool)
{
	if (file->header.e_type == ET_REL || !elf_file_section(file, ".debug_info").handle)
		return NULL;

	struct debug_info *info = NEW(struct debug_info);
	info->reader_count = MIN(pool_workers(pool), UNIT_LOTS);
	info->plain = plain_elf_of(file, pool);
	if (shared)
		info->shared = plain_elf_of(shared, pool);
	else
		info->lacks_shared = elf_file_section(file, ".gnu_debugaltlink").handle;
	array_each (reader, info->readers)
		pthread_mutex_init(&reader->lock, NULL);
	open_reader(info, &info->readers[0]);
	if (info->readers[0].dwarf)
		index_units(info, info->readers[0].dwarf);
	return info;
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	array_each (reader, info->readers) {
		dwarf_end(reader->dwarf);
		dwarf_end(reader->shared_dwarf);
		elf_end(reader->elf);
		elf_end(reader->shared_elf);
		dict_deinit(&reader->cache);
		arena_deinit(&reader->arena);
	}
	vector_deinit(&info->ranges);
	plain_elf_deinit(&info->plain);
	plain_elf_deinit(&info->shared);
	free(info);
}

void debug_info_prepare_types(struct debug_info *info)
{
	plain_elf_fill_locations(&info->plain);
	/* Each reader opens .dwo files for itself, and could not find another's DIEs in them. */
	if (info->is_split)
		info->reader_count = 1;
}

static const struct unit_range *range_at(const struct debug_info *info, u64 address)
{
	size_t after =
		info ? vector_partition_point(&info->ranges, range, range->start <= address) : 0;

	return after && address < info->ranges.items[after - 1].end ? &info->ranges.items[after - 1]
								    : NULL;
}

bool debug_info_is_too_large(const struct debug_info *info)
{
	return info->plain.is_too_large || info->shared.is_too_large;
}

bool debug_info_lacks_shared(const struct debug_info *info)
{
	return info && info->lacks_shared;
}

static bool comes_first(const char *path, const char *other)
{
	return path && (!other || strcmp(path, other) < 0);
}

const char *debug_info_missing_split(struct debug_info *info)
{
	const char *first = NULL;

	array_each (reader, info->readers) {
		pthread_mutex_lock(&reader->lock);
		if (comes_first(reader->missing_split, first))
			first = reader->missing_split;
		pthread_mutex_unlock(&reader->lock);
	}
	return first;
}

size_t debug_info_reader_of(const struct debug_info *info, u64 address)
{
	const struct unit_range *range = range_at(info, address);

	return range ? range->lot % info->reader_count : 0;
}

static struct dwarf_reader *hold(struct debug_info *info, size_t number)
{
	struct dwarf_reader *reader = &info->readers[number];

	pthread_mutex_lock(&reader->lock);
	if (!reader->is_open)
		open_reader(info, reader);
	return reader;
}

struct unit debug_info_unit_in(const struct debug_info *info, struct dwarf_reader *reader,
			       u64 address)
{
	const struct unit_range *range = range_at(info, address);
	struct unit unit = { reader };

	return range && dwarf_offdie(reader->dwarf, range->die, &unit.die) ? unit
									   : (struct unit){ 0 };
}

struct unit debug_info_unit(struct debug_info *info, u64 address)
{
	const struct unit_range *range = range_at(info, address);

	if (!range)
		return (struct unit){ 0 };

	struct dwarf_reader *reader = hold(info, range->lot % info->reader_count);
	struct unit unit = debug_info_unit_in(info, reader, address);
	if (!unit.reader)
		pthread_mutex_unlock(&reader->lock);
	return unit;
}

void debug_info_each_unit(struct debug_info *info, size_t lot, unsigned worker,
			  unit_function *function, void *data)
{
	/* Any reader will do, so take one that nobody else is likely to want. */
	size_t reader = info->reader_count == UNIT_LOTS ? lot : worker % info->reader_count;
	AUTO_RELEASE struct unit unit = { hold(info, reader) };
	Dwarf *const files[] = { unit.reader->dwarf, unit.reader->shared_dwarf };

	array_each (file, files) {
		size_t dealt = 0;

		for (Dwarf_CU *at = NULL;
		     *file && dwarf_get_units(*file, at, &at, NULL, NULL, &unit.die, NULL) == 0;) {
			if (dealt++ % UNIT_LOTS == lot && unit.die.addr)
				function(data, &unit);
		}
	}
}

/* libdw looks for an address only in the units that it has met. */
static void meet_all_units(Dwarf *file)
{
	for (Dwarf_CU *at = NULL;
	     file && dwarf_get_units(file, at, &at, NULL, NULL, NULL, NULL) == 0;)
		continue;
}

bool reader_die_at(struct dwarf_reader *reader, const void *bytes, Dwarf_Die *die)
{
	if (!reader->has_met_all_units) {
		meet_all_units(reader->dwarf);
		meet_all_units(reader->shared_dwarf);
		reader->has_met_all_units = true;
	}
	return bytes && dwarf_die_addr_die(reader->dwarf, (void *)bytes, die);
}

void unit_release(const struct unit *unit)
{
	if (unit->reader)
		pthread_mutex_unlock(&unit->reader->lock);
}

/* To be freed. NULL if the unit is no skeleton. */
static char *split_path(Dwarf_Die *unit)
{
	const char *name = die_string(unit, DW_AT_dwo_name) ?: die_string(unit, DW_AT_GNU_dwo_name);
	const char *directory = die_string(unit, DW_AT_comp_dir);

	if (!name)
		return NULL;
	return name[0] == '/' || !directory ? string_copy(name)
					    : string_format("%s/%s", directory, name);
}

Dwarf_Die unit_contents(const struct unit *unit)
{
	Dwarf_Die die = unit->die, split;
	AUTO_FREE char *path = split_path(&die);
	/* libdw opens the file whatever it is, and would wait on a FIFO for ever. */
	AUTO_CLOSE int fd = path ? file_open_dense(path) : -1;

	if (fd >= 0 && dwarf_cu_info(die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL) == 0 &&
	    split.addr) {
		dwarf_setalt(dwarf_cu_getdwarf(split.cu), NO_SHARED_DWARF);
		return split;
	}
	if (comes_first(path, unit->reader->missing_split))
		unit->reader->missing_split = arena_string(&unit->reader->arena, path);
	return die;
}

struct cursor die_section(struct dwarf_reader *reader, Dwarf_Die *die, const char *name, u64 offset)
{
	const struct elf_file file = { .elf = dwarf_getelf(dwarf_cu_getdwarf(die->cu)) };
	void **cached = reader_cache(reader, file.elf, name);

	if (!*cached)
		*cached = elf_getdata(elf_file_section(&file, name).handle, NULL);

	const Elf_Data *data = *cached;
	struct cursor cursor =
		cursor_over(data && data->d_buf ? (struct span){ data->d_buf, data->d_size }
						: (struct span){ 0 },
			    elf_getident(file.elf, NULL)[EI_DATA] == ELFDATA2MSB);
	cursor_take(&cursor, offset);
	return cursor;
}

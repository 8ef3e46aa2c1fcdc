#include "binary/dwarf/debug_info.h"

#include <dwarf.h>

#include "base/sort.h"
#include "binary/dwarf/relocate.h"

enum {
	FEWEST_LOTS = 8,
	MOST_LOTS = 256,
	BYTES_PER_LOT = 4 << 20 /* of .debug_info */
};

struct unit_range {
	u64 start, end;
	Dwarf_Off die;
	u32 number; /* of its unit, in the order of the file */
};

/* libdw finds a unit only through .debug_aranges, which clang omits, hence an index of our own. */
struct debug_info {
	struct plain_elf plain, shared;
	struct split_sources split;
	const struct go_table *go;
	const struct symbols *symbols;
	bool lacks_shared, is_split;
	bool linker_folds;
	bool is_bare;
	VECTOR(struct unit_range) ranges;
	VECTOR(struct dwarf_reader) readers; /* each is opened at its first use */
	size_t reader_count;		     /* of those that are in use */
};

static struct dwarf_file *open_plain(struct plain_elf *plain)
{
	return plain->file ? dwarf_file_open(plain, plain->sections) : NULL;
}

static void open_reader(struct debug_info *info, struct dwarf_reader *reader)
{
	reader->is_open = true;
	reader->own = open_plain(&info->plain);
	reader->shared = open_plain(&info->shared);
	reader->split.sources = &info->split;
	if (reader->own && reader->shared)
		dwarf_setalt(reader->own->dwarf, reader->shared->dwarf);
}

ptrdiff_t die_ranges(Dwarf_Die *die, ptrdiff_t next, Dwarf_Addr *base, Dwarf_Addr *start,
		     Dwarf_Addr *end)
{
	Dwarf_Half version = 0;

	next = dwarf_ranges(die, next, base, start, end);
	if (next < 0 && dwarf_cu_info(die->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) == 0)
		die_mark_damaged(die, version >= 5 ? DEBUG_RNGLISTS : DEBUG_RANGES);
	return next;
}

/* libdw takes a unit that is cut off for a shorter one, and a header that is cut off for the end.
 */
static bool units_fill_section(const struct plain_elf *plain)
{
	struct cursor at =
		cursor_over(plain->sections[DEBUG_INFO], elf_file_is_big_endian(plain->file));

	while (at.left) {
		u64 size = cursor_u32(&at);

		cursor_take(&at, size == UINT32_MAX ? cursor_u64(&at) : size);
	}
	return !at.overrun;
}

bool is_dropped_code(const Dwarf_Die *die, u64 start)
{
	return start <= 1 && !dwarf_file_of(die->cu)->source->is_relocated;
}

static void index_units(struct debug_info *info, struct dwarf_file *file)
{
	Dwarf_Addr base, start, end;
	Dwarf_Die unit;
	u32 dealt = 0;

	for (Dwarf_CU *at = NULL; dwarf_file_next_unit(file, &at, &unit); dealt++) {
		info->is_split |= dwarf_hasattr(&unit, DW_AT_dwo_name) ||
				  dwarf_hasattr(&unit, DW_AT_GNU_dwo_name);
		if (dwarf_hasattr(&unit, DW_AT_comp_dir) && !die_string(&unit, DW_AT_comp_dir) &&
		    !info->lacks_shared)
			die_mark_damaged(&unit, DEBUG_STR);
		for (ptrdiff_t next = 0;
		     (next = die_ranges(&unit, next, &base, &start, &end)) > 0;) {
			if (!is_dropped_code(&unit, start) && start < end)
				vector_push(&info->ranges,
					    { start, end, dwarf_dieoffset(&unit), dealt });
		}
	}
	vector_sort_by(&info->ranges, start);
	if (!units_fill_section(&info->plain))
		plain_elf_mark_damaged(&info->plain, DEBUG_INFO);
}

/* The only unit of a file from `perf inject --jit` does not say where its code is. */
static void index_bare_unit(struct debug_info *info, struct dwarf_file *file)
{
	Dwarf_CU *at = NULL;
	Dwarf_Die unit, second;

	info->is_bare = !info->ranges.count && dwarf_file_next_unit(file, &at, &unit) &&
			!dwarf_hasattr(&unit, DW_AT_name) && !info->is_split &&
			!dwarf_file_next_unit(file, &at, &second);
	if (info->is_bare)
		vector_push(&info->ranges, { 0, UINT64_MAX, dwarf_dieoffset(&unit) });
}

bool linker_may_fold(const struct elf_file *file)
{
	struct elf_section section = elf_file_section(file, ".comment");

	for (struct cursor at = cursor_over(elf_section_bytes(&section), false); at.left;) {
		const char *comment = cursor_string(&at);

		if (string_starts(comment, "Linker: ") || string_starts(comment, "mold "))
			return true;
	}
	return elf_file_section(file, ".note.gnu.gold-version").handle;
}

static struct debug_info *create_empty(size_t reader_count)
{
	struct debug_info *info = NEW(struct debug_info);

	info->reader_count = reader_count;
	vector_extend(&info->readers, reader_count);
	vector_each (reader, &info->readers)
		pthread_mutex_init(&reader->lock, NULL);
	return info;
}

bool lacks_shared_dwarf(const struct elf_file *file, const struct elf_file *shared)
{
	return (!shared || shared->is_cut_short) &&
	       elf_file_section(file, ".gnu_debugaltlink").handle;
}

struct debug_info *debug_info_create(const struct elf_file *file, const struct elf_file *shared,
				     struct pool *pool)
{
	if (file->header.e_type == ET_REL || !elf_file_section(file, ".debug_info").handle)
		return NULL;

	struct debug_info *info = create_empty(pool_workers(pool));
	plain_elf_init(&info->plain, file, false, pool);
	if (shared)
		plain_elf_init(&info->shared, shared, false, pool);
	info->lacks_shared = lacks_shared_dwarf(file, shared);
	info->linker_folds = linker_may_fold(file);
	open_reader(info, &info->readers.items[0]);
	index_units(info, info->readers.items[0].own);
	index_bare_unit(info, info->readers.items[0].own);
	return info;
}

struct debug_info *debug_info_create_for_module(const struct elf_file *file, const u64 *addresses,
						struct pool *pool)
{
	if (file->header.e_type != ET_REL || !dwarf_can_relocate(file))
		return NULL;

	struct debug_info *info = create_empty(1);
	plain_elf_init(&info->plain, file, false, pool);
	plain_elf_relocate(&info->plain, addresses);
	open_reader(info, &info->readers.items[0]);
	index_units(info, info->readers.items[0].own);
	return info;
}

struct debug_info *debug_info_create_for_go(const struct go_table *table)
{
	struct debug_info *info = create_empty(1);

	info->go = table;
	return info;
}

void debug_info_connect(struct debug_info *info, const struct search *search,
			const struct object *object, const struct symbols *symbols)
{
	info->symbols = symbols;
	if (!info->is_split)
		return;
	split_places_init(&info->split.places, search, object, info->plain.file);
	split_sources_open(&info->split, search->pool);
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	vector_each (reader, &info->readers) {
		split_units_deinit(&reader->split);
		dwarf_file_close(reader->own);
		dwarf_file_close(reader->shared);
		raw_units_deinit(&reader->raw);
		dict_deinit(&reader->cache);
		arena_deinit(&reader->arena);
	}
	vector_deinit(&info->readers);
	vector_deinit(&info->ranges);
	split_sources_deinit(&info->split);
	plain_elf_deinit(&info->plain);
	plain_elf_deinit(&info->shared);
	free(info);
}

const struct go_table *debug_info_go_table(const struct debug_info *info)
{
	return info ? info->go : NULL;
}

const struct symbols *debug_info_symbols(const struct debug_info *info)
{
	return info->symbols;
}

bool debug_info_is_bare(const struct debug_info *info)
{
	return info->is_bare;
}

bool debug_info_is_split(const struct debug_info *info)
{
	return info->is_split;
}

bool debug_info_linker_folds(const struct debug_info *info)
{
	return info->linker_folds;
}

void debug_info_prepare_locations(struct debug_info *info)
{
	plain_elf_fill_locations(&info->plain);
}

void debug_info_prepare_types(struct debug_info *info)
{
	/* Each reader has its own copies of split units, and could not find another's DIEs in them.
	 */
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

bool debug_info_lacks_shared(const struct debug_info *info)
{
	return info && info->lacks_shared;
}

/* Of two troubles of a kind, the first by path stays, whichever thread met it first. */
static void note_trouble(struct dwarf_trouble *worst, struct dwarf_trouble trouble)
{
	if (!worst->kind || trouble.kind < worst->kind ||
	    (trouble.kind == worst->kind && strcmp(trouble.path, worst->path) < 0))
		*worst = trouble;
}

static void note_file(struct dwarf_trouble *worst, const struct plain_elf *plain)
{
	unsigned damaged = plain->damaged;

	if (!plain->file)
		return;
	if (plain->is_too_large)
		note_trouble(worst, (struct dwarf_trouble){ DWARF_TOO_LARGE, plain->file->path });
	else if (plain->file->is_cut_short)
		note_trouble(worst, (struct dwarf_trouble){ DWARF_CUT_SHORT, plain->file->path });
	else if (damaged)
		note_trouble(worst,
			     (struct dwarf_trouble){ DWARF_DAMAGED, plain->file->path,
						     dwarf_section_names[__builtin_ctz(damaged)] });
}

struct dwarf_trouble debug_info_trouble(struct debug_info *info)
{
	const split_file_vector *packages = &info->split.packages;
	struct dwarf_trouble worst = { 0 };

	note_file(&worst, &info->plain);
	note_file(&worst, &info->shared);
	vector_each (package, packages)
		note_file(&worst, &(*package)->plain);
	if (info->lacks_shared)
		note_trouble(&worst, (struct dwarf_trouble){ DWARF_LACKS_SHARED });
	vector_each (reader, &info->readers) {
		pthread_mutex_lock(&reader->lock);
		vector_each (file, &reader->split.files)
			note_file(&worst, &(*file)->plain);
		if (reader->split.missing)
			note_trouble(&worst,
				     (struct dwarf_trouble){
					     DWARF_LACKS_SPLIT, reader->split.missing,
					     .package = packages->count
								? packages->items[0]->elf->path
								: NULL });
		pthread_mutex_unlock(&reader->lock);
	}
	return worst;
}

size_t debug_info_reader_of(const struct debug_info *info, u64 address)
{
	const struct unit_range *range = range_at(info, address);

	return range ? range->number % info->reader_count : 0;
}

static struct dwarf_reader *hold(struct debug_info *info, size_t number)
{
	struct dwarf_reader *reader = &info->readers.items[number];

	pthread_mutex_lock(&reader->lock);
	if (!reader->is_open)
		open_reader(info, reader);
	return reader;
}

struct unit debug_info_hold(struct debug_info *info, u64 address)
{
	return (struct unit){ hold(info, debug_info_reader_of(info, address)) };
}

struct unit debug_info_hold_for(struct debug_info *info, unsigned worker)
{
	return (struct unit){ hold(info, worker % info->reader_count) };
}

size_t debug_info_reader_count(const struct debug_info *info)
{
	return info->reader_count;
}

struct unit debug_info_unit_in(const struct debug_info *info, struct dwarf_reader *reader,
			       u64 address)
{
	const struct unit_range *range = range_at(info, address);
	struct unit unit = { reader };

	return range && dwarf_offdie(reader->own->dwarf, range->die, &unit.die)
		       ? unit
		       : (struct unit){ 0 };
}

struct unit debug_info_unit(struct debug_info *info, u64 address)
{
	const struct unit_range *range = range_at(info, address);

	if (!range)
		return (struct unit){ 0 };

	struct dwarf_reader *reader = hold(info, range->number % info->reader_count);
	struct unit unit = debug_info_unit_in(info, reader, address);
	if (!unit.reader)
		pthread_mutex_unlock(&reader->lock);
	return unit;
}

/* The type units that share a .dwo file with a skeleton's split unit. */
static void visit_types_beside(struct unit unit, unit_function *function, void *data)
{
	Dwarf_Die contents = unit_contents(&unit);
	struct dwarf_file *file = contents.cu == unit.die.cu ? NULL : dwarf_file_of(contents.cu);

	for (Dwarf_CU *at = NULL; dwarf_file_next_unit(file, &at, &unit.die);) {
		if (dwarf_tag(&unit.die) == DW_TAG_type_unit)
			function(data, &unit);
	}
}

size_t debug_info_lot_count(const struct debug_info *info)
{
	size_t by_size = info->plain.sections[DEBUG_INFO].size / BYTES_PER_LOT;

	return MIN(MAX(by_size, FEWEST_LOTS), MOST_LOTS);
}

static void visit_packaged_types(struct unit unit, size_t lot, size_t lots, unit_function *function,
				 void *data)
{
	struct split_units *split = &unit.reader->split;
	u64 signature;

	vector_each (package, &split->sources->packages) {
		for (u64 slot = lot; slot < (*package)->types.slots; slot += lots) {
			if (package_index_id(&(*package)->types, slot, &signature) &&
			    split_units_type_root(split, signature, &unit.die))
				function(data, &unit);
		}
	}
}

void debug_info_each_unit(struct debug_info *info, size_t lot, unsigned worker,
			  unit_function *function, void *data)
{
	/* Any reader will do, so take one that nobody else is likely to want. */
	AUTO_RELEASE struct unit unit = debug_info_hold_for(info, worker);
	size_t lots = debug_info_lot_count(info);
	struct dwarf_file *const files[] = { unit.reader->own, unit.reader->shared };

	array_each (file, files) {
		size_t dealt = 0;

		for (Dwarf_CU *at = NULL; dwarf_file_next_header(*file, &at, &unit.die);) {
			if (dealt++ % lots != lot)
				continue;
			function(data, &unit);
			if (info->is_split)
				visit_types_beside(unit, function, data);
		}
	}
	visit_packaged_types(unit, lot, lots, function, data);
}

bool reader_die_at(struct dwarf_reader *reader, const void *bytes, Dwarf_Die *die)
{
	if (!bytes || !reader->own)
		return false;
	if (!reader->has_met_all_units) {
		dwarf_file_meet_units(reader->own);
		dwarf_file_meet_units(reader->shared);
		reader->has_met_all_units = true;
	}
	return split_units_die_at(&reader->split, bytes, die) ||
	       dwarf_die_addr_die(reader->own->dwarf, (void *)bytes, die);
}

bool reader_raw_die_at(struct dwarf_reader *reader, const void *bytes, struct raw_die *die)
{
	Dwarf_Die found;

	if (raw_die_recall(&reader->raw, bytes, die))
		return true;
	if (!reader_die_at(reader, bytes, &found))
		return false;
	*die = raw_die_of(&reader->raw, &found);
	return true;
}

void unit_release(const struct unit *unit)
{
	if (unit->reader)
		pthread_mutex_unlock(&unit->reader->lock);
}

Dwarf_Die unit_contents(const struct unit *unit)
{
	Dwarf_Die die = unit->die, split;

	return split_units_root(&unit->reader->split, &die, &split) ? split : die;
}

struct cursor die_section(Dwarf_Die *die, enum dwarf_section section, u64 offset)
{
	const struct dwarf_file *file = dwarf_file_of(die->cu);
	struct cursor cursor =
		cursor_over(file->sections[section], elf_file_is_big_endian(file->source->file));

	cursor_take(&cursor, offset);
	return cursor;
}

bool attribute_follow(Dwarf_Attribute *reference, Dwarf_Die *found)
{
	if (!reference || dwarf_formref_die(reference, found))
		return reference;

	const struct dwarf_file *file = dwarf_file_of(reference->cu);
	Dwarf_Die root;
	u8 type;
	/* For a skeleton, libdw would go and open a file instead of giving the unit's type. */
	return reference->form == DW_FORM_ref_sig8 && file->split &&
	       split_units_type_root(
		       file->split,
		       load_u64(reference->valp, elf_file_is_big_endian(file->source->file)),
		       &root) &&
	       dwarf_cu_info(root.cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
	       type != DW_UT_skeleton &&
	       dwarf_cu_info(root.cu, NULL, NULL, NULL, found, NULL, NULL, NULL) == 0 &&
	       found->addr;
}

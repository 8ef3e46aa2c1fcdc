#include "binary/dwarf/raw_die.h"

#include "binary/dwarf/names.h"

enum {
	RECENT_UNITS = 2048,
	BYTES_PER_RECENT_UNIT = 8 << 10,
	MOST_ORIGINS = 16,

	/* Damaged units could otherwise each have a large table parsed again, from another offset.
	 */
	MOST_TABLE_BYTES_PER_UNIT_BYTE = 16
};

struct known_unit {
	uintptr_t key; /* libdw's handle */
	const struct raw_unit *unit;
};

struct known_table {
	struct {
		const u8 *start;
		struct unit_format format;
		u32 padding;
	} key;
	struct abbreviations abbreviations;
};

static const struct abbreviation unreadable;
static const struct raw_unit no_unit;

static struct abbreviations table_at(struct raw_units *units, struct span section, u64 offset,
				     struct unit_format format)
{
	if (offset >= section.size)
		return (struct abbreviations){ 0 };

	struct known_table *table = dict_add(&units->tables, { section.bytes + offset, format });
	struct cursor at = { table->key.start, section.size - offset };
	u64 allowed = 2 * section.size + MOST_TABLE_BYTES_PER_UNIT_BYTE * units->unit_bytes;

	if (!table->abbreviations.items && units->table_bytes <= allowed) {
		table->abbreviations = abbreviations_read(&at, format, &units->arena);
		units->table_bytes += at.at - table->key.start;
	}
	return table->abbreviations;
}

static bool is_within(struct span span, const void *bytes)
{
	return (uintptr_t)bytes - (uintptr_t)span.bytes < span.size;
}

static bool unit_holds(const struct raw_unit *unit, const void *bytes)
{
	return is_within((struct span){ unit->start, unit->end - unit->start }, bytes);
}

static struct cursor cursor_in(const struct raw_unit *unit, const u8 *bytes)
{
	return (struct cursor){ bytes, unit->end - bytes, unit->is_big_endian };
}

enum reading {
	READ_DIE,
	READ_NULL, /* the end of a list of siblings, after which `values` points */
	READ_DAMAGE
};

/* The bytes are in the unit or at its end, which ends all lists. */
static inline enum reading read_die(const struct raw_unit *unit, const u8 *bytes,
				    struct raw_die *die)
{
	struct cursor at = cursor_in(unit, bytes);
	u64 code = at.left && *bytes < 0x80 ? cursor_u8(&at) : cursor_uleb(&at);
	const struct abbreviation *found =
		code ? abbreviations_find(&unit->abbreviations, code) : NULL;
	bool is_whole = found && found->fixed_size <= at.left;

	*die = (struct raw_die){ bytes, at.at, NULL, is_whole ? found : &unreadable, unit };
	return is_whole ? READ_DIE : code ? READ_DAMAGE : READ_NULL;
}

static const struct raw_unit *read_unit(struct raw_units *units, Dwarf_CU *handle)
{
	const struct dwarf_file *file = dwarf_file_of(handle);
	struct raw_unit unit = { units, handle, .info = file->sections[DEBUG_INFO],
				 .is_big_endian = elf_file_is_big_endian(file->source->file) };
	Dwarf_Off table;
	Dwarf_Die root;

	if (!dwarf_cu_die(handle, &root, &unit.format.version, &table, &unit.format.address_size,
			  &unit.format.offset_size, NULL, NULL))
		return &no_unit;
	unit.start = (const u8 *)root.addr - dwarf_cuoffset(&root);

	struct span section =
		is_within(unit.info, unit.start) ? unit.info : file->sections[DEBUG_TYPES];
	if (!is_within(section, unit.start))
		return &no_unit;

	struct cursor at = { unit.start, section.bytes + section.size - unit.start,
			     unit.is_big_endian };
	u64 size = cursor_u32(&at);
	size = size == UINT32_MAX ? cursor_u64(&at) : size;
	unit.end = at.at + MIN(size, at.left);
	units->unit_bytes += unit.end - unit.start;
	unit.abbreviations = table_at(units, file->sections[DEBUG_ABBREV], table, unit.format);

	struct raw_die raw;
	if (!unit_holds(&unit, root.addr) || read_die(&unit, root.addr, &raw) != READ_DIE) {
		die_mark_damaged(&root, DEBUG_INFO);
		return &no_unit;
	}
	unit.is_in_c = language_is_c(raw_die_own_number(&raw, DW_AT_language));
	return arena_copy(&units->arena, &unit, sizeof(unit));
}

void raw_units_deinit(struct raw_units *units)
{
	dict_deinit(&units->all);
	dict_deinit(&units->tables);
	free(units->recent);
	arena_deinit(&units->arena);
}

static const struct raw_unit **recent_unit(struct raw_units *units, const void *bytes)
{
	units->recent = units->recent ?: NEW_ARRAY(const struct raw_unit *, RECENT_UNITS);
	return &units->recent[(uintptr_t)bytes / BYTES_PER_RECENT_UNIT % RECENT_UNITS];
}

bool raw_die_recall(struct raw_units *units, const void *bytes, struct raw_die *die)
{
	const struct raw_unit *unit = *recent_unit(units, bytes);

	if (!unit || !unit_holds(unit, bytes))
		return false;
	read_die(unit, bytes, die);
	return true;
}

struct raw_die raw_die_of(struct raw_units *units, const Dwarf_Die *die)
{
	struct known_unit *known = dict_add(&units->all, (uintptr_t)die->cu);
	struct raw_die raw = { die->addr, .abbreviation = &unreadable, .unit = &no_unit };

	known->unit = known->unit ?: die->cu ? read_unit(units, die->cu) : &no_unit;
	if (unit_holds(known->unit, die->addr)) {
		*recent_unit(units, die->addr) = known->unit;
		read_die(known->unit, die->addr, &raw);
	}
	return raw;
}

/* Returns a cursor at the value with this index, or with the DIE's count, after its last value. */
static inline struct cursor value_at(const struct raw_die *die, size_t index)
{
	const struct abbreviation *abbreviation = die->abbreviation;

	if (index < abbreviation->fixed_count)
		return cursor_in(die->unit, die->values + abbreviation->specs[index].place);

	struct cursor at = cursor_in(die->unit, die->values + abbreviation->fixed_size);
	for (const struct attribute_spec *spec = abbreviation->specs + abbreviation->fixed_count;
	     spec < abbreviation->specs + index; spec++) {
		if (spec->size == SIZE_VARIES)
			form_skip(&at, spec->form, die->unit->format);
		else
			cursor_take(&at, spec->size);
	}
	return at;
}

static inline Dwarf_Attribute *
attribute_of(const struct raw_die *die, const struct attribute_spec *spec, Dwarf_Attribute *found)
{
	if (!spec)
		return NULL;
	*found = (Dwarf_Attribute){ spec->name, spec->form, .cu = die->unit->handle };
	if (spec->form == DW_FORM_implicit_const) {
		found->valp = (u8 *)die->abbreviation->bytes + spec->place;
		return found;
	}
	if (spec - die->abbreviation->specs < die->abbreviation->fixed_count) {
		found->valp = (u8 *)die->values + spec->place;
		return found;
	}

	struct cursor at = value_at(die, spec - die->abbreviation->specs);
	if (spec->form == DW_FORM_indirect)
		found->form = cursor_uleb(&at);
	found->valp = (u8 *)at.at;

	/* libdw trusts that a value which it has found is whole. */
	if (spec->size == SIZE_VARIES)
		form_skip(&at, found->form, die->unit->format);
	else
		cursor_take(&at, spec->size);
	return at.overrun || found->form == DW_FORM_implicit_const ? NULL : found;
}

Dwarf_Attribute *raw_die_attribute(const struct raw_die *die, unsigned name, Dwarf_Attribute *found)
{
	return attribute_of(die, raw_die_spec(die, name), found);
}

static u64 number_of(Dwarf_Attribute *attribute, u64 otherwise)
{
	Dwarf_Word value;

	return attribute && dwarf_formudata(attribute, &value) == 0 ? value : otherwise;
}

u64 raw_die_own_number(const struct raw_die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return number_of(raw_die_attribute(die, name, &attribute), 0);
}

/* Only the two forms that compilers use for nearly all references are read here. */
static bool follow(const struct raw_die *die, const struct attribute_spec *spec,
		   struct raw_die *found)
{
	const struct raw_unit *unit = die->unit;
	Dwarf_Attribute reference;
	Dwarf_Die target;

	if (spec->size == sizeof(u32)) {
		struct cursor at = value_at(die, spec - die->abbreviation->specs);
		u32 offset = cursor_u32(&at);

		if (at.overrun)
			return false;
		if (spec->form == DW_FORM_ref4 && offset < (size_t)(unit->end - unit->start)) {
			read_die(unit, unit->start + offset, found);
			return true;
		}
		if (spec->form == DW_FORM_ref_addr && offset < unit->info.size &&
		    raw_die_recall(unit->units, unit->info.bytes + offset, found))
			return true;
	}
	if (!attribute_follow(attribute_of(die, spec, &reference), &target))
		return false;
	*found = raw_die_of(unit->units, &target);
	return true;
}

bool raw_die_follow_own(const struct raw_die *die, unsigned name, struct raw_die *found)
{
	const struct attribute_spec *spec = raw_die_spec(die, name);

	return spec && follow(die, spec, found);
}

/* Moves on to the origin or declaration that has the attribute, if the DIE itself does not. */
static inline const struct attribute_spec *inherit(struct raw_die *die, unsigned name)
{
	for (int hops = 0; hops <= MOST_ORIGINS; hops++) {
		const struct attribute_spec *spec = raw_die_spec(die, name);

		if (spec)
			return spec;
		spec = raw_die_spec(die, DW_AT_abstract_origin)
			       ?: raw_die_spec(die, DW_AT_specification);
		if (!spec || !follow(die, spec, die))
			break;
	}
	return NULL;
}

bool raw_die_inherits(const struct raw_die *die, unsigned name)
{
	struct raw_die owner = *die;

	return inherit(&owner, name);
}

static Dwarf_Attribute *inherited_attribute(struct raw_die die, unsigned name,
					    Dwarf_Attribute *found)
{
	const struct attribute_spec *spec = inherit(&die, name);

	return attribute_of(&die, spec, found);
}

u64 raw_die_number(const struct raw_die *die, unsigned name, u64 otherwise)
{
	Dwarf_Attribute attribute;

	return number_of(inherited_attribute(*die, name, &attribute), otherwise);
}

const char *raw_die_string(const struct raw_die *die, unsigned name)
{
	Dwarf_Attribute attribute;

	return inherited_attribute(*die, name, &attribute) ? dwarf_formstring(&attribute) : NULL;
}

bool raw_die_follow(const struct raw_die *die, unsigned name, struct raw_die *found)
{
	struct raw_die owner = *die;
	const struct attribute_spec *spec = inherit(&owner, name);

	return spec && follow(&owner, spec, found);
}

/* These four return NULL for damage. */
static inline const u8 *end_of_values(const struct raw_die *die)
{
	const struct abbreviation *abbreviation = die->abbreviation;

	if (abbreviation->fixed_count == abbreviation->count)
		return die->values + abbreviation->fixed_size;

	struct cursor at = value_at(die, abbreviation->count);
	return at.overrun ? NULL : at.at;
}

/* Where compilers name a DIE's sibling, they do so last. */
static inline const u8 *named_sibling(const struct raw_die *die, const u8 *values_end)
{
	const struct raw_unit *unit = die->unit;
	u32 offset = load_u32(values_end - sizeof(u32), unit->is_big_endian);

	return offset >= (size_t)(values_end - unit->start) &&
			       offset <= (size_t)(unit->end - unit->start)
		       ? unit->start + offset
		       : NULL;
}

static const u8 *skip_children(const struct raw_unit *unit, const u8 *next)
{
	struct raw_die die;

	for (size_t depth = 1; next && depth;) {
		enum reading reading = read_die(unit, next, &die);

		if (reading == READ_DAMAGE)
			return NULL;
		next = end_of_values(&die);
		if (next && die.abbreviation->ends_with_sibling)
			next = named_sibling(&die, next);
		else
			depth += die.abbreviation->has_children - (reading == READ_NULL);
	}
	return next;
}

static inline const u8 *end_of_descendants(const struct raw_die *die)
{
	const u8 *next = end_of_values(die);

	if (!next || !die->abbreviation->has_children)
		return next;
	return die->abbreviation->ends_with_sibling ? named_sibling(die, next)
						    : skip_children(die->unit, next);
}

static inline bool read_child(struct raw_die *parent, const u8 *bytes, struct raw_die *child)
{
	enum reading reading = bytes ? read_die(parent->unit, bytes, child) : READ_DAMAGE;

	if (reading == READ_NULL)
		parent->end = child->values;
	if (reading == READ_DAMAGE)
		die_mark_damaged(&(Dwarf_Die){ .cu = parent->unit->handle }, DEBUG_INFO);
	return reading == READ_DIE;
}

bool raw_die_first_child(struct raw_die *parent, struct raw_die *child)
{
	return parent->abbreviation->has_children &&
	       read_child(parent, end_of_values(parent), child);
}

bool raw_die_next_child(struct raw_die *parent, struct raw_die *child)
{
	return read_child(parent, child->end ?: end_of_descendants(child), child);
}

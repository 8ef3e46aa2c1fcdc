/* Answers the tracker's questions from DWARF. An entry is the address of a DIE's bytes. */
#include <dwarf.h>

#include "binary/dwarf/functions.h"
#include "datatype/flow/tracker.h"

static void lock(struct tracker *tracker)
{
	tracker->types.reader =
		debug_info_hold_for(tracker->index->info, tracker->cache->worker).reader;
}

static void unlock(struct tracker *tracker)
{
	unit_release(&(struct unit){ tracker->types.reader });
}

/* Finds the function with code at the address. Sets `unit` to its unit, even if there is none. */
static bool function_at(const struct tracker *tracker, u64 address, struct unit *unit,
			struct raw_die *function)
{
	*unit = debug_info_unit_in(tracker->index->info, tracker->types.reader, address);

	const Dwarf_Die *found = unit->reader ? unit_function_at(unit, address) : NULL;
	if (found)
		*function = raw_die_of(&unit->reader->raw, found);
	return found;
}

/*
 * gcc describes no code for a function that it has found to equal another, or for a thunk that it
 * has inlined its method into. Such a function is known by its symbol and its prototype alone.
 */
struct bare_function {
	const struct symbol *symbol; /* NULL if there is no prototype */
	struct raw_die prototype;
	s64 this_offset;
};

static bool find_prototype(const struct unit *unit, const char *symbol, struct raw_die *found)
{
	Dwarf_Die contents = unit_contents(unit);
	struct raw_die root = raw_die_of(&unit->reader->raw, &contents);

	raw_die_each_child (child, &root) {
		const char *name = raw_die_tag(&child) != DW_TAG_subprogram
					   ? NULL
					   : raw_die_string(&child, DW_AT_linkage_name) ?: raw_die_name(&child);

		if (name && string_equals(name, symbol)) {
			*found = child;
			return true;
		}
	}
	return false;
}

/* The thunk "_ZThn16_N3box4sizeEv" takes a pointer 16 bytes into the class of "_ZN3box4sizeEv". */
static struct bare_function bare_function_at(const struct tracker *tracker, const struct unit *unit)
{
	struct bare_function bare = { symbols_find(image_symbols(tracker->index->image),
						   tracker->address) };
	char *rest = NULL;

	if (!bare.symbol || !unit->reader)
		return (struct bare_function){ 0 };
	if (string_starts(bare.symbol->raw_name, "_ZThn"))
		bare.this_offset = (u32)strtoul(bare.symbol->raw_name + strlen("_ZThn"), &rest, 10);

	AUTO_FREE char *name = rest && *rest ? string_format("_Z%s", rest + 1)
					     : string_copy(bare.symbol->raw_name);
	return find_prototype(unit, name, &bare.prototype) ? bare : (struct bare_function){ 0 };
}

/* Compilers list the range with the entry point first. */
static void find_parts(const struct tracker *tracker, code_range_vector *parts)
{
	struct unit unit;
	struct raw_die function;

	if (!function_at(tracker, tracker->address, &unit, &function)) {
		const struct symbol *bare = bare_function_at(tracker, &unit).symbol;

		if (bare)
			vector_push(parts, { bare->start, bare->end });
		return;
	}

	Dwarf_Die handle = raw_die_handle(&function);
	Dwarf_Addr base, start, end;
	for (ptrdiff_t next = 0; (next = dwarf_ranges(&handle, next, &base, &start, &end)) > 0;)
		vector_push(parts, { start, end });
}

/* LLVM drops unused parameters and results of a local function, and does not rename it. */
static bool keeps_prototype(struct raw_die *function)
{
	Dwarf_Die handle = raw_die_handle(function), root;

	if (raw_die_number(function, DW_AT_calling_convention, 0) == DW_CC_nocall)
		return false;
	if (raw_die_inherits(function, DW_AT_external) || !dwarf_diecu(&handle, &root, NULL, NULL))
		return true;
	return !strstr(die_string(&root, DW_AT_producer) ?: "", "clang");
}

static void read_variables(struct tracker *tracker)
{
	struct unit unit;
	struct raw_die function;

	if (function_at(tracker, tracker->address, &unit, &function)) {
		variables_read(&tracker->variables, &tracker->types, &unit, &function,
			       &tracker->steps);
		if (!keeps_prototype(&function) ||
		    tracker_is_clone(tracker, tracker->steps.items[tracker->entry].address))
			tracker->variables.returned = NULL;
		return;
	}

	struct bare_function bare = bare_function_at(tracker, &unit);
	variables_init(&tracker->variables, tracker->steps.count);
	tracker->variables.arguments = tracker_arguments_of(
		tracker, bare.prototype.bytes, type_of_die(&tracker->types, &bare.prototype));
	tracker->variables.arguments.first_offset = bare.this_offset;
}

static struct callee callee_at(const struct tracker *tracker, u64 address)
{
	struct unit unit;
	struct raw_die function;

	if (!function_at(tracker, address, &unit, &function))
		return (struct callee){ 0 };
	return (struct callee){ true, raw_die_inherits(&function, DW_AT_noreturn),
				type_of_die(&tracker->types, &function), function.bytes };
}

static struct variable variable_of(const struct tracker *tracker, const void *entry)
{
	const struct variable *variable = variable_of_entry(&tracker->types, entry);

	return variable ? *variable : (struct variable){ 0 };
}

static struct data_type *struct_of(const struct tracker *tracker, const void *entry)
{
	struct raw_die die;

	return reader_raw_die_at(tracker->types.reader, entry, &die)
		       ? type_defined_by(&tracker->types, &die)
		       : NULL;
}

static struct data_type *parameter_of(const struct tracker *tracker, const void *callee,
				      size_t position)
{
	struct raw_die function;

	if (!reader_raw_die_at(tracker->types.reader, callee, &function) ||
	    !keeps_prototype(&function))
		return NULL;
	raw_die_each_child (child, &function) {
		if (raw_die_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			break;
		if (raw_die_tag(&child) == DW_TAG_formal_parameter && !position--)
			return type_of_die(&tracker->types, &child);
	}
	return NULL;
}

const struct source dwarf_source = {
	lock, unlock, find_parts, read_variables, callee_at, variable_of, struct_of, parameter_of,
};

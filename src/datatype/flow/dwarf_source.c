/* Answers the tracker's questions from DWARF. An entry is the address of a DIE's bytes. */
#include <dwarf.h>

#include "binary/dwarf/functions.h"
#include "datatype/flow/tracker.h"

static void lock(struct tracker *tracker)
{
	tracker->types.reader = debug_info_hold(tracker->index->info, tracker->address).reader;
}

static void unlock(struct tracker *tracker)
{
	unit_release(&(struct unit){ tracker->types.reader });
}

/* Returns the function with code at the address, or NULL, and sets `unit` to its unit. */
static Dwarf_Die *function_at(const struct tracker *tracker, u64 address, struct unit *unit)
{
	*unit = debug_info_unit_in(tracker->index->info, tracker->types.reader, address);
	return unit->reader ? unit_function_at(unit, address) : NULL;
}

/*
 * gcc describes no code for a function that it has found to equal another, or for a thunk that it
 * has inlined its method into. Such a function is known by its symbol and its prototype alone.
 */
struct bare_function {
	const struct symbol *symbol; /* NULL if there is no prototype */
	Dwarf_Die prototype;
	s64 this_offset;
};

static bool find_prototype(const struct unit *unit, const char *symbol, Dwarf_Die *found)
{
	Dwarf_Die root = unit_contents(unit);

	die_each_child (child, &root) {
		const char *name = dwarf_tag(&child) != DW_TAG_subprogram
					   ? NULL
					   : die_string(&child, DW_AT_linkage_name) ?: dwarf_diename(&child);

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
	Dwarf_Die *function = function_at(tracker, tracker->address, &unit);
	const struct symbol *bare = function ? NULL : bare_function_at(tracker, &unit).symbol;
	Dwarf_Addr base, start, end;

	if (bare)
		vector_push(parts, { bare->start, bare->end });
	for (ptrdiff_t next = 0;
	     function && (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;)
		vector_push(parts, { start, end });
}

/* LLVM drops unused parameters and results of a local function, and does not rename it. */
static bool keeps_prototype(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	Dwarf_Word convention;
	Dwarf_Die root;

	if (dwarf_formudata(dwarf_attr_integrate(function, DW_AT_calling_convention, &attribute),
			    &convention) == 0 &&
	    convention == DW_CC_nocall)
		return false;
	if (dwarf_hasattr_integrate(function, DW_AT_external) ||
	    !dwarf_diecu(function, &root, NULL, NULL))
		return true;
	return !strstr(die_string(&root, DW_AT_producer) ?: "", "clang");
}

static void read_variables(struct tracker *tracker)
{
	struct unit unit;
	Dwarf_Die *function = function_at(tracker, tracker->address, &unit);

	if (function) {
		variables_read(&tracker->variables, &tracker->types, &unit, function,
			       &tracker->steps);
		if (!keeps_prototype(function) ||
		    tracker_is_clone(tracker, tracker->steps.items[tracker->entry].address))
			tracker->variables.returned = NULL;
		return;
	}

	struct bare_function bare = bare_function_at(tracker, &unit);
	variables_init(&tracker->variables, tracker->steps.count);
	tracker->variables.arguments = tracker_arguments_of(
		tracker, bare.prototype.addr, type_of_die(&tracker->types, &bare.prototype));
	tracker->variables.arguments.first_offset = bare.this_offset;
}

static struct callee callee_at(const struct tracker *tracker, u64 address)
{
	struct unit unit;
	Dwarf_Die *function = function_at(tracker, address, &unit);

	if (!function)
		return (struct callee){ 0 };
	return (struct callee){ true, dwarf_hasattr_integrate(function, DW_AT_noreturn),
				type_of_die(&tracker->types, function), function->addr };
}

static struct variable variable_of(const struct tracker *tracker, const void *entry)
{
	const struct variable *variable = variable_of_entry(&tracker->types, entry);

	return variable ? *variable : (struct variable){ 0 };
}

static struct data_type *struct_of(const struct tracker *tracker, const void *entry)
{
	Dwarf_Die die;

	return reader_die_at(tracker->types.reader, entry, &die)
		       ? type_defined_by(&tracker->types, &die)
		       : NULL;
}

static struct data_type *parameter_of(const struct tracker *tracker, const void *callee,
				      size_t position)
{
	Dwarf_Die function;

	if (!reader_die_at(tracker->types.reader, callee, &function) || !keeps_prototype(&function))
		return NULL;
	die_each_child (child, &function) {
		if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack)
			break;
		if (dwarf_tag(&child) == DW_TAG_formal_parameter && !position--)
			return type_of_die(&tracker->types, &child);
	}
	return NULL;
}

const struct source dwarf_source = {
	lock, unlock, find_parts, read_variables, callee_at, variable_of, struct_of, parameter_of,
};

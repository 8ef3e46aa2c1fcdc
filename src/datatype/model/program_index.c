#include "datatype/model/program_index.h"

#include <dwarf.h>

#include "base/sort.h"
#include "binary/dwarf/expression.h"
#include "binary/dwarf/functions.h"
#include "binary/dwarf/location_list.h"
#include "datatype/model/btf_index.h"

/*
 * Each group of compilation units is indexed separately and the groups are merged in order, so the
 * result does not depend on thread scheduling.
 */
struct survey {
	struct debug_info *info;
	VECTOR(struct program_index) parts; /* by lot */
};

static bool is_struct(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

bool entry_dict_add(entry_dict *entries, struct named_entry entry)
{
	size_t known = entries->count;
	struct named_entry *kept = dict_add(entries, entry.key);

	if (entries->count > known)
		*kept = entry;
	else if (kept->meaning != entry.meaning || !entry.entry)
		kept->entry = NULL;
	return entries->count > known || !kept->entry;
}

static u64 meaning_of(struct raw_die *definition)
{
	struct raw_die first;
	const char *name = raw_die_first_child(definition, &first) ? raw_die_name(&first) : NULL;

	return hash_string(raw_die_number(definition, DW_AT_byte_size, 0), name ? name : "");
}

static void add_declaration(struct program_index *index, struct raw_die *die)
{
	const char *linked = raw_die_string(die, DW_AT_linkage_name), *name = raw_die_name(die);

	if (name)
		entry_dict_add(
			&index->declared_variables,
			(struct named_entry){ hash_string(0, linked ? linked : name), die->bytes });
}

/* A local variable that was optimised away may fit a symbol too, which then stays unknown. */
static void add_unplaced(struct program_index *index, struct raw_die *die)
{
	const struct thread_symbol *symbol = thread_symbols_match(index->thread_symbols, die);
	Dwarf_Die handle = raw_die_handle(die);
	int line = 0;

	if (!symbol)
		return;
	dwarf_decl_line(&handle, &line);
	entry_dict_add(&index->unplaced_variables,
		       (struct named_entry){ symbol->offset, die->bytes, line });
}

static u64 address_by_index(const struct unit *unit, u64 index)
{
	struct list_source source = list_source_of(unit);

	return list_source_address(&source, index);
}

static void add_variable(struct program_index *index, const struct unit *unit, struct raw_die *die)
{
	struct dwarf_operation first, second = { 0 };
	Dwarf_Attribute location;
	struct cursor expression;

	if (!raw_die_attribute(die, DW_AT_location, &location)) {
		if (raw_die_has(die, DW_AT_external))
			add_declaration(index, die);
		add_unplaced(index, die);
		return;
	}
	if (!location_is_single(&location, &expression) || !expression_next(&expression, &first))
		return;
	expression_next(&expression, &second);

	bool is_indexed = first.code == DW_OP_addrx || first.code == DW_OP_GNU_addr_index ||
			  first.code == DW_OP_constx || first.code == DW_OP_GNU_const_index;
	u64 address = is_indexed ? address_by_index(unit, first.number) : first.number;
	if (second.code == DW_OP_form_tls_address || second.code == DW_OP_GNU_push_tls_address)
		vector_push(&index->variables[STORAGE_THREAD], { address, die->bytes });
	else if (!second.code && !expression.overrun && address &&
		 (is_indexed || first.code == DW_OP_addr))
		vector_push(&index->variables[STORAGE_STATIC], { address, die->bytes });
}

/*
 * Returns the name hash of the DIE's struct type, or 0. An unnamed struct uses its typedef's name.
 */
static u64 struct_tag_of(struct raw_die *typed)
{
	const char *name = NULL;
	struct raw_die type = *typed;

	for (int hops = 0; hops < DEEPEST_DIE && raw_die_follow(&type, DW_AT_type, &type); hops++) {
		int tag = raw_die_tag(&type);

		name = is_struct(tag) || tag == DW_TAG_typedef ? raw_die_name(&type) ?: name : name;
		if (is_struct(tag))
			return name ? hash_string(0, name) : 0;
		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type)
			break;
	}
	return 0;
}

void program_index_add_embedding(struct program_index *index, struct embedding embedding)
{
	struct embedding *kept = dict_add(&index->embeddings, embedding.key);

	if (!kept->entry)
		*kept = embedding;
}

static void note_embedded(struct program_index *index, struct raw_die *outer,
			  struct raw_die *member)
{
	u64 tag = struct_tag_of(member),
	    offset = raw_die_number(member, DW_AT_data_member_location, 0);
	const char *name = tag ? raw_die_name(outer) : NULL;

	if (tag)
		program_index_add_embedding(
			index, (struct embedding){ { tag, hash_string(meaning_of(outer) + offset,
								      name ? name : "") },
						   outer->bytes,
						   offset });
}

/* `scope` is the hash of the names around the parent's children. */
static void survey_children(struct program_index *index, const struct unit *unit,
			    struct raw_die *parent, u64 scope, int depth)
{
	raw_die_each_child (child, parent) {
		int tag = depth < DEEPEST_DIE ? raw_die_tag(&child) : 0;

		if (tag == DW_TAG_variable) {
			add_variable(index, unit, &child);
		} else if (tag == DW_TAG_member || tag == DW_TAG_inheritance) {
			note_embedded(index, parent, &child);
		} else if (tag == DW_TAG_array_type) {
			dict_intern(&index->elements, struct_tag_of(&child));
		} else if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) {
			if (!raw_die_has(&child, DW_AT_declaration))
				survey_children(index, unit, &child, scope, depth + 1);
		} else if (tag == DW_TAG_namespace ||
			   (is_struct(tag) && !raw_die_has(&child, DW_AT_declaration))) {
			const char *name = raw_die_name(&child);
			u64 own = hash_string(scope, name ? name : "(anonymous namespace)");
			struct named_entry definition = { own, child.bytes, meaning_of(&child) };

			if (!is_struct(tag) || !name ||
			    entry_dict_add(&index->definitions, definition))
				survey_children(index, unit, &child, hash_string(own, "::"),
						depth + 1);
		}
	}
}

/* The abbreviations that one lot has needed are of little use afterwards, so no reader keeps them.
 */
struct lot {
	struct program_index *part;
	bool is_split; /* if not, libdw need not look at any unit's root */
	struct raw_units units;
};

static void survey_unit(void *data, const struct unit *unit)
{
	struct lot *lot = data;
	Dwarf_Die contents = lot->is_split ? unit_contents(unit) : unit->die;
	struct raw_die root = raw_die_of(&lot->units, &contents);

	survey_children(lot->part, unit, &root, 0, 0);
}

/* The first item inflates the location lists, which the survey does not read. */
static void survey_lot(void *data, size_t item, unsigned worker)
{
	struct survey *survey = data;

	if (!item) {
		debug_info_prepare_locations(survey->info);
		return;
	}

	struct lot lot = { &survey->parts.items[item - 1], debug_info_is_split(survey->info) };
	debug_info_each_unit(survey->info, item - 1, worker, survey_unit, &lot);
	raw_units_deinit(&lot.units);
}

static void take_entries(entry_dict *into, entry_dict *from)
{
	vector_each (entry, from)
		entry_dict_add(into, *entry);
	dict_deinit(from);
}

/* Symbols are only for binaries whose compiler gives no thread-local variable a location. */
static void place_by_symbols(struct program_index *index)
{
	bool is_needed = !index->variables[STORAGE_THREAD].count;

	vector_each (variable, &index->unplaced_variables) {
		if (is_needed && variable->entry)
			vector_push(&index->variables[STORAGE_THREAD],
				    { variable->key, variable->entry });
	}
	dict_deinit(&index->unplaced_variables);
}

static void survey_dwarf(struct program_index *index, struct pool *pool)
{
	struct survey survey = { index->info };
	thread_symbol_dict thread_symbols = { 0 };

	debug_info_prepare_types(survey.info);
	thread_symbols_read(&thread_symbols, index->image);
	vector_extend(&survey.parts, debug_info_lot_count(survey.info));
	vector_each (part, &survey.parts)
		part->thread_symbols = &thread_symbols;
	pool_run(pool, 1 + survey.parts.count, survey_lot, &survey);
	vector_each (part, &survey.parts) {
		for (enum storage storage = 0; storage < STORAGES; storage++)
			vector_take(&index->variables[storage], &part->variables[storage]);
		take_entries(&index->definitions, &part->definitions);
		take_entries(&index->declared_variables, &part->declared_variables);
		vector_each (embedding, &part->embeddings)
			program_index_add_embedding(index, *embedding);
		dict_deinit(&part->embeddings);
		take_entries(&index->elements, &part->elements);
		take_entries(&index->unplaced_variables, &part->unplaced_variables);
	}
	vector_deinit(&survey.parts);
	dict_deinit(&thread_symbols);
	place_by_symbols(index);

	/* A module only declares the kernel's per-CPU variables. */
	vector_each (symbol, &image_symbols(index->image)->absolute) {
		const void *declaration = program_index_declaration(index, symbol->raw_name);

		if (declaration)
			vector_push(&index->variables[STORAGE_STATIC],
				    { symbol->start, declaration });
	}
}

static void place_thread_variables(struct program_index *index, const struct elf_file *file)
{
	const struct segment *thread_data = &file->thread_data;

	vector_each (variable, &index->variables[STORAGE_THREAD]) {
		/* With split DWARF, GCC gives an address where an offset belongs. */
		if (variable->address >= MAX(thread_data->address, thread_data->memory_size))
			variable->address -= thread_data->address;
		variable->address += index->arch->data->thread_data_offset(file);
	}
}

/* The code in a module's own file is of no use, as its calls and addresses are not filled in. */
bool program_can_be_indexed(struct image *image)
{
	const struct elf_file *file = image_code_file(image);

	return arch_for_types(file) && file->header.e_type != ET_REL && !file->lacks_code &&
	       (image_debug_info(image) || image_btf(image));
}

struct program_index *program_index_create(struct image *image, struct pool *pool)
{
	struct program_index *index = NEW(struct program_index);
	const struct elf_file *file = image_code_file(image);

	*index = (struct program_index){ image, image_debug_info(image),
					 .has_fixed_addresses = !image_is_relocatable(image),
					 .is_kernel = object_is_in_kernel(image_object(image)),
					 .arch = arch_for_types(file) };
	if (index->info)
		survey_dwarf(index, pool);
	else
		btf_index_create(index, image_btf(image));
	program_index_read_slots(index, file);
	place_thread_variables(index, file);
	for (enum storage storage = 0; storage < STORAGES; storage++)
		vector_sort_by(&index->variables[storage], address);
	hash_index_deinit(&index->embeddings.index);
	vector_sort_by(&index->embeddings, key.tag);
	return index;
}

void program_index_destroy(struct program_index *index)
{
	if (!index)
		return;
	array_each (variables, index->variables)
		vector_deinit(variables);
	dict_deinit(&index->definitions);
	dict_deinit(&index->declared_variables);
	dict_deinit(&index->embeddings);
	dict_deinit(&index->elements);
	dict_deinit(&index->slots);
	btf_index_destroy(index->btf);
	free(index);
}

static const void *find_entry(const entry_dict *entries, u64 key)
{
	const struct named_entry *found = dict_find(entries, key);

	return found ? found->entry : NULL;
}

bool program_index_definition(const struct program_index *index, struct dwarf_reader *reader,
			      u64 identity, struct raw_die *die)
{
	return reader_raw_die_at(reader, find_entry(&index->definitions, identity), die);
}

const void *program_index_declaration(const struct program_index *index, const char *symbol)
{
	AUTO_FREE char *unversioned = string_format("%.*s", (int)strcspn(symbol, "@"), symbol);

	return find_entry(&index->declared_variables, hash_string(0, unversioned));
}

struct slice program_index_embeddings(const struct program_index *index, u64 tag)
{
	return (struct slice){ vector_partition_point(&index->embeddings, one, one->key.tag < tag),
			       vector_partition_point(&index->embeddings, one,
						      one->key.tag <= tag) };
}

#include "base/text.h"
#include "datatype/model/btf_reader.h"
#include "datatype/model/placement.h"
#include "datatype/model/syntax_reader.h"

enum {
	MOST_STEPS = 1 << 18,
	LARGEST_SCALAR = 16
};

bool syntax_may_go_on(struct syntax_reader *reader)
{
	reader->has_given_up |= ++reader->steps > MOST_STEPS;
	return !reader->has_given_up;
}

const char *syntax_name(struct syntax_reader *reader, const char *name)
{
	return name && *name ? string_make_printable(
				       arena_format(&reader->declaration->arena, "%.2048s", name))
			     : NULL;
}

void syntax_take_members(struct syntax_reader *reader, struct type_syntax *type,
			 declared_vector *members)
{
	type->members = arena_copy(&reader->declaration->arena, members->items,
				   members->count * sizeof(*members->items));
	type->member_count = members->count;
	vector_deinit(members);
}

void syntax_note_common_start(struct syntax_reader *reader, u32 count, const char *other)
{
	if (count <= reader->declaration->common_count)
		return;
	reader->declaration->common_count = count;
	reader->declaration->common_with = syntax_name(reader, other);
}

/* On x86-64 and arm64 a scalar is aligned to its size. */
const struct type_syntax *syntax_keep(struct syntax_reader *reader, struct type_syntax *type)
{
	const struct type_syntax *target = type->target;

	if (type->form == SYNTAX_ARRAY && target) {
		if (__builtin_mul_overflow(type->length, target->size, &type->size))
			type->size = 0;
		type->alignment = target->alignment;
		type->is_open = type->length <= 1;
	} else if ((type->form == SYNTAX_NAME || type->form == SYNTAX_QUALIFIER) && target) {
		type->size = target->size;
		type->alignment = type->alignment ?: target->alignment;
		type->is_open = target->is_open;
	}
	type->size = type->size < LARGEST_TYPE ? type->size : 0;

	bool fits_register = type->size <= LARGEST_SCALAR && is_alignment(type->size);
	if (syntax_has_members(type))
		placement_infer_rules(type);
	else if (fits_register && (!type->alignment || type->qualifier == QUALIFIER_ATOMIC))
		type->alignment = MAX(type->alignment, type->size);
	type->alignment = is_alignment(type->alignment) ? type->alignment : 0;
	type->is_irregular |= reader->has_given_up;
	return arena_copy(&reader->declaration->arena, type, sizeof(*type));
}

const struct type_syntax *syntax_read(struct syntax_reader *reader, const void *entry,
				      const void *description, bool is_deep, syntax_filler *fill)
{
	static const struct type_syntax unreadable = { SYNTAX_NAME, "?", .is_irregular = true };
	const struct known_syntax *known = dict_find(&reader->known, { entry, is_deep });
	struct type_syntax type = { 0 };

	if (known)
		return known->syntax;
	reader->has_given_up |= reader->depth == 4 * DEEPEST_TYPE;
	if (!syntax_may_go_on(reader))
		return &unreadable;
	reader->depth++;
	fill(reader, description, is_deep, &type);
	reader->depth--;
	return dict_add(&reader->known, { entry, is_deep })->syntax = syntax_keep(reader, &type);
}

void declaration_init(struct declaration *declaration, const struct data_type *type)
{
	const struct data_type *named = type;

	for (; type->origin->meaning; type = type->origin->meaning)
		named = type;

	const struct type_origin *origin = type->origin;
	struct syntax_reader reader = { declaration, origin };
	pthread_mutex_t *lock = origin->btf ? &origin->btf->lock : &origin->types.reader->lock;

	*declaration = (struct declaration){ 0 };
	if (named != type && !type->tag)
		declaration->alias = syntax_name(&reader, named->name);
	pthread_mutex_lock(lock);
	(origin->btf ? btf_declaration_read : dwarf_declaration_read)(&reader, named->tag);
	pthread_mutex_unlock(lock);
	dict_deinit(&reader.known);
}

void declaration_deinit(struct declaration *declaration)
{
	arena_deinit(&declaration->arena);
}

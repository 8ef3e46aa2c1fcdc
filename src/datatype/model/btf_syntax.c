/* Reads a declaration from BTF. */
#include "datatype/model/btf_reader.h"
#include "datatype/model/program_index.h"
#include "datatype/model/syntax_reader.h"

static syntax_filler fill;

static const struct btf_type *record_of(const struct syntax_reader *reader, u32 id)
{
	return btf_reader_record(reader->origin->btf, id);
}

static const char *name_at(const struct syntax_reader *reader, u32 offset)
{
	return btf_reader_name(reader->origin->btf, offset);
}

static const struct type_syntax *read_id(struct syntax_reader *reader, u32 id, bool is_deep)
{
	const struct btf_type *record = record_of(reader, id);

	if (btf_is_void(record))
		return NULL;
	is_deep |= (btf_is_composite(record) || btf_is_any_enum(record)) && !record->name_off;
	return syntax_read(reader, record, record, is_deep, fill);
}

static bool read_member(struct syntax_reader *reader, const struct btf_type *outer, u32 index,
			struct declared_member *member)
{
	const struct btf_member *record = &btf_members(outer)[index];

	*member =
		(struct declared_member){ syntax_name(reader, name_at(reader, record->name_off)),
					  read_id(reader, record->type, true),
					  btf_member_bit_offset(outer, index),
					  .bits = MIN(btf_member_bitfield_size(outer, index), 64) };
	return member->type;
}

static void fill_tagged(struct syntax_reader *reader, const struct btf_type *record, bool is_deep,
			struct type_syntax *type)
{
	declared_vector members = { 0 };

	type->word = btf_is_any_enum(record) ? "enum" : btf_is_union(record) ? "union" : "struct";
	if (!is_deep)
		return;
	type->form = btf_is_any_enum(record) ? SYNTAX_ENUM
		     : btf_is_union(record)  ? SYNTAX_UNION
					     : SYNTAX_STRUCT;
	type->size = record->size;
	type->is_defined_in_place = !type->name;
	for (u32 i = 0; i < btf_vlen(record) && syntax_may_go_on(reader); i++) {
		struct declared_member member = { 0 };

		if (btf_is_enum(record)) {
			member.name =
				syntax_name(reader, name_at(reader, btf_enum(record)[i].name_off));
			member.position = btf_enum(record)[i].val;
		} else if (btf_is_enum64(record)) {
			member.name = syntax_name(reader,
						  name_at(reader, btf_enum64(record)[i].name_off));
			member.position = btf_enum64_value(&btf_enum64(record)[i]);
		} else if (!read_member(reader, record, i, &member)) {
			type->is_irregular = true;
			continue;
		}
		vector_push(&members, member);
	}
	syntax_take_members(reader, type, &members);
}

static void fill_function(struct syntax_reader *reader, const struct btf_type *record,
			  struct type_syntax *type)
{
	declared_vector parameters = { 0 };

	*type = (struct type_syntax){ SYNTAX_FUNCTION,
				      .target = read_id(reader, record->type, false),
				      .has_length = true };
	for (u32 i = 0; i < btf_vlen(record) && syntax_may_go_on(reader); i++)
		vector_push(&parameters,
			    { .type = read_id(reader, btf_params(record)[i].type, false) });
	syntax_take_members(reader, type, &parameters);
}

static void fill(struct syntax_reader *reader, const void *description, bool is_deep,
		 struct type_syntax *type)
{
	const struct btf_type *record = description;

	type->name = syntax_name(reader, name_at(reader, record->name_off));
	if (btf_is_composite(record) || btf_is_any_enum(record)) {
		fill_tagged(reader, record, is_deep, type);
	} else if (btf_is_fwd(record)) {
		type->word = btf_kflag(record) ? "union" : "struct";
	} else if (btf_is_int(record) || btf_is_float(record)) {
		type->size = record->size;
	} else if (btf_is_typedef(record)) {
		type->target = is_deep ? read_id(reader, record->type, true) : NULL;
	} else if (btf_is_ptr(record)) {
		*type = (struct type_syntax){ SYNTAX_POINTER, NULL, "*",
					      read_id(reader, record->type, false), sizeof(u64) };
	} else if (btf_is_array(record)) {
		*type = (struct type_syntax){
			SYNTAX_ARRAY, .target = read_id(reader, btf_array(record)->type, is_deep),
			.length = btf_array(record)->nelems, .has_length = true
		};
	} else if (btf_is_func_proto(record)) {
		fill_function(reader, record, type);
	} else if (btf_is_mod(record)) {
		*type = (struct type_syntax){ SYNTAX_QUALIFIER,
					      .target = read_id(reader, record->type, is_deep),
					      .qualifier =
						      btf_is_const(record)	? QUALIFIER_CONST
						      : btf_is_volatile(record) ? QUALIFIER_VOLATILE
						      : btf_is_restrict(record) ? QUALIFIER_RESTRICT
										: 0 };
	}
}

static void compare_start(struct syntax_reader *reader, const struct btf_type *other)
{
	const struct type_syntax *whole = reader->declaration->whole;
	const char *name = name_at(reader, other->name_off);
	struct declared_member member;
	u32 count = 0;

	if (!btf_is_struct(other) || !*name || (whole->name && string_equals(name, whole->name)))
		return;
	while (count < MIN(whole->member_count, btf_vlen(other)) && whole->members[count].name &&
	       string_equals(name_at(reader, btf_members(other)[count].name_off),
			     whole->members[count].name) &&
	       read_member(reader, other, count, &member) &&
	       syntax_members_agree(&member, &whole->members[count]))
		count++;
	syntax_note_common_start(reader, count, name);
}

void btf_declaration_read(struct syntax_reader *reader, u64 tag)
{
	const struct btf_reader *btf = reader->origin->btf;
	struct slice embeddings = program_index_embeddings(btf->index, tag);

	reader->declaration->whole = read_id(reader, reader->origin->btf_id, true);
	for (size_t i = embeddings.start; i < embeddings.end; i++)
		reader->declaration->is_in_union |= btf_is_union(record_of(
			reader, btf_reader_id(btf, btf->index->embeddings.items[i].entry)));
	for (u32 id = 1; id < btf__type_cnt(btf->btf); id++)
		compare_start(reader, record_of(reader, id));
}

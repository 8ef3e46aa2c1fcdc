#include "view/format/advice_json.h"

#include "view/format/advice_words.h"
#include "view/format/source_text.h"

enum {
	MOST_VISITS = 1 << 14 /* in damaged debug info, unions within unions could take for ever */
};

/* Empties the text. An empty one gives null. */
static json_t *take_text(struct text *text)
{
	json_t *string = text->count ? json_of_string(text_string(text)) : json_null();

	text->count = 0;
	return string;
}

/* Source names the members of an anonymous struct or union as those of the outer one. */
static void add_names(json_t *names, const struct declared_member *member, int *visits_left)
{
	const struct type_syntax *type = syntax_meaning(member->type);

	if (member->role != ROLE_DATA)
		return;
	if (member->name)
		json_array_append_new(names, json_of_string(member->name));
	for (u32 i = 0; !member->name && syntax_has_members(type) && i < type->member_count &&
			--*visits_left > 0;
	     i++)
		add_names(names, &type->members[i], visits_left);
}

static json_t *describe_order(const struct arrangement *arrangement)
{
	json_t *names = json_array();
	int visits_left = MOST_VISITS;

	vector_each (arranged, &arrangement->members)
		add_names(names, &arranged->member, &visits_left);
	return names;
}

static json_t *describe_member(const struct advice *advice, const struct arranged_member *arranged)
{
	const struct declared_member *member = &arranged->member;
	u64 period = advice_period_of(advice, arranged);
	AUTO_TEXT struct text text = { 0 };
	json_t *data = json_object();

	source_print_name(member, &text);
	json_put(data, "name", take_text(&text));
	source_print_member(&advice->declaration, member, &text);
	json_put(data, "declaration", take_text(&text));
	json_put(data, "offset", json_of_count(member->position / 8));
	json_put(data, "size", json_of_count(declared_size_at(member, member->position)));
	if (member->bits) {
		json_put(data, "first_bit", json_of_count(member->position % 8));
		json_put(data, "bits", json_of_count(member->bits));
	}
	json_put(data, "percent", json_of_real(percent_of(period, advice->cost.period)));
	return data;
}

static json_t *describe_arrangement(const struct advice *advice,
				    const struct arrangement *arrangement)
{
	u64 allocated = advice_allocated_size(advice, arrangement->size);
	json_t *members = json_array();

	vector_each (arranged, &arrangement->members)
		json_array_append_new(members, describe_member(advice, arranged));
	return json_pack("{so so so so}", "size", json_of_count(arrangement->size), "alignment",
			 json_of_count(arrangement->alignment), "allocated",
			 allocated ? json_of_count(allocated) : json_null(), "members", members);
}

static json_t *name_of(const struct advice *advice, u32 member)
{
	AUTO_TEXT struct text name = { 0 };

	source_print_name(&advice->declaration.whole->members[member], &name);
	return take_text(&name);
}

static json_t *describe_use(const struct advice_list *list, const struct advice *advice,
			    const struct joint_use *use)
{
	struct line_count before = arrangement_lines(&advice->present, &advice->usage, use);
	struct line_count after = arrangement_lines(&advice->proposed, &advice->usage, use);
	AUTO_TEXT struct text line = { 0 };
	json_t *members = json_array();

	for (u32 i = 0; i < advice->declaration.whole->member_count; i++) {
		if (joint_use_needs(use, i))
			json_array_append_new(members, name_of(advice, i));
	}
	use_format_line(use, &line);
	return json_pack("{so so sb so so so so so so}", "name",
			 json_of_string(symbol_name(use->function.symbol)), "line",
			 take_text(&line), "is_loop", use->is_loop, "overhead",
			 json_of_real(advice_list_percent(list, use->period)), "members", members,
			 "lines_before", json_of_rounded(before.aligned), "lines_after",
			 json_of_rounded(after.aligned), "mean_lines_before",
			 json_of_real(before.anywhere), "mean_lines_after",
			 json_of_real(after.anywhere));
}

static void put_lists(json_t *data, const struct advice_list *list, const struct advice *advice)
{
	json_t *functions = json_array(), *cold = json_array(), *remarks = json_array();
	AUTO_TEXT struct text text = { 0 };

	vector_each (use, &advice->usage.uses) {
		if (use_is_shown(advice, use))
			json_array_append_new(functions, describe_use(list, advice, use));
	}
	vector_each (member, &advice->cold)
		json_array_append_new(cold, name_of(advice, *member));
	for (const struct remark_kind *kind = remark_kinds; kind->name; kind++) {
		kind->format(advice, &text);
		if (text.count)
			json_array_append_new(remarks, json_pack("{ss so}", "kind", kind->name,
								 "text", take_text(&text)));
	}
	json_put(data, "functions", functions);
	json_put(data, "cold", cold);
	json_put(data, "remarks", remarks);
}

json_t *json_of_advice(const struct advice_list *list, const struct advice *advice)
{
	const struct declaration *declaration = &advice->declaration;
	AUTO_TEXT struct text text = { 0 };
	json_t *data = json_pack("{so so ss}", "name", json_of_string(advice->type->name), "object",
				 json_of_string(advice->object->long_name), "verdict",
				 verdict_name(advice->verdict));

	advice_format_verdict(list, advice, &text);
	json_put(data, "summary", take_text(&text));
	json_put(data, "order", describe_order(&advice->proposed));
	if (declaration->path)
		text_format(&text, "%s:%u", declaration->path, declaration->line);
	json_put(data, "declared_at", take_text(&text));
	json_put(data, "samples", json_of_count(advice->cost.samples));
	json_put(data, "overhead", json_of_real(advice_list_percent(list, advice->cost.period)));
	json_put(data, "at_stake",
		 json_of_real(advice_list_percent(list, advice_period_at_stake(advice))));
	json_put(data, "line_size", json_of_count(advice->usage.line_size));
	put_lists(data, list, advice);
	if (advice->verdict == VERDICT_REORDER)
		source_print_proposal(advice, &text);
	json_put(data, "source", take_text(&text));
	json_put(data, "before", describe_arrangement(advice, &advice->present));
	json_put(data, "after", describe_arrangement(advice, &advice->proposed));
	return data;
}

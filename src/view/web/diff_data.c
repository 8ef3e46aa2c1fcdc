/* The page of `perch diff`: the stacks of two recordings, matched by the names of their frames. */
#include <math.h>

#include "analysis/diff/names.h"
#include "view/web/parts.h"
#include "view/web/web.h"

enum {
	BEFORE,
	AFTER,
	SIDES
};

struct paired_costs {
	u64 period[SIDES], own_period[SIDES];
};

struct paired_frame {
	struct {
		u32 parent, function;
	} key;
	struct paired_costs costs;
};

/* Both trees in one, without their threads, whose names may differ from run to run. */
struct flame_pair {
	struct interner names;
	VECTOR(struct paired_costs) functions; /* by name */
	DICT(struct paired_frame) frames;      /* a parent comes before its children */
	u64 totals[SIDES];
	double grains[SIDES]; /* the mean period of a sample */
	const struct comparison_options *options;
};

struct grafter {
	struct flame_pair *pair;
	const struct flame *flame;
	const rename_vector *renames;
	size_t side;
	u32 *function_of; /* by name of the flame */
};

/* Code without a name goes by its object, which may be renamed or carry a process id. */
static u32 pair_name(const struct grafter *grafter, u32 name)
{
	const struct site *site = flame_site(grafter->flame, name);
	const struct object *object = site && !site->symbol ? site->object : NULL;
	AUTO_TEXT struct text text = { 0 };

	if (object && (object->kind == OBJECT_JIT || object->kind == OBJECT_JIT_DUMP))
		text_add(&text, "[JIT]");
	else if (object && object->name[0] != '[')
		text_format(&text, "[%s]", renames_old_object(grafter->renames, object->name));
	else if (!grafter->pair->options->exact_names)
		name_without_clone(grafter->flame->names.items[name].text, &text);
	else
		text_add(&text, grafter->flame->names.items[name].text);
	return interner_add(&grafter->pair->names, text.items, text.count);
}

static void pair_functions(const struct grafter *grafter)
{
	struct flame_pair *pair = grafter->pair;
	struct call_sums sums;

	call_sums_init(&sums, grafter->flame);
	vector_each (sum, &sums.functions) {
		if (!flame_site(grafter->flame, sum->key))
			continue;

		u32 id = grafter->function_of[sum->key] = pair_name(grafter, sum->key);
		vector_extend(&pair->functions,
			      interner_count(&pair->names) - pair->functions.count);
		pair->functions.items[id].period[grafter->side] += sum->period;
		pair->functions.items[id].own_period[grafter->side] += sum->own_period;
	}
	call_sums_deinit(&sums);
}

static void graft(const struct grafter *grafter, u32 node, u32 parent)
{
	const struct flame *flame = grafter->flame;
	const struct flame_node *found = &flame->nodes.items[node];
	const struct flame_cost *cost = &flame_costs(flame, node)[flame->section->lead];
	bool is_thread = found->key.parent == FLAME_ROOT;
	u32 frame = parent;

	if (!is_thread) {
		frame = dict_intern(&grafter->pair->frames,
				    { parent, grafter->function_of[found->key.name] });

		struct paired_costs *costs = &grafter->pair->frames.items[frame].costs;
		costs->period[grafter->side] += cost->period;
		costs->own_period[grafter->side] += cost->own_period;
	}
	for (size_t i = found->children.start; i < found->children.end; i++) {
		if (flame_period(flame, flame->order.items[i]))
			graft(grafter, flame->order.items[i], frame);
	}
}

static struct error *add_side(struct flame_pair *pair, const struct side *sides, size_t side,
			      const struct section *section)
{
	struct flame flame;
	struct error *error = flame_init(&flame, &sides[side].study.profile,
					 &sides[side].query.options, section, 0);

	if (!error) {
		AUTO_FREE u32 *function_of = NEW_ARRAY(u32, flame.names.count);
		const struct grafter grafter = { pair, &flame, &sides[side].renames, side,
						 function_of };

		pair_functions(&grafter);
		graft(&grafter, FLAME_ROOT, NO_ID);
		pair->totals[side] = flame_total(&flame);
		pair->grains[side] =
			(double)flame_period(&flame, FLAME_ROOT) /
			(double)MAX(flame_costs(&flame, FLAME_ROOT)[section->lead].samples, 1);
	}
	flame_deinit(&flame);
	return error;
}

static u64 width_of(const struct paired_frame *frame)
{
	return saturating_add(frame->costs.period[BEFORE], frame->costs.period[AFTER]);
}

/* 0 if chance explains it. */
static double change_beyond_noise(const struct flame_pair *pair, const u64 periods[SIDES])
{
	struct expense sides[SIDES];

	for (size_t side = 0; side < SIDES; side++)
		sides[side] =
			(struct expense){ .period = periods[side],
					  .squares = (double)periods[side] * pair->grains[side] };

	struct difference change = difference_between(&sides[BEFORE], pair->grains[BEFORE],
						      &sides[AFTER], pair->grains[AFTER]);
	return difference_is_noise(change) ? 0 : change.growth;
}

static void add_frames(const struct flame_pair *pair, json_t *section)
{
	json_t *data = web_empty_flame(), *before = json_pack("{s[] s[]}", "periods", "selves");
	json_t *changes = json_deep_copy(before);
	AUTO_FREE u32 *index_of = NEW_ARRAY(u32, pair->frames.count);
	frame_weight_vector weights = { 0 };
	u32 count = 0;

	vector_each (frame, &pair->frames)
		vector_push(&weights, { width_of(frame) });

	u64 least = web_choose_frames(&weights, section);
	vector_each (frame, &pair->frames) {
		if (count && width_of(frame) < least)
			continue;
		web_append(data, "parents", count ? web_index(index_of[frame->key.parent]) : NULL);
		web_append(data, "functions", web_index(frame->key.function));
		web_append(data, "periods", json_of_count(frame->costs.period[AFTER]));
		web_append(data, "selves", json_of_count(frame->costs.own_period[AFTER]));
		web_append(before, "periods", json_of_count(frame->costs.period[BEFORE]));
		web_append(before, "selves", json_of_count(frame->costs.own_period[BEFORE]));
		web_append(changes, "periods",
			   json_of_rounded(change_beyond_noise(pair, frame->costs.period)));
		web_append(changes, "selves",
			   json_of_rounded(change_beyond_noise(pair, frame->costs.own_period)));
		index_of[frame - pair->frames.items] = count++;
	}
	json_object_set_new(data, "before", before);
	json_object_set_new(data, "changes", changes);
	json_object_set_new(section, "flame", data);
}

static double own_change(const struct paired_costs *costs)
{
	return fabs((double)costs->own_period[AFTER] - (double)costs->own_period[BEFORE]);
}

static int compare_largest_change(const void *left, const void *right, void *functions)
{
	const struct paired_costs *costs = functions;
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	int order = COMPARE(own_change(&costs[b]), own_change(&costs[a]));

	return order ? order : COMPARE(a, b);
}

static void add_cost_columns(const struct flame_pair *pair, const id_vector *rows, bool is_own,
			     json_t *table)
{
	const char *banner = is_own ? "self" : "total";
	json_t *columns[] = { web_number_column("Before", banner, "cost", 0),
			      web_number_column("After", banner, "cost", 0),
			      web_number_column("Change", banner, "change", 0) };

	vector_each (row, rows) {
		const struct paired_costs *costs = &pair->functions.items[*row];
		const u64 *periods = is_own ? costs->own_period : costs->period;

		web_append(columns[BEFORE], "cells", json_of_count(periods[BEFORE]));
		web_append(columns[AFTER], "cells", json_of_count(periods[AFTER]));
		web_append(columns[SIDES], "cells",
			   json_of_rounded((double)periods[AFTER] - (double)periods[BEFORE]));
	}
	array_each (column, columns)
		web_append(table, "columns", *column);
}

static bool reaches(const struct flame_pair *pair, u32 function, size_t side, double limit)
{
	return percent_reaches(
		percent_of(pair->functions.items[function].period[side], pair->totals[side]),
		limit);
}

static void add_functions(const struct flame_pair *pair, double limit, json_t *section)
{
	json_t *table =
		json_pack("{s[] s[] s[] s[]}", "columns", "functions", "listings", "levels");
	json_t *names = json_pack("{ss ss s[] s[]}", "heading", "Function", "style", "text",
				  "texts", "cells");
	id_vector rows = { 0 };

	json_object_set_new(section, "functions", json_array());
	for (u32 id = 0; id < pair->functions.count; id++) {
		json_t *name = web_string(interner_value(&pair->names, id));

		web_append(section, "functions",
			   json_pack("{sO ss}", "name", name, "kind", id ? "user" : "thread"));
		web_append(names, "texts", name);
		if (id && (reaches(pair, id, BEFORE, limit) || reaches(pair, id, AFTER, limit)))
			vector_push(&rows, id);
	}
	vector_sort(&rows, compare_largest_change, pair->functions.items);
	add_cost_columns(pair, &rows, true, table);
	add_cost_columns(pair, &rows, false, table);
	vector_each (row, &rows) {
		web_append(names, "cells", web_index(*row));
		web_append(table, "functions", web_index(*row));
	}
	web_append(table, "columns", names);
	json_object_set_new(section, "table", table);
	vector_deinit(&rows);
}

static struct error *add_section(const struct side *sides, const struct pairing *pairing,
				 const struct comparison_options *options, json_t *sections)
{
	static const char root[] = "all threads";
	struct flame_pair pair = { .options = options };
	double limit = options->percent_limit;
	struct error *error = NULL;

	interner_add(&pair.names, root, strlen(root));
	vector_extend(&pair.functions, 1);
	for (size_t side = 0; !error && side < SIDES; side++)
		error = add_side(&pair, sides, side, pairing->sections[side]);
	if (!error) {
		json_t *data = web_section(sides->study.profile.session, pairing->sections[BEFORE]);

		add_frames(&pair, data);
		add_functions(&pair, limit, data);
		web_add_limit(data, "table",
			      "Rows are functions, whatever -s says. A small change may be "
			      "sampling noise; `perch diff -c absolute` "
			      "marks those.");
		if (limit)
			web_add_limit(data, "table", "--percent-limit hides the rows under %g%%.",
				      limit);
		json_array_append_new(sections, data);
	}
	interner_deinit(&pair.names);
	vector_deinit(&pair.functions);
	dict_deinit(&pair.frames);
	return error;
}

struct error *web_print_diff(const struct side *sides, const pairing_vector *pairings,
			     const struct comparison_options *options, struct text *text)
{
	const struct session *before = sides[BEFORE].study.profile.session;
	const struct session *after = sides[AFTER].study.profile.session;

	json_init();

	json_auto_t *sections = json_array();
	vector_each (pairing, pairings) {
		if (pairing->sections[AFTER])
			TRY(add_section(sides, pairing, options, sections));
	}
	if (!json_array_size(sections))
		return error_create("%s and %s have no event in common", sides[BEFORE].name,
				    sides[AFTER].name);
	web_print_document(json_pack("[oo]", web_recording(before, sides[BEFORE].name),
				     web_recording(after, sides[AFTER].name)),
			   json_incref(sections), before->notices, text);
	return NULL;
}

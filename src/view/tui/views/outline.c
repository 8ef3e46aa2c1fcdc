#include "view/tui/views/outline.h"

enum {
	LOOK_AHEAD = 16
};

void folds_set(struct folds *folds, u64 key, bool is_open, bool is_deep)
{
	*dict_add(&folds->all, key) = (struct fold){ key, ++folds->clock, is_open, is_deep };
}

void folds_set_all(struct folds *folds, bool is_open)
{
	folds->everything = (struct fold){ 0, ++folds->clock, is_open, true };
}

struct layer {
	struct outline *outline;
	const struct folds *folds;
};

/*
 * Adds a foldable line, and returns whether it is open. `*above` is the latest deep fold among the
 * line's ancestors, and is updated for the lines below it.
 */
static bool add_foldable(const struct layer *layer, struct outline_line line, struct fold *above,
			 bool starts_open)
{
	const struct fold *own = dict_find(&layer->folds->all, line.fold);
	bool is_open = above->is_open || starts_open;

	if (own && own->when > above->when) {
		is_open = own->is_open;
		*above = own->is_deep ? *own : *above;
	}
	line.mark = is_open ? '-' : '+';
	vector_push(&layer->outline->lines, line);
	return is_open;
}

static u64 name_frame(const struct call_tree *tree, const struct branch *branch, u64 seed)
{
	AUTO_TEXT struct text name = { 0 };

	call_tree_format_frame(tree, branch, 0, &name);
	return hash_string(hash_mix(seed, 1), text_string(&name));
}

/* Adds the children of a branch. `line` is the branch's line, or the row's line for the root. */
static void add_branches(const struct layer *layer, struct outline_line line, struct fold above)
{
	const struct call_tree *tree = &layer->outline->trees.items[line.tree].tree;
	const struct branch *parent = &tree->branches.items[line.branch];
	u64 limit = tree->table->query->options.graph.print_limit;

	for (u32 i = 0; i < parent->child_count && (!limit || i < limit); i++) {
		const struct branch *branch = &tree->branches.items[parent->first_child + i];
		struct outline_line child = {
			.fold = name_frame(tree, branch, line.fold),
			.row = line.row,
			.tree = line.tree,
			.branch = parent->first_child + i,
			.depth = line.depth + 1,
			.kind = LINE_FRAME,
			.mark = ' ',
		};
		struct fold for_child = above;

		if (branch->length == 1 && !branch->child_count)
			vector_push(&layer->outline->lines, child);
		else if (add_foldable(layer, child, &for_child, parent->child_count == 1)) {
			while (++child.index < branch->length)
				vector_push(&layer->outline->lines, child);
			add_branches(layer, child, for_child);
		}
	}
}

static void add_graph(const struct layer *layer, struct outline_line line, struct fold above)
{
	struct outline *outline = layer->outline;

	line.tree = dict_intern(&outline->trees, line.row);
	if (!outline->trees.items[line.tree].tree.table)
		call_tree_build(&outline->trees.items[line.tree].tree, outline->table, line.row);
	add_branches(layer, line, above);
}

u64 outline_name_row(const struct table *table, u32 row, bool by_last_key)
{
	const struct site *site = &table->profile->sites[table->rows.items[row].origin.location];
	u64 hash = 0;

	for (size_t key = 0; key < table->query->keys.count; key++) {
		const struct field *field = query_key(table->query, key);

		if (field->level > table->rows.items[row].key.level)
			continue;

		const struct dimension_value *value = table_key_value(table, row, field);
		hash = hash_string(by_last_key ? 0 : hash_mix(hash, key), value->label.text);
		/* Static functions may share a name. */
		if (field->key->identify == key_identify_symbol && !value->key.scope &&
		    site->symbol)
			hash = hash_mix(hash, site->symbol->start);
	}
	return hash;
}

/* Adds the shown rows of one level from `at` on, with those below them. Returns where they end. */
static size_t add_rows(const struct layer *layer, size_t at, u32 level, struct fold above)
{
	const struct table *table = layer->outline->table;
	const id_vector *shown = &table->shown;
	bool has_levels_below = level + 1 < table->query->levels;

	while (at < shown->count && table->rows.items[shown->items[at]].key.level >= level) {
		struct outline_line line = { .row = shown->items[at++], .mark = ' ' };
		const struct row *row = &table->rows.items[line.row];
		struct fold for_row = above;

		if (at + LOOK_AHEAD < shown->count)
			prefetch_object(&table->rows.items[shown->items[at + LOOK_AHEAD]]);
		if (row->key.level > level)
			continue; /* its parent is folded */
		if (!has_levels_below && !row->occurrence_count) {
			vector_push(&layer->outline->lines, line);
			continue;
		}
		line.fold = outline_name_row(table, line.row, false);
		if (!add_foldable(layer, line, &for_row, false))
			continue;
		if (row->lacks_children)
			vector_push(&layer->outline->lines,
				    { .row = line.row, .kind = LINE_NO_ENTRY, .mark = ' ' });
		else if (has_levels_below)
			at = add_rows(layer, at, level + 1, for_row);
		else
			add_graph(layer, line, for_row);
	}
	return at;
}

void outline_lay_out(struct outline *outline, const struct folds *folds)
{
	const struct table *table = outline->table;

	outline->lines.count = 0;
	vector_reserve(&outline->lines, table->shown.count);
	if (table->query->levels > 1 || table->occurrences.count) {
		add_rows(&(struct layer){ outline, folds }, 0, 0, folds->everything);
		return;
	}
	/* Nothing can be unfolded, which spares a cache miss for each row. */
	vector_each (row, &table->shown)
		vector_push(&outline->lines, { .row = *row, .mark = ' ' });
}

void outline_deinit(struct outline *outline)
{
	vector_each (built, &outline->trees)
		call_tree_deinit(&built->tree);
	dict_deinit(&outline->trees);
	vector_deinit(&outline->lines);
}

const struct site *outline_site(const struct outline *outline, const struct outline_line *line)
{
	const struct table *table = outline->table;

	if (line->kind != LINE_FRAME)
		return &table->profile->sites[table->rows.items[line->row].origin.location];

	const struct call_tree *tree = &outline->trees.items[line->tree].tree;
	u32 frame = tree->branches.items[line->branch].frames[line->index];
	return call_tree_site(tree, table->paths.frames.items[frame].node);
}

#include "view/export/folded.h"

#include "view/format/short_name.h"

enum {
	LINES_PER_SLICE = 64
};

struct folding {
	const struct flame *flame;
	VECTOR(struct span) names; /* as they are written, each after a semicolon */
	id_vector lines;	   /* the nodes where stacks end */
	struct arena arena;
};

/* The last line that was written, without its period. The next mostly begins as it does. */
struct line {
	struct text text;
	VECTOR(struct line_part {
		u32 node;
		size_t end;
	}) parts;
};

/* The format has no escapes. Readers split at semicolons, and take "name 1 2" for two counts. */
static struct span fold_name(struct arena *arena, const char *name)
{
	size_t size = strlen(name) + 1;
	char *folded = arena_alloc(arena, size + 1);

	memcpy(folded + 1, name, size);
	for (char *at = folded + 1; (at = strchr(at, ';'));)
		*at = ':';
	folded[0] = ';';

	char *space = strrchr(folded, ' ');
	if (space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';
	return (struct span){ (u8 *)folded, size };
}

static void list_lines(struct folding *folding, u32 node)
{
	const struct flame *flame = folding->flame;
	struct slice children = flame->nodes.items[node].children;

	if (flame_costs(flame, node)[flame->event_set->lead].own_samples)
		vector_push(&folding->lines, node);
	for (size_t i = children.start; i < children.end; i++)
		list_lines(folding, flame->order.items[i]);
}

static void move_line(const struct folding *folding, struct line *line, u32 id)
{
	const struct flame_node *node = &folding->flame->nodes.items[id];

	if (node->depth < line->parts.count && line->parts.items[node->depth].node == id) {
		line->parts.count = node->depth + 1;
		line->text.count = vector_last(&line->parts)->end;
		return;
	}

	struct span name = folding->names.items[node->key.name];
	move_line(folding, line, node->key.parent);
	text_bytes(&line->text, name.bytes, name.size);
	vector_push(&line->parts, { id, line->text.count });
}

static void render_slice(void *data, size_t item, unsigned worker, struct rope *rope)
{
	const struct folding *folding = data;
	struct text *text = &rope->text;
	const struct flame *flame = folding->flame;
	struct slice slice = slice_at(item, folding->lines.count, LINES_PER_SLICE);
	struct line line = { 0 };

	vector_push(&line.parts, { FLAME_ROOT });
	for (size_t i = slice.start; i < slice.end; i++) {
		u32 node = folding->lines.items[i];

		move_line(folding, &line, node);
		text_bytes(text, text_string(&line.text) + 1, line.text.count - 1);
		text_char(text, ' ');
		text_unsigned(text, flame_costs(flame, node)[flame->event_set->lead].own_period, 0);
		text_char(text, '\n');
	}
	text_deinit(&line.text);
	vector_deinit(&line.parts);
}

void folded_write(const struct flame_export *export, struct output *output)
{
	const struct flame *flame = export->flame;
	struct folding folding = { flame };
	AUTO_TEXT struct text shown = { 0 };

	vector_each (name, &flame->names) {
		shown.count = 0;
		name_add(name->text, export->short_names, &shown);
		vector_push(&folding.names, fold_name(&folding.arena, text_string(&shown)));
	}
	list_lines(&folding, FLAME_ROOT);
	output_in_parallel(output, flame->profile->session->pool,
			   slice_count(folding.lines.count, LINES_PER_SLICE), render_slice,
			   &folding);
	vector_deinit(&folding.names);
	vector_deinit(&folding.lines);
	arena_deinit(&folding.arena);
}

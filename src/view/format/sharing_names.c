#include "view/format/sharing_names.h"

#include "binary/system_source.h"

enum {
	MOST_PARTNERS = 4
};

void format_thread(const char *name, s32 tid, struct text *text)
{
	text_format(text, "%s (%d)", name ?: "thread", tid);
}

void line_use_format_member(const struct line_use *use, struct text *text)
{
	if (use->data->type && !access_format_variable(use->data, text))
		text_add(text, use->data->type->name);
}

bool format_own_line(const struct session *session, const struct site *code, struct text *text)
{
	struct source_line line = site_line(session, code);
	site_vector frames = { 0 };

	site_list_frames(session, code, &frames);
	vector_each (frame, &frames) {
		struct source_line outer = site_line(session, frame);

		if (outer.path && !source_is_of_system(outer.path)) {
			line = outer;
			break;
		}
	}
	vector_deinit(&frames);
	return source_line_format(line, false, text);
}

bool member_has_threads_to_show(const struct layout_sharing *sharing, u32 row)
{
	const struct layout_row *own = &sharing->layout->rows.items[row];
	struct slice threads = sharing->rows[row].threads;

	return layout_sharing_thread_count(sharing) > 1 && threads.start < threads.end &&
	       (own->kind == LAYOUT_MEMBER || own->is_touched);
}

void member_format_threads(const struct layout_sharing *sharing, u32 row, size_t most,
			   struct text *text)
{
	struct slice threads = sharing->rows[row].threads;
	size_t count = threads.end - threads.start, shown = MIN(count, most);

	for (size_t i = 0; i < shown; i++) {
		const struct member_thread *thread = &sharing->threads.items[threads.start + i];

		text_add(text, i ? ", " : "");
		format_thread(thread->name, thread->tid, text);
		text_add(text, thread->writes ? " writes" : " reads");
	}
	if (shown < count)
		text_format(text, " and %zu more", count - shown);
}

/* With the members that hold it, since the inner names of two atomics or locks are alike. */
static void format_path(const struct layout *layout, u32 row, struct text *text)
{
	const struct layout_row *rows = layout->rows.items;
	VECTOR(const char *) names = { 0 };

	for (u32 depth = rows[row].depth; depth; row--) {
		if (rows[row].depth != depth || !rows[row].member)
			continue;
		if (rows[row].member->name && !rows[row].member->is_base)
			vector_push(&names, rows[row].member->name);
		depth--;
	}
	if (!names.count)
		text_add(text, layout->hot->type->name);
	for (size_t i = names.count; i--;)
		text_format(text, "%s%s", names.items[i], i ? "." : "");
	vector_deinit(&names);
}

static void format_partner(const struct layout_sharing *sharing,
			   const struct member_conflict *conflict, u32 row, struct text *text)
{
	u32 other = conflict->rows[conflict->rows[0] == row];

	if (other == NO_ID) {
		text_add(text, "other data");
		return;
	}

	const struct layout *layout = sharing->layout;
	bool is_neighbour = !conflict->is_in_one_object && layout->hot->type->kind == DATA_STRUCT;
	if (other == row && !is_neighbour) {
		text_add(text, "its other elements");
		return;
	}
	text_add(text, is_neighbour ? "a neighbour's " : "");
	format_path(layout, other, text);
}

void member_format_conflicts(const struct layout_sharing *sharing, u32 row, struct text *text)
{
	size_t partners = 0;

	vector_each (conflict, &sharing->conflicts) {
		if (conflict->kind != FALSE_SHARING ||
		    (conflict->rows[0] != row && conflict->rows[1] != row) ||
		    partners++ >= MOST_PARTNERS)
			continue;
		text_add(text, partners == 1 ? "false sharing with " : ", ");
		format_partner(sharing, conflict, row, text);
	}
	if (partners > MOST_PARTNERS)
		text_format(text, " and %zu more", partners - MOST_PARTNERS);
	if (sharing->rows[row].kinds & TRUE_SHARING)
		text_add(text, partners ? "; true sharing" : "true sharing");
}

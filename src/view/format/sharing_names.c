#include "view/format/sharing_names.h"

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

bool member_has_threads_to_show(const struct layout_sharing *sharing, u32 row)
{
	const struct layout_row *own = &sharing->layout->rows.items[row];
	struct slice threads = sharing->rows[row].threads;

	return layout_sharing_thread_count(sharing) > 1 && threads.start < threads.end &&
	       (own->kind == LAYOUT_MEMBER || own->touchers.start < own->touchers.end);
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

static void format_partner(const struct layout_sharing *sharing,
			   const struct member_conflict *conflict, u32 row, struct text *text)
{
	u32 other = conflict->rows[conflict->rows[0] == row];

	if (other == NO_ID) {
		text_add(text, "other data");
		return;
	}

	const struct layout *layout = sharing->layout;
	const struct member *member = layout->rows.items[other].member;
	const char *name = member && member->name ? member->name : layout->hot->type->name;
	if (other == row && (conflict->is_in_one_object || layout->hot->type->kind != DATA_STRUCT))
		text_add(text, "its other elements");
	else if (conflict->is_in_one_object || layout->hot->type->kind != DATA_STRUCT)
		text_add(text, name);
	else
		text_format(text, "a neighbour's %s", name);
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

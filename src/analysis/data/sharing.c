#include "analysis/data/sharing.h"

#include "analysis/data/conflicts.h"
#include "analysis/data/layout.h"
#include "base/sort.h"
#include "perfdata/snoop_counts.h"

enum {
	LONGEST_LINE = 4096 /* a recording that claims more is not believed */
};

static const struct access untyped = { ACCESS_NO_VARIABLE };

const char *sharing_name(unsigned kinds)
{
	static const char *const names[] = { "", "false sharing", "true sharing",
					     "false sharing and true sharing" };

	return names[kinds];
}

void sharing_add_needs(const struct header *header, struct profile_needs *needs)
{
	needs->detail = DETAIL_SYMBOL;
	needs->types = true;
	needs->keep.merges_threads = false;
	if (line_source_of(header) && !needs->keep.branches)
		needs->keep.line_size = MIN(header_cache_line_size(header), LONGEST_LINE);
}

/* The shown samples of one thread at one place in the code. */
struct shown_code {
	struct {
		struct location sampled;
		u32 event;
		s32 tid;
	} key;
	u32 location;
	bool is_ambiguous; /* its samples have several types, as those in memcpy() may */
};

/* An access or a meeting of the tally. */
struct line_item {
	u64 line;
	u32 id;
};

typedef VECTOR(struct line_item) line_item_vector;

struct builder {
	struct sharing *sharing;
	const struct typing *typing;
	DICT(struct shown_code) shown;
	struct reuse reuse;
	struct interleaving interleaving;
	const struct access **data; /* by access */
	u32 *use_of;		    /* by access, for the line at hand */
};

static void note_shown(void *data, const struct selected *samples)
{
	struct builder *builder = data;
	const struct profile *profile = builder->sharing->profile;
	const struct context_thread *thread =
		&tally_context(&profile->tally, samples->context)->thread;
	u32 location = profile_in_real_function(profile, samples->location);
	size_t known = builder->shown.count;
	struct shown_code *code =
		dict_add(&builder->shown, { profile->tally.locations.items[samples->taken_at].key,
					    thread->event, thread->tid });

	builder->sharing->samples += samples->samples;
	if (builder->shown.count > known)
		code->location = location;
	code->is_ambiguous |=
		!accesses_are_of_one_member(typing_access(builder->typing, location),
					    typing_access(builder->typing, code->location));
}

/* An access has no stack, so it is shown if any sample of its thread at its code is. */
static void select_accesses(struct builder *builder, const struct selection *selection)
{
	struct sharing *sharing = builder->sharing;
	const struct header *header = session_header(sharing->profile->session);
	const struct line_tally *tally = sharing->tally;
	DICT(struct { s32 key; }) threads = { 0 };

	for (u32 event = 0; event < sharing->profile->by_event.count; event++) {
		if (line_source_of_event(header, &header->events.all.items[event]) == tally->source)
			selection_visit(selection, event, false, note_shown, builder);
	}
	for (size_t id = 0; id < tally->accesses.count; id++) {
		const struct line_access *access = &tally->accesses.items[id];
		const struct context_thread *thread = &access->key.thread;
		const struct shown_code *code = dict_find(
			&builder->shown, { access->key.sampled, thread->event, thread->tid });

		sharing->is_shown[id] = code;
		if (!code || access->key.line == NO_ID)
			continue;
		builder->data[id] = code->is_ambiguous
					    ? &untyped
					    : typing_access(builder->typing, code->location);
		sharing->samples_with_address += access->samples;
		(void)dict_intern(&threads, thread->tid);
	}
	sharing->thread_count = threads.count;
	dict_deinit(&threads);
	dict_deinit(&builder->shown);
}

/* Whether the access may be one side of a conflict. */
static bool takes_part(const struct builder *builder, u32 access)
{
	return builder->data[access] && !builder->reuse.is_of_allocator[access];
}

static u64 transfers_of(const struct line_access *access)
{
	return snoop_counters_of(access->key.source, true) & (SNOOP_HITMS | SNOOP_PEERS)
		       ? access->samples
		       : 0;
}

static int compare_accesses(const void *left, const void *right, void *tally)
{
	const struct line_item *x = left, *y = right;
	const struct line_access *all = ((const struct line_tally *)tally)->accesses.items;
	const struct line_access_key *a = &all[x->id].key, *b = &all[y->id].key;

	return COMPARE(x->line, y->line) ?: COMPARE(a->thread.tid, b->thread.tid) ?:
	       COMPARE(a->offset, b->offset) ?: location_compare(&a->code, &b->code) ?:
	       COMPARE(x->id, y->id);
}

/* Lists the meetings and the accesses of the lines that may be contended for, by line. */
static void list_candidates(const struct builder *builder, line_item_vector *accesses,
			    line_item_vector *meetings)
{
	const struct line_tally *tally = builder->sharing->tally;
	AUTO_FREE bool *is_candidate = NEW_ARRAY(bool, tally->lines.count);

	for (u32 id = 0; id < tally->meetings.count; id++) {
		const u32 *sides = tally->meetings.items[id].key.accesses;
		u32 line = tally->accesses.items[sides[0]].key.line;

		if (tally->lines.items[line].is_used_at_once && takes_part(builder, sides[0]) &&
		    takes_part(builder, sides[1])) {
			is_candidate[line] = true;
			vector_push(meetings, { line, id });
		}
	}
	for (u32 id = 0; id < tally->accesses.count; id++) {
		if (takes_part(builder, id) && transfers_of(&tally->accesses.items[id]))
			is_candidate[tally->accesses.items[id].key.line] = true;
	}
	for (u32 id = 0; id < tally->accesses.count; id++) {
		if (takes_part(builder, id) && is_candidate[tally->accesses.items[id].key.line])
			vector_push(accesses, { tally->accesses.items[id].key.line, id });
	}
	vector_sort(accesses, compare_accesses, tally);
	vector_sort_by(meetings, line);
}

static void find_interleaving(struct builder *builder, const line_item_vector *accesses)
{
	id_vector of_line = { 0 };

	vector_each (access, accesses) {
		vector_push(&of_line, access->id);
		if (access != vector_last(accesses) && access[1].line == access->line)
			continue;
		interleaving_add_line(&builder->interleaving, builder->sharing->tally, &of_line);
		of_line.count = 0;
	}
	vector_deinit(&of_line);
}

/* Successive accesses that differ only in their event, CPU or data source make one use. */
static void add_access(struct builder *builder, struct shared_line *line, u32 id)
{
	struct sharing *sharing = builder->sharing;
	const struct line_access *access = &sharing->tally->accesses.items[id];
	const struct line_access_key *key = &access->key;
	struct site code = site_of(sharing->profile->session, key->code, DETAIL_SYMBOL);
	struct line_use *use = line->samples ? vector_last(&sharing->uses) : NULL;

	if (!use || use->tid != key->thread.tid || use->offset != key->offset ||
	    location_compare(&use->code.location, &code.location)) {
		vector_push(&sharing->uses, { key->thread.pid, key->thread.tid, NULL, key->offset,
					      key->size, code, &untyped, .first = access->first });
		use = vector_last(&sharing->uses);
	}
	if (!use->data->type)
		use->data = builder->data[id];
	if (access->last >= use->last)
		use->thread_name =
			profile_thread(sharing->profile, &(struct context){ key->thread }).name;
	use->samples += access->samples;
	use->reads += key->reads ? access->samples : 0;
	use->writes += key->writes ? access->samples : 0;
	use->transfers += transfers_of(access);
	use->first = MIN(use->first, access->first);
	use->last = MAX(use->last, access->last);
	use->is_locked |= key->is_locked;
	line->samples += access->samples;
	line->uses.end = sharing->uses.count;
	builder->use_of[id] = sharing->uses.count - 1;
}

static void add_lines(struct builder *builder, const line_item_vector *accesses,
		      const line_item_vector *meetings)
{
	struct sharing *sharing = builder->sharing;
	const struct line_tally *tally = sharing->tally;
	conflict_vector suspects = { 0 };

	for (size_t access = 0, met = 0; access < accesses->count;) {
		u32 id = accesses->items[access].line;
		struct shared_line line = { id, &tally->lines.items[id], { sharing->uses.count } };

		while (access < accesses->count && accesses->items[access].line == id)
			add_access(builder, &line, accesses->items[access++].id);
		suspects.count = 0;
		while (met < meetings->count && meetings->items[met].line == id) {
			const struct meeting *meeting =
				&tally->meetings.items[meetings->items[met++].id];

			vector_push(&suspects, { { builder->use_of[meeting->key.accesses[0]],
						   builder->use_of[meeting->key.accesses[1]] },
						 .samples = meeting->count });
		}
		conflicts_suspect_by_transfers(sharing, &line, &suspects);
		conflicts_judge(sharing, &line, &builder->reuse, &builder->interleaving, &suspects);
		if (line.kinds || tally->source == LINES_FROM_HARDWARE)
			vector_push(&sharing->lines, line);
		else
			sharing->uses.count = line.uses.start;
	}
	vector_deinit(&suspects);
}

static int compare_hottest_first(const void *left, const void *right, void *context)
{
	const struct shared_line *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: COMPARE(a->line->address, b->line->address) ?:
	       COMPARE(a->id, b->id);
}

void sharing_init(struct sharing *sharing, const struct selection *selection,
		  const struct typing *typing)
{
	const struct profile *profile = selection->profile;
	const struct line_tally *tally = profile->tally.lines;

	/* The addresses of one recording say nothing about the samples of those added to it. */
	*sharing =
		(struct sharing){ profile, profile->session->options.further_count ? NULL : tally };
	if (!sharing->tally)
		return;

	AUTO_FREE const struct access **data =
		NEW_ARRAY(const struct access *, tally->accesses.count);
	AUTO_FREE u32 *use_of = NEW_ARRAY(u32, tally->accesses.count);
	struct builder builder = { sharing, typing, .data = data, .use_of = use_of };
	line_item_vector accesses = { 0 }, meetings = { 0 };

	sharing->is_shown = NEW_ARRAY(bool, tally->accesses.count);
	select_accesses(&builder, selection);
	reuse_init(&builder.reuse, profile->session, tally);
	list_candidates(&builder, &accesses, &meetings);
	if (tally->source == LINES_FROM_TIMER)
		find_interleaving(&builder, &accesses);
	add_lines(&builder, &accesses, &meetings);
	vector_sort(&sharing->lines, compare_hottest_first, NULL);
	reuse_deinit(&builder.reuse);
	interleaving_deinit(&builder.interleaving);
	vector_deinit(&accesses);
	vector_deinit(&meetings);
}

void sharing_deinit(struct sharing *sharing)
{
	free(sharing->is_shown);
	vector_deinit(&sharing->lines);
	vector_deinit(&sharing->uses);
	vector_deinit(&sharing->conflicts);
}

size_t sharing_hot_line_count(const struct sharing *sharing)
{
	return vector_partition_point(&sharing->lines, line,
				      line_is_worth_showing(line->samples, sharing->samples));
}

bool conflict_is_in_one_object(const struct sharing *sharing, const struct conflict *conflict)
{
	const struct line_use *a = &sharing->uses.items[conflict->uses[0]],
			      *b = &sharing->uses.items[conflict->uses[1]];

	return a->data->type && b->data->type && a->data->type->layout == b->data->type->layout &&
	       object_starts_agree(line_use_object_start(a, 0), line_use_object_start(b, 0));
}

/* The address is surer than the code, and tells the variable even behind a pointer. */
bool line_use_format_variable(const struct sharing *sharing, const struct shared_line *line,
			      const struct line_use *use, struct text *text)
{
	const struct naming *naming = &use->data->naming;
	struct location location = line->line->data;

	location.offset += use->offset;

	struct site site = site_of(sharing->profile->session, location, DETAIL_SYMBOL);
	if (site.symbol && site.symbol->is_data)
		text_add(text, symbol_name(site.symbol));
	else if (naming->name)
		text_format(text, "%s%s%s", naming->kind == NAMED_POINTEE ? "*" : "", naming->name,
			    naming->kind == NAMED_ELEMENT ? "[]" : "");
	else
		return false;
	return true;
}

struct object_start line_use_object_start(const struct line_use *use, u8 depth)
{
	const struct access *access = use->data;
	struct accessed_part part = accessed_part_first(access);

	while (part.depth < depth)
		accessed_part_descend(&part, access);

	struct object_start start = { use->offset - part.offset, use->offset - part.offset };
	for (u8 step = depth + 1; step <= access->path.depth; step++) {
		const struct member *member = member_path_follow(access->type, &access->path, step);
		const struct data_type *element = member->type;

		while (element->kind == DATA_ARRAY)
			element = element->target;
		/* A flexible array has no size, and may be of any length. */
		if (element != member->type)
			start.lowest -= (s64)MIN(member->size - element->size, UINT32_MAX);
	}
	return start;
}

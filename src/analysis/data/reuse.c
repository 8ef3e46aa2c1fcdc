#include "analysis/data/reuse.h"

#include "tally/allocators.h"

enum {
	CHUNK_HEADER = 8,      /* what an allocator keeps before a block */
	FREE_LINKS = 16,       /* and at the start of a free one */
	LARGEST_BLOCK = 16384, /* how far back the start of a block of unknown size is sought */
	MOST_SEARCHED_MEMBERS = 256
};

/* An allocator's static variables, such as the lock of its main arena, are data like any other. */
static bool is_static(const struct session *session, const struct cache_line *line)
{
	return line->data.object != NO_ID &&
	       session_object(session, line->data.object)->kind != OBJECT_ANONYMOUS;
}

static int compare_places(struct memory_place a, struct memory_place b)
{
	return COMPARE(a.shared, b.shared) ?: COMPARE(a.pid, b.pid) ?: COMPARE(a.offset, b.offset);
}

static int compare_by_place(const void *left, const void *right, void *context)
{
	const struct allocator_trace *a = left, *b = right;

	return compare_places(a->place, b->place);
}

static void mark_hand_overs(struct reuse *reuse)
{
	struct allocator_trace *all = reuse->all.items;

	for (size_t start = 0, end; start < reuse->all.count; start = end) {
		bool has_several_threads = false;

		for (end = start;
		     end < reuse->all.count && !compare_places(all[end].place, all[start].place);
		     end++)
			has_several_threads |= all[end].tid != all[start].tid;
		for (size_t i = start; i < end; i++)
			all[i].is_handed_over = has_several_threads;
	}
}

void reuse_init(struct reuse *reuse, const struct session *session, const struct line_tally *tally)
{
	DICT(struct {
		struct location key;
		bool is_allocator;
	}) code = { 0 };

	*reuse = (struct reuse){ session, NEW_ARRAY(bool, tally->accesses.count) };
	vector_each (access, &tally->accesses) {
		if (access->key.line == NO_ID)
			continue;

		const struct cache_line *line = &tally->lines.items[access->key.line];
		size_t known = code.count;
		u32 id = dict_intern(&code, access->key.code);
		if (id == known)
			code.items[id].is_allocator =
				allocator_role_at(session, access->key.code) != NOT_ALLOCATOR;
		if (!code.items[id].is_allocator || is_static(session, line))
			continue;
		reuse->is_of_allocator[access - tally->accesses.items] = true;
		vector_push(&reuse->all,
			    { line->key, access->key.thread.tid, access->first, access->last });
		vector_last(&reuse->all)->place.offset += access->key.offset;
	}
	dict_deinit(&code);
	vector_each (block, &tally->blocks)
		vector_push(&reuse->all, { { block->key.address - CHUNK_HEADER, 0, block->key.pid },
					   block->key.tid,
					   block->first,
					   block->last,
					   true });
	vector_sort(&reuse->all, compare_by_place, NULL);
	mark_hand_overs(reuse);
}

void reuse_deinit(struct reuse *reuse)
{
	free(reuse->is_of_allocator);
	vector_deinit(&reuse->all);
}

static bool is_in_struct(const struct line_use *use)
{
	return use->data->type && use->data->type->kind == DATA_STRUCT;
}

/* Where the block's start is not known, a neighbour that one thread recycles must not count. */
static bool shows_reuse(const struct allocator_trace *trace, const struct line_use *use)
{
	return (trace->is_handed_over || (is_in_struct(use) && trace->tid != use->tid)) &&
	       trace->first <= use->last && trace->last >= use->first;
}

/* Outside a struct, the block's start is a guess, which a crowded line refutes. */
bool reuse_covers(const struct reuse *reuse, const struct cache_line *line,
		  const struct line_use *use)
{
	struct object_start start = { use->offset - LARGEST_BLOCK, use->offset };
	struct memory_place from = line->key, to = line->key;

	if (is_static(reuse->session, line) || (line->is_crowded && !is_in_struct(use)))
		return false;
	if (is_in_struct(use))
		start = line_use_object_start(use, 0);
	start.lowest = MAX(start.lowest, start.highest - LARGEST_BLOCK) - CHUNK_HEADER;
	from.offset += MAX(start.lowest, -(s64)MIN(from.offset, (u64)INT64_MAX));
	to.offset += start.highest + FREE_LINKS;
	for (size_t i =
		     vector_partition_point(&reuse->all, one, compare_places(one->place, from) < 0);
	     i < reuse->all.count && compare_places(reuse->all.items[i].place, to) < 0; i++) {
		const struct allocator_trace *trace = &reuse->all.items[i];
		bool is_later_block =
			trace->is_header && trace->place.offset >= to.offset - FREE_LINKS;

		if (!is_later_block && shows_reuse(trace, use))
			return true;
	}
	return false;
}

/* Goes by names, since two binaries may describe one type differently. */
static bool has_at(const struct data_type *whole, u64 offset, const struct data_type *part,
		   unsigned *budget)
{
	for (; whole->kind == DATA_ARRAY; whole = whole->target)
		offset %= MAX(whole->target->size, 1);
	/* Bytes may hold anything, and so may a type that is too intricate to search. */
	if (!*budget || whole->size <= 1 || whole->tag == part->tag ||
	    whole->layout == part->layout)
		return true;
	--*budget;
	for (u32 i = 0; i < whole->member_count; i++) {
		const struct member *member = &whole->members[i];

		if (offset - member->offset < member->size &&
		    has_at(member->type, offset - member->offset, part, budget))
			return true;
	}
	return false;
}

static bool has_exact_start(const struct line_use *use)
{
	struct object_start start = line_use_object_start(use, 0);

	return start.lowest == start.highest;
}

bool uses_exclude_each_other(const struct line_use *a, const struct line_use *b)
{
	if (!is_in_struct(a) || !is_in_struct(b) || !has_exact_start(a) || !has_exact_start(b))
		return false;

	const struct data_type *first = a->data->type, *second = b->data->type;
	u64 distance = line_use_object_start(b, 0).lowest - line_use_object_start(a, 0).lowest;
	bool begins_in_first = distance < first->size, begins_in_second = -distance < second->size;
	unsigned budget = MOST_SEARCHED_MEMBERS;

	return (begins_in_first || begins_in_second) &&
	       !(begins_in_first && has_at(first, distance, second, &budget)) &&
	       !(begins_in_second && has_at(second, -distance, first, &budget));
}

#include "datatype/flow/flow_graph.h"

#include "base/cursor.h"
#include "base/dict.h"
#include "base/sort.h"

enum {
	MOST_CASES = 1 << 16,
	MOST_SWEEPS = 64,
	LOOK_BACK = 12,
	STEPS_PER_BLOCK = 3 /* seldom fewer on average */
};

struct jump_table {
	u64 key; /* its address */
	struct jump_table_form form;
	id_vector targets;
	bool is_claimed;
};

struct builder {
	struct flow_graph *graph;
	step_vector *steps;
	const struct arch *arch;
	struct image *image;
	DICT(struct jump_table) tables;
	u32 first_hub; /* one hub for each table, then one for jumps with no known table */
	bool has_blind_jumps;
};

static bool is_indirect_jump(const struct step *step)
{
	return step->flow == FLOW_JUMP && !step->is_direct;
}

static bool falls_through(const struct step *step)
{
	return step->flow != FLOW_JUMP && step->flow != FLOW_RETURN && step->operation != DO_TRAP &&
	       !step->ends_flow;
}

static u32 jump_target(const struct builder *builder, const struct step *step)
{
	return step->is_direct && step->flow != FLOW_CALL
		       ? steps_find(builder->steps, step->immediate)
		       : NO_ID;
}

static struct jump_table_form table_named_by(const struct builder *builder, u32 step)
{
	return builder->arch->data->jump_table(builder->steps, step);
}

static u64 next_target(struct cursor *entries, const struct jump_table_form *form)
{
	u64 entry = 0, range = 1;

	for (u8 i = 0; i < form->entry_size; i++, range <<= 8)
		entry += cursor_u8(entries) * range;
	if (form->is_signed && entry >= range / 2)
		entry -= range;
	return form->base + entry * form->scale;
}

/*
 * A table of unknown length ends at the next table, or at the first entry that does not point to an
 * instruction of the function.
 */
static void read_table(const struct builder *builder, struct jump_table *table,
		       const struct jump_table_form *form)
{
	size_t most = form->count ? MIN(form->count, MOST_CASES) : MOST_CASES;
	struct cursor entries = cursor_over(
		image_code(builder->image, table->key, most * form->entry_size).bytes, false);

	for (u64 at = table->key; at == table->key || !dict_find(&builder->tables, at);
	     at += form->entry_size) {
		u64 address = next_target(&entries, form);
		u32 target = steps_find(builder->steps,
					address ?: image_relocated_pointer(builder->image, at));

		if (target == NO_ID || entries.overrun)
			break;
		vector_push(&table->targets, target);
	}
}

static void find_tables(struct builder *builder)
{
	static const struct jump_table_form absolute = { .entry_size = sizeof(u64), .scale = 1 };
	bool is_needed = false;

	vector_each (step, builder->steps)
		is_needed |= is_indirect_jump(step);
	for (u32 step = 0; is_needed && step < builder->steps->count; step++) {
		struct jump_table_form form = table_named_by(builder, step);
		struct jump_table *table =
			form.address ? dict_add(&builder->tables, form.address) : NULL;

		if (table && form.entry_size)
			table->form = form;
	}
	vector_each (table, &builder->tables) {
		read_table(builder, table, &absolute);
		if (!table->targets.count && table->form.entry_size)
			read_table(builder, table, &table->form);
		vector_each (target, &table->targets)
			builder->steps->items[*target].starts_block = true;
	}
}

static void cut_blocks(struct builder *builder)
{
	struct step *steps = builder->steps->items;
	struct flow_graph *graph = builder->graph;

	for (u32 i = 0; i < builder->steps->count; i++) {
		u32 target = jump_target(builder, &steps[i]);

		if (target != NO_ID)
			steps[target].starts_block = true;
	}
	for (u32 i = 0; i < builder->steps->count; i++) {
		bool is_reached = i && falls_through(&steps[i - 1]) &&
				  steps[i - 1].address + steps[i - 1].size == steps[i].address;

		/* Unreachable padding must not fall through into the next block. */
		if (!is_reached && !steps[i].starts_block && steps[i].operation == DO_NOTHING)
			steps[i].ends_flow = true;
		steps[i].starts_block |= !is_reached || steps[i - 1].flow == FLOW_CONDITIONAL;
	}
	for (u32 i = 0; i < builder->steps->count; i++) {
		if (steps[i].starts_block)
			vector_push(&graph->blocks, { i });
		vector_last(&graph->blocks)->end = i + 1;
		graph->block_of[i] = graph->blocks.count - 1;
	}
	builder->first_hub = graph->blocks.count;
	vector_extend(&graph->blocks, builder->tables.count + 1);
}

static bool leaves_frame(const struct step *step, u8 stack_pointer)
{
	return step->written & BIT(stack_pointer) && step->flow == FLOW_ON &&
	       (step->operation == DO_POP || step->operation == DO_LEAVE ||
		step->operation == DO_ADD || step->memory.write_back > 0);
}

/* The hub that an indirect jump leads to; NO_ID for a tail call. */
static u32 hub_of(struct builder *builder, u32 jump)
{
	for (u32 back = 0; back <= MIN(jump, LOOK_BACK); back++) {
		const struct step *step = &builder->steps->items[jump - back];
		struct jump_table *table =
			dict_find(&builder->tables, table_named_by(builder, jump - back).address);

		if (back && !falls_through(step))
			break;
		if (table && table->targets.count) {
			table->is_claimed = true;
			return builder->first_hub + (table - builder->tables.items);
		}
		if (leaves_frame(step, builder->arch->stack_pointer))
			return NO_ID;
	}
	builder->has_blind_jumps = true;
	return builder->first_hub + builder->tables.count;
}

static void add_edge(struct builder *builder, u32 from, u32 to)
{
	if (to != NO_ID)
		vector_push(&builder->graph->edges, { from, to });
}

static void link_blocks(struct builder *builder)
{
	const struct flow_graph *graph = builder->graph;

	for (u32 block = 0; block < builder->first_hub; block++) {
		u32 end = graph->blocks.items[block].end;
		const struct step *last = &builder->steps->items[end - 1];
		u32 target = jump_target(builder, last);

		if (target != NO_ID)
			add_edge(builder, block, graph->block_of[target]);
		if (is_indirect_jump(last))
			add_edge(builder, block, hub_of(builder, end - 1));
		if (falls_through(last) && end < builder->steps->count &&
		    last[1].address == last->address + last->size)
			add_edge(builder, block, block + 1);
	}
	for (u32 table = 0; table < builder->tables.count; table++) {
		vector_each (target, &builder->tables.items[table].targets)
			add_edge(builder, builder->first_hub + table, graph->block_of[*target]);
		if (builder->has_blind_jumps && !builder->tables.items[table].is_claimed)
			add_edge(builder, graph->blocks.count - 1, builder->first_hub + table);
	}
}

static void adopt_orphans(struct builder *builder, u32 entry)
{
	struct flow_graph *graph = builder->graph;

	for (u32 block = 0; block < builder->first_hub; block++)
		graph->blocks.items[block].is_orphan = block != graph->block_of[entry];
	vector_each (edge, &graph->edges)
		graph->blocks.items[edge->to].is_orphan = false;
	for (u32 block = 0; block < builder->first_hub; block++) {
		struct flow_block *orphan = &graph->blocks.items[block];
		const struct step *first = &builder->steps->items[orphan->first];
		bool is_padding = first->operation == DO_NOTHING && first->ends_flow;

		if (orphan->is_orphan && builder->has_blind_jumps && !is_padding)
			add_edge(builder, graph->blocks.count - 1, block);
		orphan->is_orphan &= !builder->has_blind_jumps && !is_padding;
	}
}

static void find_joins(struct flow_graph *graph, u32 entry)
{
	AUTO_FREE bool *is_entered = NEW_ARRAY(bool, graph->blocks.count);

	is_entered[entry] = true;
	vector_each (edge, &graph->edges) {
		struct flow_block *block = &graph->blocks.items[edge->to];

		block->is_join = is_entered[edge->to];
		block->continues = !block->is_join && edge->from + 1 == edge->to && block->end;
		is_entered[edge->to] = true;
	}
}

/* A depth-first search, which fills the order from its end as it finishes with each block. */
struct ordering {
	struct flow_graph *graph;
	u32 unranked;
	bool *is_met;
	VECTOR(struct flow_edge) path; /* each a block, and the index of its next edge */
};

static void meet_block(struct ordering *ordering, u32 block)
{
	if (!ordering->is_met[block])
		vector_push(&ordering->path,
			    { block, ordering->graph->blocks.items[block].first_edge });
	ordering->is_met[block] = true;
}

static void order_from(struct ordering *ordering, u32 root)
{
	struct flow_graph *graph = ordering->graph;

	for (meet_block(ordering, root); ordering->path.count;) {
		struct flow_edge *at = vector_last(&ordering->path);
		struct flow_block *block = &graph->blocks.items[at->from];

		if (at->to < block->end_edge) {
			meet_block(ordering, graph->edges.items[at->to++].to);
			continue;
		}
		block->rank = --ordering->unranked;
		graph->order[block->rank] = at->from;
		ordering->path.count--;
	}
}

static void order_blocks(struct flow_graph *graph, u32 entry)
{
	AUTO_FREE bool *is_met = NEW_ARRAY(bool, graph->blocks.count);
	struct ordering ordering = { graph, graph->blocks.count, is_met };

	graph->order = NEW_ARRAY(u32, graph->blocks.count);
	order_from(&ordering, entry);
	for (u32 block = 0; block < graph->blocks.count; block++)
		order_from(&ordering, block);
	vector_deinit(&ordering.path);
}

void flow_graph_init(struct flow_graph *graph, step_vector *steps, u32 entry,
		     const struct arch *arch, struct image *image)
{
	struct builder builder = { graph, steps, arch, image };

	*graph = (struct flow_graph){ .block_of = NEW_ARRAY(u32, steps->count) };
	vector_reserve(&graph->blocks, steps->count / STEPS_PER_BLOCK);
	vector_reserve(&graph->edges, 2 * steps->count / STEPS_PER_BLOCK);
	steps->items[entry].starts_block = true;
	find_tables(&builder);
	cut_blocks(&builder);
	link_blocks(&builder);
	adopt_orphans(&builder, entry);
	vector_sort_by(&graph->edges, from);
	for (u32 edge = graph->edges.count; edge-- > 0;) {
		struct flow_block *block = &graph->blocks.items[graph->edges.items[edge].from];

		block->first_edge = edge;
		block->end_edge = MAX(block->end_edge, edge + 1);
	}
	find_joins(graph, graph->block_of[entry]);
	order_blocks(graph, graph->block_of[entry]);
	vector_each (table, &builder.tables)
		vector_deinit(&table->targets);
	dict_deinit(&builder.tables);
}

void flow_graph_deinit(struct flow_graph *graph)
{
	vector_deinit(&graph->blocks);
	vector_deinit(&graph->edges);
	free(graph->block_of);
	free(graph->order);
}

void flow_graph_spread(const struct flow_graph *graph, u64 *marks, const u64 *barriers,
		       bool backwards)
{
	size_t count = graph->edges.count;
	bool changed = true;

	for (int sweep = 0; changed && sweep < MOST_SWEEPS; sweep++) {
		changed = false;
		for (size_t i = 0; i < count; i++) {
			const struct flow_edge *edge =
				&graph->edges.items[backwards ? count - 1 - i : i];
			u64 crossing =
				marks[backwards ? edge->to : edge->from] & ~barriers[edge->to];
			u64 *reached = &marks[backwards ? edge->from : edge->to];

			changed |= (crossing & ~*reached) != 0;
			*reached |= crossing;
		}
	}
}

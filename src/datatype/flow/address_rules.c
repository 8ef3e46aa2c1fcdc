#include "datatype/flow/address_rules.h"

#include "base/sort.h"
#include "base/text.h"
#include "datatype/flow/flow_graph.h"
#include "datatype/flow/skid.h"

enum {
	MOST_PARTS = 64,
	MOST_ARRIVALS = 8,
	LOOK_BACK = 8,
	LONGEST_LOOP = 64 /* in which an access can be imminent */
};

struct part {
	u64 start, end;
};

struct inward_edge {
	u64 to;
	u32 from;
};

struct finder {
	struct image *image;
	const struct arch *arch;
	VECTOR(struct part) parts; /* the function, and what it jumps to and may come back from */
	step_vector steps;
	struct flow_graph graph;
	VECTOR(struct inward_edge) edges; /* by `to` */
	arrival_vector *arrivals;
};

const struct symbol *function_around(struct image *image, u64 address)
{
	const struct symbol *symbol = symbols_find(image_symbols(image), address);

	return symbol ? symbol : symbols_find(image_unnamed_functions(image), address);
}

static void decode_part(struct finder *finder, struct part part)
{
	struct code code = image_code(finder->image, part.start, part.end - part.start);

	finder->arch->data->decode(&finder->steps, &code, NULL);
}

static bool overlaps_parts(const struct finder *finder, u64 start, u64 end)
{
	vector_each (part, &finder->parts) {
		if (start < part->end && end > part->start)
			return true;
	}
	return false;
}

/*
 * A compiler moves cold blocks out of their function, and they jump back into its middle. Returns
 * false if there are too many to follow.
 */
static bool find_other_parts(struct finder *finder)
{
	u64 room = LARGEST_FUNCTION;

	vector_each (step, &finder->steps) {
		u64 target = step->immediate;

		if (!step->is_direct || step->flow == FLOW_CALL ||
		    overlaps_parts(finder, target, target + 1))
			continue;

		const struct symbol *other = function_around(finder->image, target);
		if (!other || overlaps_parts(finder, other->start, other->end) ||
		    (step->flow != FLOW_CONDITIONAL && target == other->start &&
		     !other->is_unnamed && !strstr(other->raw_name, ".cold")))
			continue;
		if (finder->parts.count == MOST_PARTS || other->end - other->start > room)
			return false;
		vector_push(&finder->parts, { other->start, other->end });
		room -= other->end - other->start;
	}
	return true;
}

static struct effect effect_at(const struct finder *finder, u32 index)
{
	const struct step *step = &finder->steps.items[index];
	struct code code = image_code(finder->image, step->address, step->size);

	return finder->arch->data->effect(&code);
}

static u32 registers_of(const struct register_sum *sum)
{
	u32 registers = 0;

	array_each (term, sum->terms)
		registers |= term->factor && term->number != LOAD_BIAS ? BIT(term->number) : 0;
	return registers;
}

/* Replaces a register by a sum. Returns false if the result cannot be written as a sum. */
static bool substitute(struct register_sum *sum, u8 number, const struct register_sum *value)
{
	struct register_sum result = { sum->constant };

	array_each (term, sum->terms) {
		if (!term->factor)
			break;
		if (term->number != number) {
			if (!register_sum_add(&result, *term))
				return false;
			continue;
		}
		if (term->extension != INDEX_WHOLE)
			return false;
		result.constant += value->constant * term->factor;
		array_each (inner, value->terms) {
			struct term product = *inner;

			if (inner->factor &&
			    (__builtin_mul_overflow(inner->factor, term->factor, &product.factor) ||
			     !register_sum_add(&result, product)))
				return false;
		}
	}
	*sum = result;
	return true;
}

/* An instruction that moves its pointer by a constant, as a push does, can be undone. */
static bool undo_advance(struct arrival *arrival, const struct effect *effect, u32 written)
{
	const struct term *source = effect->definition.terms;
	struct register_sum old = register_plus(effect->defined, -effect->definition.constant);

	arrival->premise = effect->premise;
	return source->number != LOAD_BIAS &&
	       (registers_of(&arrival->address) & written) == BIT(source->number) &&
	       substitute(&arrival->address, source->number, &old);
}

/* Moves the terms whose registers are not among `overwritten` to `kept`. */
static bool set_aside(struct register_sum *sum, u32 overwritten, struct register_sum *kept)
{
	struct register_sum rest = { 0 };

	kept->constant += sum->constant;
	array_each (term, sum->terms) {
		bool is_lost = term->number != LOAD_BIAS && overwritten & BIT(term->number);

		if (term->factor && !register_sum_add(is_lost ? &rest : kept, *term))
			return false;
	}
	*sum = rest;
	return true;
}

/*
 * Rewrites a sum of the registers before the step as one of registers that are the same after it,
 * by going back to the instructions of its block that gave the overwritten ones their values.
 */
static bool recover(const struct finder *finder, u32 index, struct register_sum *sum)
{
	const struct step *step = &finder->steps.items[index];
	struct register_sum kept = { 0 };
	u32 overwritten = step->written;

	for (int left = LOOK_BACK; set_aside(sum, overwritten, &kept); left--) {
		if (!registers_of(sum)) {
			*sum = kept;
			return true;
		}
		if (!left || step->starts_block)
			return false;
		step--;
		if (step->flow != FLOW_ON || step->is_slow)
			return false;
		overwritten |= step->written;

		u32 needed = registers_of(sum) & step->written;
		if (!needed)
			continue;

		struct effect effect = effect_at(finder, step - finder->steps.items);
		if (effect.defined == NO_REGISTER || needed != BIT(effect.defined) ||
		    effect.premise != ALWAYS ||
		    !substitute(sum, effect.defined, &effect.definition))
			return false;
	}
	return false;
}

/* The access of a step that has yet to run, or to finish. */
static struct arrival arrival_before(const struct step *step, const struct effect *effect)
{
	return (struct arrival){ .instruction = step->address,
				 .address = effect->address,
				 .access = effect->access,
				 .kind = effect->has_address ? ARRIVAL_ACCESS : ARRIVAL_UNKNOWN,
				 .counter = effect->counter };
}

static bool only_advances(const struct effect *effect)
{
	const struct term *terms = effect->definition.terms;

	return effect->defined != NO_REGISTER && terms[0].factor == 1 &&
	       terms[0].extension == INDEX_WHOLE && !terms[1].factor;
}

/* The arrival at whatever runs after the step. */
static struct arrival arrival_after(const struct finder *finder, u32 last)
{
	u32 cause = cause_of_finishing(&finder->steps, last);

	if (cause == NO_ID)
		return (struct arrival){ .kind = ARRIVAL_UNKNOWN };

	const struct step *step = &finder->steps.items[cause];
	if (!step_accesses_memory(step) && !step->uses_stack)
		return (struct arrival){ .kind = step->is_slow ? ARRIVAL_UNKNOWN : ARRIVAL_QUICK };

	struct effect effect = effect_at(finder, cause);
	struct arrival arrival = arrival_before(step, &effect);
	/* A finished `rep` does not show whether it has run at all. */
	bool is_known = effect.has_address && !step->repeats &&
			(only_advances(&effect) && registers_of(&effect.address) & step->written
				 ? undo_advance(&arrival, &effect, step->written)
				 : recover(finder, cause, &arrival.address));
	arrival.kind = is_known ? ARRIVAL_ACCESS : ARRIVAL_UNKNOWN;
	return arrival;
}

/* Whether the block that `first` begins goes on to the access, and leaves its registers alone. */
static bool is_imminent(const struct finder *finder, u32 first, const struct arrival *arrival)
{
	u32 access = steps_find(&finder->steps, arrival->instruction);
	u32 needed = registers_of(&arrival->address);

	if (access < first || access - first > LONGEST_LOOP ||
	    finder->graph.block_of[access] != finder->graph.block_of[first])
		return false;
	for (u32 i = first; i <= access; i++) {
		const struct step *step = &finder->steps.items[i];

		if (step->written & needed || step->flow == FLOW_CALL)
			return false;
	}

	struct effect effect = effect_at(finder, access);
	return !(registers_of(&effect.address) & finder->steps.items[access].written);
}

static struct arrival arrival_by_edge(const struct finder *finder, u32 from, u32 index)
{
	u32 end = finder->graph.blocks.items[from].end;

	if (!end) /* through a jump table */
		return (struct arrival){ .kind = ARRIVAL_UNKNOWN };

	const struct step *last = &finder->steps.items[end - 1];
	struct arrival arrival = arrival_after(finder, end - 1);
	bool is_taken =
		last->is_direct && (u64)last->immediate == finder->steps.items[index].address;

	if (last->flow == FLOW_CONDITIONAL && is_taken != (end == index)) {
		struct effect effect = effect_at(finder, end - 1);

		arrival.condition = is_taken ? effect.taken_if : effect.untaken_if;
	}
	arrival.is_imminent =
		arrival.kind == ARRIVAL_ACCESS && is_imminent(finder, index, &arrival);
	return arrival;
}

/* Fills `found`, and returns how many it has. None means that they cannot all be known. */
static size_t list_arrivals(const struct finder *finder, u32 index, struct arrival *found)
{
	u32 block = finder->graph.block_of[index];

	if (!finder->steps.items[index].starts_block) {
		*found = arrival_after(finder, index - 1);
		return 1;
	}

	size_t first = vector_partition_point(&finder->edges, edge, edge->to < block);
	size_t count = vector_partition_point(&finder->edges, edge, edge->to <= block) - first;
	if (count > MOST_ARRIVALS)
		return 0;
	for (size_t i = 0; i < count; i++)
		found[i] = arrival_by_edge(finder, finder->edges.items[first + i].from, index);
	/* With one way in, the flags have nothing to decide. */
	if (count == 1)
		found->condition = ALWAYS;
	return count;
}

static bool is_on_stack(const struct finder *finder, const struct arrival *arrival)
{
	return arrival->kind == ARRIVAL_ACCESS &&
	       registers_of(&arrival->address) == BIT(finder->arch->stack_pointer);
}

/* Where a CPU abandons a slow load for an interrupt, the sampled instruction is a candidate too. */
static size_t add_own_load(const struct finder *finder, u32 index, struct arrival *found,
			   size_t count)
{
	struct effect effect = effect_at(finder, index);
	struct arrival own = arrival_before(&finder->steps.items[index], &effect);

	if (is_on_stack(finder, &own))
		return count;
	for (struct arrival *arrival = found; arrival < found + count; arrival++) {
		if (is_on_stack(finder, arrival))
			arrival->kind = ARRIVAL_QUICK;
	}
	own.is_imminent = true;
	found[count] = own;
	return count + 1;
}

static void add_arrivals(struct finder *finder, u32 index, bool is_entry)
{
	const struct step *step = &finder->steps.items[index];
	struct arrival found[MOST_ARRIVALS + 1];
	size_t count = is_entry ? 0 : list_arrivals(finder, index, found);
	bool has_access = false;

	if (step->repeats && step->has_memory) { /* it is interrupted between its own rounds */
		struct effect effect = effect_at(finder, index);

		found[0] = arrival_before(step, &effect);
		count = 1;
	} else if (count && finder->arch->data->interrupts_loads && step_accesses_memory(step) &&
		   step->memory.is_read) {
		count = add_own_load(finder, index, found, count);
	}
	for (size_t i = 0; i < count; i++) {
		found[i].at = step->address;
		has_access |= found[i].kind == ARRIVAL_ACCESS;
	}
	for (size_t i = 0; has_access && i < count; i++)
		vector_push(finder->arrivals, found[i]);
}

static void build_graph(struct finder *finder, u32 entry)
{
	flow_graph_init(&finder->graph, &finder->steps, entry, finder->arch, finder->image);
	vector_each (edge, &finder->graph.edges)
		vector_push(&finder->edges, { edge->to, edge->from });
	vector_sort_by(&finder->edges, to);
}

void arrivals_find(arrival_vector *arrivals, struct image *image, const struct arch *arch,
		   const struct symbol *function)
{
	struct finder finder = { image, arch, .arrivals = arrivals };

	if (function->end - function->start > LARGEST_FUNCTION)
		return;
	vector_push(&finder.parts, { function->start, function->end });
	decode_part(&finder, finder.parts.items[0]);

	bool is_whole = find_other_parts(&finder);
	for (size_t part = 1; is_whole && part < finder.parts.count; part++)
		decode_part(&finder, finder.parts.items[part]);
	if (finder.parts.count > 1)
		vector_sort_by(&finder.steps, address);

	u32 entry = is_whole ? steps_find(&finder.steps, function->start) : NO_ID;
	if (entry != NO_ID)
		build_graph(&finder, entry);
	for (u32 i = entry; i < finder.steps.count && finder.steps.items[i].address < function->end;
	     i++)
		add_arrivals(&finder, i, i == entry);
	vector_deinit(&finder.edges);
	flow_graph_deinit(&finder.graph);
	vector_deinit(&finder.steps);
	vector_deinit(&finder.parts);
}

static bool evaluate(const struct register_sum *sum, const struct sampled_registers *registers,
		     u64 *result)
{
	*result = sum->constant;
	array_each (term, sum->terms) {
		if (!term->factor)
			break;

		u64 value = term->number == LOAD_BIAS ? registers->load_bias
						      : registers->values[term->number];
		if (term->extension != INDEX_WHOLE)
			value = term->extension == INDEX_SIGNED_32 ? (u64)(s32)value : (u32)value;
		*result += value * term->factor;
	}
	return !(registers_of(sum) & ~registers->known);
}

static bool address_by(const struct arrival *arrival, const struct data_model *model,
		       const struct sampled_registers *registers, u64 *address)
{
	if (arrival->kind != ARRIVAL_ACCESS || !evaluate(&arrival->address, registers, address))
		return false;
	*address &= ~model->ignored_address_bits;
	if (arrival->premise != ALWAYS)
		return registers->has_flags &&
		       model->flags_satisfy(registers->flags, arrival->premise);
	return arrival->counter == NO_REGISTER ||
	       (registers->known & BIT(arrival->counter) && registers->values[arrival->counter]);
}

static bool kinds_agree(struct access_kind a, struct access_kind b)
{
	return a.size == b.size && a.is_load == b.is_load && a.is_store == b.is_store &&
	       a.is_locked == b.is_locked;
}

const struct arrival *arrivals_choose(const struct arrival *arrivals, size_t count,
				      const struct data_model *model,
				      const struct sampled_registers *registers, u64 *address)
{
	const struct arrival *chosen = NULL;
	bool may_be_quick = false, is_imminent = false;

	for (const struct arrival *arrival = arrivals; arrival < arrivals + count; arrival++) {
		u64 own;

		if (arrival->condition != ALWAYS && registers->has_flags &&
		    !model->flags_satisfy(registers->flags, arrival->condition))
			continue;
		if (arrival->kind == ARRIVAL_QUICK) {
			may_be_quick = true;
			continue;
		}
		if (!address_by(arrival, model, registers, &own) ||
		    (chosen && (own != *address || !kinds_agree(chosen->access, arrival->access))))
			return NULL;
		is_imminent |= arrival->is_imminent;
		chosen = arrival;
		*address = own;
	}
	return may_be_quick && !is_imminent ? NULL : chosen;
}

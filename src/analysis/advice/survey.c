#include "analysis/advice/survey.h"

#include "datatype/model/placement.h"

enum {
	MOST_USES = 24
};

/*
 * A member that is touched in the same cache line as a slow one gets no samples of its own, and
 * would get many if it were moved away. So all that sampled code may touch has some weight.
 */
#define LIKELIHOOD_OF_BRANCH 0.25      /* in the same loop, under a condition */
#define LIKELIHOOD_OF_NEIGHBOUR 0.125  /* elsewhere in the same function */
#define WEIGHT_OF_OTHER_SAMPLES 0.0625 /* of a loop, beside those in the struct */
#define WEIGHT_OF_WORKING_SET 0.125    /* of all the uses as one, beside their sum */

struct accessed_part accessed_part_of(const struct access *access, const struct data_type *type)
{
	struct accessed_part part = accessed_part_first(access);

	while (part.type && !structs_are_alike(part.type, type))
		accessed_part_descend(&part, access);
	return part;
}

struct known_touch {
	struct {
		u64 member, offset, size;
	} key;
	struct member_touch touch;
};

typedef DICT(struct known_touch) touch_dict;

static void add_touch(touch_dict *touches, struct member_touch touch)
{
	struct member_touch *known =
		&dict_add(touches, { touch.member, touch.offset, touch.size })->touch;

	if (touch.likelihood > known->likelihood)
		*known = touch;
	else if (touch.likelihood == known->likelihood)
		known->is_written |= touch.is_written;
}

/* The offset after the last byte that belongs to a member in the present layout. */
static u64 end_of(const struct type_syntax *whole, u32 index)
{
	const struct declared_member *member = &whole->members[index];

	if (member->type->is_open && index + 1 == whole->member_count)
		return UINT64_MAX;
	return member->position / 8 + (member->role == ROLE_BASE
					       ? placement_data_size(syntax_meaning(member->type))
					       : declared_size_at(member, member->position));
}

/* Shares out bytes of the present layout among the members that have them, or gives them to one. */
static void add_bytes(touch_dict *touches, const struct type_syntax *whole,
		      struct member_touch bytes)
{
	for (u32 i = 0; i < whole->member_count; i++) {
		u64 start = whole->members[i].position / 8, end = end_of(whole, i);
		struct member_touch touch = bytes;

		if (end <= bytes.offset || start >= bytes.offset + bytes.size || start == end ||
		    (bytes.member != NO_ID && bytes.member != i))
			continue;
		touch.member = i;
		touch.offset = MAX(bytes.offset, start) - start;
		touch.size = MIN(bytes.offset + bytes.size, end) - start - touch.offset;
		add_touch(touches, touch);
	}
}

u32 survey_member_of(const struct advice *advice, const struct access *access)
{
	const struct type_syntax *whole = advice->declaration.whole;
	struct accessed_part part = accessed_part_of(access, advice->type);
	u64 bit = 8 * (u64)part.offset;
	u32 found = NO_ID;

	if (part.type && part.depth < access->path.depth) {
		const struct member *named = &part.type->members[access->path.steps[part.depth]];

		bit = 8 * named->offset + named->first_bit;
	}
	for (u32 i = 0; part.type && i < whole->member_count; i++) {
		if (whole->members[i].position <= bit &&
		    end_of(whole, i) > whole->members[i].position / 8)
			found = i;
	}
	return found;
}

static const struct data_type *element_of(const struct data_type *type)
{
	while (type->kind == DATA_ARRAY)
		type = type->target;
	return type;
}

/* An index may lead anywhere in an array, but a flexible array is mostly used from its start. */
static bool widen_to_array(const struct member *member, u64 start, u64 stride, u32 line_size,
			   struct member_touch *bytes)
{
	if (member->type->kind != DATA_ARRAY || !stride || stride >= member->size ||
	    member->type->is_open)
		return false;
	bytes->offset = start;
	bytes->size = member->size;
	bytes->is_scattered = member->size > line_size;
	return true;
}

static void add_access(touch_dict *touches, const struct advice *advice,
		       const struct access *access, u64 stride, double likelihood)
{
	struct accessed_part part = accessed_part_of(access, advice->type);
	struct member_touch bytes = { NO_ID, part.offset, MAX(access->size, 1), likelihood,
				      .is_written = access->is_written };
	const struct type_syntax *whole = advice->declaration.whole;
	const struct data_type *inner = part.type;
	u64 start = 0;

	if (!part.type || part.offset < 0)
		return;
	for (u8 depth = part.depth; depth < access->path.depth; depth++) {
		const struct member *member = &inner->members[access->path.steps[depth]];

		start += member->offset;
		inner = element_of(member->type);
		if (member->bits && depth == part.depth) {
			bytes.member = survey_member_of(advice, access);
			bytes.offset = start;
			bytes.size = member->size;
		}
		if (widen_to_array(member, start, stride, advice->usage.line_size, &bytes)) {
			add_bytes(touches, whole, bytes);
			return;
		}
	}
	for (int i = 0; access->path.is_choice && i < 2; i++) {
		bytes.offset = start + inner->members[access->path.choices[i]].offset;
		add_bytes(touches, whole, bytes);
	}
	add_bytes(touches, whole, bytes);
}

static int compare_touches(const void *left, const void *right, void *context)
{
	const struct member_touch *a = left, *b = right;

	return COMPARE(b->likelihood, a->likelihood) ?: COMPARE(a->member, b->member) ?:
	       COMPARE(a->offset, b->offset) ?: COMPARE(a->size, b->size);
}

static void take_touches(struct joint_use *use, touch_dict *touches)
{
	vector_each (known, touches)
		vector_push(&use->touches, known->touch);
	vector_sort(&use->touches, compare_touches, NULL);
	dict_deinit(touches);
}

/* A loop that touches the struct. */
struct using_loop {
	struct {
		u32 function, loop;
	} key;
	u64 period;
	double weight;
	id_vector locations;
};

typedef DICT(struct using_loop) loop_dict;

static int compare_loops(const void *left, const void *right, void *context)
{
	const struct using_loop *a = left, *b = right;

	return COMPARE(b->weight, a->weight) ?: COMPARE(a->key.function, b->key.function) ?:
	       COMPARE(a->key.loop, b->key.loop);
}

static void find_loops(loop_dict *loops, const struct advice *advice, const struct hot_code *code,
		       const id_vector *locations)
{
	vector_each (location, locations) {
		u32 function = code->function_of[*location], block = code->block_of[*location];
		struct using_loop *loop =
			block == NO_ID
				? NULL
				: dict_add(loops,
					   { function,
					     outlined_loop_of(&code->functions.items[function],
							      block) });

		if (!loop)
			continue;
		loop->period += lead_cost_at(code->costs, *location).period;
		vector_push(&loop->locations, *location);
	}
	for (u32 id = 0; id < code->functions.count; id++) {
		const struct outlined_function *function = &code->functions.items[id];

		vector_each (use, &function->outline.uses) {
			if (accessed_part_of(&use->access, advice->type).type)
				dict_intern(loops, { id, outlined_loop_of(function, use->block) });
		}
	}
	vector_each (loop, loops) {
		u64 all = code->functions.items[loop->key.function].loops[loop->key.loop].period;

		loop->weight = loop->period + WEIGHT_OF_OTHER_SAMPLES * (all - loop->period);
	}
	vector_sort(loops, compare_loops, NULL);
}

static double likelihood_of(const struct outlined_function *function, u32 block, u32 loop)
{
	enum frequency frequency = function->frequencies[block];

	if (outlined_loop_of(function, block) != loop)
		return frequency == RUNS_OFTEN ? LIKELIHOOD_OF_NEIGHBOUR : 0;
	return frequency == RUNS_OFTEN ? 1 : frequency == RUNS_SOMETIMES ? LIKELIHOOD_OF_BRANCH : 0;
}

static struct source_line costliest_line(const struct hot_code *code, const id_vector *locations)
{
	const struct profile *profile = code->costs->profile;
	u32 best = locations->items[0];

	vector_each (location, locations) {
		int order = COMPARE(lead_cost_at(code->costs, *location).period,
				    lead_cost_at(code->costs, best).period);

		if (order > 0 || (!order && location_precedes(profile, *location, best)))
			best = *location;
	}

	struct site site = typing_access_site(code->typing, best);
	return site_line(profile->session, &site);
}

static void add_use(struct advice *advice, const struct hot_code *code,
		    const struct using_loop *loop)
{
	const struct outlined_function *function = &code->functions.items[loop->key.function];
	struct joint_use use = { .weight = loop->weight,
				 .period = loop->period,
				 .threads = function->loops[loop->key.loop].threads,
				 .function = function->function->start,
				 .is_loop = loop->key.loop < function->outline.blocks.count };
	touch_dict touches = { 0 };

	vector_each (one, &function->outline.uses) {
		double likelihood = likelihood_of(function, one->block, loop->key.loop);

		if (likelihood)
			add_access(&touches, advice, &one->access, one->stride, likelihood);
	}
	vector_each (location, &loop->locations) {
		if (typing_toucher(code->typing, *location) != *location)
			add_access(&touches, advice, typing_access(code->typing, *location), 0, 1);
	}
	if (loop->locations.count)
		use.line = costliest_line(code, &loop->locations);
	take_touches(&use, &touches);
	if (use.touches.count)
		vector_push(&advice->usage.uses, use);
}

/* A sample that spans several members counts for the first. */
static void add_up_members(struct advice *advice, const struct hot_code *code,
			   const id_vector *locations)
{
	vector_each (location, locations) {
		u32 member = survey_member_of(advice, typing_access(code->typing, *location));

		if (member != NO_ID)
			advice->usage.members[member].period +=
				lead_cost_at(code->costs, *location).period;
	}
}

static void measure_members(struct type_usage *usage, u32 count, double total)
{
	vector_each (use, &usage->uses) {
		AUTO_FREE bool *is_counted = NEW_ARRAY(bool, count);

		vector_each (touch, &use->touches) {
			struct member_usage *member = &usage->members[touch->member];

			member->start =
				member->end ? MIN(member->start, touch->offset) : touch->offset;
			member->end = MAX(member->end, touch->offset + touch->size);
			if (!is_counted[touch->member] &&
			    touch->likelihood > LIKELIHOOD_OF_NEIGHBOUR)
				member->heat += touch->likelihood * use->weight / total;
			is_counted[touch->member] = true;
		}
	}
}

/* One function often works on the object that another has just brought into the cache. */
static void add_working_set(struct type_usage *usage, double total)
{
	struct joint_use all = { .weight = WEIGHT_OF_WORKING_SET * total };
	touch_dict touches = { 0 };

	vector_each (use, &usage->uses) {
		vector_each (touch, &use->touches) {
			struct member_touch weighed = *touch;

			weighed.likelihood = MIN(4 * usage->members[touch->member].heat, 0.99);
			if (weighed.likelihood)
				add_touch(&touches, weighed);
		}
	}
	take_touches(&all, &touches);
	if (all.touches.count)
		vector_push(&usage->uses, all);
}

void survey_uses(struct advice *advice, const struct hot_code *code, const id_vector *locations)
{
	struct type_usage *usage = &advice->usage;
	u32 count = advice->declaration.whole->member_count;
	loop_dict loops = { 0 };
	double total = 0;

	usage->members = NEW_ARRAY(struct member_usage, count + 1);
	add_up_members(advice, code, locations);
	find_loops(&loops, advice, code, locations);
	vector_each (loop, &loops) {
		if (loop->weight && usage->uses.count < MOST_USES)
			add_use(advice, code, loop);
		vector_deinit(&loop->locations);
	}
	dict_deinit(&loops);
	vector_each (use, &usage->uses)
		total += use->weight;
	measure_members(usage, count, total);
	add_working_set(usage, total);
}

bool joint_use_needs(const struct joint_use *use, u32 member)
{
	vector_each (touch, &use->touches) {
		if (touch->member == member && touch_is_usual(touch))
			return true;
	}
	return false;
}

void type_usage_deinit(struct type_usage *usage)
{
	vector_each (use, &usage->uses)
		vector_deinit(&use->touches);
	vector_deinit(&usage->uses);
	vector_deinit(&usage->conflicts);
	vector_deinit(&usage->split);
	free(usage->members);
}

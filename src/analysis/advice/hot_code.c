#include "analysis/advice/hot_code.h"

#include "profile/dwarf_work.h"

/* A block runs often if it has this share of its loop's samples. */
#define LEAST_PERCENT_OF_LOOP 0.5

static const struct site *site_at(const struct hot_code *code, u32 location)
{
	return &code->costs->profile->sites[location];
}

static void outline_functions(void *data, const u32 *locations, size_t count)
{
	const struct hot_code *code = data;

	for (size_t i = 0; i < count; i++) {
		struct outlined_function *function =
			&code->functions.items[code->function_of[locations[i]]];

		function->outline = *typing_outline(code->typing, site_at(code, locations[i]),
						    &function->storage);
	}
}

/* A sample in memcpy() or its kind counts at the call, if that gave it a type. */
static void place_sample(struct hot_code *code, u32 location)
{
	u32 function = code->function_of[location];

	if (function != NO_ID && costs_has_samples(code->costs, location))
		code->block_of[location] =
			function_outline_block_at(&code->functions.items[function].outline,
						  typing_access_address(code->typing, location));
}

static struct hot_loop *loop_at(const struct hot_code *code, u32 location)
{
	const struct outlined_function *function =
		&code->functions.items[code->function_of[location]];

	return &function->loops[outlined_loop_of(function, code->block_of[location])];
}

/* Processes seldom share memory, so all their first threads have one bit. */
static void note_thread(void *data, const struct selected *samples)
{
	const struct hot_code *code = data;
	const struct profile *profile = code->costs->profile;
	const struct context_thread *thread =
		&tally_context(&profile->tally, samples->context)->thread;
	u32 location = profile_in_real_function(profile, samples->location);

	if (code->block_of[location] != NO_ID)
		loop_at(code, location)->threads |= BIT(((u32)thread->tid - (u32)thread->pid) % 64);
}

/* The blocks that must run before or after one that runs often do so too, with samples or not. */
static void mark_often(struct outlined_function *function, u32 first)
{
	id_vector pending = { 0 };

	vector_push(&pending, first);
	while (pending.count) {
		u32 block = pending.items[--pending.count];

		if (block == NO_ID || function->frequencies[block] == RUNS_OFTEN)
			continue;
		function->frequencies[block] = RUNS_OFTEN;
		vector_push(&pending, function->outline.blocks.items[block].dominator);
		vector_push(&pending, function->outline.blocks.items[block].post_dominator);
	}
	vector_deinit(&pending);
}

static void judge_blocks(struct outlined_function *function, const u64 *periods)
{
	const struct function_outline *outline = &function->outline;

	for (u32 id = 0; id < outline->blocks.count; id++) {
		const struct outline_block *block = &outline->blocks.items[id];

		if (periods[id] || block->may_return || block->loop != NO_ID)
			function->frequencies[id] = RUNS_SOMETIMES;
	}
	for (u32 id = 0; id < outline->blocks.count; id++) {
		u64 of_loop = function->loops[outlined_loop_of(function, id)].period;

		if (percent_of(periods[id], of_loop) >= LEAST_PERCENT_OF_LOOP)
			mark_often(function, id);
	}
}

static void add_up_function(struct hot_code *code, struct outlined_function *function,
			    const id_vector *locations)
{
	size_t count = function->outline.blocks.count;
	AUTO_FREE u64 *periods = NEW_ARRAY(u64, count + 1);

	function->frequencies = NEW_ARRAY(enum frequency, count + 1);
	function->loops = NEW_ARRAY(struct hot_loop, count + 1);
	vector_each (location, locations) {
		u64 period = lead_cost_at(code->costs, *location).period;

		periods[code->block_of[*location]] += period;
		loop_at(code, *location)->period += period;
	}
	judge_blocks(function, periods);
}

static void add_up(struct hot_code *code)
{
	AUTO_FREE id_vector *by_function = NEW_ARRAY(id_vector, code->functions.count + 1);

	for (u32 location = 0; location < profile_location_count(code->costs->profile);
	     location++) {
		place_sample(code, location);
		if (code->block_of[location] != NO_ID)
			vector_push(&by_function[code->function_of[location]], location);
	}
	for (size_t i = 0; i < code->functions.count; i++) {
		add_up_function(code, &code->functions.items[i], &by_function[i]);
		vector_deinit(&by_function[i]);
	}
}

struct known_function {
	uintptr_t key; /* its symbol */
};

/* Chooses the lowest location in each function, whatever the ids, to stand for it. */
static void find_functions(struct hot_code *code, const bool *is_wanted, bool *is_chosen)
{
	const struct costs *costs = code->costs;
	DICT(struct known_function) known = { 0 };

	for (size_t i = 0; i < costs->functions.count; i++) {
		const struct hot_function *function = &costs->functions.items[i];
		u32 lowest = costs->places.items[function->places.start].location;

		if (!is_wanted[i])
			continue;
		for (size_t at = function->places.start; at < function->places.end; at++) {
			if (location_precedes(costs->profile, costs->places.items[at].location,
					      lowest))
				lowest = costs->places.items[at].location;
		}
		dict_intern(&known, (uintptr_t)site_at(code, lowest)->symbol);
		vector_push(&code->functions, { function });
		is_chosen[lowest] = typing_toucher(code->typing, lowest) == lowest;
	}
	for (u32 location = 0; location < profile_location_count(costs->profile); location++) {
		const struct known_function *found = dict_find(
			&known,
			(uintptr_t)site_at(code, typing_toucher(code->typing, location))->symbol);

		code->function_of[location] = found ? found - known.items : NO_ID;
		code->block_of[location] = NO_ID;
	}
	dict_deinit(&known);
}

void hot_code_init(struct hot_code *code, const struct selection *selection,
		   const struct typing *typing, const struct costs *costs, const bool *is_wanted)
{
	u32 count = profile_location_count(costs->profile);
	AUTO_FREE bool *is_chosen = NEW_ARRAY(bool, count);

	*code = (struct hot_code){ typing, costs, .function_of = NEW_ARRAY(u32, count),
				   .block_of = NEW_ARRAY(u32, count) };
	find_functions(code, is_wanted, is_chosen);
	dwarf_work_run(costs->profile, is_chosen, outline_functions, code);
	add_up(code);
	vector_each (event, &event_set_lead(costs->event_set)->events)
		selection_visit(selection, *event, false, note_thread, code);
}

void hot_code_deinit(struct hot_code *code)
{
	vector_each (function, &code->functions) {
		function_outline_deinit(&function->storage);
		free(function->frequencies);
		free(function->loops);
	}
	vector_deinit(&code->functions);
	free(code->function_of);
	free(code->block_of);
}

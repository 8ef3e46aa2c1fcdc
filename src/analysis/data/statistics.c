#include "analysis/data/statistics.h"

struct coverage_sum {
	const struct typing *typing;
	struct type_coverage coverage;
};

static void add_to_coverage(void *data, const struct selected *samples)
{
	struct coverage_sum *sum = data;

	sum->coverage.samples += samples->samples;
	sum->coverage.by_outcome[typing_access(sum->typing, samples->location)->outcome] +=
		samples->samples;
}

struct type_coverage type_coverage_of(const struct typing *typing,
				      const struct selection *selection,
				      const struct event_set *event_set)
{
	struct coverage_sum sum = { typing };

	vector_each (series, &event_set->series) {
		if (series->is_part)
			continue;
		vector_each (event, &series->events)
			selection_visit(selection, *event, false, add_to_coverage, &sum);
	}
	vector_each (event, &event_set->events)
		sum.coverage.skids |= typing_skids(typing, *event);
	return sum.coverage;
}

static int compare_commonest_first(const void *left, const void *right, void *context)
{
	const struct mnemonic_count *a = left, *b = right;
	int order = COMPARE(b->good + b->bad, a->good + a->bad);

	return order ? order : strcmp(a->key, b->key);
}

static void count_mnemonic(struct type_statistics *statistics, const struct session *session,
			   const struct site *site, u64 address, bool is_good, u64 samples)
{
	instruction_vector instructions = { 0 };
	struct arena arena = { 0 };
	struct code code = image_code(session_image(session, site->location.object), address,
				      LONGEST_INSTRUCTION);

	error_destroy(disassemble(&(struct disassembler){ 0 }, &code, &instructions, &arena));
	if (instructions.count) {
		const char *name = arena_copy(&arena, instructions.items->text,
					      instruction_mnemonic_length(instructions.items));
		struct mnemonic_count *count =
			dict_add(&statistics->mnemonics, interner_string(&statistics->names, name));

		*(is_good ? &count->good : &count->bad) += samples;
	}
	vector_deinit(&instructions);
	arena_deinit(&arena);
}

void type_statistics_init(struct type_statistics *statistics, const struct typing *typing,
			  const struct selection *selection)
{
	const struct profile *profile = typing->profile;
	AUTO_FREE u64 *samples = selection_samples_by_location(selection);

	*statistics = (struct type_statistics){ 0 };
	for (u32 location = 0; location < profile->tally.locations.count; location++) {
		const struct access *access = typing_access(typing, location);
		bool is_good = access->outcome == ACCESS_TYPED || access->outcome == ACCESS_STACK ||
			       access->outcome == ACCESS_CANARY;

		if (!samples[location] || access->outcome == ACCESS_IN_CALLEE)
			continue;
		*(profile->sites[location].symbol || access->type
			  ? &statistics->by_outcome[access->outcome]
			  : &statistics->without_symbol) += samples[location];
		if (access->outcome == ACCESS_NO_MEMORY)
			continue;
		*(is_good ? &statistics->good : &statistics->bad) += samples[location];
		if (access->outcome != ACCESS_NO_DEBUG_INFO &&
		    access->outcome != ACCESS_NO_INSTRUCTION &&
		    typing_toucher(typing, location) == location)
			count_mnemonic(statistics, profile->session, &profile->sites[location],
				       access->address, is_good, samples[location]);
	}
	vector_sort(&statistics->mnemonics, compare_commonest_first, NULL);
}

void type_statistics_deinit(struct type_statistics *statistics)
{
	dict_deinit(&statistics->mnemonics);
	interner_deinit(&statistics->names);
}

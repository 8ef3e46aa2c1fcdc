#include "analysis/types/statistics.h"

static int compare_commonest_first(const void *left, const void *right, void *context)
{
	const struct mnemonic_count *a = left, *b = right;
	int order = COMPARE(b->good + b->bad, a->good + a->bad);

	return order ? order : strcmp(a->key, b->key);
}

void type_statistics_init(struct type_statistics *statistics, const struct typing *typing,
			  const struct filter *filter)
{
	const struct profile *profile = typing->profile;
	AUTO_FREE u64 *samples = profile_samples_by_location(profile);

	*statistics = (struct type_statistics){ 0 };
	for (u32 location = 0; location < profile->tally.locations.count; location++) {
		const struct access *access = &typing->accesses[location];
		bool is_good = access->outcome == ACCESS_TYPED || access->outcome == ACCESS_STACK ||
			       access->outcome == ACCESS_CANARY;

		if (!samples[location] || !filter_admits_site(filter, &profile->sites[location]))
			continue;
		++*(is_good ? &statistics->good : &statistics->bad);
		++*(profile->sites[location].symbol ? &statistics->by_outcome[access->outcome]
						    : &statistics->without_symbol);
		if (access->mnemonic) {
			struct mnemonic_count *count =
				dict_add(&statistics->mnemonics, access->mnemonic);

			++*(is_good ? &count->good : &count->bad);
		}
	}
	vector_sort(&statistics->mnemonics, compare_commonest_first, NULL);
}

void type_statistics_deinit(struct type_statistics *statistics)
{
	dict_deinit(&statistics->mnemonics);
}

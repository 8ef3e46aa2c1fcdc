/* How many samples got a type, and why the others did not. */
#pragma once

#include "analysis/code/costs.h"
#include "profile/typing.h"

/* The shown samples of one event set. */
struct type_coverage {
	u64 samples, by_outcome[ACCESS_OUTCOMES];
	bool skids;
};

struct type_coverage type_coverage_of(const struct typing *typing,
				      const struct selection *selection,
				      const struct event_set *event_set);

struct mnemonic_count {
	const char *key;
	u64 good, bad;
};

/* The shown samples of all events. One that touches no memory is neither good nor bad. */
struct type_statistics {
	u64 good, bad;
	u64 without_symbol, by_outcome[ACCESS_OUTCOMES];
	struct interner names;
	/* Sorted by frequency, which invalidates dict lookups. */
	DICT(struct mnemonic_count) mnemonics;
};

void type_statistics_init(struct type_statistics *statistics, const struct typing *typing,
			  const struct selection *selection);
void type_statistics_deinit(struct type_statistics *statistics);

/*
 * Advice on the layout of structs: an order of the members in which the sampled code touches fewer
 * cache lines, or the reason why there is none. It is plain data, which any thread may read.
 * docs/advise.md gives the rules.
 */
#pragma once

#include "analysis/advice/arrangement.h"
#include "analysis/code/costs.h"
#include "profile/typing.h"

struct sharing;

enum verdict {
	VERDICT_REORDER,
	VERDICT_GOOD,	  /* no order that may be chosen is clearly better */
	VERDICT_SHARED,	  /* the same, although it has false sharing */
	VERDICT_MINOR,	  /* an order is better, but too little is at stake to show it unasked */
	VERDICT_IN_CACHE, /* one is, but for a single small variable */
	VERDICT_FEW_SAMPLES,
	VERDICT_OF_SYSTEM,
	VERDICT_UNION,
	VERDICT_POSITIONAL, /* a tuple */
	VERDICT_IRREGULAR,
	VERDICT_LANGUAGE,
	VERDICT_TOO_LARGE,
	VERDICTS
};

enum gain {
	GAIN_LINES = 1,
	GAIN_SIZE = 2,
	GAIN_SHARING = 4
};

/* Why a member stays where it is. No other member moves past it. */
enum anchor {
	ANCHOR_NONE,
	ANCHOR_COMPILER, /* a base or the vtable pointer */
	ANCHOR_AFTER_BASE,
	ANCHOR_COMMON_START,
	ANCHOR_CAST,
	ANCHOR_UNION,
	ANCHOR_DIVIDER,
	ANCHOR_OPEN_END,
	ANCHORS
};

enum {
	FEWEST_ADVISED_SAMPLES = 10,
	MOST_ADVISED_MEMBERS = 1000
};

struct advice {
	const struct data_type *type;
	const struct object *object; /* the binary with the most of its samples */
	u32 object_count;	     /* of all the binaries that have some */
	struct cost cost;     /* of the lead series, also where the struct is a part of another */
	bool is_one_variable; /* nearly all the samples are in one variable of the type */

	struct declaration declaration;
	const struct type_syntax *padding; /* a cache line of bytes */
	struct type_usage usage;
	enum anchor *anchors; /* by member */

	enum verdict verdict;
	unsigned gains;
	bool keeps_sharing;		      /* the proposed arrangement has false sharing too */
	struct arrangement present, proposed; /* the same, unless the verdict is to reorder */
	id_vector cold; /* bulky members that hardly any code touches, if they are much of it */
};

/* With neither a name nor a type, all structs are chosen that reach the limit. */
struct advice_request {
	const char *name;
	const struct data_type *type;
	double percent_limit;
	size_t most; /* 0 for no limit */
};

static inline bool advice_request_is_named(const struct advice_request *request)
{
	return request->name || request->type;
}

struct advice_list {
	const struct costs *costs;
	VECTOR(struct advice) all; /* hottest first */
};

/* The profile must tell threads apart. Uses all workers. */
void advice_list_init(struct advice_list *list, const struct selection *selection,
		      const struct typing *typing, const struct costs *costs,
		      const struct sharing *sharing, const struct advice_request *request);
void advice_list_deinit(struct advice_list *list);

/* Returns the advice on a struct under any of its names, or NULL. */
const struct advice *advice_list_find(const struct advice_list *list, const struct data_type *type);

/* The share of all samples, in percent. */
double advice_list_percent(const struct advice_list *list, u64 period);

/* Whether two expanded types are one struct, whatever their typedefs and their units. */
bool structs_are_alike(const struct data_type *a, const struct data_type *b);

/* The bytes that the allocator takes for an object, or 0 if perch does not know the allocator. */
u64 advice_allocated_size(const struct advice *advice, u64 size);

static inline u64 advice_period_of(const struct advice *advice,
				   const struct arranged_member *member)
{
	return member->id == NO_ID || !advice->usage.members
		       ? 0
		       : advice->usage.members[member->id].period;
}

/* Whether it has a proposal, or false sharing that no order cures. */
static inline bool advice_has_findings(const struct advice *advice)
{
	return advice->verdict == VERDICT_REORDER || advice->keeps_sharing;
}

/* The samples of the uses that would touch fewer cache lines, or be rid of another thread. */
u64 advice_period_at_stake(const struct advice *advice);

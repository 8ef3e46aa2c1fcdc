#include "stack/stack.h"

#include "perfdata/branch.h"
#include "stack/chain_end.h"
#include "stack/unwinder.h"

struct chain_walk {
	struct stack_frame *frames;
	size_t count, most;
	size_t first_user; /* SIZE_MAX until there is one */
	bool is_deferred;  /* the chain has said that the user frames come in a later record */
	u64 cookie;	   /* of that record */
};

/* False after an unknown marker, past which no address can be trusted. */
static inline bool follow_chain(struct chain_walk *walk, struct span chain, bool big_endian)
{
	struct stack_frame *frames = walk->frames;
	enum cpu_mode mode = MODE_USER;
	size_t count = walk->count;
	bool is_return = false;

	for (size_t at = 0; at < chain.size && count < walk->most; at += sizeof(u64)) {
		u64 word = load_u64(chain.bytes + at, big_endian);

		if (word < CHAIN_FIRST_MARKER) {
			frames[count++] = (struct stack_frame){ word, mode, is_return };
			is_return = true;
			continue;
		}
		if (word == CHAIN_USER_DEFERRED) {
			walk->is_deferred = true;
			walk->cookie =
				at + sizeof(u64) < chain.size
					? load_u64(chain.bytes + at + sizeof(u64), big_endian)
					: 0;
			break;
		}
		if (word != CHAIN_USER && word != CHAIN_KERNEL && word != CHAIN_HYPERVISOR)
			return false;
		mode = word == CHAIN_USER     ? MODE_USER
		       : word == CHAIN_KERNEL ? MODE_KERNEL
					      : MODE_HYPERVISOR;
		walk->first_user =
			mode == MODE_USER ? MIN(walk->first_user, count) : walk->first_user;
		is_return = false;
	}
	walk->count = count;
	return true;
}

/* The CPU's record of the calls that have not returned takes the place of the user's callers. */
static void take_recorded_calls(struct chain_walk *walk, const struct sample *sample)
{
	walk->count = walk->first_user + 1;
	for (size_t i = 0; i < sample_branch_count(sample) && walk->count < walk->most; i++)
		walk->frames[walk->count++] =
			(struct stack_frame){ sample_branch(sample, i).from, MODE_USER };
}

static struct unwinder *unwinder_of(struct stack_reader *reader)
{
	if (!reader->unwinder)
		reader->unwinder = unwinder_create(reader->session, reader->known_links,
						   reader->gathers_links ? &reader->links : NULL);
	return reader->unwinder;
}

/* A function may keep its return address in a link register, which frame pointers pass over. */
static void insert_leaf_caller(struct stack_reader *reader, struct chain_walk *walk,
			       const struct sample *sample, const struct locator *locator)
{
	struct stack_frame *leaf = &walk->frames[walk->first_user];
	u64 caller = unwinder_leaf_caller(unwinder_of(reader), sample, locator, leaf->address);
	size_t above = walk->count - walk->first_user - 1;

	if (!caller || (above && leaf[1].address == caller))
		return;
	if (walk->count < walk->most)
		walk->count++;
	else if (!above--)
		return;
	memmove(leaf + 2, leaf + 1, above * sizeof(*leaf));
	leaf[1] = (struct stack_frame){ caller, MODE_USER, true };
}

static void unwind(struct stack_reader *reader, struct chain_walk *walk,
		   const struct sample *sample, const struct locator *locator)
{
	walk->count = MIN(walk->count, walk->first_user);

	struct unwound unwound = unwinder_run(unwinder_of(reader), sample, locator,
					      walk->frames + walk->count, walk->most - walk->count);
	walk->count += unwound.count;
	/* A lower limit than MOST_FRAMES is the user's own wish. */
	if (unwound.count && unwound.end != STACK_WHOLE &&
	    (unwound.end != STACK_TOO_DEEP || walk->most == MOST_FRAMES))
		stack_health_add(&reader->health,
				 locator_locate(locator, MODE_USER, unwound.culprit).object,
				 unwound.end, 1);
}

/* Adds the frames that are not in the sample's own chain, and judges how the stack ends. */
static inline __attribute__((always_inline)) size_t finish_stack(struct stack_reader *reader,
								 const struct sample *sample,
								 const struct locator *locator,
								 struct chain_walk walk)
{
	const struct sample_extras *extras = &sample->extras;

	reader->health.stacks++;
	if (walk.cookie) {
		walk.first_user = walk.count;
		follow_chain(&walk,
			     deferred_chains_find(&reader->session->deferred, sample->origin.tid,
						  walk.cookie),
			     sample->big_endian);
	}
	if (extras->has_user_stack && extras->user_registers.abi) {
		unwind(reader, &walk, sample, locator);
		return walk.count;
	}

	/* The kernel's limit applies to deferred user frames on their own. */
	size_t length = walk.count - (walk.cookie ? walk.first_user : 0);
	bool has_user_frames = walk.first_user < walk.count;
	bool has_recorded_calls = has_user_frames && extras->branches_are_calls;

	if (has_recorded_calls)
		take_recorded_calls(&walk, sample);
	else if (has_user_frames && extras->user_registers.abi)
		insert_leaf_caller(reader, &walk, sample, locator);
	if (!walk.count || walk.count == walk.most)
		return walk.count;

	struct recorded_chain chain = { walk.frames, walk.count, walk.first_user, length };
	if (has_recorded_calls)
		chain_judge_recorded_calls(reader, &chain, locator);
	else
		chain_judge_frame_pointers(
			reader, &chain,
			&session_events(reader->session)->all.items[extras->owner].attr, locator);
	return walk.count;
}

size_t stack_of(struct stack_reader *reader, const struct sample *sample,
		const struct locator *locator, struct stack_frame *frames, size_t most)
{
	struct chain_walk walk = { frames, 0, most, SIZE_MAX };

	if (!follow_chain(&walk, sample->chain, sample->big_endian))
		return 0;
	return finish_stack(reader, sample, locator, walk);
}

/* How many addresses two little-endian chains have in common at their outer ends. */
static size_t count_common_addresses(struct span a, struct span b)
{
	const u8 *end = a.bytes + a.size, *at = end, *other = b.bytes + b.size;

	for (const u8 *start = end - MIN(a.size, b.size); at > start; at -= sizeof(u64)) {
		u64 word = load_u64(at - sizeof(u64), false);

		other -= sizeof(u64);
		if (word != load_u64(other, false) || word >= CHAIN_FIRST_MARKER)
			break;
	}
	return (end - at) / sizeof(u64);
}

/*
 * Follows the chain up to its first common address, which tells the mode of the others, and copies
 * those. Returns how many it has copied. If that is 0, the walk has to start again.
 */
static size_t follow_and_copy(struct chain_walk *walk, struct span chain,
			      const struct last_stack *last)
{
	size_t common = last->chain.size ? count_common_addresses(chain, last->chain) : 0;

	if (common < 2)
		return 0;

	size_t copied = common - 1;
	const struct stack_frame *outer = last->frames + last->count - copied;
	chain.size -= copied * sizeof(u64);
	if (!follow_chain(walk, chain, false) || walk->is_deferred || !walk->count ||
	    walk->frames[walk->count - 1].mode != outer->mode)
		return 0;
	memcpy(walk->frames + walk->count, outer, copied * sizeof(*outer));
	walk->count += copied;
	return copied;
}

size_t stack_after(struct stack_reader *reader, const struct sample *sample,
		   const struct locator *locator, struct stack_frame *frames, size_t most,
		   struct last_stack *last)
{
	const struct chain_walk start = { frames, 0, most, SIZE_MAX };
	struct chain_walk walk = start;

	if (sample->big_endian || sample->extras.user_registers.abi ||
	    sample->extras.branches_are_calls || sample->chain.size / sizeof(u64) > most) {
		*last = (struct last_stack){ frames,
					     stack_of(reader, sample, locator, frames, most) };
		return last->count;
	}

	size_t copied = follow_and_copy(&walk, sample->chain, last);
	*last = (struct last_stack){ frames, .copied = copied };
	if (!copied) {
		walk = start;
		if (!follow_chain(&walk, sample->chain, false))
			return 0;
	}
	if (!walk.is_deferred)
		last->chain = sample->chain;
	return last->count = finish_stack(reader, sample, locator, walk);
}

void stack_reader_finish(struct stack_reader *reader, struct stack_health *health,
			 struct stack_links *links)
{
	reader->health.was_completed = reader->known_links && reader->known_links->all.count;
	stack_health_take(health, &reader->health);
	vector_each (link, &reader->links.all)
		stack_links_add(links, link);
	dict_deinit(&reader->links.all);
	dict_deinit(&reader->outer_frames);
	unwinder_destroy(reader->unwinder);
}

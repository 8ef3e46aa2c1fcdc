#include "stack/unwinder.h"

#include "stack/rules.h"

enum {
	CACHE_SIZE = 1 << 12,
	MOST_PREFETCHED = 8 << 10,
	ABI_32 = 1,
	ABI_64 = 2,
	FEWEST_ADDRESS_BITS = 36 /* that a kernel which signs return addresses can be built for */
};

/* A frame larger than this is no frame, but a pointer that meant something else. */
#define FARTHEST_FRAME BIT(24)

struct known_rule {
	struct {
		u64 offset;
		u32 object;
		u16 machine, stage;
	} key;
	const struct unwind_rule *rule;
};

/*
 * Calls are far fewer than sampled instructions, and so have a cache to themselves. An address
 * space never changes, so what was found in one stays true.
 */
struct cached_call {
	u64 address;
	u32 space;
	const struct unwind_rule *rule; /* NULL if nothing is mapped there */
};

struct unwinder {
	const struct session *session;
	const struct stack_links *known_links;
	struct stack_links *recorded_links;

	/* What held for the last sample, and usually holds for the next. */
	u64 register_mask;
	const struct arch *kernel_arch;
	u32 masked_space;
	u64 address_mask;

	DICT(struct known_rule) rules;
	struct interner distinct_rules;
	struct cached_call calls[CACHE_SIZE];
};

struct unwinder *unwinder_create(const struct session *session,
				 const struct stack_links *known_links,
				 struct stack_links *recorded_links)
{
	struct unwinder *unwinder = NEW(struct unwinder);

	unwinder->session = session;
	unwinder->known_links = known_links;
	unwinder->recorded_links = recorded_links;
	return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	if (!unwinder)
		return;
	dict_deinit(&unwinder->rules);
	interner_deinit(&unwinder->distinct_rules);
	free(unwinder);
}

static const struct attr *attr_of(const struct unwinder *unwinder, const struct sample *sample)
{
	return &session_events(unwinder->session)->all.items[sample->extras.owner].attr;
}

/*
 * The architecture of the sampled program, or NULL if it cannot be unwound. A recorder that was
 * killed has not written down its machine's, and then the sampled registers tell it.
 */
static const struct arch *arch_of(struct unwinder *unwinder, const struct sample *sample)
{
	u64 mask = attr_of(unwinder, sample)->user_registers;
	u64 abi = sample->extras.user_registers.abi;

	if (mask != unwinder->register_mask) {
		const char *name = session_header(unwinder->session)->arch;

		unwinder->kernel_arch = name ? arch_of_name(name) : arch_of_sampled_registers(mask);
		unwinder->register_mask = mask;
	}

	const struct arch *arch = unwinder->kernel_arch;
	if (!arch || abi == (arch->word_size == sizeof(u64) ? ABI_64 : ABI_32))
		return arch;
	return abi == ABI_32 ? arch->compat : NULL;
}

/*
 * A signature takes the bits above those of an address, and the recording does not say how many
 * those are. But no return address lies beyond the highest mapping, and no mapping needs more bits.
 */
static u64 address_mask(struct unwinder *unwinder, const struct arch *arch,
			const struct locator *locator)
{
	u32 space = locator_space(locator, MODE_USER);

	if (!arch->signs_return_addresses || space == EMPTY_SPACE)
		return UINT64_MAX;
	if (space != unwinder->masked_space) {
		u64 highest = address_space_end(&locator->machine->spaces, space) - 1;

		unwinder->address_mask =
			UINT64_MAX >> __builtin_clzll(highest | BIT(FEWEST_ADDRESS_BITS - 1));
		unwinder->masked_space = space;
	}
	return unwinder->address_mask;
}

/* `state` must be all zeroes. */
static void start(struct unwinder *unwinder, const struct arch *arch, const struct sample *sample,
		  const struct locator *locator, struct frame_state *state)
{
	const struct span values = sample->extras.user_registers.values;
	const u64 word_mask = UINT64_MAX >> (64 - 8 * arch->word_size);
	u64 left = attr_of(unwinder, sample)->user_registers;

	for (size_t at = 0; at < values.size; at += sizeof(u64), left &= left - 1) {
		size_t index = __builtin_ctzll(left);
		u8 number =
			index < arch->sampled.count ? arch->sampled.numbers[index] : NO_REGISTER;

		if (number != NO_REGISTER) {
			state->registers[number] =
				load_u64(values.bytes + at, sample->big_endian) & word_mask;
			state->known |= BIT(number);
		}
	}
	state->arch = arch;
	state->sampled = state->known;
	state->address_mask = address_mask(unwinder, arch, locator);
	state->stack = sample->extras.user_stack;
	state->stack_address = state->registers[arch->stack_pointer];
	state->big_endian = sample->big_endian;
}

static const struct unwind_rule *find_rule(struct unwinder *unwinder, const struct arch *arch,
					   struct location location, enum frame_stage stage)
{
	if (location.object == NO_ID)
		return NULL;

	struct known_rule *known = dict_add(
		&unwinder->rules, { location.offset, location.object, arch->machine, stage });
	if (!known->rule)
		known->rule =
			unwind_rule_at(session_image(unwinder->session, location.object),
				       location.offset, stage, arch, &unwinder->distinct_rules);
	return known->rule;
}

static inline const struct unwind_rule *rule_at(struct unwinder *unwinder, const struct arch *arch,
						const struct locator *locator, u64 address,
						enum frame_stage stage)
{
	if (stage != FRAME_CALLING)
		return find_rule(unwinder, arch, locator_locate(locator, MODE_USER, address),
				 stage);

	u32 space = locator_space(locator, MODE_USER);
	struct cached_call *slot = &unwinder->calls[hash_mix(address, space) % CACHE_SIZE];

	if (slot->address != address || slot->space != space)
		*slot = (struct cached_call){ address, space,
					      find_rule(unwinder, arch,
							locator_locate(locator, MODE_USER, address),
							stage) };
	return slot->rule;
}

/* A walk over one stack. */
struct walk {
	struct unwinder *unwinder;
	struct stack_frame *frames;
	size_t count, most;
	struct frame_identity last;
	u64 last_guess; /* the address of the outermost frame without a table, or 0 */
};

static void link_to(const struct walk *walk, u64 caller, u64 stack_pointer)
{
	if (walk->unwinder->recorded_links && walk->count > 1)
		stack_links_add(walk->unwinder->recorded_links,
				&(struct stack_link){ walk->last, caller, stack_pointer });
}

static void add_frame(struct walk *walk, u64 address, u64 stack_pointer)
{
	link_to(walk, address, stack_pointer);
	walk->frames[walk->count++] = (struct stack_frame){ address, MODE_USER };
	walk->last.address = address;
	walk->last.stack_pointer = stack_pointer;
}

/* Continues a stack that has ended early. Returns how it ends after that. */
static enum stack_end follow_links(struct walk *walk, enum stack_end end)
{
	const struct stack_links *links = walk->unwinder->known_links;
	const struct stack_link *link;

	while (links && (link = dict_find(&links->all, walk->last)) && !link->is_ambiguous) {
		if (!link->caller)
			return STACK_WHOLE;
		if (walk->count == walk->most)
			break;
		add_frame(walk, link->caller, link->caller_stack_pointer);
	}
	return links && walk->count == walk->most ? STACK_TOO_DEEP : end;
}

/* A wrong guess may show only some frames later, so a table is blamed only if there was none. */
static enum stack_end dead_end(const struct walk *walk)
{
	return walk->last_guess ? STACK_BROKEN : STACK_MISLED;
}

/*
 * A zero ends a chain of frame pointers, but code that keeps none inherits just that from the start
 * of its thread. Where no name tells the two apart, the chain must at least have led there.
 */
static bool may_be_outermost(const struct unwind_rule *rule, const struct unwind_rule *callee)
{
	return !rule->is_guess || rule->starts_stacks ||
	       (rule->is_nameless && callee && callee->is_guess);
}

/* After a guess, what looks like a planted return address may be any pointer to a function. */
static bool begins_fiber(const struct unwind_rule *rule, const struct unwind_rule *callee)
{
	return rule->is_planted && callee && (!callee->is_guess || rule->starts_stacks);
}

static bool follows_null_pointer(const struct unwind_rule *rule, const struct frame_state *state)
{
	u8 frame_pointer = state->arch->frame_pointer;

	return rule->is_guess && rule->step.frame.source == frame_pointer &&
	       !state->registers[frame_pointer];
}

static enum stack_end why_step_failed(const struct walk *walk, const struct frame_state *state)
{
	u64 frame_size = state->registers[state->arch->stack_pointer] - walk->last.stack_pointer;

	if (state->lacks_register)
		return STACK_NO_REGISTER;
	return state->ran_off_stack && frame_size < FARTHEST_FRAME ? STACK_TRUNCATED
								   : dead_end(walk);
}

/* The sampled call has run, so its return address is on top of the stack, unless the CPU ran on. */
static void undo_call(struct frame_state *state, const struct unwind_rule *rule)
{
	u64 *stack_pointer = &state->registers[state->arch->stack_pointer], top;

	if (frame_state_read(state, *stack_pointer, &top) &&
	    top == frame_state_address(state) + rule->call_size)
		*stack_pointer += state->arch->word_size;
}

static enum stack_end walk_stack(struct walk *walk, struct frame_state *state,
				 enum frame_stage stage, const struct locator *locator)
{
	const u64 *const stack_pointer = &state->registers[state->arch->stack_pointer];
	const u64 *const next = &state->registers[state->arch->program_counter];

	for (const struct unwind_rule *callee = NULL, *rule;; callee = rule) {
		const u64 address = *next - (stage == FRAME_CALLING);

		if (walk->count == walk->most)
			return STACK_TOO_DEEP;
		rule = rule_at(walk->unwinder, state->arch, locator, address, stage);
		if (!rule && callee)
			return dead_end(walk);
		if (!rule) {
			add_frame(walk, address, *stack_pointer);
			return STACK_BROKEN;
		}
		if (rule->call_size)
			undo_call(state, rule);

		/* No call leads to the start of a fiber, or to the code that ends a signal. */
		bool is_first = begins_fiber(rule, callee);
		u64 below = walk->last.stack_pointer;
		add_frame(walk, is_first || rule->is_signal ? *next : address, *stack_pointer);
		if (is_first || rule->is_outermost)
			break;
		if (rule->has_returned)
			return STACK_RETURNED;
		if (callee && callee->is_signal && *stack_pointer - below > LARGEST_STACK_COPY)
			return STACK_ALTERNATE;
		if (rule->is_guess)
			walk->last_guess = address;

		bool is_null = follows_null_pointer(rule, state);
		if (!is_null && !frame_state_step(state, &rule->step))
			return why_step_failed(walk, state);
		if ((is_null || !*next) && may_be_outermost(rule, callee))
			break;
		if (is_null || !*next ||
		    (!rule->is_signal &&
		     *stack_pointer < walk->last.stack_pointer + (stage == FRAME_CALLING)))
			return dead_end(walk);
		stage = rule->is_signal ? FRAME_INTERRUPTED : FRAME_CALLING;
	}
	link_to(walk, 0, 0);
	return STACK_WHOLE;
}

/* In the midst of exec, the registers are still those of a program that is gone. */
static bool has_left_program(struct unwinder *unwinder, const struct sample *sample,
			     const struct frame_state *state, const struct locator *locator)
{
	return !state->stack.size && sample_mode(sample) == MODE_KERNEL &&
	       !rule_at(unwinder, state->arch, locator, frame_state_address(state),
			FRAME_INTERRUPTED);
}

/* Intel's PEBS gives the address of an instruction, with the registers from after it has run. */
static enum frame_stage first_stage(const struct sample *sample, const struct frame_state *state)
{
	return sample->misc & MISC_EXACT_IP && state->arch->step &&
			       sample->ip == frame_state_address(state)
		       ? FRAME_EXECUTED
		       : FRAME_INTERRUPTED;
}

static u64 culprit_of(const struct walk *walk, enum stack_end end)
{
	if (end == STACK_ALTERNATE)
		return walk->frames[0].address;
	return end == STACK_BROKEN && walk->last_guess ? walk->last_guess : walk->last.address;
}

struct unwound unwinder_run(struct unwinder *unwinder, const struct sample *sample,
			    const struct locator *locator, struct stack_frame *frames, size_t most)
{
	struct walk walk = {
		unwinder, frames, 0, most, { .pid = sample->origin.pid, .tid = sample->origin.tid }
	};
	const struct arch *arch = arch_of(unwinder, sample);
	struct frame_state state = { 0 };

	/* The copy may be in no cache, and the walk would meet its misses one after another. */
	prefetch_bytes(sample->extras.user_stack.bytes,
		       MIN(sample->extras.user_stack.size, MOST_PREFETCHED));
	if (arch)
		start(unwinder, arch, sample, locator, &state);
	if (!arch || !frame_state_address(&state)) {
		if (sample_mode(sample) == MODE_USER && sample->ip && most)
			add_frame(&walk, sample->ip, 0);
		return (struct unwound){ walk.count, arch ? STACK_NO_REGISTER : STACK_UNSUPPORTED,
					 sample->ip };
	}
	if (has_left_program(unwinder, sample, &state, locator))
		return (struct unwound){ 0, STACK_WHOLE };

	enum stack_end end = walk_stack(&walk, &state, first_stage(sample, &state), locator);
	if (end == STACK_TRUNCATED || end == STACK_ALTERNATE)
		end = follow_links(&walk, end);
	if (end == STACK_TRUNCATED && sample->extras.user_stack_is_short)
		end = STACK_GAP;
	return (struct unwound){ walk.count, end, culprit_of(&walk, end) };
}

u64 unwinder_leaf_caller(struct unwinder *unwinder, const struct sample *sample,
			 const struct locator *locator, u64 address)
{
	const struct arch *arch = arch_of(unwinder, sample);

	if (!arch || !arch_has_link_register(arch))
		return 0;

	const struct unwind_rule *rule =
		rule_at(unwinder, arch, locator, address, FRAME_INTERRUPTED);
	if (!rule || !rule->keeps_link)
		return 0;

	struct frame_state state = { 0 };
	start(unwinder, arch, sample, locator, &state);
	return state.registers[arch->return_register] & state.address_mask;
}

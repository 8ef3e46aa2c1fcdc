/* Sorts arm64 instructions into their classes, and reduces those that branch or are special. */
#include "binary/arch/arm64_steps.h"

#include "base/cursor.h"

enum {
	LOOK_AROUND = 16,
	ZEROED_BLOCK_SIZE = 64, /* of `dc zva`, on nearly every CPU */
	SHORTEST_VECTOR = 16	/* an SVE vector's size is a multiple of this */
};

static void reduce_by(const struct encoding *encoding, struct step *step, u32 word)
{
	while ((word & encoding->mask) != encoding->value)
		encoding++;
	if (encoding->reduce)
		encoding->reduce(step, word);
}

static void arithmetic(struct step *step, u32 word)
{
	reduce_by(arm64_arithmetic_encodings, step, word);
}

static void load_or_store(struct step *step, u32 word)
{
	reduce_by(arm64_memory_encodings, step, word);
}

static void sve_load_or_store(struct step *step, u32 word)
{
	reduce_by(arm64_sve_memory_encodings, step, word);
}

static void branch_to(struct step *step, enum flow flow, u64 target)
{
	step->flow = flow;
	step->is_direct = true;
	step->immediate = (s64)target;
}

static void branch(struct step *step, u32 word)
{
	branch_to(step, arm64_bit(word, 31) ? FLOW_CALL : FLOW_JUMP,
		  arm64_target(word, step->address, 0, 26));
}

static void branch_on_flags(struct step *step, u32 word)
{
	enum {
		HI_OR_LS = 4
	};

	branch_to(step, FLOW_CONDITIONAL, arm64_target(word, step->address, 5, 19));
	step->checks_bound = arm64_field(word, 1, 3) == HI_OR_LS;
}

static void branch_on_zero(struct step *step, u32 word)
{
	branch_to(step, FLOW_CONDITIONAL, arm64_target(word, step->address, 5, 19));
	step->left = register_or_zero(word, RT, arm64_width(word) / 8);
}

static void branch_on_bit(struct step *step, u32 word)
{
	branch_to(step, FLOW_CONDITIONAL, arm64_target(word, step->address, 5, 14));
	step->operation = DO_TEST;
	step->left = register_or_zero(word, RT, arm64_width(word) / 8);
	step->from = (struct operand){ OPERAND_BIT,
				       arm64_field(word, 31, 1) << 5 | arm64_field(word, 19, 5) };
}

/* br, blr, ret and eret, with or without authentication */
static void branch_to_register(struct step *step, u32 word)
{
	u32 kind = arm64_field(word, 21, 3);

	step->flow = kind == 0 ? FLOW_JUMP : kind == 1 ? FLOW_CALL : FLOW_RETURN;
	step->to = register_or_zero(word, RN, sizeof(u64));
}

static void system_call(struct step *step, u32 word)
{
	step->written = BIT(0);
}

static void trap(struct step *step, u32 word)
{
	step->operation = DO_TRAP;
}

static void hint(struct step *step, u32 word)
{
	step->operation = DO_NOTHING;
}

static void unknown_result(struct step *step, u32 word)
{
	step->to = written_by(step, register_or_zero(word, RD, sizeof(u64)));
}

static void read_segment(struct step *step, u32 word, enum segment_base segment)
{
	unknown_result(step, word);
	step->operation = DO_ADDRESS;
	step->memory = (struct memory_operand){ .base = NO_REGISTER,
						.index = NO_REGISTER,
						.segment = segment };
}

static void read_thread_pointer(struct step *step, u32 word)
{
	read_segment(step, word, SEGMENT_THREAD);
}

static void read_cpu_base(struct step *step, u32 word)
{
	read_segment(step, word, SEGMENT_CPU);
}

static void read_current_task(struct step *step, u32 word)
{
	unknown_result(step, word);
	step->operation = DO_CURRENT_TASK;
}

static void zero_block(struct step *step, u32 word)
{
	step->has_memory = register_in(word, RT) != SP;
	step->memory = (struct memory_operand){ .size = ZEROED_BLOCK_SIZE,
						.base = register_in(word, RT),
						.index = NO_REGISTER,
						.is_written = true };
}

/* fmov and the conversions go in both directions. */
static void convert_float(struct step *step, u32 word)
{
	u32 opcode = arm64_field(word, 16, 3);

	if (opcode != 2 && opcode != 3 && opcode != 7)
		unknown_result(step, word);
}

static void add_unknown_multiple(struct step *step, u32 word, enum register_field source, s64 unit)
{
	bool is_stack = register_in(word, RD) == SP || register_in(word, source) == SP;

	/* A frame that holds vectors has no known size. */
	step->operation = is_stack ? DO_OTHER : DO_ADD;
	step->left = register_or_stack(word, source, sizeof(u64));
	step->factor.kind = OPERAND_IMMEDIATE;
	step->immediate = unit;
}

/* addvl and addpl */
static void add_vector_length(struct step *step, u32 word)
{
	step->to = written_by(step, register_or_stack(word, RD, sizeof(u64)));
	add_unknown_multiple(step, word, RN,
			     arm64_bit(word, 22) ? SHORTEST_VECTOR / 8 : SHORTEST_VECTOR);
}

/* incb, decw and so on, when they count all the elements of a vector */
static void add_element_count(struct step *step, u32 word)
{
	unknown_result(step, word);
	add_unknown_multiple(step, word, RD, SHORTEST_VECTOR >> arm64_field(word, 22, 2));
}

static const struct encoding encodings[] = {
	{ 0x0a000000, 0x08000000, load_or_store },
	{ 0x1c000000, 0x10000000, arithmetic }, /* with an immediate */
	{ 0x0e000000, 0x0a000000, arithmetic }, /* with registers */

	{ 0x7c000000, 0x14000000, branch },
	{ 0xff000000, 0x54000000, branch_on_flags },
	{ 0x7e000000, 0x34000000, branch_on_zero },
	{ 0x7e000000, 0x36000000, branch_on_bit },
	{ 0xfe000000, 0xd6000000, branch_to_register },
	{ 0xffe00000, 0xd4000000, system_call },
	{ 0xff000000, 0xd4000000, trap }, /* brk and hlt */
	{ 0xffff0000, 0x00000000, trap }, /* udf */

	{ 0xfffff01f, 0xd503201f, hint },		 /* nop, bti, paciasp and so on */
	{ 0xffffffe0, 0xd53bd040, read_thread_pointer }, /* mrs of tpidr_el0 */
	{ 0xffffffe0, 0xd538d080, read_cpu_base },	 /* mrs of tpidr_el1 */
	{ 0xffffffe0, 0xd53cd040, read_cpu_base },	 /* mrs of tpidr_el2 */
	{ 0xffffffe0, 0xd5384100, read_current_task },	 /* mrs of sp_el0 */
	{ 0xffe00000, 0xd5200000, unknown_result },	 /* any other mrs, and sysl */
	{ 0xffffffe0, 0xd50b7420, zero_block },

	/* Floating-point and vector instructions matter if they write a general register. */
	{ 0x5f20fc00, 0x1e200000, convert_float },
	{ 0x5f200000, 0x1e000000, convert_float },  /* with a fixed point */
	{ 0xbfe0ec00, 0x0e002c00, unknown_result }, /* smov and umov */

	{ 0x9e000000, 0x84000000, sve_load_or_store },
	{ 0xffa0f000, 0x04205000, add_vector_length },
	{ 0xff30fbe0, 0x0430e3e0, add_element_count },
	{ 0xff20e000, 0x0420e000, unknown_result }, /* cntb, sqincb and so on */
	{ 0xfffff000, 0x04bf5000, unknown_result }, /* rdvl */
	{ 0xff2ee000, 0x0520a000, unknown_result }, /* lasta and clasta */
	{ 0xff3fc000, 0x25208000, unknown_result }, /* cntp */
	{ 0xff3cf800, 0x25288800, unknown_result }, /* sqincp and so on */
	{ 0xff3ef800, 0x252c8800, unknown_result }, /* incp and decp */
	{ 0 },
};

/* A long constant is built by a mov and some movk, which together amount to one move. */
static void join_constant(const step_vector *steps, struct step *step, u32 word)
{
	for (size_t back = 1; back <= MIN(steps->count, LOOK_AROUND); back++) {
		const struct step *earlier = &steps->items[steps->count - back];

		if (earlier->flow == FLOW_ON && !(earlier->written & step->written))
			continue;
		if (earlier->operation == DO_MOVE && earlier->from.kind == OPERAND_IMMEDIATE) {
			u64 value = (earlier->immediate & ~step->immediate) |
				    arm64_wide_immediate(word);

			step->operation = DO_MOVE;
			step->immediate = arm64_width(word) == 64 ? (s64)value : (s32)value;
		}
		return;
	}
}

/*
 * An integer goes straight between memory and a floating-point register if it is converted there,
 * after its load or before its store. `at` is the offset of that load or store in the code.
 */
static bool moves_integer(struct span code, size_t at, bool is_load)
{
	u8 number = register_in(load_u32(code.bytes + at, false), RT);

	for (int left = LOOK_AROUND; left; left--) {
		at += is_load ? ARM64_INSTRUCTION_SIZE : -ARM64_INSTRUCTION_SIZE;
		if (at > code.size - ARM64_INSTRUCTION_SIZE)
			break;

		u32 word = load_u32(code.bytes + at, false);
		if (is_load && (word & 0xdfbffc00) == 0x5e21d800 && register_in(word, RN) == number)
			return true; /* scvtf or ucvtf */
		if ((word & 0x0e000000) == 0x0e000000 && register_in(word, RD) == number)
			return !is_load && (word & 0xdfbffc00) == 0x5ea1b800; /* fcvtzs or fcvtzu */
	}
	return false;
}

static bool is_slow(u32 word)
{
	static const struct {
		u32 mask, bits;
	} slow[] = {
		{ 0x7fe0f800, 0x1ac00800 }, /* udiv and sdiv */
		{ 0xff20fc00, 0x1e201800 }, /* fdiv */
		{ 0xff3ffc00, 0x1e21c000 }, /* fsqrt */
		{ 0xfffff01f, 0xd503301f }, /* the barriers */
		{ 0xffe0001f, 0xd4000001 }, /* svc */
	};

	array_each (one, slow) {
		if ((word & one->mask) == one->bits)
			return true;
	}
	return false;
}

struct step arm64_reduce(u32 word, u64 address)
{
	struct step step = { address, .size = ARM64_INSTRUCTION_SIZE };

	reduce_by(encodings, &step, word);
	return step;
}

void arm64_decode_steps(step_vector *steps, const struct code *code,
			struct step_templates *templates)
{
	for (size_t at = 0; at + ARM64_INSTRUCTION_SIZE <= code->bytes.size;
	     at += ARM64_INSTRUCTION_SIZE) {
		u32 word = load_u32(code->bytes.bytes + at, false);
		struct step step = arm64_reduce(word, code->address + at);

		if ((word & 0x7f800000) == 0x72800000)
			join_constant(steps, &step, word);
		if (step.memory.is_float)
			step.memory.is_float = !moves_integer(code->bytes, at, step.memory.is_read);
		if (step.flow == FLOW_CALL)
			step.written = BIT(LR);
		step.is_slow = is_slow(word);
		vector_push(steps, step);
	}
}

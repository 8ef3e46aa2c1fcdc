/*
 * Instructions of any architecture, each reduced to a step with only what data flow analysis needs.
 * Registers go by their DWARF numbers.
 */
#pragma once

#include "base/dict.h"
#include "binary/code/instruction.h"

enum {
	REGISTERS = 32, /* the most general-purpose registers that an architecture has */
	NO_REGISTER = UINT8_MAX
};

enum operand_kind {
	OPERAND_OTHER,
	OPERAND_REGISTER, /* the low part of a general-purpose register */
	OPERAND_MEMORY,
	OPERAND_IMMEDIATE,
	OPERAND_ZERO,
	OPERAND_BIT /* a mask that has only the bit `number` */
};

struct operand {
	u8 kind, number, size;
	bool is_signed; /* set only where a jump table needs it */
};

/* What is added to an address. */
enum segment_base {
	SEGMENT_FLAT,
	SEGMENT_THREAD, /* the thread pointer */
	SEGMENT_CPU	/* the base of the kernel's per-CPU data */
};

/* How much of the index register counts. */
enum index_extension {
	INDEX_WHOLE,
	INDEX_UNSIGNED_32,
	INDEX_SIGNED_32
};

/* A scale without an index stands for an unknown multiple, as in a gather. */
struct memory_operand {
	s64 displacement; /* the absolute address, if the operand is relative to the code */
	u16 size;
	s32 write_back; /* what is added to the base register after the access */
	u8 base, index, scale, extension, segment;
	bool is_code_relative, is_read, is_written, is_float;
};

/* Arithmetic sets `to` from `left` and from the product of `from` and `factor`, if there is one. */
enum operation {
	DO_OTHER, /* not modelled: its results are unknown */
	DO_NOTHING,
	DO_MOVE,
	DO_EXTEND,
	DO_MOVE_IF,
	DO_EXCHANGE,
	DO_ADDRESS,
	DO_PAGE,	 /* takes the upper part of a fixed address */
	DO_CURRENT_TASK, /* takes the address of the kernel's running task */
	DO_ADD,
	DO_SUBTRACT,
	DO_NEGATE,
	DO_MULTIPLY,
	DO_SHIFT_LEFT,
	DO_SHIFT_RIGHT,
	DO_AND,
	DO_OR,
	DO_XOR,
	DO_TEST,
	DO_EXTRACT,  /* takes the bits that the immediate has */
	DO_INSERT,   /* replaces the bits that the immediate has */
	DO_SET_FLAG, /* to 0 or 1 */
	DO_PUSH,
	DO_POP,
	DO_LEAVE,
	DO_TRAP
};

struct step {
	u64 address;
	s64 immediate; /* an immediate operand, or the target of a direct branch */
	struct memory_operand memory;
	struct operand to, left, from, factor;
	struct operand second; /* the register whose data follows that of the first, in a pair */
	u32 written;	       /* a bit for each register */
	u8 size, operation, flow;
	bool is_direct, has_memory, uses_stack, repeats, is_pair;
	bool checks_bound; /* a branch on whether an unsigned number is above a limit */
	bool ends_flow;	   /* a call that does not return, or padding */
	bool is_slow; /* it may take dozens of cycles without touching memory, as a division does */
	bool starts_block;
};

typedef VECTOR(struct step) step_vector;

/* The step of all the instructions that differ only in the constants that they end with. */
struct step_template {
	u64 key; /* the bytes before those constants, and in the highest byte their count */
	struct step step;
	u8 displacement_size, immediate_size;
	bool is_signed; /* the immediate */
};

/*
 * What a slow decoder has learnt from earlier code of one architecture. A zeroed struct has
 * nothing, and dict_deinit() of `all` frees it.
 */
struct step_templates {
	DICT(struct step_template) all;
	u8 lengths[UINT8_MAX + 1]; /* by first byte, a bit for each count of bytes in a key */
};

/* Where a jump table is, and how an entry that is not an absolute address leads to its target. */
struct jump_table_form {
	u64 address; /* 0 if there is no table */
	u64 base;    /* the target is this, plus the entry times `scale` */
	u32 count;   /* 0 if the code does not tell */
	u8 entry_size, scale;
	bool is_signed;
};

/* Returns the index of the step at an address, or NO_ID. The steps must be sorted by address. */
static inline u32 steps_find(const step_vector *steps, u64 address)
{
	size_t at = vector_partition_point(steps, step, step->address < address);

	return at < steps->count && steps->items[at].address == address ? at : NO_ID;
}

/* Returns the step that would move only the second half of a pair. */
static inline struct step step_second_half(const struct step *pair)
{
	struct step half = *pair;

	half.memory.displacement += pair->memory.size;
	*(pair->memory.is_read ? &half.to : &half.from) = pair->second;
	return half;
}

static inline bool step_accesses_memory(const struct step *step)
{
	return step->has_memory && step->operation != DO_ADDRESS && step->operation != DO_NOTHING;
}

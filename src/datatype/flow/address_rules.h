/*
 * Rules that give the data address of an imprecise sample from its registers. They are worked out
 * from a function's code alone. Any thread may call these functions.
 *
 * A sampled instruction has one *arrival* for each instruction that can run just before it. The
 * flags may show that some arrivals did not happen, and there is an address only if all the others
 * give the same one.
 */
#pragma once

#include "binary/arch/arch.h"
#include "binary/image/image.h"

enum arrival_kind {
	ARRIVAL_UNKNOWN, /* after a call, a slow instruction, or an access whose address is lost */
	ARRIVAL_QUICK,	 /* after an instruction that no interrupt has to wait for */
	ARRIVAL_ACCESS
};

struct arrival {
	u64 at;			     /* the address of the sampled instruction */
	u64 instruction;	     /* the address of the accessing one */
	struct register_sum address; /* of the registers in the sample */
	struct access_kind access;
	u8 kind;
	u8 condition; /* on the flags, without which this arrival cannot have happened */
	u8 premise;   /* on the flags, without which `address` is wrong */
	u8 counter;   /* a register that is 0 if there is no access, or NO_REGISTER */
	/* The access is about to be made too, so its address is right after a quick arrival. */
	bool is_imminent;
};

typedef VECTOR(struct arrival) arrival_vector;

/* Adds the arrivals of all the function's instructions that may have an address, by address. */
void arrivals_find(arrival_vector *arrivals, struct image *image, const struct arch *arch,
		   const struct symbol *function);

struct sampled_registers {
	u64 values[REGISTERS], flags, load_bias;
	u32 known; /* a bit for each of `values` */
	bool has_flags;
};

/* Takes the arrivals of one instruction. Returns the one that gives *address, or NULL. */
const struct arrival *arrivals_choose(const struct arrival *arrivals, size_t count,
				      const struct data_model *model,
				      const struct sampled_registers *registers, u64 *address);

/* The function around an address, by the symbols or else by the unwind tables, or NULL. */
const struct symbol *function_around(struct image *image, u64 address);

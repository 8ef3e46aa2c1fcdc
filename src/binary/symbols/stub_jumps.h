/*
 * Finds the stubs in the code of a procedure linkage table. Linkers differ in the size of the
 * table's header and in the size and order of its stubs, but a stub begins with a jump through a
 * slot of the global offset table. The retpoline stubs of i386 do not, and are not found.
 */
#pragma once

#include "binary/elf/elf_file.h"

struct stub_jump {
	u64 address; /* of the stub */
	u64 slot;
	bool is_from_ebx; /* as in i386's position-independent code, where `slot` is an offset */
};

typedef VECTOR(struct stub_jump) stub_jump_vector;

/* Whether the stubs of the file's architecture can be found by their code. */
bool stub_jumps_are_known(const struct elf_file *file);

/* Adds, by address, every place in the code where a stub may begin. `address` is the code's. */
void stub_jumps_find(stub_jump_vector *jumps, const struct elf_file *file, struct span code,
		     u64 address);

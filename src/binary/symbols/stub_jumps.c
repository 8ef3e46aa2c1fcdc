#include "binary/symbols/stub_jumps.h"

#include "base/cursor.h"

enum {
	X86_STUB_ALIGNMENT = 8,
	ARM64_STUB_ALIGNMENT = 4
};

/* Steps over an instruction of `size` bytes, if the code goes on with its opcode. */
static bool accept(struct cursor *code, const char *opcode, size_t size)
{
	if (code->left < size || memcmp(code->at, opcode, strlen(opcode)) != 0)
		return false;
	cursor_take(code, size);
	return true;
}

/* Returns the size of the code up to the end of the slot's address, or 0 if it is no stub. */
static size_t decode_x86(struct stub_jump *jump, struct span bytes, bool is_64_bit)
{
	struct cursor code = cursor_over(bytes, false);

	accept(&code, "\xf3\x0f\x1e", 4); /* endbr64 or endbr32 */
	if (is_64_bit)
		accept(&code, "\x41\xbb", 6); /* mold's mov $index, %r11d */
	else
		accept(&code, "\xb9", 5); /* mold's mov $index, %ecx */
	accept(&code, "\xf2", 1);	  /* the prefix bnd */

	/* A stub has `jmp *slot(%ebx)`, `jmp *slot`, or `mov slot, %r11` before a retpoline. */
	jump->is_from_ebx = !is_64_bit && accept(&code, "\xff\xa3", 2);
	if (!jump->is_from_ebx && !accept(&code, "\xff\x25", 2) &&
	    !(is_64_bit && accept(&code, "\x4c\x8b\x1d", 3)))
		return 0;

	u32 operand = cursor_u32(&code);
	size_t size = bytes.size - code.left;
	jump->slot = is_64_bit ? jump->address + size + (s32)operand : operand;
	return code.overrun ? 0 : size;
}

/* As decode_x86(), for a stub that has `adrp x16, page; ldr x17, [x16, offset]`. */
static size_t decode_arm64(struct stub_jump *jump, struct span bytes)
{
	struct cursor code = cursor_over(bytes, false);

	accept(&code, "\x5f\x24\x03\xd5", 4); /* bti c */

	u64 page = (jump->address + (bytes.size - code.left)) & ~(u64)0xfff;
	u32 adrp = cursor_u32(&code), load = cursor_u32(&code);
	if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
		return 0;

	u32 pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
	jump->slot = page + (u64)((s64)(s32)(pages << 11) * 2) + (load >> 10 & 0xfff) * sizeof(u64);
	return bytes.size - code.left;
}

bool stub_jumps_are_known(const struct elf_file *file)
{
	return elf_file_is_x86(file) || file->header.e_machine == EM_AARCH64;
}

void stub_jumps_find(stub_jump_vector *jumps, const struct elf_file *file, struct span code,
		     u64 address)
{
	bool is_x86 = elf_file_is_x86(file);
	size_t alignment = is_x86 ? X86_STUB_ALIGNMENT : ARM64_STUB_ALIGNMENT;

	for (size_t at = 0; stub_jumps_are_known(file) && at < code.size;) {
		struct span rest = { code.bytes + at, code.size - at };
		struct stub_jump jump = { address + at };
		size_t size = is_x86 ? decode_x86(&jump, rest, file->header.e_machine == EM_X86_64)
				     : decode_arm64(&jump, rest);

		if (size)
			vector_push(jumps, jump);
		at += round_up(MAX(size, 1), alignment);
	}
}

/*
 * An x86 instruction ends with its displacement and its immediate, and the bytes before those
 * decide all else. A program has only a few thousand such beginnings, so Zydis decodes each of them
 * once.
 */
#include "base/cursor.h"
#include "binary/arch/x86_steps.h"

enum {
	LONGEST_KEY = sizeof(u64) - 1,
	MOST_TEMPLATES = 4096, /* by then, nearly all instructions have one */
	FWAIT = 0x9b
};

/* Returns up to eight bytes as a little-endian number. */
static u64 first_word(struct span bytes)
{
	u8 padded[sizeof(u64)] = { 0 };

	return load_u64(bytes.size >= sizeof(u64) ? bytes.bytes
						  : memcpy(padded, bytes.bytes, bytes.size),
			false);
}

static u64 key_of(u64 word, u8 length)
{
	return (word & (BIT(8 * length) - 1)) | (u64)length << 8 * LONGEST_KEY;
}

static s64 constant_at(struct span bytes, u8 offset, u8 size, bool is_signed)
{
	unsigned unused = 8 * (sizeof(u64) - size);
	u64 word = first_word((struct span){ bytes.bytes + offset, bytes.size - offset }) << unused;

	return is_signed ? (s64)word >> unused : (s64)(word >> unused);
}

static void fill_in(const struct step_template *template, struct span bytes, u64 address,
		    struct step *step)
{
	u8 immediate_at = template->step.size - template->immediate_size;
	u64 next = address + template->step.size;

	*step = template->step;
	step->address = address;
	if (template->displacement_size)
		step->memory.displacement =
			(s64)(constant_at(bytes, immediate_at - template->displacement_size,
					  template->displacement_size, true) +
			      (step->memory.is_code_relative ? next : 0));
	if (template->immediate_size)
		step->immediate = (s64)(constant_at(bytes, immediate_at, template->immediate_size,
						    template->is_signed) +
					(step->is_direct ? next : 0));
}

bool x86_templates_apply(const struct step_templates *templates, struct span bytes, u64 address,
			 struct step *step)
{
	u64 word = first_word(bytes);

	for (u8 left = templates->lengths[bytes.bytes[0]]; left; left &= left - 1) {
		const struct step_template *template =
			dict_find(&templates->all, key_of(word, __builtin_ctz(left)));

		if (template && template->step.size <= bytes.size) {
			fill_in(template, bytes, address, step);
			return true;
		}
	}
	return false;
}

/*
 * The newer encodings scale their displacements, or have opcodes and registers in their immediates.
 * Whether an fwait stands alone depends on the bytes after it.
 */
void x86_templates_add(struct step_templates *templates, struct span bytes,
		       const struct x86_instruction *x86, const struct step *step)
{
	const ZydisDecodedInstruction *info = &x86->info;
	u8 displacement_size = info->raw.disp.size / 8, immediate_size = info->raw.imm[0].size / 8;
	u8 length = info->length - displacement_size - immediate_size;

	if (info->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || bytes.bytes[0] == FWAIT ||
	    info->raw.imm[1].size || length > LONGEST_KEY || templates->all.count == MOST_TEMPLATES)
		return;

	u64 key = key_of(first_word(bytes), length);
	*dict_add(&templates->all, key) =
		(struct step_template){ key, *step, displacement_size, immediate_size,
					info->raw.imm[0].is_signed };
	templates->lengths[bytes.bytes[0]] |= BIT(length);
}

#include "stack/rules.h"

#include <fnmatch.h>

#include "binary/image/image.h"

enum {
	LARGEST_ENTRY_CODE = 128
};

static struct code_around code_around(struct image *image, u64 offset)
{
	struct code_around code = { 0 };
	u64 address;

	if (!image || !image_address(image, offset, &address))
		return code;
	code.after = image_code(image, address, ARCH_CODE_REACH).bytes;
	/* Near the start of a segment there are fewer bytes before the address. */
	for (u64 size = MIN(address, ARCH_CODE_REACH); size; size--) {
		struct span before = image_code(image, address - size, size).bytes;

		if (before.size == size)
			return (struct code_around){ before, code.after };
	}
	return code;
}

/* A signal returns by a system call that ends its code, so a sample in that call lies past it. */
static bool find_in_table(struct image *image, u64 offset, struct frame_rule *rule)
{
	u64 address;

	return image && image_address(image, offset, &address) &&
	       (frame_table_find(image_frame_table(image), address, rule) ||
		(frame_table_find(image_frame_table(image), address - 1, rule) && rule->is_signal));
}

static bool starts_function(struct image *image, u64 offset)
{
	struct symbol_offset function = image_find_symbol(image, offset);
	u64 address;

	if (function.symbol && !function.symbol->is_data && !function.offset)
		return true;
	return image_address(image, offset, &address) &&
	       frame_table_starts_function(image_frame_table(image), address);
}

/*
 * Trampolines are known by their code, because musl, Go and the vDSO of arm64 have no rules for
 * them, or wrong ones. A return address leads to the start of one, and a sample may be anywhere in
 * it. A sample in its system call even lies just past it.
 */
static const struct signal_trampoline *find_trampoline(struct image *image, u64 offset,
						       struct code_around code,
						       enum frame_stage stage,
						       const struct arch *arch)
{
	size_t farthest = stage == FRAME_CALLING ? 0 : code.before.size;

	for (size_t back = 0; back <= farthest; back++) {
		struct span from = back ? code.before : code.after;
		int first = from.size ? from.bytes[back ? from.size - back : 0] : -1;

		array_each (trampoline, arch->trampolines) {
			if (trampoline->code.size && back <= trampoline->code.size &&
			    first == trampoline->code.bytes[0] &&
			    code_around_matches(&code, back, trampoline->code) &&
			    (back < trampoline->code.size || !starts_function(image, offset)))
				return trampoline;
		}
	}
	return NULL;
}

static struct frame_rule signal_rule(const struct signal_trampoline *trampoline,
				     const struct arch *arch)
{
	struct frame_rule rule = {
		.frame = { RECOVER_AS_REGISTER, .source = arch->stack_pointer,
			   .offset = trampoline->context_offset },
		.return_register = arch->program_counter,
		.is_signal = true,
	};

	for (size_t i = 0; i < arch->signal_context.count; i++) {
		u8 number = arch->signal_context.numbers[i];

		if (number != NO_REGISTER)
			rule.registers[number] =
				(struct recovery){ RECOVER_AT_OFFSET, number,
						   .offset = (s32)(i * arch->word_size) };
	}
	return rule;
}

/* The words pushed since the call, while the frame pointer is still the caller's; or else -1. */
static int words_before_frame(struct image *image, u64 offset, const struct arch *arch)
{
	struct symbol_offset function = image_find_symbol(image, offset);
	struct code_around code = code_around(image, offset);

	if (function.symbol && (function.symbol->is_plt || !function.offset))
		return 0;
	return arch->words_before_frame ? arch->words_before_frame(&code) : -1;
}

static struct frame_rule guess_rule(const struct arch *arch, int words_before)
{
	const s32 word = arch->word_size;
	const bool pushes_return = !arch_has_link_register(arch);
	struct frame_rule rule = { .return_register = arch->return_register };

	if (words_before >= 0) {
		rule.frame = (struct recovery){ RECOVER_AS_REGISTER, .source = arch->stack_pointer,
						.offset = word * (words_before + pushes_return) };
	} else {
		rule.frame = (struct recovery){ RECOVER_AS_REGISTER, .source = arch->frame_pointer,
						.offset = 2 * word };
		rule.registers[arch->frame_pointer] =
			(struct recovery){ RECOVER_AT_OFFSET, arch->frame_pointer,
					   .offset = -2 * word };
	}
	if (words_before < 0 || pushes_return)
		rule.registers[rule.return_register] =
			(struct recovery){ RECOVER_AT_OFFSET, rule.return_register,
					   .offset = -word };
	return rule;
}

bool symbol_starts_fibers(const struct symbol *symbol)
{
	return symbol && fnmatch("*@(start|make)*context", symbol->raw_name, FNM_EXTMATCH) == 0;
}

/* Planted addresses are those of functions, or of labels in assembly code that has no rules. */
bool return_is_planted(struct image *image, u64 offset, const struct arch *arch)
{
	const struct symbol *symbol = image_find_symbol(image, offset).symbol;
	struct code_around code = code_around(image, offset);
	struct frame_rule rule;

	if (!code.after.size ||
	    !(starts_function(image, offset) ||
	      (symbol && !symbol->is_data && !find_in_table(image, offset - 1, &rule))))
		return false;
	return !arch->follows_call(&code);
}

static void describe_guess(struct unwind_rule *rule, struct image *image, u64 offset)
{
	const struct symbol *symbol = image_find_symbol(image, offset).symbol;
	const struct elf_file *binary = image_binary(image);
	u64 address;

	rule->starts_stacks = symbol_starts_threads(symbol);
	rule->is_nameless = binary && !symbol;
	if (rule->is_nameless && image_address(image, offset, &address))
		rule->starts_stacks = address - binary->header.e_entry < LARGEST_ENTRY_CODE;
}

static bool keeps_link(struct image *image, u64 offset, const struct frame_rule *rule,
		       const struct arch *arch)
{
	if (!arch_has_link_register(arch) || rule->is_signal)
		return false;

	struct code_around code = code_around(image, offset);
	return rule->registers[arch->return_register].kind == RECOVER_UNCHANGED ||
	       (arch->is_linking_frame && arch->is_linking_frame(&code));
}

/* Equal bytes are kept once. Equal values may differ in their padding, which only costs a copy. */
static const void *keep(struct interner *kept, const void *bytes, size_t size)
{
	return interner_value(kept, interner_add(kept, bytes, size));
}

static struct frame_step compact(struct frame_rule *rule, const struct arch *arch,
				 struct interner *kept)
{
	struct recovery changed[FRAME_REGISTERS];
	size_t count = 0;

	/* Such a rule would make the function its own caller, again and again. */
	if (rule->return_register == arch->program_counter &&
	    rule->registers[rule->return_register].kind == RECOVER_UNCHANGED)
		rule->frame.kind = RECOVER_NEVER;
	array_each (recovery, rule->registers) {
		if (recovery->kind != RECOVER_UNCHANGED)
			changed[count++] = *recovery;
	}

	struct frame_step step = { rule->frame, keep(kept, changed, count * sizeof(*changed)),
				   count, rule->return_register };
	frame_step_find_pushes(&step, arch);
	return step;
}

static struct unwind_rule find_rule(struct image *image, u64 offset, enum frame_stage stage,
				    const struct arch *arch, struct interner *kept)
{
	struct code_around code = code_around(image, offset + (stage == FRAME_CALLING));
	struct unwind_rule found = { 0 };
	struct frame_rule rule;

	prefetch_line(code.before.bytes);
	prefetch_line(code.after.bytes);

	bool is_in_table = find_in_table(image, offset, &rule);
	const struct signal_trampoline *trampoline =
		find_trampoline(image, offset, code, stage, arch);
	if (trampoline) {
		rule = signal_rule(trampoline, arch);
	} else if (!is_in_table) {
		rule = guess_rule(arch, image && stage != FRAME_CALLING
						? words_before_frame(image, offset, arch)
						: -1);
		found.is_guess = true;
		if (image)
			describe_guess(&found, image, offset);
	}
	found.is_signal = rule.is_signal;
	found.is_outermost = rule.registers[rule.return_register].kind == RECOVER_NEVER;
	if (stage != FRAME_CALLING) {
		found.keeps_link = keeps_link(image, offset, &rule, arch);
	} else if (image && !rule.is_signal && !found.is_outermost &&
		   return_is_planted(image, offset + 1, arch)) {
		found.is_planted = true;
		found.starts_stacks |=
			symbol_starts_fibers(image_find_symbol(image, offset + 1).symbol);
	}
	found.step = compact(&rule, arch, kept);
	return found;
}

/* A push or pop has moved the stack pointer, so the rule is that of the next instruction. */
static struct unwind_rule find_rule_after(struct image *image, u64 offset, const struct arch *arch,
					  struct interner *kept)
{
	struct code_around code = code_around(image, offset);
	struct instruction_step step = arch->step(&code);
	struct unwind_rule rule = find_rule(image, offset + (step.flow == FLOW_ON ? step.size : 0),
					    FRAME_INTERRUPTED, arch, kept);

	rule.call_size = step.flow == FLOW_CALL ? step.size : 0;
	rule.has_returned = step.flow == FLOW_RETURN;
	return rule;
}

const struct unwind_rule *unwind_rule_at(struct image *image, u64 offset, enum frame_stage stage,
					 const struct arch *arch, struct interner *kept)
{
	const struct elf_file *binary = image_binary(image);

	/* A 32-bit process has a vDSO of its own, which goes by the same name as the other. */
	if (binary && binary->header.e_machine != arch->machine)
		image = NULL;

	struct unwind_rule rule = stage == FRAME_EXECUTED
					  ? find_rule_after(image, offset, arch, kept)
					  : find_rule(image, offset, stage, arch, kept);
	return keep(kept, &rule, sizeof(rule));
}

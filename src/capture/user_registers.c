#include "capture/user_registers.h"

#include <strings.h>

#include "base/arena.h"
#include "capture/cpu_traits.h"

/* In the order of the architecture's asm/perf_regs.h, with "-" for those that cannot be sampled. */
static const struct {
	const char *arch, *names;
} known[] = {
	{ "x86_64",
	  "ax bx cx dx si di bp sp ip flags cs ss - - - - r8 r9 r10 r11 r12 r13 r14 r15" },
	{ "aarch64", "x0 x1 x2 x3 x4 x5 x6 x7 x8 x9 x10 x11 x12 x13 x14 x15 x16 x17 x18 x19 x20 "
		     "x21 x22 x23 x24 x25 x26 x27 x28 x29 lr sp pc - - - - - - - - - - - - - vg" },
	{ "riscv64", "pc ra sp gp tp t0 t1 t2 s0 s1 a0 a1 a2 a3 a4 a5 a6 a7 s2 s3 s4 s5 s6 s7 s8 "
		     "s9 s10 s11 t3 t4 t5 t6" },
};

static const char **names_on(const char *arch, struct arena *arena)
{
	array_each (one, known) {
		if (string_equals(one->arch, cpu_traits_of(arch)->arch))
			return arena_split(arena, one->names, " ");
	}
	return arena_split(arena, "", " ");
}

static void add_names(const char **names, struct text *words)
{
	for (const char **name = names; *name; name++) {
		if (**name != '-')
			text_format(words, "%s%s", name == names ? "" : " ", *name);
	}
}

void user_registers_list(struct text *words)
{
	AUTO_ARENA struct arena arena = { 0 };

	add_names(names_on(NULL, &arena), words);
}

static u64 mask_of(const char **names, const char *word)
{
	for (const char **name = names; *name; name++) {
		if (**name != '-' && strcasecmp(*name, word) == 0)
			return BIT(name - names);
	}
	return 0;
}

struct error *user_registers_parse(const char *arch, const char *list, u64 *mask)
{
	AUTO_ARENA struct arena arena = { 0 };
	AUTO_TEXT struct text all = { 0 };
	const char **names = names_on(arch, &arena);

	if (!*names)
		return error_create("registers cannot be sampled on this architecture");
	add_names(names, &all);
	*mask = 0;
	for (const char **word = arena_split(&arena, list ? list : "", ", "); *word; word++) {
		if (string_equals(*word, "?"))
			return error_create("the registers are %s", text_string(&all));
		if (!mask_of(names, *word))
			return error_create("'%s' is none of the registers %s", *word,
					    text_string(&all));
		*mask |= mask_of(names, *word);
	}
	if (!*mask)
		*mask = cpu_traits_of(arch)->unwinding_registers;
	return NULL;
}

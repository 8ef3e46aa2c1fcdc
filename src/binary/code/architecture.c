#include "binary/code/architecture.h"

#include <elf.h>
#include <fnmatch.h>

/* The first rule that matches decides. The patterns are the shell's, with ksh's lists. */
struct flow_rule {
	const char *mnemonic;
	enum flow flow;
	const char *operands; /* NULL for any */
};

#define ARM_CONDITION "@(eq|ne|cs|hs|cc|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)"
#define ARM_WIDTH "?(.n|.w)"

static const struct flow_rule x86_rules[] = {
	{ "?(l)jmp*", FLOW_JUMP },
	{ "@(j|loop|xbegin)*", FLOW_CONDITIONAL },
	{ "?(l)call*", FLOW_CALL },
	{ "@(ret|lret|iret|sysret|sysexit)*", FLOW_RETURN },
	{ 0 },
};

static const struct flow_rule arm64_rules[] = {
	{ "@(b|br|bra[ab]*)", FLOW_JUMP },
	{ "@(b.*|bc.*|[ct]bz|[ct]bnz)", FLOW_CONDITIONAL },
	{ "@(bl|blr*)", FLOW_CALL },
	{ "?(e)ret*", FLOW_RETURN },
	{ 0 },
};

static const struct flow_rule arm_rules[] = {
	{ "bx", FLOW_RETURN, "lr" },
	{ "@(pop|ldm|ldmia|ldmfd)" ARM_WIDTH, FLOW_RETURN, "*pc}" },
	{ "@(b|bx|tbb|tbh)" ARM_WIDTH, FLOW_JUMP },
	{ "@(b" ARM_CONDITION "|bx" ARM_CONDITION "|cbz|cbnz)" ARM_WIDTH, FLOW_CONDITIONAL },
	{ "bl?(x)?(" ARM_CONDITION ")", FLOW_CALL },
	{ 0 },
};

static const struct flow_rule riscv_rules[] = {
	{ "?([ms])ret", FLOW_RETURN },
	{ "j?(r)", FLOW_JUMP },
	{ "b@(eq|ne|lt|le|gt|ge)?([uz])", FLOW_CONDITIONAL },
	{ "jal?(r)", FLOW_CALL },
	{ 0 },
};

static const struct flow_rule powerpc_rules[] = {
	{ "blr", FLOW_RETURN },
	{ "@(b|ba|bctr|btar)", FLOW_JUMP },
	{ "@(bl|bla|bctrl|blrl|btarl)", FLOW_CALL },
	{ "b@(eq|ne|lt|le|gt|ge|so|ns|dz|dnz|c)*", FLOW_CONDITIONAL },
	{ 0 },
};

static const struct flow_rule s390_rules[] = {
	{ "br", FLOW_RETURN, "%r14" },
	{ "@(j|jg|b|br)", FLOW_JUMP },
	{ "@(bras|brasl|bas|basr)", FLOW_CALL },
	{ "@(j|brc|brx|c?(l)?(g)[ir]j)*", FLOW_CONDITIONAL },
	{ "b?(n)@(e|h|l|o|he|le|lh)?(r)", FLOW_CONDITIONAL },
	{ 0 },
};

static const struct architecture architectures[] = {
	{ EM_X86_64, "x86_64-linux-gnu-objdump", "#", x86_rules },
	{ EM_386, "i686-linux-gnu-objdump", "#", x86_rules },
	{ EM_AARCH64, "aarch64-linux-gnu-objdump", "/;", arm64_rules },
	{ EM_ARM, "arm-linux-gnueabihf-objdump", "@;", arm_rules },
	{ EM_RISCV, "riscv64-linux-gnu-objdump", "#", riscv_rules },
	{ EM_PPC64, "powerpc64le-linux-gnu-objdump", "#", powerpc_rules },
	{ EM_PPC, "powerpc-linux-gnu-objdump", "#", powerpc_rules },
	{ EM_S390, "s390x-linux-gnu-objdump", "#", s390_rules },
};

const struct architecture *architecture_find(u16 machine)
{
	static const struct architecture unknown = { .comment = "" };

	array_each (architecture, architectures) {
		if (architecture->machine == machine)
			return architecture;
	}
	return &unknown;
}

/* Only x86 has prefixes, and no other architecture has a mnemonic like one. */
static bool is_prefix(const char *word)
{
	static const char *const prefixes[] = { "addr16 ", "addr32 ",  "bnd ",	"cs ",
						"data16 ", "ds ",      "fs ",	"gs ",
						"lock ",   "notrack ", "rep ",	"repe ",
						"repne ",  "repnz ",   "repz ", "rex" };

	array_each (prefix, prefixes) {
		if (**prefix == *word && string_starts(word, *prefix))
			return true;
	}
	return false;
}

static const char *next_word(const char *text)
{
	text += strcspn(text, " ");
	return text + strspn(text, " ");
}

const char *architecture_skip_prefixes(const char *text)
{
	while (is_prefix(text))
		text = next_word(text);
	return text;
}

static bool matches(const char *pattern, const char *string)
{
	return !pattern || fnmatch(pattern, string, FNM_EXTMATCH) == 0;
}

enum flow architecture_flow(const struct architecture *architecture, const char *text)
{
	char mnemonic[32] = { 0 };

	text = architecture_skip_prefixes(text);
	memcpy(mnemonic, text, MIN(strcspn(text, " "), sizeof(mnemonic) - 1));
	for (const struct flow_rule *rule = architecture->rules; rule && rule->mnemonic; rule++) {
		if (matches(rule->mnemonic, mnemonic) && matches(rule->operands, next_word(text)))
			return rule->flow;
	}
	return FLOW_ON;
}

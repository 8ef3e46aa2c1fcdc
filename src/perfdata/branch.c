#include "perfdata/branch.h"

const char *branch_type_name(const struct branch_entry *branch)
{
	static const char *const types[] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const extended[] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5"
	};

	if (branch->type < ARRAY_SIZE(types))
		return types[branch->type];
	return branch->extended_type < ARRAY_SIZE(extended) ? extended[branch->extended_type] : "";
}

const char *branch_speculation_name(const struct branch_entry *branch)
{
	static const char *const outcomes[] = { "-", "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
						"SPEC_CORRECT_PATH" };

	return outcomes[branch->speculation];
}

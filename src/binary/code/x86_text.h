/* An x86 instruction in objdump's words, which differ from Zydis's in many small ways. */
#pragma once

#include "base/text.h"
#include "binary/code/x86.h"

enum x86_syntax {
	SYNTAX_ATT,
	SYNTAX_INTEL
};

/* `target` is where the instruction goes, if it is a direct branch. */
void x86_print(struct text *text, const struct x86_instruction *x86, enum x86_syntax syntax,
	       u64 target);

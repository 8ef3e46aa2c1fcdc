/* Disassembly by a child process: GNU's objdump or LLVM's. */
#pragma once

#include "binary/code/disassembly.h"

struct error *objdump_list(const struct disassembler *disassembler,
			   struct disassembly *disassembly);

/* Adds the instructions in objdump's output, which it cuts up. False if it lists none. */
bool objdump_parse(char *output, struct disassembly *disassembly);

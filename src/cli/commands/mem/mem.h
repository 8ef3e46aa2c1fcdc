/* What `perch mem` and `perch c2c` are made of. */
#pragma once

#include "cli/terminal/command.h"

extern const struct command mem_record_command, mem_report_command, c2c_record_command,
	c2c_report_command;

/* Parses "load", "store" or both into an unsigned of enum memory_operations. */
option_parser option_memory_operations;

/* The rule of skid that data types and data addresses share. It is private to this folder. */
#pragma once

#include "binary/arch/steps.h"

/*
 * Returns the step that an interrupt has waited for, if it is taken after the one at `index`, or
 * NO_ID. A comparison and the jump after it are fused into one operation, which no interrupt can
 * part. The steps must be cut into blocks.
 */
u32 cause_of_finishing(const step_vector *steps, u32 index);

/* Decides what to advise on one struct. This header is private to its folder. */
#pragma once

#include "analysis/advice/hot_code.h"
#include "analysis/advice/advice.h"

/*
 * Completes an advice that has its type and its samples, which are at `locations`. A struct of the
 * system gets a proposal only if it `was_named`. Any worker may call this.
 */
void advice_complete(struct advice *advice, const struct hot_code *code, const id_vector *locations,
		     bool was_named);
void advice_deinit(struct advice *advice);

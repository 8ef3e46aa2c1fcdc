/* Decides what to advise on one struct. This header is private to its folder. */
#pragma once

#include "analysis/advice/advice.h"
#include "analysis/advice/hot_code.h"

/* Completes an advice that has its type and its samples, which are at `locations`. Any worker may
 * call this. */
void advice_complete(struct advice *advice, const struct hot_code *code, const id_vector *locations,
		     const struct sharing *sharing, const struct advice_request *request);
void advice_deinit(struct advice *advice);

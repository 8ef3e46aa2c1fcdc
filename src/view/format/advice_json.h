/* An advice as JSON, for --format json and for the page. docs/advise.md describes it. */
#pragma once

#include "analysis/advice/advice.h"
#include "view/format/json.h"

json_t *json_of_advice(const struct advice_list *list, const struct advice *advice);

/* The functions of a page. All its event sets share them, so an id means the same in every tab. */
#pragma once

#include "analysis/diff/renames.h"
#include "view/format/json.h"

struct web_function_site {
	struct {
		const struct symbol *symbol;
		const struct object *object;
	} key;
	u32 function;
};

struct web_functions {
	/*
	 * Set these before adding the sites of one side of a comparison. Addresses mean nothing in
	 * another build, so there functions go by the names that they have in the baseline.
	 */
	const rename_vector *renames;
	bool exact_names;

	struct interner identities;
	DICT(struct web_function_site) sites;
	struct text json; /* an array that is still open */
};

enum {
	CUT_FUNCTION = 0 /* that of CUT_FRAME */
};

void web_functions_init(struct web_functions *functions);

/* Returns the array of all the functions, and frees the rest. */
json_t *web_functions_finish(struct web_functions *functions);

/* Returns the id of the site's function, and adds the function if it is new. */
u32 web_functions_add(struct web_functions *functions, const struct session *session,
		      const struct site *site);

/* NO_ID if no site of it was added. Any thread may ask while none adds. */
u32 web_functions_find(const struct web_functions *functions, const struct symbol *symbol,
		       const struct object *object);

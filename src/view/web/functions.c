#include "view/web/functions.h"

#include "analysis/diff/names.h"
#include "base/file.h"
#include "binary/symbols/name_parts.h"
#include "view/web/document.h"

void web_functions_init(struct web_functions *functions)
{
	*functions = (struct web_functions){ 0 };
	text_char(&functions->json, '[');
	web_write(json_pack("{ss ss}", "name", "[frames left out]", "kind", "cut"),
		  &functions->json);
	interner_append(&functions->identities, "", 0);
}

json_t *web_functions_finish(struct web_functions *functions)
{
	AUTO_TEXT struct text json = functions->json;

	interner_deinit(&functions->identities);
	dict_deinit(&functions->sites);
	text_char(&json, ']');
	return web_written(&json);
}

static const char *kind_of(const struct site *site)
{
	if (site_is_inlined(site))
		return "inlined";
	if (site->object && object_is_in_kernel(site->object))
		return "kernel";
	if (!site_is_resolved(site))
		return "unnamed";
	return site->object && object_is_jit(site->object) ? "jit" : "user";
}

/* All the code of one binary that has no symbol is one function, named after the binary. */
static void format_name(const struct site *site, struct text *name)
{
	if (site->symbol)
		text_add(name, symbol_name(site->symbol));
	else if (site_object_name(site)[0] == '[')
		text_add(name, site_object_name(site));
	else
		text_format(name, "[%s]", path_base(site->object->long_name));
}

/* A binary may have been renamed, and the name of a JIT's code has a process id in it. */
static void format_compared_name(const struct web_functions *functions, const struct site *site,
				 struct text *name)
{
	const struct object *object = site->symbol ? NULL : site->object;

	if (object && object_is_jit(object))
		text_add(name, "[JIT]");
	else if (object && object->name[0] != '[')
		text_format(name, "[%s]", renames_old_object(functions->renames, object->name));
	else if (site->symbol && !functions->exact_names)
		name_without_clone(symbol_name(site->symbol), name);
	else
		format_name(site, name);
}

/* Namesakes stay apart, but the inlined copies of a function in one binary are one. */
static void format_identity(const struct session *session, const struct site *site,
			    struct text *identity)
{
	u64 function = site_is_inlined(site) ? 0 : site_function_id(session, site);

	format_name(site, identity);
	text_char(identity, '\0');
	text_add(identity, site_object_name(site));
	text_bytes(identity, &function, sizeof(function));
}

/* What an inlined copy may be called, or NULL if that is the whole name. */
static json_t *bare_name(const char *name)
{
	size_t start = name_return_type_length(name), end = name_stem_length(name);

	return start || name[end] ? json_of_bytes(name + start, end - start) : NULL;
}

/* A function of a comparison may be in either recording, so it has no one binary or kind. */
static json_t *describe_function(const struct web_functions *functions, const struct site *site,
				 const char *name)
{
	bool is_compared = functions->renames;

	return json_pack("{so so* so* ss so*}", "name", web_string(name), "shortName",
			 web_short_name(name), "bareName", bare_name(name), "kind",
			 is_compared ? "user" : kind_of(site), "object",
			 site->object && !is_compared ? web_string(site->object->name) : NULL);
}

static u32 intern_function(struct web_functions *functions, const struct session *session,
			   const struct site *site)
{
	AUTO_TEXT struct text identity = { 0 }; /* begins with the name */

	if (functions->renames)
		format_compared_name(functions, site, &identity);
	else
		format_identity(session, site, &identity);

	const char *name = text_string(&identity);
	size_t known = interner_count(&functions->identities);
	u32 id = interner_add(&functions->identities, name, identity.count);
	if (id == known) {
		text_char(&functions->json, ',');
		web_write(describe_function(functions, site, name), &functions->json);
	}
	return id;
}

u32 web_functions_add(struct web_functions *functions, const struct session *session,
		      const struct site *site)
{
	struct web_function_site *known =
		dict_add(&functions->sites, { site->symbol, site->object });

	if (known->function == CUT_FUNCTION)
		known->function = intern_function(functions, session, site);
	return known->function;
}

u32 web_functions_find(const struct web_functions *functions, const struct symbol *symbol,
		       const struct object *object)
{
	const struct web_function_site *known = dict_find(&functions->sites, { symbol, object });

	return known ? known->function : NO_ID;
}

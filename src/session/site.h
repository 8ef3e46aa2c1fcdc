/*
 * A site is a location with its object and its symbol. Any thread may look one up; the first thread
 * that needs a binary loads it.
 */
#pragma once

#include "session/locator.h"
#include "session/session.h"

struct site {
	struct location location;
	const struct object *object; /* NULL if nothing was mapped there */
	const struct symbol *symbol; /* NULL if unknown, or not asked for */
	u64 symbol_offset;
};

struct site site_of(const struct session *session, struct location location, enum detail detail);

/*
 * Like site_of(), but with `groups_unnamed`, code without a symbol gets one from the unwind tables.
 */
struct site site_with_function(const struct session *session, struct location location,
			       enum detail detail);

/* Whether the site has a real name, and not one that was made from its address. */
static inline bool site_is_resolved(const struct site *site)
{
	return site->symbol && !site->symbol->is_unnamed;
}

static inline bool site_is_inlined(const struct site *site)
{
	return site->symbol && site->symbol->is_inlined;
}

static inline const char *site_object_name(const struct site *site)
{
	return site->object ? site->object->name : "[unknown]";
}

/* An offset within the site's instruction. For a return address that is the call before it. */
static inline u64 site_instruction_offset(const struct site *site)
{
	return site->symbol_offset - (site->location.is_return && site->symbol_offset);
}

/* Returns the site of the first byte of the site's function. The site must have a symbol. */
static inline struct site site_function_start(const struct site *site)
{
	struct site start = *site;

	start.location.offset -= site->symbol_offset;
	start.location.is_return = false;
	start.location.level = 0;
	start.symbol_offset = 0;
	return start;
}

/*
 * Gets code of the site's object, at an address from image_address(). An error names the missing
 * file.
 */
struct error *site_code(const struct session *session, const struct site *site, u64 address,
			u64 size, struct code *code);

/* Adds the instructions of the site's function. */
struct error *site_disassemble(const struct session *session, const struct site *site,
			       const struct disassembler *disassembler,
			       instruction_vector *instructions, struct arena *arena);

typedef VECTOR(struct site) site_vector;

/*
 * Appends the inlined functions at the site, innermost first, and then the function that contains
 * them. Appends nothing if no function is inlined there.
 */
void site_list_frames(const struct session *session, const struct site *site, site_vector *frames);

struct source_line site_line(const struct session *session, const struct site *site);

/* These add "file.c:12", or return false if the line is not known. */
bool source_line_format(struct source_line line, bool full_path, struct text *text);
bool site_format_line(const struct session *session, const struct site *site, bool full_path,
		      struct text *text);

/* Adds the name of the site's function, or "[object]" if it has none. */
void site_format_function(const struct site *site, struct text *text);

/* Adds "object[address]", which stands in for an unknown line. The site must have an object. */
void site_format_place(const struct session *session, const struct site *site, struct text *text);

/* Whether the site is in the kernel's idle loop. */
bool site_is_idle(const struct site *site);

/*
 * Returns an id that all sites of one function share. When recordings are added up, the function
 * has the same id in every build.
 */
u64 site_function_id(const struct session *session, const struct site *site);

/* The letter in "[k]" and "[.]". */
char mode_letter(enum cpu_mode mode);

/* A location with its names. Any thread may look one up; the first to need a binary loads it. */
#pragma once

#include "profile/locator.h"
#include "profile/session.h"

struct site {
	struct location location;
	const struct object *object; /* NULL if nothing was mapped there */
	const struct symbol *symbol; /* NULL if unknown, or not asked for */
	u64 symbol_offset;
};

struct site site_of(const struct session *session, struct location location, enum detail detail);

struct source_line site_line(const struct session *session, const struct site *site);

/* Adds "file.c:12", or returns false if the line is not known. */
bool site_format_line(const struct session *session, const struct site *site, bool full_path,
		      struct text *text);

/* Adds "object[address]", which stands in for an unknown line. The site must have an object. */
void site_format_place(const struct session *session, const struct site *site, struct text *text);

/* The letter in "[k]" and "[.]". */
char mode_letter(enum cpu_mode mode);

/*
 * What the user should know beside the answer, such as that the answer is partial. Code decides by
 * a notice's kind and source. Its parts are joined into a sentence only when it is shown.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum notice_kind {
	NOTICE_INFO,	      /* what perch has done, or could do */
	NOTICE_IGNORED,	      /* an option or a setting has no effect */
	NOTICE_FALLBACK,      /* the kernel gave the recorder less than was asked for */
	NOTICE_DAMAGED,	      /* a part of the recording is cut off or cannot be read */
	NOTICE_LOST,	      /* samples were dropped while they were recorded */
	NOTICE_NOT_RECORDED,  /* the recording lacks something that the answer would use */
	NOTICE_NOT_DECODED,   /* the recording has something that perch does not read */
	NOTICE_NO_SYMBOLS,    /* a binary, or the file with its names, is missing */
	NOTICE_NO_DEBUG_INFO, /* lines, inlined functions or types are unavailable */
	NOTICE_NO_CODE,	      /* instructions or source text cannot be shown */
	NOTICE_BROKEN_STACKS,
	NOTICE_EMPTY,	   /* there are no samples, or the filters leave none */
	NOTICE_MATCHING,   /* how the events or binaries of several recordings were matched */
	NOTICE_REGRESSION, /* the reason for the exit status, which even -q shows */
};

struct notice {
	enum notice_kind kind;
	const char *cure;  /* what the user can do about it, or NULL */
	double percent;	   /* the share of samples or stacks affected; 0 if unknown */
	bool names_source; /* the message has the recording's name in it already */

	/*
	 * For a message whose figures vary. Notices of several recordings say the same if they have
	 * the same topic, or without one, the same message.
	 */
	const char *topic;

	/* notices_add() fills these in. */
	const char *source; /* which of several recordings it is about, or NULL */
	const char *message;
};

/* A list that owns the strings of its notices. A zeroed struct is empty. It is not thread-safe. */
struct notices {
	VECTOR(struct notice) all;

	/* If there is a parent, notices go there instead, marked with this source. */
	struct notices *parent;
	const char *source;
};

/* Adds a notice with the formatted message, unless an equal one is there already. */
PRINTF_LIKE(3, 4)
void notices_add(struct notices *notices, struct notice notice, const char *format, ...);

/* Turns a non-fatal error into a notice, and destroys the error. Ignores a NULL error. */
void notices_add_error(struct notices *notices, enum notice_kind kind, struct error *error,
		       const char *consequence);

void notices_add_all(struct notices *notices, const struct notices *more);

/*
 * Fills an empty list with the notices as they are to be shown. Where three recordings or more have
 * notices that say the same, the one with the largest share stands for all, and names their
 * sources.
 */
void notices_condense(struct notices *condensed, const struct notices *notices);

/* Returns the topmost parent, which stores the notices that are added to this list. */
static inline const struct notices *notices_root(const struct notices *notices)
{
	return notices->parent ? notices_root(notices->parent) : notices;
}

void notices_deinit(struct notices *notices);

/*
 * Returns "source: message; cure", which the caller frees. The text may have several lines and may
 * contain unprintable bytes.
 */
char *notice_text(const struct notice *notice);

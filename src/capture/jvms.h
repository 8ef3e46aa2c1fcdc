/*
 * Asks the sampled Java virtual machines for their JIT maps. A JVM can answer only while it lives.
 * So each is asked when a file is finished, and one that began during the recording, and may well
 * end in it, is also asked whenever its age has doubled. A zeroed struct is ready for use.
 */
#pragma once

#include "base/dict.h"
#include "base/notice.h"
#include "capture/jcmd.h"
#include "perfdata/events.h"

/* Its times are those of CLOCK_MONOTONIC. */
struct jvm {
	s32 key;	      /* the pid */
	s64 started;	      /* the date that tells it from a later process with its pid */
	u64 met, next_asking; /* the second is 0 if it is not asked in between */
	u64 deadline;	      /* for the answer */
	s64 answered;	      /* the date of its last answer, or 0 */
	bool has_new_samples; /* since it was last asked */
	bool is_due;
	bool names_own_code;   /* in a jitdump, or in a map that an agent writes */
	bool has_failed;       /* so it is not asked again */
	struct error *trouble; /* why the last asking brought no map, or NULL */
	struct jcmd jcmd;
};

struct jvms {
	DICT(struct jvm) all;
};

/* Takes any record, even one that it has had before. */
void jvms_note(struct jvms *jvms, const struct events *events, const struct record *record);

/* Makes all the JVMs with new samples due. They are given up ten seconds from now. */
void jvms_ask_all(struct jvms *jvms);

/* Starts the askings that are due and collects the answers. Returns whether any is outstanding. */
bool jvms_attend(struct jvms *jvms);

/* Tells of the JVMs whose maps are missing or old, and how to get better ones. */
void jvms_add_notices(const struct jvms *jvms, struct notices *notices);

void jvms_deinit(struct jvms *jvms);

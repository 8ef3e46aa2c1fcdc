/* Small programs whose functions are all sampled, and the advice on them. */
#pragma once

#include <jansson.h>

#include "support/compiled.h"
#include "support/test.h"

#define GCC "gcc -x c"
#define CLANG "clang -x c"
#define GXX "g++ -x c++"
#define CLANGXX "clang++ -fstandalone-debug -x c++"

enum {
	SWEEPS = 10
};

/* Makes "app" of the source, and starts it in a recording of precise samples. */
void start_source(struct recording *recording, const char *compiler, const char *source);

/* Samples each instruction of the functions whose names hold `part`. */
void add_sweeps(struct recording *recording, const char *part, u64 count);

/* Samples the first instruction of a function whose line in objdump's listing has the text. */
void add_samples_at(struct recording *recording, const char *function, const char *text, s32 tid,
		    u64 count);

/* Saves a recording of the functions whose names hold "use". */
void record_uses(const char *compiler, const char *source);

/* The `types` that perch gives for its further arguments. The caller frees them. */
json_t *ask_advice(const char *arguments);

const char *string_at(const json_t *object, const char *key);
u64 count_at(const json_t *object, const char *key);

/* The verdict on a struct, its order and its size, as in "reorder: b a c, 16". */
const char *outcome_for(const char *name);

#define assert_outcome(name, expected) assert_string_equal(outcome_for(name), expected)

/*
 * Demands that a proposal's source, after `prelude`, gives its members and the type the offsets and
 * the size that perch has stated.
 */
void assert_compiles_as_stated(const char *compiler, const char *prelude, const char *name);

/* Appends assertions of that kind in C11 or C++, but for bit-fields. */
void add_assertions(const json_t *advice, const char *type, struct text *source);

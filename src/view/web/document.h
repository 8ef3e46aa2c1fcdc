/* The values in a page's data, and the page around them. Any thread may make values. */
#pragma once

#include "analysis/select/event_set.h"
#include "analysis/select/selection.h"
#include "view/web/written.h"

/* As json_of_string(), but NULL gives NULL, which the format "o*" of json_pack() leaves out. */
json_t *web_string(const char *string);

/* The name as `--short-names` has it, or NULL if that is the whole name. */
json_t *web_short_name(const char *name);

/* Makes a string of the text, and empties the text. */
json_t *web_text(struct text *text);

/* A time on the recording's clock. It is a string, as it may be too large for a script's numbers.
 */
json_t *web_clock_time(u64 time);

/* Returns NULL for NO_ID. */
json_t *web_index(u32 index);

/* Adds to the array that an object has under a key. NULL adds -1, which stands for no index. */
void web_append(json_t *object, const char *key, json_t *value);

/* Adds a sentence on what the page leaves out. page/main.js says which views show each topic. */
PRINTF_LIKE(3, 4) void web_add_limit(json_t *event_set, const char *topic, const char *format, ...);

/* An event set's object, to which the parts in parts.h add themselves. */
json_t *web_event_set(const struct session *session, const struct event_set *event_set);

json_t *web_recording(const struct session *session, const char *name);

/* The data of a page, still without recordings, event sets, functions and notices. */
json_t *web_page(const struct selection_options *selected);

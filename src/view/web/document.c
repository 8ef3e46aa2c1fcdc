#include "view/web/document.h"

#include "view/format/header_text.h"
#include "view/format/selection_text.h"
#include "view/format/short_name.h"
#include "view/web/web.h"

/* The page's HTML, styles and scripts, up to where its data begins. The script `embed` makes it. */
extern const unsigned char web_shell[];

json_t *web_string(const char *string)
{
	return string ? json_of_string(string) : NULL;
}

json_t *web_short_name(const char *name)
{
	AUTO_TEXT struct text shortened = { 0 };

	name_add(name, true, &shortened);
	return string_equals(text_string(&shortened), name) ? NULL : web_text(&shortened);
}

json_t *web_text(struct text *text)
{
	json_t *value = web_string(text_string(text));

	text->count = 0;
	return value;
}

json_t *web_clock_time(u64 time)
{
	return json_sprintf("%" PRIu64, time);
}

json_t *web_index(u32 index)
{
	return index == NO_ID ? NULL : json_integer(index);
}

void web_append(json_t *object, const char *key, json_t *value)
{
	json_array_append_new(json_object_get(object, key), value ? value : json_integer(-1));
}

void web_add_limit(json_t *event_set, const char *topic, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *sentence = string_vformat(format, arguments);
	va_end(arguments);
	web_append(event_set, "limits",
		   json_pack("{ss so}", "topic", topic, "text", web_string(sentence)));
}

json_t *web_event_set(const struct session *session, const struct event_set *event_set)
{
	json_t *data = json_pack("{so si sb sb s[] s[] s[]}", "title", web_string(event_set->title),
				 "lead", (int)event_set->lead, "isTime",
				 event_set_counts_nanoseconds(event_set, session_header(session)),
				 "isWall", event_set->is_wall, "series", "limits", "sides");

	vector_each (series, &event_set->series) {
		size_t base = event_set_base_of(event_set, series - event_set->series.items);

		web_append(data, "series",
			   json_pack("{so sb si}", "name", web_string(series->name), "isPart",
				     series->is_part, "base", (int)base));
	}
	return data;
}

json_t *web_recording(const struct session *session, const char *name)
{
	AUTO_TEXT struct text header = { 0 };

	header_print(session_header(session), false, &header);
	return json_pack("{so so}", "name", json_of_path(name), "header", web_text(&header));
}

json_t *web_page(const struct selection_options *selected)
{
	AUTO_TEXT struct text options = { 0 };

	selection_format_transforms(selected, 0, &options);
	selection_format_filters(selected, 0, &options);
	return json_pack("{s[] s[] so sb}", "recordings", "eventSets", "options",
			 web_text(&options), "countsBranches",
			 selected->branches == BRANCHES_AS_SAMPLES);
}

void web_print_page(json_t *page, struct output *output)
{
	text_add(&output->text, (const char *)web_shell);
	web_output(page, output);
	text_add(&output->text, "</script>\n");
}

#include "view/text/catalog_text.h"

#include "view/format/json.h"

enum {
	NAME_WIDTH = 50,
	DESCRIPTION_INDENT = 7,
	LINE_WIDTH = 80
};

static const struct kind_text {
	const char *topic, *type;
	bool is_terse; /* each entry is one line, which ends in the type */
} kinds[ENTRY_KIND_COUNT] = {
	[ENTRY_HARDWARE] = { "hardware", "Hardware event" },
	[ENTRY_CACHE] = { "cache", "Hardware cache event" },
	[ENTRY_SOFTWARE] = { "software", "Software event" },
	[ENTRY_TOOL] = { "tool", "Tool event" },
	[ENTRY_VENDOR] = { "vendor", "Vendor event" },
	[ENTRY_SYSFS] = { "pmu", "Kernel PMU event", true },
	[ENTRY_SYNTAX] = { "raw events and breakpoints", "Raw event descriptor" },
	[ENTRY_TRACEPOINT] = { "tracepoint", "Tracepoint event", true },
	[ENTRY_METRIC_GROUP] = { "metric groups", "Metric group" },
	[ENTRY_METRIC] = { "metrics", "Metric" },
};

static void print_filled(const char *sentence, struct text *text)
{
	AUTO_ARENA struct arena arena = { 0 };
	size_t line_start = text->count;

	text_repeat(text, ' ', DESCRIPTION_INDENT);
	text_char(text, '[');
	for (const char **words = arena_split(&arena, sentence, " \t\n"), **word = words; *word;
	     word++) {
		if (word > words && text->count - line_start + strlen(*word) + 2 > LINE_WIDTH) {
			text_char(text, '\n');
			line_start = text->count;
			text_repeat(text, ' ', DESCRIPTION_INDENT);
		}
		text_add(text, word > words ? " " : "");
		text_printable(text, *word);
	}
	text_add(text, "]\n");
}

static void print_description(const struct catalog_entry *entry, struct text *text)
{
	AUTO_TEXT struct text sentence = { 0 };

	text_add(&sentence, entry->description ? entry->description : "");
	if (entry->pmu && sentence.count)
		text_add(&sentence, *vector_last(&sentence) == '.' ? " " : ". ");
	if (entry->pmu)
		text_format(&sentence, "Unit: %s", entry->pmu);
	print_filled(text_string(&sentence), text);
}

static void print_entry(const struct catalog_entry *entry, const struct catalog_style *style,
			struct text *text)
{
	const struct kind_text *kind = &kinds[entry->kind];

	text_add(text, "  ");

	size_t start = text->count;
	text_printable(text, entry->name);
	if (kind->is_terse) {
		text_pad(text, start, NAME_WIDTH);
		text_format(text, " [%s]", kind->type);
	}
	text_char(text, '\n');
	if (style->descriptions && !kind->is_terse)
		print_description(entry, text);
	if (style->encodings && entry->encoding) {
		text_repeat(text, ' ', DESCRIPTION_INDENT + 1);
		text_printable(text, entry->encoding);
		text_char(text, '\n');
	}
}

static void put_string(json_t *object, const char *name, const char *value)
{
	if (value)
		json_put(object, name, json_of_string(value));
}

static json_t *json_of_entry(const struct catalog_entry *entry)
{
	json_t *object = json_object();

	if (entry->kind == ENTRY_METRIC_GROUP) {
		put_string(object, "MetricGroup", entry->name);
	} else if (entry->kind == ENTRY_METRIC) {
		put_string(object, "MetricName", entry->name);
		put_string(object, "MetricExpr", entry->encoding);
	} else {
		put_string(object, "Unit", entry->pmu);
		put_string(object, "Topic", kinds[entry->kind].topic);
		put_string(object, "EventName", entry->name);
		put_string(object, "EventType", kinds[entry->kind].type);
		put_string(object, "Encoding", entry->encoding);
	}
	put_string(object, "BriefDescription", entry->description);
	return object;
}

static void print_json(const struct catalog *catalog, struct text *text)
{
	size_t count = 0;

	json_init();
	text_char(text, '[');
	vector_each (entry, &catalog->entries) {
		if (entry->kind == ENTRY_SYNTAX)
			continue;
		json_start_item(count++, text);
		json_write(json_of_entry(entry), text);
	}
	text_add(text, "\n]\n");
}

/* On a hybrid CPU, neighbouring entries differ only in their PMU. */
static bool repeats_name(const struct catalog *catalog, const struct catalog_entry *entry)
{
	return entry > catalog->entries.items && string_equals(entry[-1].name, entry->name);
}

static void print_names(const struct catalog *catalog, struct text *text)
{
	const char *separator = "";

	vector_each (entry, &catalog->entries) {
		if (entry->kind == ENTRY_SYNTAX || repeats_name(catalog, entry))
			continue;
		text_add(text, separator);
		text_printable(text, entry->name);
		separator = " ";
	}
	text_char(text, '\n');
}

static void print_sections(const struct catalog *catalog, const struct catalog_style *style,
			   struct text *text)
{
	vector_each (entry, &catalog->entries) {
		if (entry == catalog->entries.items || entry[-1].kind != entry->kind)
			text_format(text, "\n%s:\n", kinds[entry->kind].topic);
		if (style->descriptions || style->encodings || !repeats_name(catalog, entry))
			print_entry(entry, style, text);
	}
}

void catalog_print(const struct catalog *catalog, const struct catalog_style *style,
		   struct text *text)
{
	if (style->as_json)
		print_json(catalog, text);
	else if (style->only_names)
		print_names(catalog, text);
	else
		print_sections(catalog, style, text);
}

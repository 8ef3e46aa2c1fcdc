/* The text of code addresses, which is most of a listing. */
#include "view/text/script/line.h"

enum {
	ADDRESS_WIDTH = 16,
	MOST_CACHED_TEXT = 12 << 20
};

#define SITE_FIELDS                                                                                \
	(BIT(FIELD_SYM) | BIT(FIELD_SYMOFF) | BIT(FIELD_DSO) | BIT(FIELD_DSOFF) |                  \
	 BIT(FIELD_SRCLINE))

static const char *object_name(const struct line *line, const struct site *site)
{
	const struct session *session = line->plan->session;

	if (!site->object)
		return "[unknown]";
	if (site->object->kind == OBJECT_KERNEL && line->plan->options->show_kernel_path) {
		const char *source = image_source(session_image(session, site->location.object));

		return source ? source : site->object->long_name;
	}
	/* perf knows a module by its path only if the header lists it. */
	return site->object->kind == OBJECT_MODULE && !site->object->is_listed
		       ? site->object->name
		       : site->object->long_name;
}

void line_describe_object(const struct line *line, const struct site *site, struct text *text)
{
	if (line_has(line, FIELD_DSO) || line_has(line, FIELD_DSOFF)) {
		text_add(text, " (");
		text_printable(text, object_name(line, site));
		if (line_has(line, FIELD_DSOFF) && site->object &&
		    !object_is_in_kernel(site->object)) {
			text_add(text, "+0x");
			text_hex(text, site->location.offset, 0);
		}
		text_char(text, ')');
	}
}

void line_describe_site(const struct line *line, const struct site *site, struct text *text)
{
	if (line_has(line, FIELD_SYM)) {
		text_char(text, ' ');
		text_add(text, site->symbol ? symbol_name(site->symbol) : "[unknown]");
		if (site->symbol && line_has(line, FIELD_SYMOFF)) {
			text_add(text, "+0x");
			text_hex(text, site->symbol_offset, 0);
		}
	}
	line_describe_object(line, site, text);
}

static void describe_frame(const struct line *line, u64 address, const struct site *site,
			   struct text *text)
{
	text_hex(text, address, ADDRESS_WIDTH);
	line_describe_site(line, site, text);
	if (!line_has(line, FIELD_SRCLINE) || !site->object)
		return;
	text_add(text, "\n  ");
	if (!site_format_line(line->plan->session, site, line->plan->options->full_source_path,
			      text))
		site_format_place(line->plan->session, site, text);
}

static void fill_slot(struct line *line, struct cached_frame *slot, struct cached_frame wanted,
		      enum cpu_mode mode)
{
	if (line->cached_size > MOST_CACHED_TEXT) {
		memset(line->cache, 0, sizeof(line->cache));
		arena_deinit(&line->cached_texts);
		line->cached_size = 0;
	}
	wanted.site =
		site_of(line->plan->session, locator_locate(&line->locator, mode, wanted.address),
			line->plan->detail);
	line->scratch.count = 0;
	describe_frame(line, wanted.address, &wanted.site, &line->scratch);
	wanted.text = arena_copy(&line->cached_texts, line->scratch.items, line->scratch.count);
	wanted.length = line->scratch.count;
	line->cached_size += wanted.length;
	*slot = wanted;
}

const struct cached_frame *line_look_up(struct line *line, enum cpu_mode mode, u64 address)
{
	u32 space = locator_space(&line->locator, mode),
	    variant = (line->fields & SITE_FIELDS) + 1 + mode;
	struct cached_frame *slot =
		&line->cache[hash_mix(address, (u64)variant << 32 | space) % FRAME_CACHE_SIZE];

	if (slot->address != address || slot->space != space || slot->variant != variant)
		fill_slot(line, slot, (struct cached_frame){ address, space, variant }, mode);
	return slot;
}

static void print_frame(struct line *line, char before, enum cpu_mode mode, u64 address)
{
	const struct cached_frame *frame = line_look_up(line, mode, address);

	text_char(line->text, before);
	text_bytes(line->text, frame->text, frame->length);
}

void line_print_code(struct line *line)
{
	const struct script_plan *plan = line->plan;
	const struct sample *sample = &line->sample;

	if (!plan->shows_stacks ||
	    !(session_events(plan->session)->all.items[sample->event].attr.sample_type &
	      SAMPLE_CALLCHAIN)) {
		print_frame(line, ' ', sample_mode(sample), sample->ip);
		return;
	}

	size_t count = stack_of(sample, line->frames, MIN(plan->options->most_frames, MOST_FRAMES));
	text_char(line->text, '\n');
	for (size_t i = 0; i < count; i++) {
		print_frame(line, '\t', line->frames[i].mode, line->frames[i].address);
		text_char(line->text, '\n');
	}
}

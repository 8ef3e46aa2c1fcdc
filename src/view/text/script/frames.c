/* The text of code addresses, which is most of a listing. */
#include "view/format/short_name.h"
#include "view/text/script/line.h"

enum {
	ADDRESS_WIDTH = 16
};

#define SITE_FIELDS                                                                                \
	(BIT(FIELD_SYM) | BIT(FIELD_SYMOFF) | BIT(FIELD_DSO) | BIT(FIELD_DSOFF) |                  \
	 BIT(FIELD_SRCLINE))

static bool is_inlined(const struct site *site)
{
	return site->symbol && site->symbol->is_inlined;
}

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
	if ((line_has(line, FIELD_DSO) || line_has(line, FIELD_DSOFF)) && !is_inlined(site)) {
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
		name_add(site->symbol ? symbol_name(site->symbol) : "[unknown]",
			 line->plan->options->short_names, text);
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
	if (line_has(line, FIELD_SRCLINE) && site->object) {
		text_add(text, "\n  ");
		if (!site_format_line(line->plan->session, site,
				      line->plan->options->full_source_path, text))
			site_format_place(line->plan->session, site, text);
	}
	text_add(text, is_inlined(site) ? " (inlined)" : "");
}

/* What the text of a frame shows, for its name in the cache. */
enum {
	VARIANT_IS_RETURN = MISC_CPU_MODE + 1, /* set only with inlined functions */
	VARIANT_IN_STACK = 2 * VARIANT_IS_RETURN,
	VARIANT_DETAIL = 2 * VARIANT_IN_STACK
};

/* The part that all frames of a sample share. */
static inline u32 variant_of(const struct line *line, bool in_stack)
{
	return (line->fields & SITE_FIELDS) + VARIANT_DETAIL * line->plan->stream->detail +
	       VARIANT_IN_STACK * in_stack;
}

static inline void begin_lookup(const struct line *line, const struct stack_frame *frame,
				u32 variant, struct frame_lookup *lookup)
{
	bool marks_return = frame->is_return & line->plan->session->options.shows_inlined;
	struct frame_name name = { frame->address, locator_space(&line->at->locator, frame->mode),
				   variant + frame->mode + VARIANT_IS_RETURN * marks_return };

	lookup->name = name;
	lookup->slot = frame_cache_slot(line->plan->frame_cache, name);
	prefetch_line(lookup->slot);
}

/*
 * In a stack, the text consists of whole lines, with one for each inlined function too. The result
 * is in the scratch.
 */
static const struct cached_frame *put_into_words(struct line *line, struct frame_name name)
{
	const struct session *session = line->plan->session;
	bool in_stack = name.variant & VARIANT_IN_STACK;
	bool with_inlined = in_stack && session->options.shows_inlined;
	struct location location = location_in(&session->machine, name.space,
					       name.variant & MISC_CPU_MODE, name.address);

	location.is_return = name.variant & VARIANT_IS_RETURN;

	const struct site whole = site_of(session, location, line->plan->stream->detail);
	line->scratch.count = line->inlined.count = 0;
	vector_extend(&line->scratch, sizeof(struct cached_frame));
	if (with_inlined)
		site_list_frames(session, &whole, &line->inlined);
	if (!line->inlined.count)
		vector_push(&line->inlined, whole);
	vector_each (site, &line->inlined) {
		text_char(&line->scratch, in_stack ? '\t' : ' ');
		describe_frame(line, name.address, site, &line->scratch);
		text_repeat(&line->scratch, '\n', in_stack);
	}

	struct cached_frame *made = (struct cached_frame *)line->scratch.items;
	*made = (struct cached_frame){ name, whole.symbol, whole.location.object,
				       line->scratch.count - sizeof(*made) };
	frame_cache_add(line->plan->frame_cache, line->worker, made);
	return made;
}

static inline const struct cached_frame *look_up(struct line *line,
						 const struct frame_lookup *lookup)
{
	return frame_slot_find(lookup->slot, lookup->name) ?: put_into_words(line, lookup->name);
}

static inline const struct cached_frame *print_frame(struct line *line,
						     const struct frame_lookup *lookup)
{
	const struct cached_frame *found = look_up(line, lookup);

	text_bytes(line->text, found->text, found->length);
	return found;
}

static void print_innermost_frame(struct line *line)
{
	const struct cached_frame *found = print_frame(line, &line->lookups[0]);
	const struct sample *sample = &line->at->sample;

	if (found->key.address == sample->ip &&
	    (found->key.variant & MISC_CPU_MODE) == sample_mode(sample))
		sample_cursor_tell_site(line->at, found->object, found->symbol);
}

/* A pass of its own, so that listings without --stop-bt do not pay for it. */
static size_t cut_stack(struct line *line)
{
	const struct interner *names = &line->plan->options->last_frames.names;

	for (size_t i = 0; interner_count(names) && i < line->stack.count; i++) {
		begin_lookup(line, &line->stack.frames[i], variant_of(line, true), line->lookups);

		const struct symbol *symbol = look_up(line, line->lookups)->symbol;
		const char *name = symbol ? symbol_name(symbol) : NULL;
		if (name && interner_find(names, name, strlen(name)) != NO_ID)
			return i + 1;
	}
	return line->stack.count;
}

static bool is_same_frame(const struct stack_frame *a, const struct stack_frame *b)
{
	return !((a->address ^ b->address) | (a->mode ^ b->mode) | (a->is_return ^ b->is_return));
}

/* How many outer frames have the same text as in the stack before, which was printed last. */
static size_t count_shared_frames(const struct line *line, const struct last_stack *before)
{
	const struct printed_stack *printed = &line->printed;
	const size_t most = line->depth ? MIN(line->depth - 1, printed->count) : 0;
	/* The frames that were copied are the outermost shown, unless --stop-bt has cut a stack. */
	bool are_whole = line->depth == line->stack.count && printed->count == before->count;
	size_t shared = are_whole ? line->stack.copied : 0;

	if (printed->fields != line->fields || printed->space != line->at->locator.thread.space ||
	    printed->kernel_space != line->at->locator.kernel_space)
		return 0;
	while (shared < most && is_same_frame(&before->frames[printed->count - 1 - shared],
					      &line->stack.frames[line->depth - 1 - shared]))
		shared++;
	return shared;
}

/* Each frame can miss the cache twice, so the misses of all of them are made to overlap. */
static void prepare_stack(struct line *line)
{
	const struct last_stack before = line->stack;
	struct stack_frame *frames = line->buffers[before.frames == line->buffers[0]];

	sample_cursor_stack(line->at, frames, MIN(line->plan->options->most_frames, MOST_FRAMES),
			    &line->stack);
	line->depth = cut_stack(line);
	line->shared = count_shared_frames(line, &before);

	const size_t count = line->depth - line->shared;
	const u32 variant = variant_of(line, true);
	for (size_t i = 0; i < count; i++)
		begin_lookup(line, &frames[i], variant, &line->lookups[i]);
	for (size_t i = 0; i < count; i++)
		frame_slot_prefetch(line->lookups[i].slot);
}

static void print_stack(struct line *line)
{
	struct printed_stack *printed = &line->printed;
	struct text *text = line->text;
	const size_t count = line->depth, shared = line->shared;

	text_char(text, '\n');
	for (size_t i = 0; i < count - shared; i++) {
		printed->frames[count - 1 - i] = (struct printed_frame){ { text->count }, shared };
		if (i)
			print_frame(line, &line->lookups[i]);
		else
			print_innermost_frame(line);
	}
	for (size_t i = shared; i < count; i++)
		printed->frames[i].text.end = text->count;
	for (size_t left = shared; left; left = printed->frames[left - 1].beyond_passage)
		rope_repeat(line->rope, printed->frames[left - 1].text);
	printed->fields = line->fields;
	printed->space = line->at->locator.thread.space;
	printed->kernel_space = line->at->locator.kernel_space;
	printed->count = count;
}

static bool has_stack(const struct line *line)
{
	const struct events *events = session_events(line->plan->session);

	return line->plan->shows_stacks &&
	       event_sample_type(&events->all.items[line->at->sample.event]) & SAMPLE_CALLCHAIN;
}

void line_prepare_code(struct line *line)
{
	const struct sample *sample = &line->at->sample;

	if (!line_has(line, FIELD_IP))
		return;
	if (has_stack(line))
		prepare_stack(line);
	else
		begin_lookup(line, &(struct stack_frame){ sample->ip, sample_mode(sample) },
			     variant_of(line, false), line->lookups);
}

void line_print_code(struct line *line)
{
	if (has_stack(line))
		print_stack(line);
	else
		print_innermost_frame(line);
}

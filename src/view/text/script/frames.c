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

static inline struct frame_name name_of(const struct line *line, struct stack_frame frame,
					bool in_stack)
{
	bool with_inlined = in_stack && line->plan->session->options.shows_inlined;

	return (struct frame_name){ frame.address, locator_space(&line->at->locator, frame.mode),
				    (line->fields & SITE_FIELDS) + frame.mode +
					    64 * line->plan->stream->detail +
					    (with_inlined ? 16 << frame.is_return : 0) };
}

static inline frame_slot *slot_of(const struct line *line, struct stack_frame frame, bool in_stack)
{
	return frame_cache_slot(line->plan->frame_cache, name_of(line, frame, in_stack));
}

/* In a stack, the text has a line for each inlined function too. The result is in the scratch. */
static const struct cached_frame *put_into_words(struct line *line, struct stack_frame frame,
						 bool in_stack)
{
	const struct session *session = line->plan->session;
	bool with_inlined = in_stack && session->options.shows_inlined;
	struct location location = locator_locate(&line->at->locator, frame.mode, frame.address);

	location.is_return = with_inlined && frame.is_return;

	const struct site whole = site_of(session, location, line->plan->stream->detail);
	line->scratch.count = line->inlined.count = 0;
	vector_extend(&line->scratch, sizeof(struct cached_frame));
	if (with_inlined)
		site_list_frames(session, &whole, &line->inlined);
	if (!line->inlined.count)
		vector_push(&line->inlined, whole);
	vector_each (site, &line->inlined) {
		text_add(&line->scratch, site == line->inlined.items ? "" : "\n\t");
		describe_frame(line, frame.address, site, &line->scratch);
	}

	struct cached_frame *made = (struct cached_frame *)line->scratch.items;
	*made = (struct cached_frame){ name_of(line, frame, in_stack), whole.symbol,
				       whole.location.object, line->scratch.count - sizeof(*made) };
	frame_cache_add(line->plan->frame_cache, line->worker, made);
	return made;
}

static inline const struct cached_frame *look_up(struct line *line, struct stack_frame frame,
						 frame_slot *slot, bool in_stack)
{
	return frame_slot_find(slot, name_of(line, frame, in_stack))
		       ?: put_into_words(line, frame, in_stack);
}

static inline void print_frame(struct line *line, struct stack_frame frame, frame_slot *slot,
			       bool in_stack)
{
	const struct cached_frame *found = look_up(line, frame, slot, in_stack);
	const struct sample *sample = &line->at->sample;

	if (frame.address == sample->ip && frame.mode == sample_mode(sample))
		sample_cursor_tell_site(line->at, found->object, found->symbol);
	text_char(line->text, in_stack ? '\t' : ' ');
	text_bytes(line->text, found->text, found->length);
}

/* A pass of its own, so that listings without --stop-bt do not pay for it. */
static size_t cut_stack(struct line *line, size_t count)
{
	const struct interner *names = &line->plan->options->last_frames.names;

	for (size_t i = 0; interner_count(names) && i < count; i++) {
		struct stack_frame frame = line->frames[i];
		const struct symbol *symbol =
			look_up(line, frame, slot_of(line, frame, true), true)->symbol;
		const char *name = symbol ? symbol_name(symbol) : NULL;

		if (name && interner_find(names, name, strlen(name)) != NO_ID)
			return i + 1;
	}
	return count;
}

static bool is_same_frame(const struct stack_frame *a, const struct stack_frame *b)
{
	return !((a->address ^ b->address) | (a->mode ^ b->mode) | (a->is_return ^ b->is_return));
}

/* How many outer frames have the same text as in the stack that was printed last. */
static size_t count_shared_frames(const struct line *line, size_t count)
{
	const struct printed_stack *last = &line->printed;
	size_t shared = 0, most = count ? MIN(count - 1, last->count) : 0;

	if (last->fields != line->fields || last->space != line->at->locator.thread.space ||
	    last->kernel_space != line->at->locator.kernel_space)
		return 0;
	while (shared < most &&
	       is_same_frame(&last->frames[shared].frame, &line->frames[count - 1 - shared]))
		shared++;
	return shared;
}

/* Each frame can miss the cache twice, so the misses of all of them are made to overlap. */
static void prepare_stack(struct line *line)
{
	size_t most = MIN(line->plan->options->most_frames, MOST_FRAMES);

	line->depth = cut_stack(line, sample_cursor_stack(line->at, line->frames, most));
	line->shared = count_shared_frames(line, line->depth);
	for (size_t i = 0; i < line->depth - line->shared; i++) {
		line->slots[i] = slot_of(line, line->frames[i], true);
		__builtin_prefetch(line->slots[i]);
	}
	for (size_t i = 0; i < line->depth - line->shared; i++)
		frame_slot_prefetch(line->slots[i]);
}

static void print_stack(struct line *line)
{
	struct printed_stack *printed = &line->printed;
	struct text *text = line->text;
	const size_t count = line->depth, shared = line->shared;

	text_char(text, '\n');
	for (size_t i = 0; i < count - shared; i++) {
		printed->frames[count - 1 - i] =
			(struct printed_frame){ line->frames[i], { text->count }, shared };
		print_frame(line, line->frames[i], line->slots[i], true);
		text_char(text, '\n');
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

static struct stack_frame sampled_frame(const struct line *line)
{
	return (struct stack_frame){ line->at->sample.ip, sample_mode(&line->at->sample) };
}

void line_prepare_code(struct line *line)
{
	if (!line_has(line, FIELD_IP))
		return;
	__builtin_prefetch(slot_of(line, sampled_frame(line), has_stack(line)));
	if (has_stack(line))
		prepare_stack(line);
}

void line_print_code(struct line *line)
{
	if (has_stack(line))
		print_stack(line);
	else
		print_frame(line, sampled_frame(line), slot_of(line, sampled_frame(line), false),
			    false);
}

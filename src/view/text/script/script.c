#include "view/text/dump/dump.h"
#include "view/text/script/line.h"

/* Slices of this many records give text that fits in a core's own cache. */
enum {
	RECORDS_PER_SLICE = 2048,
	STACKS_PER_SLICE = 128
};

struct script {
	struct script_plan plan;
	struct output *output;
	struct error *error;
	struct line *lines; /* one for each worker */
	struct slice part;  /* of the stream's portion, which the workers are printing */
	size_t slice_size;
};

static void print_line(struct line *line)
{
	line->fields = line->plan->fields.items[line->at->sample.event];
	if (line->at->record_type == RECORD_SAMPLE) {
		line_prepare_code(line);
		line_print_heading(line);
		line_print_sample(line);
		if (line->fields)
			text_char(line->text, '\n');
		return;
	}
	line_print_heading(line);
	text_format(line->text, "PERF_RECORD_%s", record_type_name(line->at->record_type));
	side_band_format(&line->at->side_band, line->text);
	text_char(line->text, '\n');
}

static void dump_and_print(struct line *line, unsigned worker, struct slice slice)
{
	for (size_t index = slice.start; index < slice.end; index++) {
		dump_record(line->plan->stream, index, line->text);
		line->at = sample_stream_seek(line->plan->stream, worker,
					      (struct slice){ index, index + 1 });
		while (sample_cursor_next(line->at)) {
			dump_sample_site(line->at, line->text);
			print_line(line);
		}
	}
}

static void print_slice(void *data, size_t item, unsigned worker, struct rope *rope)
{
	struct script *script = data;
	size_t start = script->part.start + item * script->slice_size;
	struct slice slice = { start, MIN(start + script->slice_size, script->part.end) };
	struct line *line = &script->lines[worker];

	line->plan = &script->plan;
	line->worker = worker;
	line->rope = rope;
	line->text = &rope->text;
	line->printed.count = line->printed_thread.size = line->printed_event.size = 0;
	line->stack = (struct last_stack){ 0 };
	if (line->plan->options->dumps_records) {
		dump_and_print(line, worker, slice);
		return;
	}
	line->at = sample_stream_seek(script->plan.stream, worker, slice);
	while (sample_cursor_next(line->at))
		print_line(line);
}

/* A pipe may bring more events at any time. */
static struct error *describe_new_events(struct script_plan *plan)
{
	const struct events *events = session_events(plan->session);
	const u64 of_symbols = BIT(FIELD_SYM) | BIT(FIELD_SRCLINE) | BIT(FIELD_SRCCODE) |
			       BIT(FIELD_BRSTACKSYM) | EXECUTED_FIELDS,
		  of_objects = BIT(FIELD_DSO) | BIT(FIELD_DSOFF);

	while (plan->fields.count < events->all.count) {
		const struct event *event = &events->all.items[plan->fields.count];
		u64 *fields = vector_extend(&plan->fields, 1);

		TRY(fields_for_event(plan, event, fields));
		if (event_is_dummy(event))
			continue;
		plan->event_width = MAX(plan->event_width, (int)strlen(event->name));
		sample_stream_require(plan->stream, *fields & of_symbols   ? DETAIL_SYMBOL
						    : *fields & of_objects ? DETAIL_OBJECT
									   : DETAIL_NONE);
	}
	return NULL;
}

static u64 all_fields(const struct script_plan *plan)
{
	u64 all = 0;

	vector_each (fields, &plan->fields)
		all |= *fields;
	return all;
}

static bool depends_on_earlier_lines(const struct script_plan *plan)
{
	return plan->options->relative_time || plan->options->delta_time ||
	       all_fields(plan) & BIT(FIELD_SRCCODE);
}

static bool print_portion(void *data, size_t length)
{
	struct script *script = data;

	script->error = describe_new_events(&script->plan);

	size_t at_once = depends_on_earlier_lines(&script->plan) ? script->slice_size : length;
	for (size_t done = 0; done < length && !script->error; done += at_once) {
		size_t count = MIN(at_once, length - done);

		frame_cache_make_room(script->plan.frame_cache);
		script->part = (struct slice){ done, done + count };
		output_in_parallel(script->output, script->plan.session->pool,
				   slice_count(count, script->slice_size), print_slice, script);
	}
	return !script->error && !script->output->failure;
}

static struct error *print_counter_legend(struct script *script)
{
	struct script_plan *plan = &script->plan;

	if (!(all_fields(plan) & BIT(FIELD_BRCNTR)))
		return NULL;
	branch_counters_init(&plan->counters, session_header(plan->session),
			     plan->session->notices);
	if (!plan->counters.columns.count)
		return error_create(
			"the field 'brcntr' needs branch counters, and the recording has "
			"none to show; record with -j any,counter");
	branch_counters_format_legend(&plan->counters, "# ", &script->output->text);
	return NULL;
}

static struct error *print_all(struct script *script)
{
	struct script_plan *plan = &script->plan;

	if (interner_count(&plan->options->last_frames.names))
		sample_stream_require(plan->stream, DETAIL_SYMBOL);
	TRY(describe_new_events(plan));
	TRY(print_counter_legend(script));
	if (plan->options->dumps_records)
		dump_begin(plan->stream, script->output);
	TRY(sample_stream_run(plan->stream, print_portion, script));
	return script->error;
}

static void finish_line(struct line *line, struct notices *notices)
{
	if (line->runs.failure)
		notices_add(notices, (struct notice){ NOTICE_NO_CODE },
			    "some instructions are left out: %s", line->runs.failure->message);
	decoded_runs_deinit(&line->runs);
	text_deinit(&line->scratch);
	vector_deinit(&line->inlined);
}

struct error *script_print(struct sample_stream *stream, struct source_files *sources,
			   const struct script_options *options, struct output *output)
{
	const struct session *session = stream->session;
	u64 sample_types = events_sample_types(session_events(session));
	bool shows_stacks = !options->hide_stacks && sample_types & SAMPLE_CALLCHAIN;
	bool has_long_lines = shows_stacks || sample_types & SAMPLE_BRANCH_STACK;
	AUTO_FREE struct line *lines = NEW_ARRAY(struct line, pool_workers(session->pool));
	struct script script = {
		.plan = { session, stream, options, .shows_stacks = shows_stacks,
			  .sources = sources,
			  .frame_cache = frame_cache_create(pool_workers(session->pool)) },
		.output = output,
		.lines = lines,
		.slice_size = options->dumps_records ? DUMPED_PER_SLICE
			      : has_long_lines	     ? STACKS_PER_SLICE
						     : RECORDS_PER_SLICE,
	};
	struct error *error = print_all(&script);

	for (unsigned i = 0; i < pool_workers(session->pool); i++)
		finish_line(&lines[i], session->notices);
	frame_cache_destroy(script.plan.frame_cache);
	dict_deinit(&script.plan.last_sources);
	branch_counters_deinit(&script.plan.counters);
	vector_deinit(&script.plan.fields);
	return error;
}

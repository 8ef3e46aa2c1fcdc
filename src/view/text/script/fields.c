/* The table of fields, and how each is printed. */
#include "analysis/query/keys/key.h"
#include "perfdata/data_source.h"
#include "view/format/header_text.h"
#include "view/text/script/line.h"

enum {
	COMM_WIDTH = 16,
	ID_WIDTH = 7,
	NUMBER_WIDTH = 16
};

#define THREAD_FIELDS (BIT(FIELD_COMM) | BIT(FIELD_PID) | BIT(FIELD_TID))
#define EVENT_FIELDS (BIT(FIELD_PERIOD) | BIT(FIELD_EVENT))

static const struct header *header_of(const struct line *line)
{
	return session_header(line->plan->session);
}

static const struct event *event_of(const struct line *line)
{
	return &header_of(line)->events.all.items[line->at->sample.event];
}

static void print_comm(struct line *line)
{
	const char *name = line->at->locator.thread.name;
	bool above_stack = line->plan->shows_stacks && line_has(line, FIELD_IP) &&
			   event_sample_type(event_of(line)) & SAMPLE_CALLCHAIN;

	if (!name) {
		line->scratch.count = 0;
		text_format(&line->scratch, ":%d", line->at->sample.origin.tid);
		name = text_string(&line->scratch);
	}
	if (line->plan->options->narrow)
		text_format(line->text, "%8.8s", name);
	else
		text_right(line->text, name, above_stack ? 0 : COMM_WIDTH);
	text_char(line->text, ' ');
}

static void print_pid(struct line *line)
{
	text_signed(line->text, line->at->sample.origin.pid, ID_WIDTH);
	text_char(line->text, line_has(line, FIELD_TID) ? '/' : ' ');
}

static void print_tid(struct line *line)
{
	size_t start = line->text->count;

	text_signed(line->text, line->at->sample.origin.tid,
		    line_has(line, FIELD_PID) ? 0 : ID_WIDTH);
	text_pad(line->text, start, ID_WIDTH);
	text_char(line->text, ' ');
}

static void print_cpu(struct line *line)
{
	text_format(line->text, line->plan->options->narrow ? "%3d " : "[%03d] ",
		    line->at->sample.origin.cpu);
}

static void print_misc(struct line *line)
{
	static const char *const modes[MISC_CPU_MODE + 1] = { "", "K", "U", "H", "G", "g", "", "" };
	u32 type = line->at->record_type;
	u16 misc = line->at->sample.misc;
	size_t start = line->text->count;

	text_add(line->text, modes[misc & MISC_CPU_MODE]);
	if ((type == RECORD_MMAP || type == RECORD_MMAP2) && misc & MISC_MMAP_DATA)
		text_char(line->text, 'M');
	if (type == RECORD_COMM && misc & MISC_COMM_EXEC)
		text_char(line->text, 'E');
	if ((type == RECORD_SWITCH || type == RECORD_SWITCH_CPU_WIDE) && misc & MISC_SWITCH_OUT)
		text_add(line->text, misc & MISC_SWITCH_PREEMPT ? "Sp" : "S");
	text_pad(line->text, start, 6);
}

static void print_time_of_day(struct line *line)
{
	header_print_time_of_day(header_of(line), line->at->sample.origin.time,
				 line->plan->options->nanoseconds, line->text);
	text_char(line->text, ' ');
}

static void print_time(struct line *line)
{
	struct script_plan *plan = line->plan;
	u64 time = line->at->sample.origin.time;

	if (plan->options->relative_time || plan->options->delta_time) {
		u64 origin = plan->time_origin ? plan->time_origin : time;

		plan->time_origin = plan->options->delta_time ? time : origin;
		time -= MIN(time, origin);
	}
	text_seconds(line->text, time, 5, plan->options->nanoseconds);
	text_add(line->text, ": ");
}

static void print_period(struct line *line)
{
	text_unsigned(line->text, line->at->sample.period, 10);
	text_char(line->text, ' ');
}

static void print_event(struct line *line)
{
	text_right(line->text, event_of(line)->name, line->plan->event_width);
	text_add(line->text, ": ");
}

static void print_trace(struct line *line)
{
	tracing_format(header_of(line)->tracing, &event_of(line)->attr, line->at->sample.extras.raw,
		       false, line->text);
}

static bool is_page_fault(const struct attr *attr)
{
	return attr->type == TYPE_SOFTWARE &&
	       (attr->config == SOFTWARE_PAGE_FAULTS || attr->config == SOFTWARE_MINOR_FAULTS ||
		attr->config == SOFTWARE_MAJOR_FAULTS);
}

static void print_address(struct line *line)
{
	text_hex(line->text, sample_cursor_data(line->at).address, NUMBER_WIDTH);
	if (!is_page_fault(&event_of(line)->attr))
		return;

	/* The kernel faults on user memory too, when it copies. */
	struct location location =
		locator_locate(&line->at->locator, MODE_USER, line->at->sample.address);
	if (location.object == NO_ID)
		location =
			locator_locate(&line->at->locator, MODE_KERNEL, line->at->sample.address);

	struct site site = site_of(line->plan->session, location, line->plan->stream->detail);
	line_describe_site(line, &site, line->text);
}

static void print_data_source(struct line *line)
{
	u64 source = sample_cursor_data(line->at).source;

	text_hex(line->text, source, NUMBER_WIDTH);
	text_char(line->text, ' ');
	data_source_format(source, line->text);
}

static void print_weight(struct line *line)
{
	text_unsigned(line->text, line->at->sample.extras.weight, NUMBER_WIDTH);
}

static void print_instruction_latency(struct line *line)
{
	text_unsigned(line->text, line->at->sample.extras.instruction_latency, NUMBER_WIDTH);
}

static void print_retire_latency(struct line *line)
{
	text_unsigned(line->text, line->at->sample.extras.retire_latency, NUMBER_WIDTH);
}

static void print_cgroup(struct line *line)
{
	const char *path =
		machine_cgroup_path(&line->plan->session->machine, line->at->sample.extras.cgroup);

	text_format(line->text, " %s", path ? path : "unknown");
}

static void print_registers(struct line *line, const struct registers *registers, u64 mask)
{
	struct cursor values = cursor_over(registers->values, line->at->sample.big_endian);
	const char *arch = header_of(line)->arch;

	if (!registers->abi)
		return;
	text_format(line->text, " ABI:%" PRIu64 " ", registers->abi);
	for (; mask; mask &= mask - 1) {
		line->scratch.count = 0;
		register_format_name(arch ? arch : "", __builtin_ctzll(mask), &line->scratch);
		text_format(line->text, "%5s:0x%" PRIx64 " ", text_string(&line->scratch),
			    cursor_u64(&values));
	}
}

static void print_interrupt_registers(struct line *line)
{
	print_registers(line, &line->at->sample.extras.interrupt_registers,
			event_of(line)->attr.interrupt_registers);
}

static void print_user_registers(struct line *line)
{
	print_registers(line, &line->at->sample.extras.user_registers,
			event_of(line)->attr.user_registers);
}

static void print_physical_address(struct line *line)
{
	text_hex(line->text, line->at->sample.extras.physical_address, NUMBER_WIDTH);
}

static void print_data_page_size(struct line *line)
{
	text_char(line->text, ' ');
	format_page_size(line->at->sample.extras.data_page_size, line->text);
}

static void print_code_page_size(struct line *line)
{
	text_char(line->text, ' ');
	format_page_size(line->at->sample.extras.code_page_size, line->text);
}

const struct field_description script_fields[SCRIPT_FIELDS] = {
	[FIELD_COMM] = { "comm", print_comm },
	[FIELD_PID] = { "pid", print_pid, SAMPLE_TID },
	[FIELD_TID] = { "tid", print_tid, SAMPLE_TID },
	[FIELD_CPU] = { "cpu", print_cpu, SAMPLE_CPU },
	[FIELD_MISC] = { "misc", print_misc },
	[FIELD_TOD] = { "tod", print_time_of_day, SAMPLE_TIME },
	[FIELD_TIME] = { "time", print_time, SAMPLE_TIME },
	[FIELD_PERIOD] = { "period", print_period },
	[FIELD_EVENT] = { "event", print_event },
	[FIELD_TRACE] = { "trace", print_trace },
	[FIELD_ADDR] = { "addr", print_address, SAMPLE_ADDR },
	[FIELD_DATA_SRC] = { "data_src", print_data_source, SAMPLE_DATA_SRC },
	[FIELD_WEIGHT] = { "weight", print_weight, SAMPLE_ANY_WEIGHT },
	[FIELD_INS_LAT] = { "ins_lat", print_instruction_latency, SAMPLE_WEIGHT_STRUCT },
	[FIELD_RETIRE_LAT] = { "retire_lat", print_retire_latency, SAMPLE_WEIGHT_STRUCT },
	[FIELD_CGROUP] = { "cgroup", print_cgroup, SAMPLE_CGROUP },
	[FIELD_IP] = { "ip", line_print_code, SAMPLE_IP },
	[FIELD_SYM] = { "sym" },
	[FIELD_SYMOFF] = { "symoff" },
	[FIELD_DSO] = { "dso" },
	[FIELD_DSOFF] = { "dsoff" },
	[FIELD_SRCLINE] = { "srcline" },
	[FIELD_IREGS] = { "iregs", print_interrupt_registers, SAMPLE_REGS_INTR },
	[FIELD_UREGS] = { "uregs", print_user_registers, SAMPLE_REGS_USER },
	[FIELD_BRSTACK] = { "brstack", line_print_branches, SAMPLE_BRANCH_STACK },
	[FIELD_BRSTACKSYM] = { "brstacksym", line_print_branches, SAMPLE_BRANCH_STACK },
	[FIELD_BRSTACKOFF] = { "brstackoff", line_print_branches, SAMPLE_BRANCH_STACK },
	[FIELD_INSNLEN] = { "insnlen", line_print_instruction, SAMPLE_IP },
	[FIELD_INSN] = { "insn", line_print_instruction, SAMPLE_IP },
	[FIELD_DISASM] = { "disasm", line_print_instruction, SAMPLE_IP },
	[FIELD_BRSTACKINSN] = { "brstackinsn", line_print_executed, SAMPLE_BRANCH_STACK },
	[FIELD_BRSTACKINSNLEN] = { "brstackinsnlen", line_print_executed, SAMPLE_BRANCH_STACK },
	[FIELD_BRSTACKDISASM] = { "brstackdisasm", line_print_executed, SAMPLE_BRANCH_STACK },
	[FIELD_BRCNTR] = { "brcntr", line_print_executed, SAMPLE_BRANCH_STACK },
	[FIELD_PHYS_ADDR] = { "phys_addr", print_physical_address, SAMPLE_PHYS_ADDR },
	[FIELD_DATA_PAGE_SIZE] = { "data_page_size", print_data_page_size, SAMPLE_DATA_PAGE_SIZE },
	[FIELD_CODE_PAGE_SIZE] = { "code_page_size", print_code_page_size, SAMPLE_CODE_PAGE_SIZE },
	[FIELD_SRCCODE] = { "srccode", line_print_source, SAMPLE_IP },
};

static void print_some(struct line *line, u64 fields)
{
	void (*last)(struct line *) = NULL;

	for (u64 left = line->fields & fields; left; left &= left - 1) {
		const struct field_description *field = &script_fields[__builtin_ctzll(left)];

		if (field->print && field->print != last)
			field->print(line);
		last = field->print;
	}
}

/* Most lines have the same thread and event as the line before, and copy those fields from it. */
static inline void print_or_copy(struct line *line, u64 fields, struct field_values values,
				 struct printed_fields *last)
{
	size_t start = line->text->count;

	if (last->size && last->values.event == values.event &&
	    last->values.first == values.first && last->values.second == values.second) {
		text_copy_own(line->text, last->start, last->size);
		return;
	}
	print_some(line, fields);
	*last = (struct printed_fields){ values, start, line->text->count - start };
}

void line_print_heading(struct line *line)
{
	const struct sample *sample = &line->at->sample;
	u64 ids = (u64)(u32)sample->origin.pid << 32 | (u32)sample->origin.tid;

	print_or_copy(line, THREAD_FIELDS,
		      (struct field_values){ sample->event, ids,
					     (uintptr_t)line->at->locator.thread.name },
		      &line->printed_thread);
	print_some(line, (BIT(FIELD_PERIOD) - 1) & ~THREAD_FIELDS);
}

void line_print_sample(struct line *line)
{
	const struct sample *sample = &line->at->sample;

	print_or_copy(line, EVENT_FIELDS, (struct field_values){ sample->event, sample->period },
		      &line->printed_event);
	print_some(line, ~(BIT(FIELD_TRACE) - 1));
}

/* Which fields each event prints. */
#include <strings.h>

#include "base/suggest.h"
#include "view/text/script/line.h"

#define CODE_FIELDS (BIT(FIELD_IP) | BIT(FIELD_SYM) | BIT(FIELD_SYMOFF) | BIT(FIELD_DSO))
#define COMMON_FIELDS                                                                              \
	(BIT(FIELD_COMM) | BIT(FIELD_TID) | BIT(FIELD_CPU) | BIT(FIELD_TIME) | BIT(FIELD_EVENT))
#define MEMORY_FIELDS                                                                              \
	(BIT(FIELD_ADDR) | BIT(FIELD_DATA_SRC) | BIT(FIELD_WEIGHT) | BIT(FIELD_INS_LAT) |          \
	 BIT(FIELD_RETIRE_LAT) | BIT(FIELD_PHYS_ADDR) | BIT(FIELD_DATA_PAGE_SIZE) |                \
	 BIT(FIELD_CODE_PAGE_SIZE))
#define DERIVED_TYPES (SAMPLE_ADDR | SAMPLE_DATA_SRC)

static const char *const kind_names[EVENT_KINDS] = { "hw", "sw", "trace", "raw", "break" };

static struct error *refuse(const char *name)
{
	static const char *const unsupported[] = {
		"flags",  "callindent", "ipc",	       "synth",
		"metric", "bpf-output", "machine_pid", "vcpu",
	};
	struct suggestion suggestion = { .typed = name };

	array_each (known, unsupported) {
		if (strcasecmp(name, *known) == 0)
			return error_create("perf's field '%s' is not supported", *known);
	}
	array_each (field, script_fields)
		suggestion_offer(&suggestion, field->name);
	return suggestion_error(&suggestion, "field", "");
}

static struct error *choose_field(struct field_choice *choice, const char *word)
{
	const char *name = word + (*word == '+' || *word == '-');

	array_each (field, script_fields) {
		u64 bit = BIT(field - script_fields);

		if (strcasecmp(name, field->name) != 0)
			continue;
		choice->added = *word == '-' ? choice->added & ~bit : choice->added | bit;
		choice->removed = *word == '-' ? choice->removed | bit : choice->removed & ~bit;
		return NULL;
	}
	return refuse(name);
}

static struct error *choose_list(struct field_choice *choice, const char *list)
{
	struct arena arena = { 0 };
	const char **word = arena_split(&arena, list, ",");
	struct error *error = NULL;

	if (!*word || (**word != '+' && **word != '-'))
		*choice = (struct field_choice){ .is_replaced = true };
	for (; *word && !error; word++)
		error = choose_field(choice, *word);
	arena_deinit(&arena);
	return error;
}

struct error *script_choose_fields(struct script_options *options, const char *list)
{
	const char *colon = strchr(list, ':');

	if (!colon && !list[strspn(list, ", ")])
		return error_create("no fields were named");
	for (int kind = 0; kind < EVENT_KINDS; kind++) {
		if (!colon)
			TRY(choose_list(&options->fields[kind], list));
		else if (string_starts(list, kind_names[kind]) &&
			 list + strlen(kind_names[kind]) == colon)
			return choose_list(&options->fields[kind], colon + 1);
	}
	return colon ? error_create("'%.*s' is none of hw, sw, trace, raw and break",
				    (int)(colon - list), list)
		     : NULL;
}

void script_list_fields(struct text *text)
{
	array_each (field, script_fields)
		text_format(text, "%s%s", field == script_fields ? "" : " ", field->name);
}

static enum event_kind kind_of(const struct header *header, const struct attr *attr)
{
	if (attr->type == TYPE_SOFTWARE || attr->type == TYPE_TRACEPOINT)
		return attr->type == TYPE_SOFTWARE ? KIND_SOFTWARE : KIND_TRACEPOINT;
	if (attr->type == TYPE_RAW || attr->type == TYPE_BREAKPOINT)
		return attr->type == TYPE_RAW ? KIND_RAW : KIND_BREAKPOINT;
	/* On a hybrid CPU, raw events have the numbers of the core PMUs. */
	vector_each (pmu, &header->pmus) {
		vector_each (core, &header->topology.core_pmus) {
			if (pmu->type == attr->type && string_equals(pmu->name, core->name))
				return KIND_RAW;
		}
	}
	return KIND_HARDWARE;
}

static u64 usual_fields(enum event_kind kind, bool with_stack)
{
	if (kind == KIND_TRACEPOINT)
		return COMMON_FIELDS | BIT(FIELD_TRACE) | (with_stack ? CODE_FIELDS : 0);
	return COMMON_FIELDS | BIT(FIELD_PERIOD) | CODE_FIELDS |
	       (kind == KIND_RAW ? MEMORY_FIELDS : 0);
}

struct error *fields_for_event(const struct script_plan *plan, const struct event *event,
			       u64 *fields)
{
	const struct header *header = session_header(plan->session);
	enum event_kind kind = kind_of(header, &event->attr);
	const struct field_choice *choice = &plan->options->fields[kind];
	u64 recorded = event_sample_type(event);
	u64 usual = choice->is_replaced
			    ? 0
			    : usual_fields(kind, plan->shows_stacks && recorded & SAMPLE_CALLCHAIN);
	u64 of_any_event = events_sample_types(&header->events);

	if (addresses_come_from(header, ADDRESSES_DERIVED))
		of_any_event |= DERIVED_TYPES;
	if (address_source_of(header, event) == ADDRESSES_DERIVED &&
	    choice->added & (BIT(FIELD_ADDR) | BIT(FIELD_DATA_SRC)))
		recorded |= DERIVED_TYPES;
	*fields = (usual | choice->added) & ~choice->removed;
	if (*fields & BIT(FIELD_TOD) && !header_has(header, FEATURE_CLOCK_DATA))
		return error_create("the field 'tod' needs the recording's clock; record with -k");
	if (*fields & EXECUTED_FIELDS && recorded & SAMPLE_BRANCH_STACK &&
	    event->attr.branch_sample_type & BRANCH_FILTERS &&
	    !(event->attr.branch_sample_type & BRANCH_ANY))
		return error_create("only some kinds of branch were recorded for %s, so the code "
				    "between them is not known; record with -j any",
				    event->name);
	array_each (field, script_fields) {
		u64 bit = BIT(field - script_fields);

		if (!(*fields & bit) || !field->needs || field->needs & recorded)
			continue;
		if (choice->added & bit && !(field->needs & of_any_event))
			return error_create("the field '%s' was not recorded for %s", field->name,
					    event->name);
		*fields &= ~bit;
	}
	return NULL;
}

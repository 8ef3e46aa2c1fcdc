#include "datatype/flow/string_calls.h"

#include "datatype/flow/tracker.h"

enum {
	LONGEST_DIRECT_CALL = 5,
	LENGTH_ARGUMENT = 2
};

static const struct string_routine {
	const char *name;
	enum string_function function;
	bool has_length, returns_destination;
} routines[] = {
	{ "memchr", STRING_READS, true },
	{ "memrchr", STRING_READS, true },
	{ "strlen", STRING_READS },
	{ "strnlen", STRING_READS },
	{ "strchr", STRING_READS },
	{ "strrchr", STRING_READS },
	{ "memset", STRING_WRITES, true, true },
	{ "memcpy", STRING_COPIES, true, true },
	{ "memmove", STRING_COPIES, true, true },
	{ "mempcpy", STRING_COPIES, true },
	{ "strcpy", STRING_COPIES, false, true },
	{ "stpcpy", STRING_COPIES },
	{ "strncpy", STRING_COPIES, true, true },
	{ "memcmp", STRING_COMPARES, true },
	{ "bcmp", STRING_COMPARES, true },
	{ "strcmp", STRING_COMPARES },
	{ "strncmp", STRING_COMPARES, true },
};

static const char *name_of_callee(struct image *image, const struct step *call)
{
	const struct symbol *callee = call->flow == FLOW_CALL && call->is_direct
					      ? symbols_find(image_symbols(image), call->immediate)
					      : NULL;

	return callee ? callee->raw_name : "";
}

static struct atomic_helper atomic_called_by(const struct data_model *model, struct image *image,
					     const struct step *call)
{
	return model->atomic_helper ? model->atomic_helper(name_of_callee(image, call))
				    : (struct atomic_helper){ 0 };
}

/* The name may be that of a PLT stub, or of a fortified variant such as "__memcpy_chk". */
static const struct string_routine *routine_called_by(struct image *image, const struct step *call)
{
	const char *name = name_of_callee(image, call);

	name += strspn(name, "_");
	array_each (routine, routines) {
		if (*name != *routine->name || !string_starts(name, routine->name))
			continue;

		const char *rest = name + strlen(routine->name);
		if (!*rest || *rest == '@' || string_starts(rest, "_chk"))
			return routine;
	}
	return NULL;
}

bool tracker_call_returns_argument(const struct tracker *tracker, const struct step *call)
{
	const struct string_routine *routine = routine_called_by(tracker->index->image, call);

	return routine && routine->returns_destination;
}

/* Returns the model that decoded the steps, if any. A kernel may have code but no binary. */
static const struct data_model *decode(struct image *image, u64 start, u64 end, step_vector *steps)
{
	struct code code = image_code(image, start, MIN(end - start, LARGEST_FUNCTION));
	const struct arch *arch = arch_of_machine(code.machine);
	const struct data_model *model = arch ? arch->data : NULL;

	steps->count = 0;
	if (model)
		model->decode(steps, &code, NULL);
	return model;
}

static enum string_function function_called_by(const struct data_model *model, struct image *image,
					       const struct step *call)
{
	const struct string_routine *routine = routine_called_by(image, call);

	if (routine)
		return routine->function;
	return atomic_called_by(model, image, call).size ? STRING_UPDATES : NO_STRING_FUNCTION;
}

enum string_function string_function_called(struct image *image, u64 address)
{
	enum string_function function = NO_STRING_FUNCTION;
	step_vector steps = { 0 };

	for (u64 size = LONGEST_DIRECT_CALL; !function && size >= sizeof(u32); size--) {
		const u64 starts[] = { address + 1 - size, address };

		array_each (start, starts) {
			const struct data_model *model =
				decode(image, *start, *start + size, &steps);

			if (!function && steps.count == 1 && steps.items->size == size)
				function = function_called_by(model, image, steps.items);
		}
	}
	vector_deinit(&steps);
	return function;
}

/* A `rep movs` does both kinds of work. */
enum string_work string_work_at(struct image *image, const struct symbol *function, u64 address,
				bool skids)
{
	enum string_work work = WORK_UNKNOWN;
	step_vector steps = { 0 };

	decode(image, function->start, MIN(address + LONGEST_INSTRUCTION, function->end), &steps);

	u32 index = steps_find(&steps, address);
	if (index != NO_ID && index >= skids && !steps.items[index].repeats) {
		const struct step *step = &steps.items[index - skids];

		if (step_accesses_memory(step) && !step->repeats)
			work = step->memory.is_written ? WORK_WRITING : WORK_READING;
	}
	vector_deinit(&steps);
	return work;
}

/*
 * The bytes begin at some innermost member, and may reach over all of the struct that it begins. So
 * the path ends at the outermost part that they begin, unless it leads to an array that holds them.
 */
static void cut_path(struct access *access, struct value length)
{
	u64 offset = access->offset;
	u8 kept = offset ? access->path.depth : 0;

	for (u8 depth = 1; depth <= access->path.depth; depth++) {
		const struct member *member =
			member_path_follow(access->type, &access->path, depth);
		bool holds_all = member->type->is_open || !value_is_constant(length) ||
				 (u64)length.offset <= member->size;

		offset -= member->offset;
		if (member->type->kind == DATA_ARRAY) {
			kept = holds_all ? depth : MIN(kept, depth);
			break;
		}
		kept = offset ? kept : MIN(kept, depth);
	}
	access->path.depth = kept;
	access->path.is_choice = false;
}

static struct access access_at_argument(const struct tracker *tracker, const struct state *state,
					u32 step, size_t position, u8 size)
{
	struct reference reference = tracker_resolve_bytes(
		tracker, state, step, tracker->arch->data->arguments.numbers[position], size);

	if (reference.outcome != ACCESS_TYPED)
		return (struct access){ ACCESS_NO_VARIABLE };
	return (struct access){ ACCESS_TYPED,
				.size = size,
				.type = reference.type,
				.offset = reference.finding.offset,
				.path = reference.finding.path,
				.naming = reference.naming };
}

static struct access access_by_argument(const struct tracker *tracker, const struct state *state,
					u32 step, size_t position, struct value length)
{
	struct access access = access_at_argument(tracker, state, step, position, 1);

	if (access.outcome != ACCESS_TYPED)
		return access;
	access.naming.kind =
		access.naming.kind == NAMED_POINTEE ? NAMED_ELEMENT : access.naming.kind;
	cut_path(&access, length);
	return access;
}

void tracker_note_string_call(const struct tracker *tracker, const struct state *state, u32 step,
			      struct function_accesses *accesses)
{
	const struct step *call = &tracker->steps.items[step];
	const struct string_routine *routine = routine_called_by(tracker->index->image, call);
	struct atomic_helper atomic =
		atomic_called_by(tracker->arch->data, tracker->index->image, call);

	if (atomic.size)
		vector_push(&accesses->string_calls,
			    { call->address,
			      call->address + call->size,
			      STRING_UPDATES,
			      { access_at_argument(tracker, state, step, atomic.argument,
						   atomic.size) } });
	if (!routine)
		return;

	struct value length =
		routine->has_length
			? state->registers[tracker->arch->data->arguments.numbers[LENGTH_ARGUMENT]]
			: value_unknown();
	vector_push(&accesses->string_calls,
		    { call->address,
		      call->address + call->size,
		      routine->function,
		      { access_by_argument(tracker, state, step, 0, length),
			access_by_argument(tracker, state, step, 1, length) } });
}

/* Without knowing which of two arguments is meant, only what holds for both is certain. */
static struct access either_of(struct access first, const struct access *second)
{
	if (!accesses_are_of_one_member(&first, second))
		return (struct access){ ACCESS_NO_VARIABLE };
	if (first.naming.name != second->naming.name)
		first.naming = (struct naming){ 0 };
	return first;
}

struct access string_call_access(const struct function_accesses *accesses, u64 address,
				 enum string_work work)
{
	vector_each (call, &accesses->string_calls) {
		bool copies = call->function == STRING_COPIES;
		struct access access = call->arguments[copies && work == WORK_READING];

		if (address < call->start || address >= call->end)
			continue;
		if (call->function == STRING_COMPARES || (copies && !work))
			access = either_of(access, &call->arguments[1]);
		access.is_written = call->function == STRING_WRITES ||
				    call->function == STRING_UPDATES ||
				    (copies && work != WORK_READING);
		access.is_read =
			call->function != STRING_WRITES && !(copies && work == WORK_WRITING);
		return access;
	}
	return (struct access){ ACCESS_NO_VARIABLE };
}

#include "session/site.h"

#include <fnmatch.h>

#include "session/cures.h"

/* The recording maps only the kernel's text, so the kernel's symbols give its extent better. */
static u32 kernel_or_nothing(const struct session *session, struct location location)
{
	u32 kernel = session->machine.objects.kernel;
	u64 start, end;

	if (kernel == NO_ID || !image_kernel_span(session_image(session, kernel), &start, &end))
		return location.object;
	return location.offset >= start && location.offset < end ? kernel : NO_ID;
}

struct site site_of(const struct session *session, struct location location, enum detail detail)
{
	bool is_kernel_or_nothing =
		location.object == NO_ID || location.object == session->machine.objects.kernel;

	if (detail != DETAIL_NONE && location.mode == MODE_KERNEL && is_kernel_or_nothing)
		location.object = kernel_or_nothing(session, location);

	struct site site = { .location = location };
	if (location.object == NO_ID)
		return site;
	site.object = session_object(session, location.object);
	if (detail == DETAIL_SYMBOL) {
		struct symbol_offset found =
			image_find_symbol(session_image(session, location.object), location.offset);

		site.symbol = found.symbol;
		site.symbol_offset = found.offset;
	}
	return site;
}

struct site site_with_function(const struct session *session, struct location location,
			       enum detail detail)
{
	struct site site = site_of(session, location, detail);

	if (!site.symbol && site.object && detail == DETAIL_SYMBOL &&
	    session->options.groups_unnamed) {
		struct symbol_offset found = image_find_unnamed(
			session_image(session, site.location.object), site.location.offset);

		site.symbol = found.symbol;
		site.symbol_offset = found.offset;
	}
	return site;
}

static char *why_no_code(const struct session *session, const struct site *site)
{
	if (site->object->kind == OBJECT_PLACEHOLDER)
		return string_copy("it stands for time whose place in the code was not recorded");
	if (site->object->kind == OBJECT_KERNEL)
		return string_copy("the kernel's code is not in kallsyms; " CURE_FOR_KERNEL_CODE
				   ", or give its vmlinux with -k");
	if (site->object->kind == OBJECT_JIT || site->object->kind == OBJECT_KERNEL_FUNCTION)
		return string_copy("its code was made at run time; have the runtime write a "
				   "jitdump (node --perf-prof)");
	return cure_for_binary(session, site->location.object);
}

struct error *site_code(const struct session *session, const struct site *site, u64 address,
			u64 size, struct code *code)
{
	struct image *image = session_image(session, site->location.object);

	*code = image_code(image, address, size);
	if (code->bytes.size > LARGEST_FUNCTION)
		return error_create("%s: a function may have at most %d MB of code",
				    site->object->long_name, LARGEST_FUNCTION >> 20);
	if (code->bytes.size)
		return NULL;

	AUTO_FREE char *why = why_no_code(session, site);
	return error_create("%s: %s", site->object->long_name, why);
}

struct error *site_disassemble(const struct session *session, const struct site *site,
			       const struct disassembler *disassembler,
			       instruction_vector *instructions, struct arena *arena)
{
	const struct symbol *function = site->symbol;
	struct code code;

	TRY(site_code(session, site, function->start, function->end - function->start, &code));
	return disassemble(disassembler, &code, instructions, arena);
}

static const struct inlined_call *innermost_call(const struct session *session,
						 const struct site *site)
{
	return image_find_inlined(session_image(session, site->location.object),
				  site->location.offset - site->location.is_return);
}

void site_list_frames(const struct session *session, const struct site *site, site_vector *frames)
{
	const struct inlined_call *call = site->symbol ? innermost_call(session, site) : NULL;
	struct site frame = *site;

	if (!call)
		return;
	for (struct debug_info *info =
		     image_debug_info(session_image(session, site->location.object));
	     call; call = call->outer) {
		frame.location.level++;
		frame.symbol = inlines_symbol(info, site->symbol, call->function);
		vector_push(frames, frame);
	}
	frame.location.level++;
	frame.symbol = site->symbol;
	vector_push(frames, frame);
}

struct source_line site_line(const struct session *session, const struct site *site)
{
	if (!site->object)
		return (struct source_line){ 0 };
	if (site->location.level <= 1)
		return image_find_line(session_image(session, site->location.object),
				       site->location.offset - site->location.is_return);

	const struct inlined_call *call = innermost_call(session, site);
	for (unsigned level = 2; level < site->location.level; level++)
		call = call->outer;
	return call->call;
}

bool source_line_format(struct source_line line, bool full_path, struct text *text)
{
	if (!line.path)
		return false;
	text_printable(text, full_path ? line.path : path_base(line.path));
	text_char(text, ':');
	text_signed(text, line.number, 0);
	return true;
}

bool site_format_line(const struct session *session, const struct site *site, bool full_path,
		      struct text *text)
{
	return source_line_format(site_line(session, site), full_path, text);
}

void site_format_function(const struct site *site, struct text *text)
{
	if (site->symbol)
		text_add(text, symbol_name(site->symbol));
	else if (!site->object || fnmatch("[[]*]", site->object->name, 0) == 0)
		text_add(text, site_object_name(site));
	else
		text_format(text, "[%s]", path_base(site->object->long_name));
}

void site_format_place(const struct session *session, const struct site *site, struct text *text)
{
	u64 address = site->location.offset;

	if (site->object->kind == OBJECT_FILE)
		image_address(session_image(session, site->location.object), site->location.offset,
			      &address);
	text_format(text, "%s[%" PRIx64 "]", site->object->name, address);
}

bool site_is_idle(const struct site *site)
{
	static const char *const beginnings[] = {
		"acpi_idle_do_entry",
		"acpi_processor_ffh_cstate_enter",
		"acpi_safe_halt",
		"arch_cpu_idle",
		"cpu_do_idle",
		"cpu_startup_entry",
		"cpuidle_enter",
		"default_idle",
		"do_idle",
		"intel_idle",
		"mwait_idle",
		"native_safe_halt",
		"poll_idle",
		"pv_native_safe_halt",
	};

	array_each (beginning, beginnings) {
		if (site->location.mode == MODE_KERNEL && site->symbol &&
		    string_starts(site->symbol->raw_name, *beginning))
			return true;
	}
	return false;
}

u64 site_function_id(const struct session *session, const struct site *site)
{
	if (!session->options.further_count || !site->symbol)
		return (uintptr_t)site->symbol;

	/* A stub and an inlined copy have the raw name of their function. */
	u64 kind = site->symbol->is_inlined | site->symbol->is_plt << 1;
	return hash_string(hash_string(kind, site->object->name), site->symbol->raw_name);
}

char mode_letter(enum cpu_mode mode)
{
	switch (mode) {
	case MODE_USER:
		return '.';
	case MODE_KERNEL:
		return 'k';
	case MODE_GUEST_KERNEL:
		return 'g';
	case MODE_GUEST_USER:
		return 'u';
	default:
		return 'H';
	}
}

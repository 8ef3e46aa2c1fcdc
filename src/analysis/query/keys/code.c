/* The keys that say which code ran. */
#include "analysis/query/keys/key.h"

enum {
	ADDRESS_DIGITS = 16
};

static void add_mode(char mode, struct text *text)
{
	text_char(text, '[');
	text_char(text, mode);
	text_add(text, "] ");
}

void key_format_address(char mode, u64 address, struct text *text)
{
	add_mode(mode, text);
	if (address)
		text_add(text, "0x");
	text_hex_zeroes(text, address, ADDRESS_DIGITS);
}

static const char *object_name(const struct subject *subject)
{
	return subject->style->verbose ? subject->site->object->long_name
				       : subject->site->object->name;
}

static struct key_value identify_object(const struct subject *subject)
{
	return subject->site->object ? key_number((uintptr_t)object_name(subject))
				     : (struct key_value){ .scope = 1 };
}

void key_format_object(const struct subject *subject, struct text *text)
{
	text_add(text, subject->site->object ? object_name(subject) : "[unknown]");
}

int key_object_width(const struct subject *subject)
{
	return subject->site->object ? (int)strlen(object_name(subject)) : ADDRESS_DIGITS;
}

/* An address without a symbol is a row of its own. */
static struct key_value identify_address(const struct site *site)
{
	return (struct key_value){ site->location.offset, 1 + site->location.mode };
}

struct key_value key_identify_symbol(const struct subject *subject)
{
	return subject->site->symbol
		       ? key_number(site_function_id(subject->profile->session, subject->site))
		       : identify_address(subject->site);
}

void key_format_symbol(const struct subject *subject, struct text *text)
{
	const struct site *site = subject->site;

	if (!site->symbol) {
		key_format_address(mode_letter(site->location.mode), site->location.offset, text);
		return;
	}
	add_mode(mode_letter(site->location.mode), text);
	text_add(text, symbol_name(site->symbol));
	text_add(text, site->symbol->is_inlined ? " (inlined)" : "");
}

/* With -v, the address of the row's first sample and the kind of file that named it. */
void key_format_symbol_verbosely(const struct subject *subject, struct text *text)
{
	const struct site *site = subject->site;
	char source = site->object ? image_source_letter(session_image(subject->profile->session,
								       site->location.object))
				   : '!';
	text_format(text, "%-#18" PRIx64 " %c ", site->location.offset, source);
	key_format_symbol(subject, text);
}

void key_format_symbol_offset(const struct subject *subject, struct text *text)
{
	key_format_symbol(subject, text);
	if (subject->site->symbol) {
		text_add(text, "+0x");
		text_hex(text, subject->site->symbol_offset, 0);
	}
}

static struct source_line line_of(const struct subject *subject)
{
	return subject->line ? *subject->line : site_line(subject->profile->session, subject->site);
}

void key_format_line(const struct subject *subject, struct text *text)
{
	const struct site *site = subject->site;

	if (source_line_format(line_of(subject), subject->style->full_source_path, text))
		return;
	if (site->symbol)
		text_format(text, "%s+%" PRIu64, symbol_name(site->symbol), site->symbol_offset);
	else if (site->object)
		site_format_place(subject->profile->session, site, text);
	else
		text_add(text, "??:0");
}

static void format_source_file(const struct subject *subject, struct text *text)
{
	const char *path = line_of(subject).path;

	if (path)
		text_printable(text, subject->style->full_source_path ? path : path_base(path));
}

static struct key_value size_value(u64 size)
{
	return (struct key_value){ size, !size };
}

static void format_size(u64 size, struct text *text)
{
	if (size)
		text_unsigned(text, size, 0);
	else
		text_add(text, "unknown");
}

static struct key_value identify_symbol_size(const struct subject *subject)
{
	const struct symbol *symbol = subject->site->symbol;

	return size_value(symbol ? symbol->end - symbol->start : 0);
}

static void format_symbol_size(const struct subject *subject, struct text *text)
{
	format_size(identify_symbol_size(subject).number, text);
}

static struct key_value identify_object_size(const struct subject *subject)
{
	const struct site *site = subject->site;
	u64 start, end;

	if (site->object && site->object->kind == OBJECT_KERNEL &&
	    image_kernel_span(session_image(subject->profile->session, site->location.object),
			      &start, &end))
		return size_value(end - start);
	return size_value(site->object ? site->object->size : 0);
}

static void format_object_size(const struct subject *subject, struct text *text)
{
	format_size(identify_object_size(subject).number, text);
}

/* perf keeps this column's place even when there are no branch stacks to fill it from. */
void key_format_no_ipc(const struct subject *subject, struct text *text)
{
	text_add(text, "-      -");
}

#define OF_SYMBOL .of_code = true, .detail = DETAIL_SYMBOL

const struct key code_keys[] = {
	{ "dso", "Shared Object", key_format_object, identify_object, .of_code = true,
	  .detail = DETAIL_OBJECT, .width = key_object_width },
	{ "symbol", "Symbol", key_format_symbol, key_identify_symbol, BY_TEXT_AFTER_MODE, OF_SYMBOL,
	  .is_unpadded = true, .format_row = key_format_symbol_verbosely,
	  .format_row_is_verbose = true },
	{ "srcline", "Source:Line", key_format_line, OF_SYMBOL, .of_line = true,
	  .is_unpadded = true },
	{ "srcfile", "Source File", format_source_file, OF_SYMBOL, .of_line = true,
	  .is_unpadded = true },
	{ "symbol_size", "Symbol size", format_symbol_size, identify_symbol_size, DESCENDING,
	  OF_SYMBOL, .is_right_aligned = true },
	{ "dso_size", "DSO size", format_object_size, identify_object_size, DESCENDING,
	  .of_code = true, .detail = DETAIL_OBJECT, .is_right_aligned = true },
	{ "ipc_null", "IPC   [IPC Coverage]", key_format_no_ipc, key_identify_symbol, OF_SYMBOL },
	{ "symoff", "Symbol Offset", key_format_symbol_offset, .order = BY_TEXT_AFTER_MODE,
	  OF_SYMBOL, .is_unpadded = true },
	{ 0 },
};

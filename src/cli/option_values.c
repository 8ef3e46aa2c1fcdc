/* The parsers of the plain kinds of option. */
#include "cli/options.h"
#include "profile/filter.h"

struct error *option_needs_text(const struct option_value *value)
{
	return value->text ? NULL : error_create("it cannot be turned off");
}

struct error *option_flag(void *target, const struct option_value *value)
{
	*(bool *)target = !value->negated;
	return NULL;
}

struct error *option_string(void *target, const struct option_value *value)
{
	*(const char **)target = value->text;
	return NULL;
}

struct error *option_unsigned(void *target, const struct option_value *value)
{
	u64 number;

	TRY(option_needs_text(value));
	if (!parse_unsigned(value->text, INT32_MAX, &number))
		return error_create("'%s' is not a whole number from 0 to %d", value->text,
				    INT32_MAX);
	*(u64 *)target = number;
	return NULL;
}

struct error *option_numbers(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));
	return number_set_parse(target, value->text);
}

struct error *option_names(void *target, const struct option_value *value)
{
	TRY(option_needs_text(value));
	return name_set_parse(target, value->text);
}

struct error *option_accepted(void *target, const struct option_value *value)
{
	return NULL;
}

struct error *option_only_off(void *target, const struct option_value *value)
{
	return value->negated ? NULL : error_create("this option of perf's is not supported");
}

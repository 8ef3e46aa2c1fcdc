/* The parsers of the plain kinds of option. */
#include <strings.h>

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

int option_choose(const char *word, const char *const *choices)
{
	for (int i = 0; word && *word && choices[i]; i++) {
		if (strncasecmp(word, choices[i], strlen(word)) == 0)
			return i;
	}
	return -1;
}

struct error *option_switch(void *target, const struct option_value *value)
{
	*(enum switch_state *)target = value->negated ? SWITCH_OFF : SWITCH_ON;
	return NULL;
}

struct error *option_color(void *target, const struct option_value *value)
{
	int choice = option_choose(value->text,
				   (const char *const[]){ "auto", "always", "never", NULL });

	if (!value->text)
		choice = value->negated	      ? SWITCH_OFF
			 : value->from_config ? SWITCH_UNSET
					      : SWITCH_ON;
	*(enum switch_state *)target = MAX(choice, 0);
	return choice >= 0 ? NULL : error_create("it is one of always, never and auto");
}

struct error *option_percent(void *target, const struct option_value *value)
{
	double percent;

	TRY(option_needs_text(value));
	if (!parse_percent(value->text, &percent))
		return error_create("'%s' is not a percentage from 0 to 100", value->text);
	*(double *)target = percent;
	return NULL;
}

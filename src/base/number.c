#include "base/number.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>

#include "base/arena.h"

/* Reads leading digits and moves *string past them. */
static bool take_unsigned(const char **string, u64 *value)
{
	char *end;

	if (!isdigit((u8) * *string))
		return false;
	errno = 0;
	*value = strtoull(*string, &end, 10);
	*string = end;
	return errno == 0;
}

bool parse_unsigned(const char *string, u64 most, u64 *value)
{
	return take_unsigned(&string, value) && !*string && *value <= most;
}

bool parse_percent(const char *string, double *value)
{
	char *end;

	*value = strtod(string, &end);
	if (end == string || strpbrk(string, "xX"))
		return false;
	return (!*end || string_equals(end, "%")) && *value >= 0 && *value <= 100;
}

bool parse_seconds(const char *string, u64 *nanoseconds)
{
	bool is_fraction = string[0] == '.' && isdigit((u8)string[1]);
	u64 seconds = 0;

	if ((!is_fraction && !take_unsigned(&string, &seconds)) ||
	    seconds >= UINT64_MAX / NS_PER_SECOND)
		return false;
	*nanoseconds = seconds * NS_PER_SECOND;
	if (*string == '.') {
		string++;
		for (u64 unit = NS_PER_SECOND / 10; unit && isdigit((u8)*string); unit /= 10)
			*nanoseconds += unit * (*string++ - '0');
	}
	return !*string;
}

bool parse_duration(const char *string, u64 *nanoseconds)
{
	static const struct {
		const char *name;
		u64 nanoseconds;
	} units[] = {
		{ "", 1 }, { "ns", 1 }, { "us", 1000 }, { "ms", 1000000 }, { "s", NS_PER_SECOND }
	};
	u64 count;

	if (!take_unsigned(&string, &count) || !count)
		return false;
	string += strspn(string, " ");
	array_each (unit, units) {
		if (strcasecmp(string, unit->name) == 0)
			return !__builtin_mul_overflow(count, unit->nanoseconds, nanoseconds);
	}
	return false;
}

static bool parse_range(const char *string, struct number_range *range)
{
	u64 first, last;

	if (!take_unsigned(&string, &first))
		return false;
	last = first;
	if (*string && (*string != '-' || !parse_unsigned(string + 1, UINT64_MAX, &last)))
		return false;
	*range = (struct number_range){ first, last };
	return first <= last && last <= UINT32_MAX;
}

struct error *number_set_parse(struct number_set *set, const char *list)
{
	struct arena arena = { 0 };
	const char **items = arena_split(&arena, list, ",");
	bool valid = *items != NULL;

	for (; valid && *items; items++)
		valid = parse_range(*items, vector_extend(&set->ranges, 1));
	arena_deinit(&arena);
	return valid ? NULL : error_create("'%s' is not a list of numbers such as 1,4-7", list);
}

bool number_set_has(const struct number_set *set, u32 number)
{
	vector_each (range, &set->ranges) {
		if (number >= range->first && number <= range->last)
			return true;
	}
	return false;
}

void number_set_format(const struct number_set *set, struct text *text)
{
	vector_each (range, &set->ranges) {
		text_format(text, "%s%u", range == set->ranges.items ? "" : ",", range->first);
		if (range->last != range->first)
			text_format(text, "-%u", range->last);
	}
}

void number_set_deinit(struct number_set *set)
{
	vector_deinit(&set->ranges);
}

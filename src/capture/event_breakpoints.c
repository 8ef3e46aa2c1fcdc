#include "capture/event_breakpoints.h"

#include <ctype.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <strings.h>

#define PREFIX "mem:"

/* The kernel takes only this length for a breakpoint on code. */
#ifdef __aarch64__
#define CODE_LENGTH HW_BREAKPOINT_LEN_4
#else
#define CODE_LENGTH sizeof(long)
#endif

bool breakpoint_is_named(const char *list)
{
	return strncasecmp(list, PREFIX, strlen(PREFIX)) == 0;
}

static bool take_number(const char **rest, u64 *value)
{
	const char *start = *rest;
	char *end;

	errno = 0;
	*value = strtoull(start, &end, strncasecmp(start, "0x", 2) == 0 ? 16 : 10);
	*rest = end;
	return isdigit((u8)*start) && !errno && strchr(":/", *end);
}

static u32 access_of(char letter)
{
	switch (tolower((u8)letter)) {
	case 'r':
		return HW_BREAKPOINT_R;
	case 'w':
		return HW_BREAKPOINT_W;
	case 'x':
		return HW_BREAKPOINT_X;
	default:
		return HW_BREAKPOINT_EMPTY;
	}
}

/* No modifier is also a letter of an access, so the first letter says which of the two follows. */
static struct error *take_access(const char **rest, u32 *access)
{
	*access = HW_BREAKPOINT_RW;
	if (**rest != ':' || !access_of((*rest)[1]))
		return NULL;
	for (*access = 0, ++*rest; access_of(**rest); ++*rest)
		*access |= access_of(**rest);
	if (!strchr(":/", **rest) || (*access & HW_BREAKPOINT_X && *access != HW_BREAKPOINT_X))
		return error_create("a breakpoint's access is r, w, rw or x");
	return NULL;
}

struct error *breakpoint_parse(struct attr *attr, const char *word, size_t *length)
{
	const char *rest = word + strlen(PREFIX);
	u64 *address = &attr->config1, *size = &attr->config2;

	*attr = (struct attr){ TYPE_BREAKPOINT };
	if (!take_number(&rest, address))
		return error_create("a breakpoint is written as in mem:0x404028/8:w");
	if (*rest == '/' && isdigit((u8)rest[1])) {
		rest++;
		if (!take_number(&rest, size) || !*size)
			return error_create("a breakpoint's length is a number of bytes above 0");
	}
	TRY(take_access(&rest, &attr->breakpoint_type));
	if (!*size)
		*size = attr->breakpoint_type == HW_BREAKPOINT_X ? CODE_LENGTH
								 : HW_BREAKPOINT_LEN_4;
	*length = rest - word;
	return NULL;
}

/* The integer names and small macros that every layer uses. */
#pragma once

#include <assert.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

/* The 32-bit id that stands for "none" where 0 is a valid id. */
#define NO_ID UINT32_MAX

#define NS_PER_SECOND UINT64_C(1000000000)

#define BIT(n) (UINT64_C(1) << (n))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* These evaluate each argument once. The numbered names let them nest. */
#define MIN(a, b) PICK(a, <, b, __COUNTER__)
#define MAX(a, b) PICK(a, >, b, __COUNTER__)
#define PICK(a, wins, b, number) PICK_NUMBERED(a, wins, b, number)
#define PICK_NUMBERED(a, wins, b, n)                                                               \
	({                                                                                         \
		typeof(true ? (a) : (b)) a_##n = (a), b_##n = (b);                                 \
		a_##n wins b_##n ? a_##n : b_##n;                                                  \
	})

/* -1, 0 or 1, as comparison functions return. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define array_each(item, array)                                                                    \
	for (typeof (&(array)[0])(item) = (array); (item) < (array) + ARRAY_SIZE(array); (item)++)

/* Of the machine that perch runs on, or less. */
#define CACHE_LINE_SIZE 64

/*
 * The last member of a struct of which each worker changes its own, in an array. It keeps the
 * neighbours out of each other's cache lines, however the array is aligned.
 */
#define GAP_TO_NEIGHBOUR u8 gap_[CACHE_LINE_SIZE]

/*
 * Starts to fetch the cache line at any address. Without the empty statement, GCC takes a function
 * that only prefetches for one without effects, and drops its calls.
 */
static inline void prefetch_line(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile("");
}

/* Prefetches an object that lies in at most two cache lines. */
#define prefetch_object(pointer)                                                                   \
	(prefetch_line(pointer), prefetch_line((const char *)((pointer) + 1) - 1))

static inline void prefetch_bytes(const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += CACHE_LINE_SIZE)
		prefetch_line((const char *)bytes + at);
}

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* Bytes that someone else owns. */
struct span {
	const u8 *bytes;
	size_t size;
};

/* How many bits a number needs, which is 1 for 0. */
static inline unsigned bit_length(u64 number)
{
	return 64 - __builtin_clzll(number | 1);
}

static inline u64 round_up(u64 value, u64 unit)
{
	return (value + unit - 1) / unit * unit;
}

static inline u64 saturating_add(u64 a, u64 b)
{
	return a + b < a ? UINT64_MAX : a + b;
}

static inline bool string_equals(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool string_starts(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* Returns the file name: the part of the path after the last slash. */
static inline const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

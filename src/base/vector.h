/*
 * A typed, growable array. A zeroed struct is an empty vector. Growing moves the items, so hold an
 * index rather than a pointer across a push. The macros evaluate the vector more than once.
 */
#pragma once

#include "base/memory.h"

#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count, capacity;                                                            \
	}

typedef VECTOR(u32) id_vector;
typedef VECTOR(const char *) string_vector;

static inline void *vector_storage(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	if (items && needed <= *capacity)
		return items;
	*capacity = MAX(needed, MAX(*capacity + *capacity / 2, 4));
	return memory_resize(items, *capacity, item_size);
}

/* Makes room for `extra` more items. */
#define vector_reserve(v, extra)                                                                   \
	((v)->items = vector_storage((v)->items, &(v)->capacity, (v)->count + (extra),             \
				     sizeof(typeof(*(v)->items))))

#define vector_push(v, ...)                                                                        \
	do {                                                                                       \
		typeof(*(v)->items) pushed_ = __VA_ARGS__;                                         \
		vector_reserve(v, 1);                                                              \
		(v)->items[(v)->count++] = pushed_;                                                \
	} while (0)

/*
 * Appends an item that the caller must fill in, and yields a pointer to it. In a hot loop this
 * beats vector_push(), whose copy has to wait until the narrow stores that built the item have
 * retired.
 */
#define vector_add(v) (vector_reserve(v, 1), &(v)->items[(v)->count++])

/* Appends `n` zeroed items and yields a pointer to the first. */
#define vector_extend(v, n)                                                                        \
	({                                                                                         \
		size_t extra_ = (n);                                                               \
		vector_reserve(v, extra_);                                                         \
		(v)->count += extra_;                                                              \
		(typeof((v)->items))memset((v)->items + (v)->count - extra_, 0,                    \
					   extra_ * sizeof(typeof(*(v)->items)));                  \
	})

/* Moves all the items of `from` to the end of `v`, and leaves `from` empty and unallocated. */
#define vector_take(v, from)                                                                       \
	do {                                                                                       \
		if (!(v)->items) {                                                                 \
			(v)->items = (from)->items;                                                \
			(v)->capacity = (from)->capacity;                                          \
			(from)->items = NULL;                                                      \
		} else if ((from)->count) {                                                        \
			vector_reserve(v, (from)->count);                                          \
			memcpy((v)->items + (v)->count, (from)->items,                             \
			       (from)->count * sizeof(*(v)->items));                               \
		}                                                                                  \
		(v)->count += (from)->count;                                                       \
		vector_deinit(from);                                                               \
	} while (0)

#define vector_last(v) (&(v)->items[(v)->count - 1])

#define vector_each(item, v)                                                                       \
	for (__auto_type(item) = (v)->items; (item) && (item) < (v)->items + (v)->count; (item)++)

/* Removes the first `n` items. */
#define vector_drop_front(v, n)                                                                    \
	do {                                                                                       \
		size_t dropped_ = (n);                                                             \
		(v)->count -= dropped_;                                                            \
		if (dropped_)                                                                      \
			memmove((v)->items, (v)->items + dropped_,                                 \
				(v)->count * sizeof(typeof(*(v)->items)));                         \
	} while (0)

/* Removes one item, and keeps the order of the others. */
#define vector_remove(v, index)                                                                    \
	do {                                                                                       \
		size_t removed_ = (index);                                                         \
		assert(removed_ < (v)->count);                                                     \
		(v)->count--;                                                                      \
		memmove((v)->items + removed_, (v)->items + removed_ + 1,                          \
			((v)->count - removed_) * sizeof(typeof(*(v)->items)));                    \
	} while (0)

/* `compare` takes two item pointers and `context`, as for qsort_r(). */
#define vector_sort(v, compare, context)                                                           \
	do {                                                                                       \
		if ((v)->count > 1)                                                                \
			qsort_r((v)->items, (v)->count, sizeof(typeof(*(v)->items)), compare,      \
				(void *)(context));                                                \
	} while (0)

/*
 * Counts the leading items that satisfy `condition`, an expression over `item`, with a branchless
 * binary search that fetches both of the next candidates early. No later item may satisfy the
 * condition.
 */
#define vector_partition_point(v, item, condition)                                                 \
	({                                                                                         \
		size_t low_ = 0;                                                                   \
		for (size_t left_ = (v)->count; left_; left_ /= 2) {                               \
			__auto_type(item) = &(v)->items[low_ + left_ / 2];                         \
			__builtin_prefetch((item)-left_ / 4);                                      \
			__builtin_prefetch((item) + left_ / 4);                                    \
			low_ += (left_ - left_ / 2) & -(size_t)(bool)(condition);                  \
		}                                                                                  \
		low_;                                                                              \
	})

#define vector_deinit(v) (free((v)->items), (v)->items = NULL, (v)->count = (v)->capacity = 0)

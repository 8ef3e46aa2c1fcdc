#include "base/memory.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/pool.h"

void memory_exhausted(const char *path)
{
	struct sigaction on_abort;

	fprintf(stderr,
		"perch: error: out of memory or address space%s%s; free some, or raise `ulimit "
		"-v`\n",
		path ? " while reading " : "", path ?: "");
	/* The terminal UI restores the terminal in its SIGABRT handler, so let that handler run. */
	if (sigaction(SIGABRT, NULL, &on_abort) == 0 && on_abort.sa_handler != SIG_DFL)
		abort();
	_exit(EXIT_FAILURE);
}

static void *checked(void *block)
{
	if (!block)
		memory_exhausted(NULL);
	return block;
}

/* Hash tables are read at random, so huge pages save many TLB misses as well as faults. */
static void *in_huge_pages(void *block, size_t size)
{
	enum {
		PAGE = 4096,
		WORTHWHILE = 2 << 20
	};
	size_t into_page = (uintptr_t)block % PAGE;

	if (size >= WORTHWHILE)
		madvise((char *)block - into_page, size + into_page, MADV_HUGEPAGE);
	return block;
}

enum {
	HEAP_STEP = 128 << 20,
	THREAD_HEAP = 60 << 20 /* most of what glibc sets aside for each further heap */
};

/* Backs the next bytes that the calling thread's heap hands out with huge pages. */
static void prepare_heap(size_t size)
{
	enum {
		AT_THE_TOP = 1 << 20
	};

	free(in_huge_pages(checked(malloc(AT_THE_TOP)), size));
}

/*
 * Each heap has a lock, so there is one for the main thread and another for every few CPUs. But
 * each further heap reserves 64 MB of address space, of which `ulimit -v` may leave too little.
 */
static int count_heaps(void)
{
	enum {
		CPUS_PER_HEAP = 4,
		LIMIT_PER_HEAP = 1 << 30
	};
	struct rlimit space = { RLIM_INFINITY };

	getrlimit(RLIMIT_AS, &space);
	return 1 + (int)MIN(slice_count(available_cpus(), CPUS_PER_HEAP),
			    space.rlim_cur / LIMIT_PER_HEAP);
}

/*
 * The page fault on a fresh page usually costs more than the work done on that page. So threads
 * share heaps, in which each stage reuses the memory that the previous stage freed.
 */
void memory_tune(void)
{
	enum {
		OWN_MAPPING = 32 << 20
	};

	mallopt(M_ARENA_MAX, count_heaps());
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING);
	mallopt(M_TOP_PAD, HEAP_STEP);
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
	prepare_heap(HEAP_STEP);
}

void memory_tune_thread(void)
{
	prepare_heap(THREAD_HEAP);
}

/* realloc() always locks the heap, which threads share. malloc() and free() cache small blocks for
 * each thread. */
static void *grow_small(void *block, size_t size)
{
	size_t had = malloc_usable_size(block);

	if (size <= had)
		return block;

	void *moved = memcpy(checked(malloc(size)), block, had);
	free(block);
	return moved;
}

void memory_keep_freed(void)
{
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
}

void *memory_resize(void *block, size_t count, size_t size)
{
	enum {
		LARGEST_CACHED = 1024
	};
	size_t total;

	if (block && !__builtin_mul_overflow(count, size, &total) && total <= LARGEST_CACHED &&
	    malloc_usable_size(block) <= LARGEST_CACHED)
		return grow_small(block, total);
	return in_huge_pages(checked(reallocarray(block, MAX(count, 1), size)), count * size);
}

void *memory_zeroed(size_t count, size_t size)
{
	return in_huge_pages(checked(calloc(MAX(count, 1), size)), count * size);
}

char *string_copy(const char *string)
{
	return checked(strdup(string));
}

char *string_vformat(const char *format, va_list arguments)
{
	char *string;

	return checked(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

char *string_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *string = string_vformat(format, arguments);
	va_end(arguments);
	return string;
}

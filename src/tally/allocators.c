#include "tally/allocators.h"

#include <fnmatch.h>

#include "binary/arch/arch.h"

enum {
	BLOCK_ALIGNMENT = 16,
	CHUNK_TO_BLOCK = 16,
	LOWEST_BLOCK = 65536
};

/* The first row with a matching pattern decides. NULL ends the patterns. */
static const struct {
	enum allocator_role role;
	const char *patterns[32];
} functions[] = {
	{ ALLOCATOR_TAKES_BLOCK,
	  { "free", "cfree", "realloc", "*__libc_free", "*__libc_realloc", "operator delete*" } },
	{ ALLOCATOR_HOLDS_CHUNKS,
	  { "_int_malloc", "_int_realloc", "_int_free*", "_int_memalign" } },
	{ ALLOCATOR_OTHER,
	  { "malloc",
	    "calloc",
	    "memalign",
	    "aligned_alloc",
	    "posix_memalign",
	    "*__libc_[mc]alloc*",
	    "*__libc_memalign",
	    "_mid_memalign*",
	    "sysmalloc*",
	    "tcache_*",
	    "malloc_consolidate",
	    "unlink_chunk*",
	    "operator new*",
	    "je_*",
	    "_rjem_*",
	    "tcmalloc::*",
	    "mi_*alloc*",
	    "mi_free*",
	    "_mi_*",
	    "*kmalloc*",
	    "kfree",
	    "kmem_cache_alloc*",
	    "kmem_cache_free*",
	    "*_slab_alloc*",
	    "*_slab_free" } },
};

static const char *const libraries[] = { "libjemalloc*", "libtcmalloc*", "libmimalloc*", NULL };

static bool matches_any(const char *name, const char *const *patterns)
{
	while (*patterns && fnmatch(*patterns, name, 0) != 0)
		patterns++;
	return *patterns;
}

enum allocator_role allocator_role_at(const struct session *session, struct location code)
{
	struct site site = site_of(session, code, DETAIL_SYMBOL);
	AUTO_FREE char *name =
		string_copy(site.symbol && !site.symbol->is_plt ? symbol_name(site.symbol) : "");

	name[strcspn(name, "@")] = '\0'; /* its version */
	array_each (row, functions) {
		if (matches_any(name, row->patterns))
			return row->role;
	}
	return matches_any(site_object_name(&site), libraries) ? ALLOCATOR_OTHER : NOT_ALLOCATOR;
}

/* The registers that a call preserves mostly hold the caller's pointers, so they are left out. */
static bool may_hold_block(const struct data_model *model, enum allocator_role role, u8 number)
{
	if (role == ALLOCATOR_TAKES_BLOCK)
		return number == model->arguments.numbers[0];
	return role == ALLOCATOR_HOLDS_CHUNKS &&
	       (memchr(model->arguments.numbers, number, model->arguments.count) ||
		memchr(model->results.numbers, number, model->results.count));
}

void allocator_list_blocks(const struct header *header, enum allocator_role role,
			   const struct register_sample *registers, address_vector *blocks)
{
	const struct arch *arch = header->arch ? arch_of_name(header->arch) : NULL;
	u64 left = arch && arch->data ? registers->mask : 0;

	for (size_t at = 0; at < registers->values.size && left;
	     at += sizeof(u64), left &= left - 1) {
		size_t index = __builtin_ctzll(left);
		u64 value = load_u64(registers->values.bytes + at, registers->big_endian);

		if (index < arch->sampled.count && value >= LOWEST_BLOCK &&
		    value % BLOCK_ALIGNMENT == 0 &&
		    may_hold_block(arch->data, role, arch->sampled.numbers[index]))
			vector_push(blocks,
				    value + (role == ALLOCATOR_HOLDS_CHUNKS ? CHUNK_TO_BLOCK : 0));
	}
}

/*
 * What type tracking needs to know about a whole binary: its static variables, its structs by name,
 * and the contents of its global offset table. Once the index is built, any thread may read it. A
 * lookup that returns a DIE takes a DWARF reader whose lock the caller holds.
 */
#pragma once

#include "base/pool.h"
#include "binary/arch/arch.h"
#include "binary/dwarf/debug_info.h"
#include "binary/image/image.h"
#include "datatype/model/thread_symbols.h"

enum storage {
	STORAGE_STATIC,
	STORAGE_THREAD, /* by the distance from the thread pointer, as if in the main program */
	STORAGES
};

struct static_variable {
	u64 address;
	const void *entry; /* its description, such as the bytes of a DIE */
};

enum slot_kind {
	SLOT_OTHER,
	SLOT_ADDRESS,
	SLOT_IMPORT,	       /* the address of another binary's variable */
	SLOT_THREAD_OFFSET,    /* a variable's offset from the thread pointer */
	SLOT_THREAD_ARGUMENT,  /* for __tls_get_addr() */
	SLOT_THREAD_DESCRIPTOR /* holds a function that returns such an offset */
};

struct got_slot {
	u64 key; /* its address */
	enum slot_kind kind;
	u64 value;
	const char *name;
};

struct named_entry {
	u64 key;	   /* a hash of the qualified name */
	const void *entry; /* NULL if the name has conflicting definitions */
	u64 meaning;	   /* a hash that tells the definitions apart */
};

typedef DICT(struct named_entry) entry_dict;

/* Returns true if the name is new, or has conflicting definitions of which this may be new. */
bool entry_dict_add(entry_dict *entries, struct named_entry entry);

/* A struct that is a member or a base of another. */
struct embedding {
	struct {
		u64 tag;     /* of the inner struct, as in `data_type.tag` */
		u64 meaning; /* a hash that tells the outer structs and the places in them apart */
	} key;
	const void *entry; /* of the outer struct */
	u64 offset;
};

struct program_index {
	struct image *image;
	struct debug_info *info;
	struct btf_index *btf; /* only for want of `info` */
	bool has_fixed_addresses;
	bool is_kernel; /* or a module */
	const struct arch *arch;
	VECTOR(struct static_variable) variables[STORAGES]; /* by address */
	entry_dict definitions, declared_variables;

	DICT(struct embedding) embeddings; /* a vector by tag, once the index is built */
	entry_dict elements;		   /* the tags of the structs of which there are arrays */
	DICT(struct got_slot) slots;

	/* Only while the index is built: symbols, and by their offsets the variables that they fit.
	 */
	const thread_symbol_dict *thread_symbols;
	entry_dict unplaced_variables;
};

/* Whether the image has code whose types can be tracked, and DWARF or BTF for it. */
bool program_can_be_indexed(struct image *image);

/* The image must be one that can be indexed. Uses all workers. */
struct program_index *program_index_create(struct image *image, struct pool *pool);
void program_index_destroy(struct program_index *index);

bool program_index_definition(const struct program_index *index, struct dwarf_reader *reader,
			      u64 identity, struct raw_die *die);

/* Returns the entry of an extern declaration, by the name of its symbol, or NULL. */
const void *program_index_declaration(const struct program_index *index, const char *symbol);

/* Returns the range of `embeddings` in which the struct with this tag is the inner one. */
struct slice program_index_embeddings(const struct program_index *index, u64 tag);

/* Only while the index is being built. */
void program_index_add_embedding(struct program_index *index, struct embedding embedding);

/* Fills index->slots. */
void program_index_read_slots(struct program_index *index, const struct elf_file *file);

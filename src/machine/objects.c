#include "machine/objects.h"

#include <sys/mman.h>
#include <sys/sysmacros.h>

#include "binary/symbols/jit_dump.h"

enum {
	MAPPED_HUGE = 0x40000 /* MAP_HUGETLB, as on x86 and Arm */
};

void objects_init(struct objects *objects)
{
	*objects = (struct objects){ .kernel = NO_ID, .kernel_path = KERNEL_NAME };
}

void objects_deinit(struct objects *objects)
{
	vector_deinit(&objects->all);
	vector_deinit(&objects->builds);
	interner_deinit(&objects->identities);
	interner_deinit(&objects->names);
	interner_deinit(&objects->build_paths);
	arena_deinit(&objects->arena);
	text_deinit(&objects->scratch);
}

static struct build_id listed_build(const struct objects *objects, const char *path)
{
	u32 id = interner_find(&objects->build_paths, path, strlen(path));

	return id == NO_ID ? (struct build_id){ 0 } : objects->builds.items[id];
}

static bool is_module_path(const char *path)
{
	if (path[0] == '[')
		return !string_starts(path, "[kernel.") && !string_starts(path, "[vdso");
	return strstr(path_base(path), ".ko");
}

void objects_take_builds(struct objects *objects, const struct header *header)
{
	objects->kernel_is_x86_64 = header->arch && string_equals(header->arch, "x86_64");
	if (objects->builds_taken == header->builds.count)
		return;
	while (objects->builds_taken < header->builds.count) {
		const struct recorded_build *build = &header->builds.items[objects->builds_taken++];

		if (interner_add(&objects->build_paths, build->path, strlen(build->path)) ==
		    objects->builds.count)
			vector_push(&objects->builds, build->id);
		if (build->in_kernel && !is_module_path(build->path) &&
		    (build->path[0] == '/' || strstr(build->path, "vmlinux")))
			objects->kernel_path = build->path;
	}
	/* In a pipe, a build id may come after the mapping. */
	vector_each (object, &objects->all) {
		if (!(*object)->build_id.size)
			(*object)->build_id = listed_build(objects, (*object)->path);
	}
}

static const char *printable(struct objects *objects, const char *name)
{
	AUTO_FREE char *copy = string_make_printable(string_copy(name));

	return interner_string(&objects->names, copy);
}

/* Returns the object's id, and adds the object if it is new. Its strings are copied. */
static u32 add_object(struct objects *objects, struct object object)
{
	struct text *identity = &objects->scratch;
	bool is_segment = object.kind == OBJECT_ANONYMOUS && object.identity.device;
	u64 base = object_is_in_kernel(&object) || is_segment ? object.base : 0;
	/* Processes in different containers may give their jitdumps the same path. */
	s32 writer = object.kind == OBJECT_JIT_DUMP ? object.pid : 0;
	struct file_identity file = is_segment ? object.identity : (struct file_identity){ 0 };

	identity->count = 0;
	text_char(identity, (char)object.kind);
	text_bytes(identity, &base, sizeof(base));
	text_bytes(identity, object.build_id.bytes, sizeof(object.build_id.bytes));
	/* Without a build id, only the inode tells a file from another that had the same path. */
	if (object.kind == OBJECT_FILE && !object.build_id.size &&
	    !listed_build(objects, object.path).size)
		file = object.identity;
	text_bytes(identity, &file, sizeof(file));
	text_bytes(identity, &writer, sizeof(writer));
	text_add(identity, object.path);

	u32 id = interner_add(&objects->identities, identity->items, identity->count);
	if (id < objects->all.count)
		return id;
	object.is_listed = listed_build(objects, object.path).size;
	if (!object.build_id.size)
		object.build_id = listed_build(objects, object.path);
	object.path = arena_string(&objects->arena, object.path);
	object.name = printable(objects, object.name ? object.name : path_base(object.path));
	object.long_name = printable(objects, object.path);
	object.anchor = object.anchor ? arena_string(&objects->arena, object.anchor) : NULL;
	vector_push(&objects->all, arena_copy(&objects->arena, &object, sizeof(object)));
	return id;
}

u32 objects_adopt(struct objects *objects, const struct object *object)
{
	u32 id = add_object(objects, *object);

	objects->all.items[id]->is_listed |= object->is_listed;
	return id;
}

u32 objects_placeholder(struct objects *objects, const char *name)
{
	return add_object(objects, (struct object){ OBJECT_PLACEHOLDER, name, .size = 1 });
}

static struct mapping mapping_of(const struct mmap_record *mmap, u32 object, u64 bias)
{
	return (struct mapping){ mmap->start,
				 saturating_add(mmap->start, mmap->size),
				 bias,
				 object,
				 mmap->protection,
				 mmap->flags & MAP_SHARED };
}

static bool is_anonymous(const struct mmap_record *mmap)
{
	const char *path = mmap->path;

	return string_equals(path, "//anon") || string_starts(path, "/dev/zero") ||
	       string_starts(path, "/anon_hugepage") || string_starts(path, "[stack") ||
	       string_starts(path, "/SYSV") || string_equals(path, "[heap]") ||
	       mmap->flags & MAPPED_HUGE;
}

/*
 * A JIT that may not have writable code maps a memfd twice, and must share it to see its own
 * writes. A binary that is run from a memfd is mapped privately, like any other.
 */
static bool is_jit_memfd(const struct mmap_record *mmap)
{
	return string_starts(mmap->path, "/memfd:") && !mmap->build_id.size &&
	       (mmap->flags & MAP_SHARED || mmap->protection & PROT_WRITE);
}

bool mmap_is_of_jit_code(const struct mmap_record *mmap)
{
	return (is_anonymous(mmap) || is_jit_memfd(mmap)) && mmap->protection & PROT_EXEC;
}

struct mapping objects_map_user(struct objects *objects, const struct side_band *record, u64 time)
{
	const struct mmap_record *mmap = &record->mmap;
	struct object object = {
		OBJECT_FILE,
		mmap->path,
		.build_id = mmap->build_id,
		.base = mmap->start,
		.size = mmap->size,
		.pid = record->pid,
		.identity = { makedev(mmap->major, mmap->minor), mmap->inode, mmap->generation },
		.time = time,
	};
	bool is_dump = mmap->protection & PROT_EXEC && path_is_jit_dump(mmap->path);

	if (is_dump || mmap_is_of_jit_code(mmap)) {
		AUTO_FREE char *path = string_format("/tmp/perf-%d.map", record->pid);
		AUTO_FREE char *name = string_format("[JIT] tid %d", record->pid);

		object.kind = is_dump ? OBJECT_JIT_DUMP : OBJECT_JIT;
		object.path = is_dump ? mmap->path : path;
		object.name = name;
		return mapping_of(mmap, add_object(objects, object), 0);
	}
	if (is_anonymous(mmap)) {
		object.kind = OBJECT_ANONYMOUS;
		/* Shared memory has an inode, and each process may have it at another address. */
		if (mmap->flags & MAP_SHARED)
			object.base -= mmap->offset;
		else
			object.identity = (struct file_identity){ 0 };
		return mapping_of(mmap, add_object(objects, object), 0);
	}
	if (string_equals(mmap->path, "[vdso]")) {
		object.kind = OBJECT_VDSO;
		/* Only its address tells the vDSO of a 32-bit program from the usual one. */
		if (objects->kernel_is_x86_64 && mmap->start <= UINT32_MAX)
			object.path = VDSO32_NAME;
		return mapping_of(mmap, add_object(objects, object), -mmap->start);
	}

	u32 file = add_object(objects, object);
	if (mmap->protection & PROT_EXEC)
		objects->all.items[file]->size = mmap->size;

	struct mapping mapping = mapping_of(mmap, file, mmap->offset - mmap->start);
	mapping.is_of_file = mmap->path[0] != '[';
	return mapping;
}

/* The path is "[kernel.kallsyms]SYMBOL", and the offset is that symbol's run-time address. */
static struct mapping map_kernel_itself(struct objects *objects, const struct mmap_record *mmap)
{
	const char *anchor = strchr(mmap->path, ']');
	struct object kernel = {
		.kind = OBJECT_KERNEL,
		.path = objects->kernel_path,
		.name = strstr(objects->kernel_path, "vmlinux") ? "[kernel.vmlinux]" : KERNEL_NAME,
		.build_id = mmap->build_id,
		.base = mmap->offset,
		.size = mmap->size,
		.anchor = anchor && anchor[1] && mmap->offset ? anchor + 1 : NULL,
	};

	if (objects->kernel == NO_ID)
		objects->kernel = add_object(objects, kernel);

	struct mapping mapping = mapping_of(mmap, objects->kernel, 0);
	if (!mapping.end) /* the recorder was not allowed to see the addresses */
		mapping.end = UINT64_MAX;
	return mapping;
}

/* "/lib/modules/.../my-mod.ko.xz" is called "[my_mod]". */
static char *module_name(const char *path)
{
	const char *base = path_base(path), *extension = strstr(base, ".ko");
	char *name = extension && base[0] != '['
			     ? string_format("[%.*s]", (int)(extension - base), base)
			     : string_copy(base);

	for (char *dash; (dash = strchr(name, '-'));)
		*dash = '_';
	return name;
}

struct mapping objects_map_kernel(struct objects *objects, const struct mmap_record *mmap)
{
	if (string_starts(mmap->path, "[kernel.kallsyms"))
		return map_kernel_itself(objects, mmap);
	if (string_equals(mmap->path,
			  "__entry_SYSCALL_64_trampoline")) /* an alias of kernel code */
		return mapping_of(mmap, objects->kernel, mmap->offset - mmap->start);
	if (mmap->path[0] != '/' && mmap->path[0] != '[')
		return (struct mapping){ 0 };

	AUTO_FREE char *name = module_name(mmap->path);
	struct object module = {
		OBJECT_MODULE,	     mmap->path,	name, .build_id = mmap->build_id,
		.base = mmap->start, .size = mmap->size
	};
	return mapping_of(mmap, add_object(objects, module), -mmap->start);
}

struct mapping objects_map_kernel_function(struct objects *objects, const char *name, u64 start,
					   u64 size)
{
	struct object function = { OBJECT_KERNEL_FUNCTION, name, .base = start, .size = size };

	return (struct mapping){ start, saturating_add(start, size), -start,
				 add_object(objects, function) };
}

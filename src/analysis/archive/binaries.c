/* Packing the ELF files of an object, and the map or dump of a JIT compiler. */
#include <sys/stat.h>

#include "analysis/archive/packer.h"
#include "binary/dwarf/debug_info.h"
#include "binary/find/archived_files.h"
#include "binary/symbols/symbol_lists.h"
#include "session/cures.h"

struct packing {
	struct packer *packer;
	const struct object *object;
};

static struct packer_item item_of(struct packer *packer, const struct elf_file *file,
				  const char *kind, const char *subject)
{
	if (file->modified && !file->archive)
		packer_note_origin(packer, file->path);
	return (struct packer_item){ kind, subject, file->bytes, file->modified };
}

/* `slot` is as for archived_file_name(). */
static void add_file(const struct packing *packing, const struct build_id *id, const char *slot,
		     const struct elf_file *file, const char *kind)
{
	struct packer *packer = packing->packer;
	const struct object *object = packing->object;
	struct packer_item item = item_of(packer, file, kind, object->long_name);

	if (id->size)
		packer_add_to_build(packer, &(struct recorded_build){ object->path, *id }, slot,
				    item);
	else
		packer_add(packer, archived_file_name(&packer->session->search, object, slot),
			   item);
}

/*
 * A forged recording can name any path. It cannot know the build id or the inode's generation of a
 * file that its author has never seen, and it cannot put a copy into the cache.
 */
static bool belongs_to_recording(const struct packing *packing, const struct elf_file *file)
{
	const struct object *object = packing->object;
	const char *vmlinux = packing->packer->session->search.vmlinux;
	bool is_mapped_inode = file->identity.generation &&
			       file->identity.generation == object->identity.generation &&
			       file->identity.inode == object->identity.inode;

	return object->build_id.size || object->kind == OBJECT_VDSO || is_mapped_inode ||
	       (file->source_letter == 'B' && packer_finds_kept(packing->packer, file->path)) ||
	       file->archive || (vmlinux && string_equals(file->path, vmlinux));
}

static bool may_pack(const struct packing *packing, const struct elf_file *file, const char *kind,
		     const char *subject)
{
	if (file->header.e_type == ET_CORE) {
		packer_omit(packing->packer, kind, subject, "it is a core dump");
		return false;
	}
	if (belongs_to_recording(packing, file) || packer_may_take(packing->packer, file->path))
		return true;
	packer_omit(packing->packer, kind, subject, PRIVATE_REASON);
	return false;
}

/* Only a file that has the unit's id gets here. */
static void add_split_unit(void *data, const struct unit *unit)
{
	const struct packing *packing = data;
	Dwarf_Die skeleton = unit->die, contents = unit_contents(unit);

	if (contents.cu == skeleton.cu)
		return;

	const struct elf_file *file = dwarf_file_of(contents.cu)->source->file;
	if (elf_file_section(file, ".debug_cu_index").handle)
		add_file(packing, &packing->object->build_id, "dwp", file, "split DWARF");
	else
		packer_add(packing->packer, archived_split_unit_name(skeleton_id(&skeleton)),
			   item_of(packing->packer, file, "split DWARF", file->path));
}

/* A type may be defined in any unit, so those without samples are needed too. */
static void add_dwarf(struct packing *packing, struct image *image)
{
	const struct elf_file *shared = image_files(image).shared_dwarf;
	struct debug_info *info = image_debug_info(image);

	if (shared)
		add_file(packing, &shared->build_id, "debug", shared, "dwz file");
	if (!info || !debug_info_is_split(info))
		return;
	for (size_t lot = 0; lot < debug_info_lot_count(info); lot++)
		debug_info_each_unit(info, lot, 0, add_split_unit, packing);
}

static const char *kind_of(const struct object *object)
{
	static const char *const kinds[] = {
		[OBJECT_FILE] = "binary",   [OBJECT_VDSO] = "vDSO",   [OBJECT_KERNEL] = "vmlinux",
		[OBJECT_MODULE] = "module", [OBJECT_JIT] = "JIT map", [OBJECT_JIT_DUMP] = "jitdump",
	};

	return kinds[object->kind];
}

static void report_gaps(struct packer *packer, u32 id)
{
	const struct object *object = session_object(packer->session, id);
	struct image *image = session_image(packer->session, id);
	AUTO_FREE char *for_symbols = cure_for_symbols(packer->session, id);
	AUTO_FREE char *for_dwarf = cure_for_dwarf(packer->session, id);

	/* A vDSO exports its few functions, and hardly anybody has its debug file. */
	if (object->kind == OBJECT_VDSO && image_binary(image))
		return;
	if (for_symbols) {
		packer_omit(packer,
			    object->kind == OBJECT_KERNEL ? "kernel symbols"
			    : image_binary(image)	  ? "debug file"
							  : kind_of(object),
			    object->long_name, for_symbols);
	} else if (object->kind == OBJECT_FILE && !image_binary(image)) {
		AUTO_FREE char *for_binary = cure_for_binary(packer->session, id);

		packer_omit(packer, kind_of(object), object->long_name, for_binary);
	} else if (object->kind == OBJECT_FILE && !image_dwarf_file(image)) {
		packer_omit(packer, "debug file", object->long_name,
			    "not found, so there will be no lines, inlined functions or types");
	}
	if (for_dwarf)
		packer_omit(packer, "DWARF", object->long_name, for_dwarf);
}

void pack_elf_files(struct packer *packer, u32 id)
{
	const struct object *object = session_object(packer->session, id);
	struct image *image = session_image(packer->session, id);
	struct image_files files = image_files(image);
	struct packing packing = { packer, object };

	/* Paths to one file share it, and it has the path of whichever was opened first. */
	if (files.binary && !may_pack(&packing, files.binary, kind_of(object), object->long_name))
		return;
	if (files.binary)
		add_file(&packing, &object->build_id, object->kind == OBJECT_VDSO ? "vdso" : "elf",
			 files.binary, kind_of(object));
	if (files.debug && may_pack(&packing, files.debug, "debug file", files.debug->path))
		add_file(&packing, &object->build_id, "debug", files.debug, "debug file");
	add_dwarf(&packing, image);
	if (!packer->is_sampled[id])
		return;

	struct image *served = image_with_dwarf(image);
	if (served != image)
		add_file(&packing, &object->build_id, "vmlinux", image_binary(served), "vmlinux");
	report_gaps(packer, id);
}

/* The image has cut its own text up. */
static struct span entries_of_jit_map(struct packer *packer, int fd)
{
	AUTO_TEXT struct text whole = { 0 }, entries = { 0 };

	if (fd >= 0 && file_read_all(fd, LARGEST_SYMBOL_LIST, &whole)) {
		text_string(&whole);
		jit_map_copy_entries(whole.items, &entries);
	}
	return entries.count ? packer_keep(packer, &entries) : (struct span){ 0 };
}

/*
 * Some runtimes write private files. On the recorded host, the search has matched the dates of such
 * a file with those of its process. But anybody can put a link into /tmp.
 */
static bool may_pack_jit_file(const struct packer *packer, const char *path)
{
	const struct search *search = &packer->session->search;
	struct stat status;

	return packer_may_take(packer, path) || packer_finds_kept(packer, path) ||
	       (search_is_on_recorded_host(search) && search_kernel_is_running(search) &&
		lstat(path, &status) == 0 && S_ISREG(status.st_mode));
}

void pack_jit_file(struct packer *packer, u32 id)
{
	const struct search *search = &packer->session->search;
	const struct object *object = session_object(packer->session, id);
	struct image *image = session_image(packer->session, id);
	const char *path = image_source(image), *kind = kind_of(object);

	if (!path || image_trouble(image) == IMAGE_OTHER_RUN ||
	    image_trouble(image) == IMAGE_UNREADABLE) {
		if (packer->is_sampled[id] || object->kind == OBJECT_JIT_DUMP)
			report_gaps(packer, id);
		return;
	}
	if (!may_pack_jit_file(packer, path)) {
		packer_omit(packer, kind, object->long_name, PRIVATE_REASON);
		return;
	}

	AUTO_CLOSE int fd = archived_open(search->archive, path);
	struct span bytes = object->kind == OBJECT_JIT ? entries_of_jit_map(packer, fd)
						       : image_jit_dump(image)->bytes;
	if (!bytes.size) {
		packer_omit(packer, kind, object->long_name, "it describes no code");
		return;
	}
	packer_note_origin(packer, path);
	packer_add(packer, archived_file_name(search, object, NULL),
		   (struct packer_item){ kind, object->long_name, bytes, file_modified(fd) });
}

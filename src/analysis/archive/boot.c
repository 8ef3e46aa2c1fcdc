/*
 * Packing the kernel's symbols, code and BTF. The addresses of this machine's kernel are a secret,
 * which a recording must not learn by claiming to be of that kernel.
 */
#include <bpf/btf.h>

#include "analysis/archive/packer.h"
#include "binary/find/archived_files.h"
#include "binary/find/boot_files.h"
#include "binary/symbols/symbol_lists.h"
#include "capture/boot_copy.h"
#include "perfdata/archive.h"
#include "session/cures.h"

struct sampled_function {
	u64 key; /* its address */
};

typedef DICT(struct sampled_function) function_set;

struct boot {
	struct packer *packer;
	const struct search *search;
	const id_vector *objects;
	const struct object *kernel; /* NULL if the recording does not map it */
	const struct symbols *kallsyms;
	const char *kallsyms_path;
	const char *from,
		*to;  /* the folder with the recording's copies, or NULL; and the archive's */
	u64 distance; /* of the kallsyms from the recorded addresses */
};

static bool read_file(const struct boot *boot, const char *path, struct text *text)
{
	AUTO_CLOSE int fd = archived_open(boot->search->archive, path);

	return fd >= 0 && file_read_all(fd, LARGEST_SYMBOL_LIST, text);
}

static void add_file(const struct boot *boot, char *name, const char *kind, const struct text *text)
{
	packer_add(boot->packer, name,
		   (struct packer_item){ kind, KERNEL_NAME, packer_keep(boot->packer, text) });
}

/* Other symbols, such as those of per-CPU data, have addresses that anybody can know. */
static const struct symbol *anchor_of(const struct boot *boot)
{
	const char *name = boot->kernel ? boot->kernel->anchor : NULL;

	return name && (string_equals(name, "_text") || string_equals(name, "_stext"))
		       ? symbols_find_named(boot->kallsyms, name)
		       : NULL;
}

/* The kallsyms of another boot is moved to the recorded addresses, which gives the same names. */
static bool add_kallsyms(struct boot *boot)
{
	bool is_vouched_for = boot->search->kallsyms ||
			      (boot->from && path_is_within(boot->kallsyms_path, boot->from) &&
			       packer_finds_kept(boot->packer, boot->kallsyms_path));
	const struct symbol *anchor = anchor_of(boot);
	AUTO_TEXT struct text whole = { 0 }, entries = { 0 };

	if (!is_vouched_for && !anchor && !boot->packer->options.includes_private) {
		packer_omit(boot->packer, "kernel symbols", boot->kallsyms_path,
			    "they would give away addresses that the recording does not have; "
			    "--include-private packs them");
		return false;
	}
	if (!read_file(boot, boot->kallsyms_path, &whole)) {
		packer_omit(boot->packer, "kernel symbols", boot->kallsyms_path,
			    "it cannot be read a second time");
		return false;
	}
	boot->distance = anchor && !is_vouched_for ? anchor->start - boot->kernel->base : 0;
	text_string(&whole);
	kallsyms_copy_entries(whole.items, anchor ? anchor->start / 2 : 0, boot->distance,
			      &entries);

	struct packer_item item = { "kernel symbols", KERNEL_NAME,
				    packer_keep(boot->packer, &entries) };
	packer_add(boot->packer, boot_kallsyms_path(boot->to), item);
	if (boot->kernel && boot->kernel->build_id.size)
		packer_add_to_build(boot->packer,
				    &(struct recorded_build){ KERNEL_NAME, boot->kernel->build_id },
				    "kallsyms", item);
	boot->packer->contents->is_private = true;
	return true;
}

static bool add_copy(const struct boot *boot, const char *file, const char *kind)
{
	AUTO_FREE char *path = boot->from ? string_format("%s/%s", boot->from, file) : NULL;
	AUTO_TEXT struct text text = { 0 };

	if (!path || !packer_finds_kept(boot->packer, path) || !read_file(boot, path, &text))
		return false;
	add_file(boot, string_format("%s/%s", boot->to, file), kind, &text);
	return true;
}

static bool is_sampled(const void *functions, u64 start, u64 end)
{
	return dict_find((const function_set *)functions, start);
}

static void list_functions_with_code(const struct boot *boot, function_set *functions)
{
	const struct profile *profile = boot->packer->profile;

	for (u32 location = 0; location < profile_location_count(profile); location++) {
		const struct site *site = &profile->sites[location];

		if (!site->symbol || site_is_inlined(site) || !object_is_in_kernel(site->object))
			continue;

		struct image *image = session_image(profile->session, site->location.object);
		if (!image_binary(image) && image_code(image, site->symbol->start, 1).bytes.size)
			(void)dict_intern(functions, site->symbol->start);
	}
}

/* Only the kernel's own kallsyms may say which of its memory is code. */
static bool add_running_code(const struct boot *boot)
{
	AUTO_FREE char *running = boot_kallsyms_path(NULL);

	if (boot->distance || !string_equals(boot->kallsyms_path, running))
		return false;

	function_set functions = { 0 };
	list_functions_with_code(boot, &functions);

	struct kernel_text *text =
		functions.count ? kernel_text_create(RUNNING_KCORE, boot->kallsyms) : NULL;
	bool has_code = text;
	if (text) {
		AUTO_TEXT struct text file = { 0 };
		struct interner modules = { 0 };

		boot_copy_format_code(
			&(struct boot_copy){ .is_sampled = is_sampled, .data = &functions },
			boot->kallsyms, text, &file, &modules);
		add_file(boot, boot_kcore_path(boot->to), "kernel code", &file);
		interner_deinit(&modules);
	}
	kernel_text_destroy(text);
	dict_deinit(&functions);
	return has_code;
}

static void add_btf(const struct boot *boot, const struct btf *btf, const char *module)
{
	char *name = boot_btf_path(boot->to, module);
	u32 size = 0;
	const u8 *bytes = btf__raw_data(btf, &size);

	if (name && bytes)
		packer_add(boot->packer, name,
			   (struct packer_item){ "BTF", module ?: KERNEL_NAME, { bytes, size } });
	else
		free(name);
}

/* The modules go first, as theirs extends the BTF of the boot and not that of a vmlinux. */
static void add_types(const struct boot *boot)
{
	const struct session *session = boot->packer->session;
	const struct btf *of_kernel = NULL;

	vector_each (id, boot->objects) {
		const struct object *object = session_object(session, *id);
		struct image *image = session_image(session, *id);
		const struct btf *btf = image_code_file(image) ? image_btf(image) : NULL;

		if (btf && object->kind == OBJECT_MODULE) {
			add_btf(boot, btf__base_btf(btf), NULL);
			add_btf(boot, btf, object->name);
		} else if (btf && !(image_binary(image) &&
				    elf_file_section(image_binary(image), BTF_ELF_SEC).handle)) {
			of_kernel = btf;
		}
	}
	if (of_kernel)
		add_btf(boot, of_kernel, NULL);
}

static bool lacks_vmlinux(const struct boot *boot)
{
	const struct session *session = boot->packer->session;
	u32 kernel = session->machine.objects.kernel;

	return kernel != NO_ID && boot->packer->is_sampled[kernel] &&
	       !image_binary(image_with_dwarf(session_image(session, kernel)));
}

void pack_boot_files(struct packer *packer, const id_vector *objects)
{
	const struct session *session = packer->session;
	u32 kernel = session->machine.objects.kernel;
	AUTO_FREE char *from = search_boot_folder(&session->search);
	/* perf looks for a directory's copies in the directory. */
	AUTO_FREE char *to = session->reader.is_directory && from
				     ? string_copy(ARCHIVED_RECORDING "/" BOOT_FOLDER)
				     : archived_boot_folder(&session->search);
	struct boot boot = { packer,	   &session->search,
			     objects,	   kernel == NO_ID ? NULL : session_object(session, kernel),
			     .from = from, .to = to };

	boot.kallsyms =
		image_kallsyms(session_image(session, objects->items[0]), &boot.kallsyms_path);
	if (!boot.kallsyms || !add_kallsyms(&boot))
		return;
	add_copy(&boot, "modules", "list of modules");
	if (!add_copy(&boot, "kcore", "kernel code") && !add_running_code(&boot) &&
	    lacks_vmlinux(&boot))
		packer_omit(packer, "kernel code", KERNEL_NAME,
			    "not found, so it will have no listings or types; " CURE_FOR_KERNEL_CODE
			    ", or give its vmlinux with -k");
	add_types(&boot);
}

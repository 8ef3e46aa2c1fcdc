#include "session/cures.h"

#define LIST_TOO_LARGE "is larger than the 1 GB that perch reads"
#define JVM_MAP_OPTIONS "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"

static const char *cure_for_kernel(enum image_trouble trouble)
{
	if (trouble == IMAGE_TOO_LARGE)
		return "its kallsyms " LIST_TOO_LARGE;
	if (trouble == IMAGE_HIDDEN)
		return "its addresses are hidden from you; run as root, or `sysctl "
		       "kernel.kptr_restrict=0`";
	if (trouble == IMAGE_UNREADABLE)
		return "its kallsyms has no symbols in it; give a copy of /proc/kallsyms with "
		       "--kallsyms";
	if (trouble == IMAGE_OTHER_BUILD)
		return "the vmlinux is of another build; give the recorded one with -k";
	return "not the kernel that runs here; give its symbols with --kallsyms or -k";
}

/* Returns advice on supplying the right copy of a file. The caller frees it. */
static char *advise_copy(const struct session *session, u32 object, const char *copy)
{
	const struct search *search = &session->search;
	const struct object *described = session_object(session, object);

	if (!search->root)
		return string_format("give %s with --symfs%s", copy,
				     described->build_id.size
					     ? ", or a folder that has it with --search-dir"
					     : "");
	if (described->path[0] != '/')
		return string_format("copy the recorded machine's ~/.debug to %s", search->cache);

	AUTO_FREE char *tried = search_path(search, described->long_name);
	return string_format("put the recorded file at %s", tried);
}

/* Returns a suffix that reports debuginfod's answer for a missing file, or "". */
static const char *what_servers_said(const struct session *session, u32 object)
{
	const struct debuginfod *servers = session->search.servers;
	const struct object *described = session_object(session, object);
	const struct elf_file *binary = image_binary(session_image(session, object));

	if (image_was_served_other_build(session_image(session, object)))
		return " (debuginfod gave another build)";
	if (!servers || debuginfod_has_failed(servers) || described->kind != OBJECT_FILE ||
	    !(binary ? binary->build_id.size : described->build_id.size))
		return "";
	return " (debuginfod does not have it)";
}

static char *cure_for_jit_dump(const struct session *session, u32 object)
{
	static const char *const cures[] = {
		[IMAGE_UNTRUSTED] = "belongs to another user; -f reads it anyway",
		[IMAGE_INCOMPLETE] = "is incomplete; its process writes the rest at a clean exit",
		[IMAGE_OTHER_RUN] =
			"is of another run; put the recorded one back, or -f uses it anyway",
		[IMAGE_TOO_LARGE] = LIST_TOO_LARGE,
		[IMAGE_UNREADABLE] = "is not a jitdump; put the recorded one back",
	};
	const char *name = session_object(session, object)->long_name;
	enum image_trouble trouble = image_trouble(session_image(session, object));

	if (trouble != IMAGE_MISSING)
		return cures[trouble] ? string_format("%s %s", name, cures[trouble]) : NULL;

	AUTO_FREE char *advice = advise_copy(session, object, "a copy");
	return string_format("%s cannot be read, so its code has no names; %s", name, advice);
}

/* The caller frees the advice. */
static char *advise_jit_map(const struct session *session, s32 pid)
{
	if (dict_find(&session->machine.java_processes, pid))
		return string_format("run `jcmd %d Compiler.perfmap` while the JVM runs, or start "
				     "java with " JVM_MAP_OPTIONS,
				     pid);
	return string_copy("have the runtime write it (node --perf-basic-prof, python -X perf)");
}

/*
 * A process that writes a jitdump needs no map file. Problems with the dump itself are reported
 * when the dump is read.
 */
static char *cure_for_jit_map(const struct session *session, u32 map)
{
	for (u32 object = 0; object < session->images.count; object++) {
		const struct object *dump = session_object(session, object);

		if (dump->kind == OBJECT_JIT_DUMP && dump->pid == session_object(session, map)->pid)
			return string_format(
				"its process wrote %s instead, which %s", dump->long_name,
				image_trouble(session_image(session, object)) == IMAGE_FINE
					? "lacks this code; a running one may hold some back"
					: "does not name this code");
	}

	AUTO_FREE char *advice = advise_jit_map(session, session_object(session, map)->pid);
	if (image_trouble(session_image(session, map)) == IMAGE_OTHER_RUN)
		return string_format("its date shows that another process with the same pid wrote "
				     "it (-f uses it anyway); %s",
				     advice);
	return string_format("not found; %s", advice);
}

static char *cure_for_cut_file(const char *path)
{
	return string_make_printable(
		string_format("%s is cut short; replace it with a whole copy", path));
}

static char *cure_for_stripping(const struct session *session, u32 object)
{
	const struct search *search = &session->search;
	struct image *image = session_image(session, object);

	if (image_file_cut_short(image))
		return cure_for_cut_file(image_file_cut_short(image));
	/* debuginfod knows files only by their build ids. */
	if (image_binary(image) && !image_binary(image)->build_id.size)
		return string_copy(
			"stripped, and without a build id; install its debug symbols, or "
			"record a build that is not stripped");
	return string_format("stripped; install its debug symbols%s%s%s",
			     search->root ? " under " : "", search->root ?: "",
			     search->servers ? what_servers_said(session, object)
					     : ", or set DEBUGINFOD_URLS");
}

char *cure_for_binary(const struct session *session, u32 object)
{
	enum image_trouble trouble = image_trouble(session_image(session, object));
	const struct elf_file *binary = image_binary(session_image(session, object));
	bool is_other = trouble == IMAGE_OTHER_BUILD;

	if (binary && binary->is_cut_short)
		return cure_for_cut_file(binary->path);
	if (!binary && string_equals(session_object(session, object)->path, VDSO32_NAME))
		return string_copy("only the recorded kernel has it; run perch on that kernel, "
				   "without --symfs, where it may run a program from a memfd");
	if (trouble == IMAGE_CHANGED)
		return string_copy("changed since the recording began, or was another file in a "
				   "container, and its mapping has no build id; give the recorded "
				   "file with --symfs, or -f uses this one anyway");
	if (trouble == IMAGE_TOO_LARGE)
		return string_copy(
			"too large: it or its debug file has over 1 GB of holes, or "
			"inflates past 1 GB or 1,024 times its size; put a plain copy there");
	if (trouble == IMAGE_UNVERIFIABLE)
		return string_copy("of another kernel, and with no build id to check; vouch for "
				   "its files with --symfs");

	AUTO_FREE char *advice = advise_copy(session, object,
					     is_other ? "the recorded build"
						      : "a copy of the recorded machine's files");
	return string_format("%s; %s%s",
			     is_other ? "its build id differs from the recording's"
			     : trouble == IMAGE_UNREADABLE ? "not an ELF file"
							   : "not found",
			     advice, what_servers_said(session, object));
}

char *cure_for_symbols(const struct session *session, u32 object)
{
	enum object_kind kind = session_object(session, object)->kind;
	enum image_trouble trouble = image_trouble(session_image(session, object));

	if (trouble == IMAGE_FINE)
		return NULL;
	if (kind == OBJECT_KERNEL)
		return string_copy(cure_for_kernel(trouble));
	if (kind == OBJECT_JIT_DUMP)
		return cure_for_jit_dump(session, object);
	if (trouble == IMAGE_UNTRUSTED)
		return string_copy("it belongs to another user; -f reads it anyway");
	if (kind == OBJECT_JIT)
		return trouble == IMAGE_TOO_LARGE ? string_copy("its map file " LIST_TOO_LARGE)
						  : cure_for_jit_map(session, object);
	return trouble == IMAGE_STRIPPED ? cure_for_stripping(session, object)
					 : cure_for_binary(session, object);
}

static char *cure_for_missing_split(const struct dwarf_trouble *trouble)
{
	/* GNU dwp writes a package without units when it is given DWARF 5. */
	if (trouble->package)
		return string_format(
			"%s is missing, and %s lacks it or is of another build; "
			"make the package again with `llvm-dwp -e BINARY -o BINARY.dwp`",
			trouble->path, trouble->package);
	return string_format("%s is missing or of another build; put the .dwo files back, "
			     "or put them or their .dwp package beside the binary",
			     trouble->path);
}

static char *cure_for_damage(const struct session *session, const struct dwarf_trouble *trouble)
{
	const char *cache = session->search.cache;

	if (cache && string_starts(trouble->path, cache))
		return string_format("the cached copy %s is damaged (%s); delete it, so that an "
				     "intact file of the same build can be used",
				     trouble->path, trouble->section);
	return string_format("%s is damaged (%s); replace it with an intact copy of the same build",
			     trouble->path, trouble->section);
}

char *cure_for_dwarf(const struct session *session, u32 object)
{
	struct dwarf_trouble trouble = image_dwarf_trouble(session_image(session, object));

	switch (trouble.kind) {
	case DWARF_TOO_LARGE:
		return string_make_printable(string_format(
			"its DWARF inflates past 16 GB or 1,024 times its file's size; "
			"run `objcopy --decompress-debug-sections` on %s",
			trouble.path));
	case DWARF_CUT_SHORT:
		return cure_for_cut_file(trouble.path);
	case DWARF_DAMAGED:
		return string_make_printable(cure_for_damage(session, &trouble));
	case DWARF_LACKS_SHARED:
		return string_make_printable(
			string_format("%s is missing or of another build; put it back, or install "
				      "the debug package that has it",
				      trouble.path));
	case DWARF_LACKS_SPLIT:
		return string_make_printable(cure_for_missing_split(&trouble));
	default:
		return NULL;
	}
}

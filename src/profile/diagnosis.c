#include "profile/diagnosis.h"

enum {
	LARGEST_STACK_COPY = 65528
};

static struct object_coverage *coverage_of(struct coverage *coverage, u32 object)
{
	if (object >= coverage->objects.count)
		vector_extend(&coverage->objects, object + 1 - coverage->objects.count);
	return &coverage->objects.items[object];
}

void coverage_add(struct coverage *coverage, const struct site *site, u64 samples)
{
	coverage->samples += samples;
	if (site->location.mode == MODE_GUEST_KERNEL || site->location.mode == MODE_GUEST_USER) {
		coverage->in_guests += samples;
	} else if (!site->object) {
		coverage->unmapped += samples;
	} else {
		struct object_coverage *object = coverage_of(coverage, site->location.object);

		object->samples += samples;
		object->unnamed += site->symbol ? 0 : samples;
	}
}

/* Entries lead to their sites at random, so their samples are gathered by location first. */
void coverage_add_profile(struct coverage *coverage, const struct profile *profile)
{
	AUTO_FREE u64 *samples = profile_samples_by_location(profile);

	for (size_t location = 0; location < profile->tally.locations.count; location++)
		coverage_add(coverage, &profile->sites[location], samples[location]);
}

void coverage_merge(struct coverage *into, struct coverage *from)
{
	into->samples += from->samples;
	into->in_guests += from->in_guests;
	into->unmapped += from->unmapped;
	for (u32 object = 0; object < from->objects.count; object++) {
		coverage_of(into, object)->samples += from->objects.items[object].samples;
		coverage_of(into, object)->unnamed += from->objects.items[object].unnamed;
	}
	coverage_deinit(from);
}

void coverage_deinit(struct coverage *coverage)
{
	vector_deinit(&coverage->objects);
}

static const char *kernel_remedy(enum image_trouble trouble)
{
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

const char *remedy_for_symbols(const struct session *session, u32 object)
{
	const struct object *described = session_object(session, object);
	enum image_trouble trouble = image_trouble(session_image(session, object));

	if (trouble == IMAGE_FINE)
		return NULL;
	if (described->kind == OBJECT_KERNEL)
		return kernel_remedy(trouble);
	if (trouble == IMAGE_UNTRUSTED)
		return "it belongs to another user; -f reads it anyway";
	if (described->kind == OBJECT_JIT)
		return "not found; have the runtime write it (node --perf-basic-prof, python -X "
		       "perf)";
	if (trouble == IMAGE_OTHER_BUILD)
		return "its build id differs from the recording's; give the recorded build with "
		       "--symfs";
	if (trouble == IMAGE_UNVERIFIABLE)
		return "of another kernel, and with no build id to check; vouch for its files with "
		       "--symfs";
	if (trouble == IMAGE_CHANGED)
		return "changed since the recording, which has no build id for it; -f uses it "
		       "anyway";
	if (trouble == IMAGE_STRIPPED)
		return "stripped; install its debug symbols, or set DEBUGINFOD_URLS";
	return "not found; give a copy of the recorded machine's files with --symfs";
}

const char *stack_end_description(enum stack_end end)
{
	static const char *const descriptions[STACK_ENDS] = {
		[STACK_TRUNCATED] = "are truncated",
		[STACK_BROKEN] = "could not be unwound to the end",
		[STACK_JUNK] = "end early or in junk",
		[STACK_UNSUPPORTED] = "were not unwound",
	};

	return descriptions[end];
}

static char *remedy_for_truncation(const struct session *session)
{
	u32 size = 0;

	vector_each (event, &session_events(session)->all)
		size = MAX(size, event->attr.user_stack_size);
	if (size >= LARGEST_STACK_COPY)
		return string_copy("its frames outgrow the largest copy; use --complete-stacks, or "
				   "frame pointers and -g");
	return string_format("its frames outgrow the copy; record with --call-graph dwarf,%u%s",
			     MIN(4 * size, LARGEST_STACK_COPY),
			     session->links.all.count ? "" : ", or try --complete-stacks");
}

char *remedy_for_stacks(const struct session *session, u32 object, enum stack_end end)
{
	if (end == STACK_TRUNCATED)
		return remedy_for_truncation(session);
	if (end == STACK_UNSUPPORTED)
		return string_copy(
			"only x86-64 and arm64 code is unwound; record with -g and frame pointers");
	if (end == STACK_JUNK)
		return string_copy(
			"no frame pointers; build it with -fno-omit-frame-pointer, or record with "
			"--call-graph dwarf");
	if (object == NO_ID)
		return string_copy("no mapping was recorded for the code");
	if (session_object(session, object)->kind == OBJECT_JIT ||
	    session_object(session, object)->kind == OBJECT_JIT_DUMP)
		return string_copy(
			"have the runtime keep frame pointers (java -XX:+PreserveFramePointer)");
	if (!image_binary(session_image(session, object)) && remedy_for_symbols(session, object))
		return string_copy(remedy_for_symbols(session, object));
	return string_copy(
		"code without unwind tables; build it with -fasynchronous-unwind-tables");
}

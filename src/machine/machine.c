#include "machine/machine.h"

#include <sys/mman.h>

#include "machine/moved_code.h"

void machine_init(struct machine *machine, bool forgets_exited)
{
	*machine = (struct machine){ .forgets_exited = forgets_exited };
	threads_init(&machine->threads);
	objects_init(&machine->objects);
}

void machine_deinit(struct machine *machine)
{
	vector_deinit(&machine->stamps);
	threads_deinit(&machine->threads);
	objects_deinit(&machine->objects);
	address_spaces_deinit(&machine->spaces);
	vector_deinit(&machine->kernel_space);
	dict_deinit(&machine->cgroups);
	dict_deinit(&machine->dumping_processes);
	dict_deinit(&machine->java_processes);
}

bool machine_wants(u32 record_type)
{
	const u64 wanted = BIT(RECORD_MMAP) | BIT(RECORD_MMAP2) | BIT(RECORD_COMM) |
			   BIT(RECORD_FORK) | BIT(RECORD_EXIT) | BIT(RECORD_NAMESPACES) |
			   BIT(RECORD_KSYMBOL) | BIT(RECORD_CGROUP);

	return record_type < 64 && wanted & BIT(record_type);
}

static void map(struct machine *machine, struct history *history, struct mapping mapping,
		u32 moment)
{
	u32 space = history_value(history, moment, EMPTY_SPACE);

	history_set(history, moment, address_space_map(&machine->spaces, space, &mapping));
}

static bool is_made_at_run_time(const struct machine *machine, const struct mapping *mapping)
{
	return mapping && mapping->object != NO_ID &&
	       object_is_jit(machine->objects.all.items[mapping->object]);
}

/* Memory that a process fills at run time may be anonymous, named anonymous memory, or a memfd. */
static bool is_filled_at_run_time(const struct object *object)
{
	return object->kind == OBJECT_JIT || string_starts(object->path, "[anon") ||
	       string_starts(object->path, "/memfd:");
}

/*
 * Linux reports a heap as plain anonymous memory until it grows. The heap is the first mapping
 * above the program and its zero-filled data, at a random distance.
 */
static bool begins_heap(const struct machine *machine, const struct process *process, u32 space,
			const struct mmap_record *mmap)
{
	const u64 farthest = BIT(30) + BIT(16);

	if (!string_equals(mmap->path, "//anon") || mmap->protection != (PROT_READ | PROT_WRITE))
		return false;

	const struct mapping *below =
		address_space_find_before(&machine->spaces, space, mmap->start);
	if (!below || below->end + farthest < mmap->start)
		return false;
	if (!below->is_of_file)
		below = address_space_find(&machine->spaces, space, below->start - 1);
	return below && below->is_of_file && below->object == process->program;
}

static void on_user_mmap(struct machine *machine, const struct side_band *record, u32 moment)
{
	struct address_spaces *spaces = &machine->spaces;
	struct process *process =
		threads_process(&machine->threads, record->pid, record->tid, moment);
	u32 space = history_value(&process->spaces, moment, EMPTY_SPACE);
	struct side_band named = *record;

	if (machine->finds_heaps && begins_heap(machine, process, space, &record->mmap))
		named.mmap.path = "[heap]";

	struct mapping mapping =
		objects_map_user(&machine->objects, &named, vector_last(&machine->stamps)->time);
	bool is_code = mapping.protection & PROT_EXEC;

	/* A JIT that makes its pages executable again must not hide the code from its jitdump. */
	if (dict_find(&machine->dumping_processes, record->pid) &&
	    is_made_at_run_time(machine, &mapping) &&
	    is_made_at_run_time(machine, address_space_find(spaces, space, mapping.start)))
		return;

	if (mapping.is_of_file)
		space = moved_code_restore_below(spaces, space, &machine->objects, &mapping);
	space = address_space_map(spaces, space, &mapping);
	if (is_code && process->program != NO_ID &&
	    is_filled_at_run_time(machine->objects.all.items[mapping.object]))
		space = moved_code_restore(spaces, space, process, &mapping);
	if (is_code && mapping.is_of_file) {
		/* The kernel maps the program before the dynamic linker, and at a lower address. */
		if (process->program == NO_ID)
			process->program = mapping.object;
		process->loaded_space = space;
		if (string_starts(path_base(record->mmap.path), "libjvm.so"))
			(void)dict_intern(&machine->java_processes, record->pid);
	}
	history_set(&process->spaces, moment, space);
}

static bool is_module(const struct machine *machine, const struct mapping *mapping)
{
	return mapping && mapping->start < mapping->end &&
	       machine->objects.all.items[mapping->object]->kind == OBJECT_MODULE;
}

/*
 * Returns the start of the first other module or kernel within a module's range, or else its end.
 */
static u64 end_of_module(const struct machine *machine, u32 space, const struct mapping *module)
{
	const struct mapping *next;

	for (u64 at = module->start;
	     (next = address_space_find_from(&machine->spaces, space, at)) &&
	     next->start < module->end;
	     at = next->end) {
		/*
		 * A mapping that does not begin at its object's base is the remainder of a split.
		 */
		if (next->start > module->start &&
		    next->start == machine->objects.all.items[next->object]->base)
			return next->start;
	}
	return module->end;
}

/*
 * The size in /proc/modules includes a module's data, which Linux 6.4 and later keep apart from its
 * code. So the recorded ranges overlap, and each module really ends where the next begins.
 */
static void on_kernel_mmap(struct machine *machine, const struct side_band *record, u32 moment)
{
	struct mapping mapping = objects_map_kernel(&machine->objects, &record->mmap);
	u32 space = history_value(&machine->kernel_space, moment, EMPTY_SPACE);

	if (is_module(machine, &mapping)) {
		const struct mapping *previous =
			address_space_find(&machine->spaces, space, mapping.start);

		mapping.end = end_of_module(machine, space, &mapping);
		if (is_module(machine, previous))
			map(machine, &machine->kernel_space,
			    (struct mapping){ mapping.start, previous->end, 0, NO_ID }, moment);
	}
	map(machine, &machine->kernel_space, mapping, moment);
}

static void on_mmap(struct machine *machine, const struct side_band *record, u32 moment)
{
	enum cpu_mode mode = record->misc & MISC_CPU_MODE;

	if (mode == MODE_KERNEL)
		on_kernel_mmap(machine, record, moment);
	else if (!mode_is_guest(mode))
		on_user_mmap(machine, record, moment);
}

static void on_kernel_symbol(struct machine *machine, const struct side_band *record, u32 moment)
{
	u64 start = record->kernel_symbol.start;
	u32 space = history_value(&machine->kernel_space, moment, EMPTY_SPACE);
	const struct mapping *old = address_space_find(&machine->spaces, space, start);

	if (!record->kernel_symbol.removed)
		map(machine, &machine->kernel_space,
		    objects_map_kernel_function(&machine->objects, record->kernel_symbol.name,
						start, record->kernel_symbol.size),
		    moment);
	else if (old && machine->objects.all.items[old->object]->kind == OBJECT_KERNEL_FUNCTION)
		map(machine, &machine->kernel_space,
		    (struct mapping){ old->start, old->end, 0, NO_ID }, moment);
}

void machine_apply(struct machine *machine, const struct side_band *record, struct stamp stamp)
{
	vector_push(&machine->stamps, stamp);

	u32 moment = machine->stamps.count;
	switch (record->type) {
	case RECORD_MMAP:
	case RECORD_MMAP2:
		on_mmap(machine, record, moment);
		break;
	case RECORD_COMM:
		threads_on_comm(&machine->threads, record, moment);
		break;
	case RECORD_FORK:
		threads_on_fork(&machine->threads, record, moment);
		break;
	case RECORD_EXIT:
		if (machine->forgets_exited)
			threads_forget(&machine->threads, record->tid, moment);
		break;
	case RECORD_NAMESPACES:
		threads_on_namespaces(&machine->threads, record, moment);
		break;
	case RECORD_KSYMBOL:
		on_kernel_symbol(machine, record, moment);
		break;
	case RECORD_CGROUP:
		dict_add(&machine->cgroups, record->cgroup.id)->path = string_make_printable(
			arena_string(&machine->objects.arena, record->cgroup.path));
		break;
	default:
		break;
	}
}

void machine_map_jit_code(struct machine *machine, const struct mapping *mapping, u64 time)
{
	struct stamp last = *vector_last(&machine->stamps), stamp = { time };
	s32 pid = machine->objects.all.items[mapping->object]->pid;

	vector_push(&machine->stamps, stamp_before(stamp, last) ? last : stamp);
	map(machine, &threads_process(&machine->threads, pid, pid, machine->stamps.count)->spaces,
	    *mapping, machine->stamps.count);
	dict_intern(&machine->dumping_processes, pid);
}

u32 machine_adopt_thread(struct machine *machine, s32 pid, s32 tid, const char *name)
{
	struct thread_state present =
		threads_find(&machine->threads, pid, tid, machine->stamps.count);
	struct stamp last =
		machine->stamps.count ? *vector_last(&machine->stamps) : (struct stamp){ 0 };

	if (name && present.name && string_equals(name, present.name))
		return present.since;
	vector_push(&machine->stamps, last);
	vector_push(&machine->stamps, last);
	threads_add_visitor(&machine->threads, tid, name, machine->stamps.count - 1);
	return machine->stamps.count - 1;
}

u64 machine_adopt_cgroup(struct machine *machine, const char *path)
{
	vector_each (cgroup, &machine->cgroups) {
		if (string_equals(cgroup->path, path))
			return cgroup->key;
	}

	struct cgroup *added = dict_add(&machine->cgroups, hash_string(0, path));
	added->path = arena_string(&machine->objects.arena, path);
	return added->key;
}

struct moment_span machine_moment(const struct machine *machine, struct stamp stamp)
{
	size_t moment =
		vector_partition_point(&machine->stamps, applied, stamp_before(*applied, stamp));
	struct moment_span span = { .moment = moment, .until = { UINT64_MAX, UINT64_MAX } };

	if (moment)
		span.from = machine->stamps.items[moment - 1];
	if (moment < machine->stamps.count)
		span.until = machine->stamps.items[moment];
	return span;
}

const char *machine_cgroup_path(const struct machine *machine, u64 id)
{
	const struct cgroup *cgroup = dict_find(&machine->cgroups, id);

	return cgroup ? cgroup->path : NULL;
}

#include "machine/machine.h"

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

static void on_user_mmap(struct machine *machine, const struct side_band *record, u32 moment)
{
	struct history *history =
		threads_space_history(&machine->threads, record->pid, record->tid, moment);
	struct mapping mapping =
		objects_map_user(&machine->objects, record, vector_last(&machine->stamps)->time);

	/*
	 * A compiler that makes its pages executable again has not replaced the code that it
	 * logged.
	 */
	if (dict_find(&machine->dumping_processes, record->pid) &&
	    is_made_at_run_time(machine, &mapping) &&
	    is_made_at_run_time(machine,
				address_space_find(&machine->spaces,
						   history_value(history, moment, EMPTY_SPACE),
						   mapping.start)))
		return;
	map(machine, history, mapping, moment);
}

static void on_mmap(struct machine *machine, const struct side_band *record, u32 moment)
{
	enum cpu_mode mode = record->misc & MISC_CPU_MODE;

	if (mode == MODE_KERNEL)
		map(machine, &machine->kernel_space,
		    objects_map_kernel(&machine->objects, &record->mmap), moment);
	else if (mode != MODE_GUEST_KERNEL && mode != MODE_GUEST_USER)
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
	map(machine, threads_space_history(&machine->threads, pid, pid, machine->stamps.count),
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

#include "counting/places.h"

#include "capture/system_files.h"

enum {
	ID_BITS = 21 /* three of them make a key */
};

/* A machine without dies or clusters has no file for them, or has -1 there. */
static u64 read_id(const char *folder, const char *name)
{
	return MAX(system_number(0, "%s/topology/%s", folder, name), 0);
}

static u64 read_node(const char *folder)
{
	AUTO_ARENA struct arena arena = { 0 };
	u64 node;

	for (const char **name = system_list(&arena, "%s", folder); *name; name++) {
		if (string_starts(*name, "node") &&
		    parse_unsigned(*name + strlen("node"), UINT32_MAX, &node))
			return node;
	}
	return 0;
}

static struct count_place place_of_cpu(struct places *places, u32 cpu, const char *sysfs)
{
	AUTO_FREE char *folder = string_format("%s/devices/system/cpu/cpu%u", sysfs, cpu);
	struct arena *arena = &places->arena;
	enum aggregation level = places->aggregation;

	if (level == BY_CPU)
		return (struct count_place){ cpu, arena_format(arena, "CPU%u", cpu) };
	if (level == BY_NODE) {
		u64 node = read_node(folder);

		return (struct count_place){ node, arena_format(arena, "N%" PRIu64, node) };
	}

	u64 socket = read_id(folder, "physical_package_id");
	struct count_place place = { socket, arena_format(arena, "S%" PRIu64, socket) };
	if (level == BY_SOCKET)
		return place;

	u64 die = read_id(folder, "die_id");
	place = (struct count_place){ place.key << ID_BITS | die,
				      arena_format(arena, "%s-D%" PRIu64, place.name, die) };
	if (level == BY_DIE)
		return place;

	u64 part = read_id(folder, level == BY_CORE ? "core_id" : "cluster_id");
	return (struct count_place){ place.key << ID_BITS | part,
				     arena_format(arena, "%s-%s%" PRIu64, place.name,
						  level == BY_CORE ? "C" : "CLS", part) };
}

static struct count_place place_of_thread(struct places *places, u32 tid)
{
	const char *name = system_read(&places->arena, "/proc/%u/comm", tid);

	return (struct count_place){ tid, string_make_printable(
						  arena_string(&places->arena, name ? name : "")) };
}

static void add_member(struct places *places, u32 member, struct count_place place)
{
	u32 index = dict_intern(&places->all, place.key);

	places->all.items[index].name = place.name;
	dict_add(&places->members, member)->place = index;
}

void places_add_scope(struct places *places, const struct scope *scope, const char *sysfs)
{
	bool by_thread = places->aggregation == BY_THREAD;

	if (places->aggregation == BY_TARGET) {
		dict_add(&places->all, 0)->name = "";
		return;
	}
	vector_each (member, by_thread ? &scope->threads : &scope->cpus) {
		if (!dict_find(&places->members, *member))
			add_member(places, *member,
				   by_thread ? place_of_thread(places, *member)
					     : place_of_cpu(places, *member, sysfs));
	}
}

u32 places_find(const struct places *places, u32 thread, u32 cpu)
{
	if (places->aggregation == BY_TARGET)
		return 0;

	const struct place_member *member =
		dict_find(&places->members, places->aggregation == BY_THREAD ? thread : cpu);
	assert(member);
	return member->place;
}

void places_deinit(struct places *places)
{
	dict_deinit(&places->all);
	dict_deinit(&places->members);
	arena_deinit(&places->arena);
}

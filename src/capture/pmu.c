#include "capture/pmu.h"

#include <strings.h>

#include "capture/system_files.h"
#include "capture/vendor_events.h"

static void add_pmu(struct pmus *pmus, const char *devices, const char *name)
{
	struct arena *arena = &pmus->arena;
	const char *folder = arena_format(arena, "%s/%s", devices, name);
	const char *cores = system_read(arena, "%s/cpus", folder);
	s64 type = system_number(-1, "%s/type", folder);

	/* A type of core whose CPUs are all offline keeps its folder. */
	if (type < 0 || (cores && !*cores))
		return;

	struct pmu pmu = {
		.name = name,
		.folder = folder,
		.type = type,
		.is_core = cores || string_equals(name, "cpu"),
		.cpu_list = cores ? cores : system_read(arena, "%s/cpumask", folder),
	};
	if (pmu.cpu_list)
		error_destroy(number_set_parse(&pmu.cpus, pmu.cpu_list));
	vector_push(&pmus->all, pmu);
}

void pmus_init(struct pmus *pmus, const char *sysfs)
{
	unsigned cores = 0;

	*pmus = (struct pmus){ .sysfs = sysfs };

	const char *devices = arena_format(&pmus->arena, "%s/bus/event_source/devices", sysfs);
	for (const char **name = system_list(&pmus->arena, "%s", devices); *name; name++)
		add_pmu(pmus, devices, *name);
	vector_each (pmu, &pmus->all)
		cores += pmu->is_core && pmu->cpu_list;
	pmus->is_hybrid = cores > 1;
}

void pmus_deinit(struct pmus *pmus)
{
	vector_each (pmu, &pmus->all)
		number_set_deinit(&pmu->cpus);
	vector_deinit(&pmus->all);
	vendor_library_close(pmus->vendor_library);
	arena_deinit(&pmus->arena);
}

const struct pmu *pmus_only_core(const struct pmus *pmus)
{
	vector_each (pmu, &pmus->all) {
		if (pmu->is_core && pmu->cpu_list && !pmus->is_hybrid)
			return pmu;
	}
	return NULL;
}

bool pmus_have_core(const struct pmus *pmus)
{
	vector_each (pmu, &pmus->all) {
		if (pmu->is_core)
			return true;
	}
	return false;
}

bool pmu_is_of_family(const struct pmu *pmu, const char *name)
{
	if (pmu->is_core || !string_starts(pmu->name, name) || pmu->name[strlen(name)] != '_')
		return false;

	u64 number;
	return parse_unsigned(pmu->name + strlen(name) + 1, UINT32_MAX, &number);
}

const struct pmu *pmus_find(const struct pmus *pmus, const char *name)
{
	vector_each (pmu, &pmus->all) {
		if (string_equals(pmu->name, name))
			return pmu;
	}
	return NULL;
}

static const char *read_event_file(const struct pmu *pmu, struct arena *arena, const char *name)
{
	AUTO_ARENA struct arena scratch = { 0 };

	for (const char **file = system_list(&scratch, "%s/events", pmu->folder); *file; file++) {
		if (strcasecmp(*file, name) == 0)
			return system_read(arena, "%s/events/%s", pmu->folder, *file);
	}
	return NULL;
}

const char *pmu_event_terms(const struct pmu *pmu, struct arena *arena, const char *name)
{
	/* Names with a dot, such as "energy.unit", describe an event rather than being one. */
	return strchr(name, '.') ? NULL : read_event_file(pmu, arena, name);
}

const char *pmu_event_property(const struct pmu *pmu, struct arena *arena, const char *name,
			       const char *property)
{
	return read_event_file(pmu, arena, arena_format(arena, "%s.%s", name, property));
}

static u64 *word_named(struct attr *attr, const char *name)
{
	const struct {
		const char *name;
		u64 *word;
	} words[] = {
		{ "config", &attr->config },
		{ "config1", &attr->config1 },
		{ "config2", &attr->config2 },
	};

	array_each (word, words) {
		if (string_equals(word->name, name))
			return word->word;
	}
	return NULL;
}

/* Spreads the value over bits such as "0-7,32-35", from the lowest up. */
static struct error *deposit(u64 *word, const char *bit_list, u64 value)
{
	struct number_set bits = { 0 };
	struct error *error = number_set_parse(&bits, bit_list);
	unsigned width = 0;

	for (unsigned bit = 0; bit < 64; bit++) {
		if (number_set_has(&bits, bit)) {
			*word = (*word & ~BIT(bit)) | (value & 1) << bit;
			value >>= 1;
			width++;
		}
	}
	number_set_deinit(&bits);
	return error || !value ? error : error_create("its value must fit in %u bits", width);
}

bool pmu_has_term(const struct pmu *pmu, const char *term)
{
	AUTO_ARENA struct arena arena = { 0 };

	return word_named(&(struct attr){ 0 }, term) ||
	       system_read(&arena, "%s/format/%s", pmu->folder, term);
}

void pmu_list_terms(const struct pmu *pmu, struct text *text)
{
	AUTO_ARENA struct arena arena = { 0 };

	for (const char **name = system_list(&arena, "%s/format", pmu->folder); *name; name++)
		text_format(text, "%s, ", *name);
	text_add(text, "config, config1, config2");
}

struct error *pmu_set_term(const struct pmu *pmu, struct attr *attr, const char *term, u64 value)
{
	AUTO_ARENA struct arena arena = { 0 };
	u64 *word = word_named(attr, term);

	if (word) {
		*word = value;
		return NULL;
	}

	const char *format = system_read(&arena, "%s/format/%s", pmu->folder, term);
	if (!format)
		return error_from_errno("cannot read %s/format/%s", pmu->folder, term);

	const char **parts = arena_split(&arena, format, ":");
	word = parts[0] && parts[1] ? word_named(attr, parts[0]) : NULL;
	if (!word)
		return error_create("the term %s lies in %s, which is not supported", term, format);
	return error_within(deposit(word, parts[1], value), "%s", term);
}

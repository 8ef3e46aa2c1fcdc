#include "session/sample_access.h"

#include "datatype/flow/address_rules.h"
#include "perfdata/data_source.h"

enum {
	ABI_64 = 2,
	LOWEST_ADDRESS = 4096 /* Linux maps nothing below it */
};

struct range {
	u32 first, count;
};

struct decoded_function {
	struct {
		u64 start, object;
	} key;
	struct range arrivals;
};

/* What has been worked out for one location. */
struct known_place {
	struct {
		u64 offset;
		u32 object, source;
	} key;
	u64 linked_address;
	struct range arrivals;	   /* for derived addresses */
	struct access_kind access; /* for recorded ones */
};

struct known_event {
	enum address_source source;
	const struct arch *arch; /* NULL if its instructions cannot be decoded */
	u64 register_mask;
};

struct access_reader {
	const struct session *session;
	DICT(struct decoded_function) functions;
	DICT(struct known_place) places;
	arrival_vector arrivals;

	VECTOR(struct known_event) events;
};

/* A recorder that was killed has not written down its architecture, but the registers tell it. */
static const struct arch *arch_of_event(const struct header *header, const struct event *event)
{
	const struct arch *arch = header->arch
					  ? arch_of_name(header->arch)
					  : arch_of_sampled_registers(event->attr.user_registers);

	return arch && arch->data ? arch : NULL;
}

/* Whether the registers of the event's samples are those of the interrupt that took them. */
static bool is_taken_by_interrupt(const struct attr *attr, const struct arch *arch)
{
	bool is_of_pmu = attr->type != TYPE_SOFTWARE && attr->type != TYPE_TRACEPOINT &&
			 attr->type != TYPE_BREAKPOINT;

	return attr->type != TYPE_BREAKPOINT &&
	       (attr_is_imprecise(attr) || (arch->data->ignores_precision && is_of_pmu &&
					    !(attr->sample_type & SAMPLE_WEIGHT)));
}

enum address_source address_source_of(const struct header *header, const struct event *event)
{
	const struct attr *attr = &event->attr;
	const struct arch *arch = arch_of_event(header, event);

	/* For stacks by frame pointers, arm64 records the link register alone. */
	if (arch && event->role == ROLE_SAMPLES && attr->sample_type & SAMPLE_REGS_USER &&
	    attr->user_registers & ~BIT(arch->return_register) && is_taken_by_interrupt(attr, arch))
		return ADDRESSES_DERIVED;
	return attr->sample_type & SAMPLE_ADDR ? ADDRESSES_RECORDED : ADDRESSES_NONE;
}

bool addresses_come_from(const struct header *header, enum address_source source)
{
	vector_each (event, &header->events.all) {
		if (!event_is_dummy(event) && address_source_of(header, event) == source)
			return true;
	}
	return false;
}

struct access_reader *access_reader_create(const struct session *session)
{
	struct access_reader *reader = NEW(struct access_reader);

	reader->session = session;
	return reader;
}

void access_reader_destroy(struct access_reader *reader)
{
	if (!reader)
		return;
	dict_deinit(&reader->functions);
	dict_deinit(&reader->places);
	vector_deinit(&reader->arrivals);
	vector_deinit(&reader->events);
	free(reader);
}

/* A pipe may bring more events at any time. */
static struct known_event known_event(struct access_reader *reader, u32 index)
{
	const struct header *header = session_header(reader->session);

	while (reader->events.count <= index) {
		const struct event *event = &header->events.all.items[reader->events.count];

		vector_push(&reader->events,
			    { address_source_of(header, event), arch_of_event(header, event),
			      event->attr.user_registers });
	}
	return reader->events.items[index];
}

static struct range decode_function(struct access_reader *reader, u32 object,
				    const struct arch *arch, const struct symbol *symbol)
{
	size_t known = reader->functions.count, first = reader->arrivals.count;
	struct decoded_function *function = dict_add(&reader->functions, { symbol->start, object });

	if (reader->functions.count > known) {
		arrivals_find(&reader->arrivals, session_image(reader->session, object), arch,
			      symbol);
		function->arrivals = (struct range){ first, reader->arrivals.count - first };
	}
	return function->arrivals;
}

static struct range arrivals_at(struct access_reader *reader, u32 object, const struct arch *arch,
				u64 address)
{
	const struct symbol *symbol =
		function_around(session_image(reader->session, object), address);

	if (!symbol || symbol->is_data)
		return (struct range){ 0 };

	struct range all = decode_function(reader, object, arch, symbol);
	if (!all.count)
		return all;

	const arrival_vector own = { reader->arrivals.items + all.first, all.count };
	size_t first = vector_partition_point(&own, arrival, arrival->at < address);
	size_t end = vector_partition_point(&own, arrival, arrival->at <= address);
	return (struct range){ all.first + first, end - first };
}

/* A runtime patches the code that it has made, so a copy of that need not be what ran. */
static void study_place(struct access_reader *reader, const struct arch *arch,
			struct known_place *place)
{
	enum object_kind kind = session_object(reader->session, place->key.object)->kind;
	struct image *image = session_image(reader->session, place->key.object);

	if ((kind != OBJECT_FILE && kind != OBJECT_VDSO) ||
	    !image_address(image, place->key.offset, &place->linked_address))
		return;

	struct code code = image_code(image, place->linked_address, LONGEST_INSTRUCTION);
	if (!code.bytes.size || code.machine != arch->machine)
		return;
	if (place->key.source == ADDRESSES_DERIVED)
		place->arrivals =
			arrivals_at(reader, place->key.object, arch, place->linked_address);
	else
		place->access = arch->data->effect(&code).access;
}

static const struct known_place *place_at(struct access_reader *reader, struct known_event event,
					  struct location code)
{
	static const struct known_place nowhere;
	size_t known = reader->places.count;

	if (!event.arch || code.object == NO_ID)
		return &nowhere;

	struct known_place *place =
		dict_add(&reader->places, { code.offset, code.object, event.source });
	if (reader->places.count > known)
		study_place(reader, event.arch, place);
	return place;
}

/*
 * Returns false if the registers are those of another instruction than the sampled one, or if one
 * of them points to it: a computed jump may then have led there, which the code need not show.
 */
static bool read_registers(const struct sample *sample, struct known_event event,
			   struct sampled_registers *registers)
{
	const struct span values = sample->extras.user_registers.values;
	const struct arch *arch = event.arch;
	u64 left = event.register_mask;

	for (size_t at = 0; at < values.size && left; at += sizeof(u64), left &= left - 1) {
		size_t index = __builtin_ctzll(left);
		u8 number =
			index < arch->sampled.count ? arch->sampled.numbers[index] : NO_REGISTER;
		u64 value = load_u64(values.bytes + at, sample->big_endian);

		if ((number == arch->program_counter) != (value == sample->ip))
			return false;
		if (number < arch->data->register_count) {
			registers->values[number] = value;
			registers->known |= BIT(number);
		} else if (arch->data->flags_satisfy && index == arch->data->sampled_flags) {
			registers->flags = value;
			registers->has_flags = true;
		}
	}
	return true;
}

static void take_kind(struct sample_access *access, struct access_kind kind)
{
	access->size = kind.size;
	access->is_load = kind.is_load;
	access->is_store = kind.is_store;
	access->is_locked = kind.is_locked;
}

static bool derive(struct access_reader *reader, const struct sample *sample,
		   struct known_event event, struct sample_access *access)
{
	if (sample_mode(sample) != MODE_USER || sample->misc & MISC_EXACT_IP ||
	    sample->extras.user_registers.abi != ABI_64)
		return false;

	const struct known_place *place = place_at(reader, event, access->code);
	if (!place->arrivals.count)
		return false;

	struct sampled_registers registers = { .load_bias = sample->ip - place->linked_address };
	if (!read_registers(sample, event, &registers))
		return false;

	const struct arrival *arrival = arrivals_choose(
		reader->arrivals.items + place->arrivals.first, place->arrivals.count,
		event.arch->data, &registers, &access->address);
	if (!arrival || access->address < LOWEST_ADDRESS)
		return false;
	access->code.offset += arrival->instruction - arrival->at;
	access->is_derived = true;
	take_kind(access, arrival->access);
	return true;
}

/* The hardware knows which half of a read-modify-write it has sampled, and the code its width. */
static bool take_recorded(struct access_reader *reader, const struct sample *sample,
			  struct known_event event, struct sample_access *access)
{
	struct data_operation operation = data_source_operation(sample->extras.data_source);

	if (!sample->address)
		return false;
	access->address = sample->address;
	if (sample_mode(sample) == MODE_USER)
		take_kind(access, place_at(reader, event, access->code)->access);
	if (operation.is_load || operation.is_store) {
		access->is_load = operation.is_load;
		access->is_store = operation.is_store;
	}
	access->is_locked |= operation.is_locked;
	return true;
}

/* An address in the sample itself is never passed over. */
static struct known_event event_of(struct access_reader *reader, const struct sample *sample)
{
	struct known_event event = known_event(reader, sample->extras.owner);

	event.source = sample->address ? ADDRESSES_RECORDED : event.source;
	return event;
}

bool access_of_sample(struct access_reader *reader, const struct sample *sample,
		      const struct locator *locator, struct sample_access *access)
{
	struct known_event event = event_of(reader, sample);

	if (event.source == ADDRESSES_NONE)
		return false;
	*access = (struct sample_access){ .code = locator_locate(locator, sample_mode(sample),
								 sample->ip) };
	return event.source == ADDRESSES_DERIVED ? derive(reader, sample, event, access)
						 : take_recorded(reader, sample, event, access);
}

struct sample_data data_of_sample(struct access_reader *reader, const struct sample *sample,
				  const struct locator *locator)
{
	struct sample_access access;

	if (event_of(reader, sample).source != ADDRESSES_DERIVED)
		return (struct sample_data){ sample->address, sample->extras.data_source };
	if (!access_of_sample(reader, sample, locator, &access))
		access = (struct sample_access){ 0 };

	struct data_operation operation = { access.is_load, access.is_store, access.is_locked };
	return (struct sample_data){ access.address, data_source_of_operation(operation), true };
}

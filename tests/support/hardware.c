#include "support/hardware.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/test.h"

enum {
	MOCK_RING_SIZE = 64 << 10
};

/* `files` holds words such as "format/umask=config:8-15". */
static void add_pmu(const char *name, const char *files)
{
	assert_int_equal(
		run("d=sys/bus/event_source/devices/%s; mkdir -p $d/format $d/events $d/caps && "
		    "for f in %s; do echo \"${f#*=}\" >$d/${f%%%%=*}; done",
		    name, files)
			.status,
		0);
}

static void add_cpus(const char *online)
{
	run("mkdir -p sys/devices/system/cpu && echo %s >sys/devices/system/cpu/online", online);
	add_pmu("software", "type=1");
}

#define INTEL_FORMAT                                                                               \
	"format/event=config:0-7 format/umask=config:8-15 format/inv=config:23 "                   \
	"format/ldlat=config1:0-15 "                                                               \
	"events/cpu-cycles=event=0x3c caps/branches=32 "

void build_intel_hybrid(void)
{
	add_cpus("0-3");
	add_pmu("cpu_core", INTEL_FORMAT "type=4 cpus=0-1 events/slots=event=0x00,umask=0x4 "
					 "events/mem-loads=event=0xcd,umask=0x1,ldlat=3 "
					 "caps/branch_counter_nr=4 caps/branch_counter_width=2");
	add_pmu("cpu_atom",
		INTEL_FORMAT "type=10 cpus=2-3 events/mem-loads=event=0xd0,umask=0x5,ldlat=3");
	add_pmu("uncore_clock",
		"type=20 cpumask=0 format/event=config:0-7 events/clockticks=event=0xff");
}

#define ARM_FORMAT "format/event=config:0-15 events/l1d_cache=event=0x0004 caps/slots=0x00000000 "

void build_arm_hybrid(void)
{
	add_cpus("0-3");
	add_pmu("armv8_cortex_a55", ARM_FORMAT "type=8 cpus=0-1");
	add_pmu("armv8_cortex_a78", ARM_FORMAT "type=9 cpus=2");
	add_pmu("armv8_cortex_x1", ARM_FORMAT "type=10 cpus=3");
	add_pmu("arm_spe_0", "type=11 cpumask=2-3");
}

void build_amd(void)
{
	add_cpus("0-1");
	add_pmu("cpu",
		"type=4 format/event=config:0-7,32-35 format/umask=config:8-15 caps/branches=16");
}

static int open_counter(void *data, const struct attr *attr, pid_t tid, int cpu, int leader_fd)
{
	struct hardware *hardware = data;
	bool is_denied =
		hardware->is_unprivileged && (tid == -1 || !(attr->flags & ATTR_EXCLUDE_KERNEL));

	if (is_denied || attr_precision(attr) > hardware->most_precision) {
		errno = is_denied ? EACCES : EOPNOTSUPP;
		return -1;
	}

	int fd = memfd_create("ring", MFD_CLOEXEC);
	assert_int_equal(ftruncate(fd, sysconf(_SC_PAGESIZE) + MOCK_RING_SIZE), 0);
	vector_push(&hardware->counters,
		    { *attr, fd, cpu, leader_fd, fd, !(attr->flags & ATTR_DISABLED) });
	return fd;
}

static int control_counter(void *data, int fd, unsigned long request, uintptr_t argument)
{
	struct hardware *hardware = data;

	vector_each (counter, &hardware->counters) {
		if (counter->fd != fd)
			continue;
		if (request == PERF_EVENT_IOC_ID)
			*(u64 *)argument = counter - hardware->counters.items + 1;
		else if (request == PERF_EVENT_IOC_SET_OUTPUT)
			counter->ring_fd = (int)argument;
		else
			counter->is_on = request == PERF_EVENT_IOC_ENABLE;
		return 0;
	}
	errno = EBADF;
	return -1;
}

void hardware_close(struct hardware *hardware)
{
	capture_close(hardware->capture);
	header_deinit(&hardware->header);
	notices_deinit(&hardware->notices);
	vector_deinit(&hardware->counters);
	hardware->capture = NULL;
	hardware->header = (struct header){ 0 };
}

const char *hardware_open(struct hardware *hardware, const char *events)
{
	struct capture_options options = hardware->options;

	hardware_close(hardware);
	hardware->calls = (struct event_calls){ open_counter, control_counter, hardware };
	options.event_lists = (string_vector){ &events, 1 };
	options.frequency = 100;
	options.ring_size = MOCK_RING_SIZE;
	options.sysfs = "sys";
	options.calls = &hardware->calls;

	struct error *error =
		capture_open(&hardware->capture, &options, &hardware->header, &hardware->notices);
	const char *message = arena_string(&hardware->header.arena, error ? error->message : "");
	error_destroy(error);
	return message;
}

const char *hardware_events(struct hardware *hardware)
{
	AUTO_TEXT struct text text = { 0 };

	vector_each (event, &hardware->header.events.all) {
		text_format(&text, "%s %u 0x%" PRIx64 " on", event->name, event->attr.type,
			    event->attr.config);
		vector_each (id, &event->ids)
			text_format(&text, " %d", hardware->counters.items[*id - 1].cpu);
		text_char(&text, '\n');
	}
	return arena_string(&hardware->header.arena, text_string(&text));
}

static void add_to_ring(int fd, const void *record, size_t size)
{
	const off_t head_at = offsetof(struct perf_event_mmap_page, data_head);
	u64 head = 0;

	assert_int_equal(pread(fd, &head, sizeof(head), head_at), sizeof(head));
	assert_int_equal(pwrite(fd, record, size, sysconf(_SC_PAGESIZE) + head), size);
	head += size;
	assert_int_equal(pwrite(fd, &head, sizeof(head), head_at), sizeof(head));
}

void hardware_tick(struct hardware *hardware, int cpu, u64 period)
{
	vector_each (counter, &hardware->counters) {
		struct {
			struct perf_event_header header;
			u64 id, ip;
			u32 pid, tid;
			u64 time, cpu, period;
		} sample = { { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(sample) },
			     counter - hardware->counters.items + 1,
			     0x1000,
			     TEST_PID,
			     TEST_PID,
			     1,
			     cpu,
			     period };

		if (counter->cpu != cpu || !counter->is_on ||
		    counter->attr.type == PERF_TYPE_SOFTWARE)
			continue;
		assert_int_equal(counter->attr.sample_type,
				 PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
					 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD);
		add_to_ring(counter->ring_fd, &sample, sizeof(sample));
	}
}

void hardware_save(struct hardware *hardware)
{
	AUTO_TEXT struct text records = { 0 };
	struct writer writer;

	capture_drain(hardware->capture, &records);
	assert_null(writer_open(&writer, "perf.data", &hardware->header));
	assert_null(writer_add_comm(&writer, TEST_PID, TEST_PID, "app"));
	assert_null(
		writer_add_records(&writer, (struct span){ (u8 *)records.items, records.count }));
	assert_null(writer_close(&writer));
}

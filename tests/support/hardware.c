#include "support/hardware.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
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

void add_intel_group_events(void)
{
	add_pmu("cpu_core", "events/mem-loads-aux=event=0x03,umask=0x82 "
			    "events/topdown-retiring=event=0x00,umask=0x80");
}

void add_scheduler_tracepoints(void)
{
	run("d=sys/kernel/tracing/events/sched; mkdir -p $d/sched_switch $d/sched_waking && "
	    "echo 300 >$d/sched_switch/id && echo 301 >$d/sched_waking/id");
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

static struct mock_counter *counter_of_fd(const struct hardware *hardware, int fd)
{
	vector_each (counter, &hardware->counters) {
		if (counter->fd == fd)
			return counter;
	}
	return NULL;
}

static struct mock_counter *counter_of_id(const struct hardware *hardware, u64 id)
{
	vector_each (counter, &hardware->counters) {
		if (counter->id == id)
			return counter;
	}
	abort();
}

static struct perf_event_attr as_in_kernel(const struct attr *attr)
{
	struct perf_event_attr copy = { 0 };

	memcpy(&copy, attr, sizeof(*attr));
	return copy;
}

static bool is_before(const struct hardware *hardware, unsigned version)
{
	return hardware->version && hardware->version < version;
}

static bool asks_for_vg(const struct perf_event_attr *attr)
{
	return attr->sample_regs_user >> 46 & 1;
}

/* Each of the following gives the errno with which that part of the kernel refuses, or 0. */

static int check_version(const struct hardware *hardware, const struct perf_event_attr *attr)
{
	const struct {
		bool is_asked_for;
		unsigned since;
	} features[] = {
		{ attr->ksymbol, LINUX(5, 1) },
		{ attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX, LINUX(5, 7) },
		{ attr->cgroup || attr->sample_type & PERF_SAMPLE_CGROUP, LINUX(5, 7) },
		{ attr->build_id, LINUX(5, 12) },
		{ attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT, LINUX(5, 12) },
		{ attr->read_format & PERF_FORMAT_LOST, LINUX(6, 0) },
		{ attr->inherit && attr->sample_type & PERF_SAMPLE_READ, LINUX(6, 12) },
	};

	array_each (feature, features) {
		if (feature->is_asked_for && is_before(hardware, feature->since))
			return EINVAL;
	}
	return asks_for_vg(attr) && !hardware->has_sve ? EINVAL : 0;
}

static bool group_has(const struct hardware *hardware, int leader_fd, u64 config)
{
	vector_each (counter, &hardware->counters) {
		if (leader_fd >= 0 &&
		    (counter->fd == leader_fd || counter->leader_fd == leader_fd) &&
		    counter->attr.config == config)
			return true;
	}
	return false;
}

static int check_intel(const struct hardware *hardware, const struct perf_event_attr *attr,
		       const struct mock_counter *leader)
{
	if (attr->precise_ip && !attr->sample_period)
		return EINVAL;
	if (attr->type != PERF_TYPE_RAW)
		return 0;
	if (attr->config == 0x8000 && /* topdown-retiring */
	    (attr->sample_period || !leader || leader->attr.config != 0x400 || leader->attr.period))
		return EINVAL;
	if (attr->config == 0x1cd && attr->sample_type & PERF_SAMPLE_DATA_SRC &&
	    !group_has(hardware, leader ? leader->fd : -1, 0x8203))
		return ENODATA;
	return 0;
}

/* A precise event is passed on to IBS, which cannot filter. */
static int check_amd(const struct perf_event_attr *attr)
{
	if (!attr->precise_ip)
		return 0;
	if (attr->precise_ip > 2 || attr->config != PERF_COUNT_HW_CPU_CYCLES ||
	    attr->branch_sample_type)
		return EOPNOTSUPP;
	return attr->exclude_kernel || attr->exclude_guest ? EINVAL : 0;
}

static int check_arm(const struct hardware *hardware, const struct perf_event_attr *attr)
{
	if (attr->config >> 32 && is_before(hardware, LINUX(6, 6)))
		return ENOENT;
	if (hardware->driver == DRIVER_APPLE ? !attr->exclude_guest : attr->exclude_idle)
		return EOPNOTSUPP;
	return attr->branch_sample_type ? EOPNOTSUPP : 0;
}

static int check_event(const struct hardware *hardware, const struct perf_event_attr *attr,
		       pid_t tid, int cpu, const struct mock_counter *leader)
{
	if (check_version(hardware, attr))
		return EINVAL;
	if (hardware->is_unprivileged &&
	    (tid == -1 || !attr->exclude_kernel || attr->sample_type & PERF_SAMPLE_PHYS_ADDR))
		return EACCES;
	if (leader && (attr->pinned || attr->exclusive || leader->cpu != cpu ||
		       attr->inherit != as_in_kernel(&leader->attr).inherit))
		return EINVAL;
	if (attr->sample_type & PERF_SAMPLE_RAW && hardware->forbids_raw_data)
		return EPERM;
	if (attr->type == PERF_TYPE_SOFTWARE)
		return asks_for_vg(attr) || attr->branch_sample_type ? EOPNOTSUPP : 0;
	if (cpu >= 0 && hardware->missing_event.cpus >> cpu & 1 &&
	    (u32)attr->config == hardware->missing_event.config)
		return ENOENT;
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return attr->branch_sample_type ? EOPNOTSUPP : 0;
	if (hardware->driver == DRIVER_AMD)
		return check_amd(attr);
	if (hardware->driver == DRIVER_ARM || hardware->driver == DRIVER_APPLE)
		return check_arm(hardware, attr);
	if (attr->precise_ip > hardware->most_precision)
		return EOPNOTSUPP;
	return hardware->driver == DRIVER_INTEL ? check_intel(hardware, attr, leader) : 0;
}

static int open_counter(void *data, const struct attr *attr, pid_t tid, int cpu, int leader_fd)
{
	struct hardware *hardware = data;
	const struct mock_counter *leader = counter_of_fd(hardware, leader_fd);
	const struct perf_event_attr asked = as_in_kernel(attr);

	assert_true(leader ? leader->leader_fd < 0 : leader_fd < 0);
	errno = check_event(hardware, &asked, tid, cpu, leader);
	if (errno)
		return -1;

	int fd = memfd_create("ring", MFD_CLOEXEC);
	assert_int_equal(ftruncate(fd, sysconf(_SC_PAGESIZE) + MOCK_RING_SIZE), 0);
	vector_push(&hardware->counters,
		    { *attr, ++hardware->last_id, fd, cpu, leader_fd, fd, !asked.disabled });
	return fd;
}

static int open_in_cgroup(void *data, const struct attr *attr, int cgroup_fd, int cpu,
			  int leader_fd)
{
	struct hardware *hardware = data;
	int fd = open_counter(data, attr, -1, cpu, leader_fd);
	struct stat status;

	assert_int_equal(fstat(cgroup_fd, &status), 0);
	if (fd >= 0)
		vector_last(&hardware->counters)->cgroup = status.st_ino;
	return fd;
}

static int control_counter(void *data, int fd, unsigned long request, uintptr_t argument)
{
	struct mock_counter *counter = counter_of_fd(data, fd);

	assert_non_null(counter);
	if (request == PERF_EVENT_IOC_ID)
		*(u64 *)argument = counter->id;
	else if (request == PERF_EVENT_IOC_SET_OUTPUT)
		counter->ring_fd = (int)argument;
	else if (request == PERF_EVENT_IOC_SET_FILTER)
		counter->filter = (const char *)argument;
	else if (request != PERF_EVENT_IOC_PAUSE_OUTPUT)
		counter->is_on = request == PERF_EVENT_IOC_ENABLE;
	return 0;
}

static ssize_t read_counter(void *data, int fd, void *bytes, size_t size)
{
	const struct hardware *hardware = data;
	const struct mock_counter *asked = counter_of_fd(hardware, fd);
	bool of_group = asked->attr.read_format & PERF_FORMAT_GROUP;
	int leader_fd = asked->leader_fd < 0 ? fd : asked->leader_fd;
	u64 words[64] = { 0 };
	size_t count = of_group;

	if (asked->is_in_error)
		return 0;
	vector_each (counter, &hardware->counters) {
		bool is_in_group = counter->fd == leader_fd || counter->leader_fd == leader_fd;

		if (of_group ? !is_in_group : counter != asked)
			continue;
		words[0] += of_group;
		words[count++] = 12345;
		words[count++] = counter->id;
		if (asked->attr.read_format & PERF_FORMAT_LOST)
			words[count++] = counter->lost;
	}
	assert_true(count * sizeof(u64) <= size);
	memcpy(bytes, words, count * sizeof(u64));
	return (ssize_t)(count * sizeof(u64));
}

static void close_counter(void *data, int fd)
{
	struct hardware *hardware = data;
	struct mock_counter *counter = counter_of_fd(hardware, fd);

	assert_non_null(counter);
	memmove(counter, counter + 1,
		(vector_last(&hardware->counters) - counter) * sizeof(*counter));
	hardware->counters.count--;
	close(fd);
}

void hardware_close(struct hardware *hardware)
{
	capture_close(hardware->capture);
	assert_int_equal(hardware->counters.count, 0);
	header_deinit(&hardware->header);
	notices_deinit(&hardware->notices);
	vector_deinit(&hardware->counters);
	hardware->capture = NULL;
	hardware->header = (struct header){ 0 };
}

struct capture_options hardware_options(struct hardware *hardware)
{
	struct capture_options options = hardware->options;

	hardware->calls = (struct event_calls){ open_counter,  control_counter, read_counter,
						close_counter, open_in_cgroup,	hardware };
	options.frequency = 100;
	options.ring_size = MOCK_RING_SIZE;
	options.sysfs = "sys";
	options.cgroupfs = "sys/fs/cgroup";
	options.arch = hardware->driver >= DRIVER_ARM ? "aarch64" : "x86_64";
	options.calls = &hardware->calls;
	return options;
}

const char *hardware_open(struct hardware *hardware, const char *events)
{
	hardware_close(hardware);

	struct capture_options options = hardware_options(hardware);
	options.event_lists = (string_vector){ &events, events != NULL };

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
			text_format(&text, " %d", counter_of_id(hardware, *id)->cpu);
		text_char(&text, '\n');
	}
	return arena_string(&hardware->header.arena, text_string(&text));
}

struct mock_counter *hardware_counter(const struct hardware *hardware, u32 event)
{
	assert_true(event < hardware->header.events.all.count);
	return counter_of_id(hardware, hardware->header.events.all.items[event].ids.items[0]);
}

struct perf_event_attr hardware_attr(const struct hardware *hardware, u32 event)
{
	return as_in_kernel(&hardware_counter(hardware, event)->attr);
}

const char *hardware_notices(struct hardware *hardware)
{
	AUTO_TEXT struct text text = { 0 };

	vector_each (notice, &hardware->notices.all) {
		AUTO_FREE char *line = notice_text(notice);

		text_format(&text, "%s\n", line);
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
			     counter->id,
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
	assert_null(capture_write_losses(hardware->capture, &writer));
	assert_null(writer_close(&writer));
}

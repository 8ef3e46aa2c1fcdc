/*
 * The constants of the perf.data format and of the kernel's perf_event ABI. They are defined here
 * because the build host's kernel headers may be older than the file being read.
 */
#pragma once

#include "base/types.h"

#define FILE_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2", in the writer's byte order */

/*
 * perch may add the command lines of the recorded processes to the end of FEATURE_CMDLINE, where
 * perf does not look. A feature of their own would crash `perf inject`. This mark, "PERCHCL1", is
 * followed by a u32 count, and for each process by a u32 pid, the u64 time of its exec and a
 * string.
 */
#define PROCESS_COMMANDS_MAGIC UINT64_C(0x314c434843524550)

enum {
	PIPE_HEADER_SIZE = 16,
	FILE_HEADER_SIZE = 104,
	SECTION_SIZE = 16, /* a u64 offset and a u64 size */
	RECORD_HEADER_SIZE = 8,
	ATTR_SMALLEST_SIZE = 64,
	FEATURE_BITS = 256,
};

enum record_type {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_EXIT = 4,
	RECORD_FORK = 7,
	RECORD_READ = 8,
	RECORD_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_AUX = 11,
	RECORD_ITRACE_START = 12,
	RECORD_LOST_SAMPLES = 13,
	RECORD_SWITCH = 14,
	RECORD_SWITCH_CPU_WIDE = 15,
	RECORD_NAMESPACES = 16,
	RECORD_KSYMBOL = 17,
	RECORD_BPF_EVENT = 18,
	RECORD_CGROUP = 19,
	RECORD_TEXT_POKE = 20,
	RECORD_AUX_OUTPUT_HW_ID = 21,
	RECORD_CALLCHAIN_DEFERRED = 22,

	RECORD_FIRST_OF_TOOL = 64, /* from here on, written by perf rather than the kernel */
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_ID_INDEX = 69,
	RECORD_AUXTRACE_INFO = 70,
	RECORD_AUXTRACE = 71,
	RECORD_THREAD_MAP = 73,
	RECORD_CPU_MAP = 74,
	RECORD_EVENT_UPDATE = 78,
	RECORD_TIME_CONV = 79,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
	RECORD_TYPES = 128,
};

enum {
	THREAD_MAP_NAME_SIZE = 16,
	EVENT_UPDATE_NAME = 2 /* the kind of RECORD_EVENT_UPDATE that names an event */
};

/* The `misc` field of a record header. The high bits mean different things for different types. */
enum {
	MISC_CPU_MODE = 7,
	MISC_MMAP_DATA = 1 << 13,
	MISC_COMM_EXEC = 1 << 13,
	MISC_FORK_EXEC = 1 << 13,
	MISC_SWITCH_OUT = 1 << 13,
	MISC_SWITCH_PREEMPT = 1 << 14,
	MISC_EXACT_IP = 1 << 14,
	MISC_MMAP_BUILD_ID = 1 << 14,
	MISC_BUILD_ID_SIZE = 1 << 15,
	MISC_LOST_BY_FILTER = 1 << 15,
};

enum cpu_mode {
	MODE_UNKNOWN,
	MODE_KERNEL,
	MODE_USER,
	MODE_HYPERVISOR,
	MODE_GUEST_KERNEL,
	MODE_GUEST_USER,
};

static inline bool mode_is_guest(enum cpu_mode mode)
{
	return mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER;
}

/* attr.sample_type */
enum {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_READ = 1 << 4,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_BRANCH_STACK = 1 << 11,
	SAMPLE_REGS_USER = 1 << 12,
	SAMPLE_STACK_USER = 1 << 13,
	SAMPLE_WEIGHT = 1 << 14,
	SAMPLE_DATA_SRC = 1 << 15,
	SAMPLE_IDENTIFIER = 1 << 16,
	SAMPLE_TRANSACTION = 1 << 17,
	SAMPLE_REGS_INTR = 1 << 18,
	SAMPLE_PHYS_ADDR = 1 << 19,
	SAMPLE_AUX = 1 << 20,
	SAMPLE_CGROUP = 1 << 21,
	SAMPLE_DATA_PAGE_SIZE = 1 << 22,
	SAMPLE_CODE_PAGE_SIZE = 1 << 23,
	SAMPLE_WEIGHT_STRUCT = 1 << 24,

	/*
	 * SAMPLE_ORIGIN has the sample_id fields that end records other than samples. SAMPLE_START
	 * has the one-word fields that begin a sample.
	 */
	SAMPLE_ORIGIN = SAMPLE_IDENTIFIER | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ID |
			SAMPLE_STREAM_ID | SAMPLE_CPU,
	SAMPLE_START = SAMPLE_ORIGIN | SAMPLE_IP | SAMPLE_ADDR | SAMPLE_PERIOD,
	SAMPLE_ANY_WEIGHT = SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT,
};

/* attr.read_format */
enum {
	READ_TIME_ENABLED = 1 << 0,
	READ_TIME_RUNNING = 1 << 1,
	READ_ID = 1 << 2,
	READ_GROUP = 1 << 3,
	READ_LOST = 1 << 4,
};

/* attr.branch_sample_type */
enum {
	BRANCH_USER = 1 << 0,
	BRANCH_PRIVILEGES = 7, /* user, kernel and hypervisor */
	BRANCH_ANY = 1 << 3,
	BRANCH_CALL_STACK = 1 << 11,
	BRANCH_NO_FLAGS = 1 << 14,
	BRANCH_NO_CYCLES = 1 << 15,
	BRANCH_FILTERS = 0x3c70, /* calls, returns, conditional and indirect jumps */
	BRANCH_HW_INDEX = 1 << 17,
	BRANCH_COUNTERS = 1 << 19,
};

enum {
	BRANCH_ENTRY_SIZE = 3 * sizeof(u64)
};

/* attr.type; higher numbers are given to PMUs at boot. */
enum {
	TYPE_HARDWARE,
	TYPE_SOFTWARE,
	TYPE_TRACEPOINT,
	TYPE_HW_CACHE,
	TYPE_RAW,
	TYPE_BREAKPOINT,
};

/* The lower half of attr.config of TYPE_HARDWARE */
enum {
	HARDWARE_CYCLES = 0
};

/* attr.config of TYPE_SOFTWARE */
enum {
	SOFTWARE_CPU_CLOCK = 0,
	SOFTWARE_TASK_CLOCK = 1,
	SOFTWARE_PAGE_FAULTS = 2,
	SOFTWARE_CONTEXT_SWITCHES = 3,
	SOFTWARE_MINOR_FAULTS = 5,
	SOFTWARE_MAJOR_FAULTS = 6,
	SOFTWARE_DUMMY = 9,
	SOFTWARE_BPF_OUTPUT = 10,
};

/* attr.flags */
#define ATTR_DISABLED BIT(0)
#define ATTR_INHERIT BIT(1)
#define ATTR_PINNED BIT(2)
#define ATTR_EXCLUSIVE BIT(3)
#define ATTR_EXCLUDE_USER BIT(4)
#define ATTR_EXCLUDE_KERNEL BIT(5)
#define ATTR_EXCLUDE_HV BIT(6)
#define ATTR_EXCLUDE_IDLE BIT(7)
#define ATTR_MMAP BIT(8)
#define ATTR_COMM BIT(9)
#define ATTR_FREQ BIT(10)
#define ATTR_INHERIT_STAT BIT(11)
#define ATTR_ENABLE_ON_EXEC BIT(12)
#define ATTR_TASK BIT(13)
#define ATTR_PRECISE_SHIFT 15 /* two bits */
#define ATTR_MMAP_DATA BIT(17)
#define ATTR_SAMPLE_ID_ALL BIT(18)
#define ATTR_EXCLUDE_HOST BIT(19)
#define ATTR_EXCLUDE_GUEST BIT(20)
#define ATTR_EXCLUDE_KERNEL_CHAIN BIT(21)
#define ATTR_EXCLUDE_USER_CHAIN BIT(22)
#define ATTR_MMAP2 BIT(23)
#define ATTR_COMM_EXEC BIT(24)
#define ATTR_USE_CLOCK BIT(25)
#define ATTR_CONTEXT_SWITCH BIT(26)
#define ATTR_WRITE_BACKWARD BIT(27)
#define ATTR_KSYMBOL BIT(29)
#define ATTR_CGROUP BIT(32)
#define ATTR_BUILD_ID BIT(34)
#define ATTR_DEFER_CALLCHAIN BIT(38)

/* attr.user_registers on arm64: the length of SVE's vectors, on which a frame's size may depend */
#define ARM64_VG BIT(46)

/* Markers in a call chain that say whose addresses follow. */
#define CHAIN_HYPERVISOR ((u64)-32)
#define CHAIN_KERNEL ((u64)-128)
#define CHAIN_USER ((u64)-512)
#define CHAIN_USER_DEFERRED ((u64)-640)
#define CHAIN_FIRST_MARKER ((u64)-4095)

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID,
	FEATURE_HOSTNAME,
	FEATURE_OSRELEASE,
	FEATURE_VERSION,
	FEATURE_ARCH,
	FEATURE_NRCPUS,
	FEATURE_CPUDESC,
	FEATURE_CPUID,
	FEATURE_TOTAL_MEM,
	FEATURE_CMDLINE,
	FEATURE_EVENT_DESC,
	FEATURE_CPU_TOPOLOGY,
	FEATURE_NUMA_TOPOLOGY,
	FEATURE_BRANCH_STACK,
	FEATURE_PMU_MAPPINGS,
	FEATURE_GROUP_DESC,
	FEATURE_AUXTRACE,
	FEATURE_STAT,
	FEATURE_CACHE,
	FEATURE_SAMPLE_TIME,
	FEATURE_MEM_TOPOLOGY,
	FEATURE_CLOCKID,
	FEATURE_DIR_FORMAT,
	FEATURE_BPF_PROG_INFO,
	FEATURE_BPF_BTF,
	FEATURE_COMPRESSED,
	FEATURE_CPU_PMU_CAPS,
	FEATURE_CLOCK_DATA,
	FEATURE_HYBRID_TOPOLOGY,
	FEATURE_PMU_CAPS,
	FEATURE_CPU_DOMAIN_INFO,
	FEATURE_E_MACHINE,
	FEATURE_CLN_SIZE,
	FEATURE_COUNT,
};

/* The bytes taken by fields of one word each, given a bit for each field. */
static inline size_t size_of_fields(u64 fields)
{
	return sizeof(u64) * __builtin_popcountll(fields);
}

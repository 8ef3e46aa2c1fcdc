#include "capture/probe.h"

#include <errno.h>

/* The ways in which an attribute may differ from the one that was asked for. */
enum change {
	/* What some drivers insist on. */
	WITHOUT_PMU_TYPE = 1 << 0, /* Arm before Linux 6.6, where the CPU chooses the PMU */
	WITHOUT_GUESTS = 1 << 1,   /* Apple's PMUs; AMD's IBS refuses this */
	DRIVER_CHANGES = WITHOUT_PMU_TYPE | WITHOUT_GUESTS,

	/* What a recording can do without, and the version of Linux that brought it. */
	WITHOUT_INHERITED_READS = 1 << 2, /* 6.12 */
	WITHOUT_BUILD_IDS = 1 << 3,	  /* 5.12 */
	WITHOUT_LOST_COUNT = 1 << 4,	  /* 6.0 */
	WITHOUT_WEIGHT_STRUCT = 1 << 5,	  /* 5.12 */
	WITHOUT_BRANCH_INDEX = 1 << 6,	  /* 5.7 */
	WITHOUT_KERNEL_SYMBOLS = 1 << 7,  /* 5.1 */
	WITHOUT_VECTOR_LENGTH = 1 << 8,	  /* 6.1, with SVE, and not for software events */
	WITHOUT_CGROUPS = 1 << 9,	  /* 5.7 */
	OPTIONAL_CHANGES = 2 * WITHOUT_CGROUPS - WITHOUT_INHERITED_READS,
};

struct probe {
	const struct probe_site *site;
	struct attr asked;
	unsigned changes;
};

static struct attr changed_attr(const struct probe *probe, unsigned changes)
{
	struct attr attr = probe->asked;

	if (changes & WITHOUT_PMU_TYPE && attr_is_generic_hardware(&attr))
		attr.config &= BIT(PMU_TYPE_SHIFT) - 1;
	if (changes & WITHOUT_GUESTS && !(attr.flags & ATTR_EXCLUDE_HOST))
		attr.flags |= ATTR_EXCLUDE_GUEST;
	if (changes & WITHOUT_INHERITED_READS && attr.sample_type & SAMPLE_READ)
		attr.flags &= ~ATTR_INHERIT;
	if (changes & WITHOUT_BUILD_IDS)
		attr.flags &= ~ATTR_BUILD_ID;
	if (changes & WITHOUT_LOST_COUNT)
		attr.read_format &= ~(u64)READ_LOST;
	if (changes & WITHOUT_WEIGHT_STRUCT && attr.sample_type & SAMPLE_WEIGHT_STRUCT)
		attr.sample_type ^= SAMPLE_WEIGHT_STRUCT | SAMPLE_WEIGHT;
	if (changes & WITHOUT_BRANCH_INDEX && attr.branch_sample_type & BRANCH_CALL_STACK)
		attr.branch_sample_type &= ~(u64)BRANCH_HW_INDEX;
	if (changes & WITHOUT_KERNEL_SYMBOLS)
		attr.flags &= ~ATTR_KSYMBOL;
	if (changes & WITHOUT_VECTOR_LENGTH)
		attr.user_registers &= ~ARM64_VG;
	if (changes & WITHOUT_CGROUPS) {
		attr.flags &= ~ATTR_CGROUP;
		attr.sample_type &= ~(u64)SAMPLE_CGROUP;
	}
	return attr;
}

static int open_attr(const struct probe_site *site, const struct attr *attr)
{
	return site->calls->open(site->calls->data, attr, site->tid, site->cpu, site->leader_fd);
}

/* Returns 0, and keeps the changes, if the kernel accepts them. Otherwise returns its errno. */
static int try_changes(struct probe *probe, unsigned changes)
{
	const struct event_calls *calls = probe->site->calls;
	struct attr attr = changed_attr(probe, changes);
	int fd = open_attr(probe->site, &attr);

	if (fd < 0)
		return errno;
	calls->close(calls->data, fd);
	probe->changes = changes;
	return 0;
}

/* Tries the event without any optional part, in each form that a driver may insist on. */
static int find_plain_form(struct probe *probe)
{
	/* The members of a group must inherit if their leader does. */
	unsigned plain =
		OPTIONAL_CHANGES & ~(probe->site->leader_fd < 0 ? 0 : WITHOUT_INHERITED_READS);
	int cause = try_changes(probe, plain);

	if (cause == EACCES && !(probe->asked.flags & (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_USER))) {
		probe->asked.flags |= ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HV;
		cause = try_changes(probe, plain);
	}
	if (cause == EACCES && probe->asked.sample_type & SAMPLE_PHYS_ADDR) {
		probe->asked.sample_type &= ~(u64)SAMPLE_PHYS_ADDR;
		cause = try_changes(probe, plain);
	}

	/* ENOENT may only mean that no driver took the event, so a driver's own reason is better.
	 */
	bool lacks_reason = cause == ENOENT;
	for (unsigned changes = 1; cause && changes <= DRIVER_CHANGES; changes++) {
		int answer = try_changes(probe, plain | changes);

		if (!answer || (lacks_reason && answer != ENOENT))
			cause = answer;
	}
	return cause;
}

/* Some events work only when they are precise, so the search goes from the highest level down. */
static int find_precision(struct probe *probe, bool may_lower)
{
	int cause;

	while ((cause = find_plain_form(probe)) && may_lower && attr_precision(&probe->asked))
		probe->asked.flags -= BIT(ATTR_PRECISE_SHIFT);
	return cause;
}

static void restore_optional_parts(struct probe *probe)
{
	for (unsigned change = WITHOUT_INHERITED_READS; change & OPTIONAL_CHANGES; change <<= 1) {
		struct attr without = changed_attr(probe, probe->changes);
		struct attr with = changed_attr(probe, probe->changes & ~change);

		if (memcmp(&with, &without, sizeof(with)) != 0)
			try_changes(probe, probe->changes & ~change);
	}
}

int probe_event(const struct probe_site *site, struct planned_event *event)
{
	struct probe probe = { site, event->attr };
	int fd = open_attr(site, &event->attr);

	if (fd >= 0)
		return fd;

	int cause = find_precision(&probe, event->wants_most_precision);
	if (cause) {
		errno = cause;
		return -1;
	}
	restore_optional_parts(&probe);

	struct attr accepted = changed_attr(&probe, probe.changes);
	fd = open_attr(site, &accepted);
	if (fd >= 0)
		event->attr = accepted;
	return fd;
}

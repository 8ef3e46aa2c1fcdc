#include "cli/section_choice.h"

#include <strings.h>

#include "analysis/hybrid.h"

static struct error *parse_hybrid_merge(void *target, const struct option_value *value)
{
	struct section_choice *choice = target;

	if (value->text && strcasecmp(value->text, "total") != 0)
		return error_create("'%s' is not 'total', the only value that it takes",
				    value->text);
	choice->options.hybrid_merge = value->negated ? HYBRID_APART
				       : value->text  ? HYBRID_TOTAL_ONLY
						      : HYBRID_WITH_PARTS;
	choice->merge_is_chosen = true;
	choice->merge_is_from_config = value->from_config;
	return NULL;
}

/* A setting only says whether recorded groups are shown together; the option also makes one. */
struct error *option_grouping(void *target, const struct option_value *value)
{
	*(enum grouping *)target = value->negated	? GROUP_NOTHING
				   : value->from_config ? GROUP_AS_RECORDED
							: GROUP_ALL;
	return NULL;
}

#define AT(member) offsetof(struct section_choice, member)

const struct option section_choice_options[] = {
	{ 0, "hybrid-merge", TAKES_ATTACHED, "total", parse_hybrid_merge, 0,
	  "merge the same event across hybrid core PMUs; =total leaves out the cell of each PMU",
	  "core.hybrid-merge" },
	{ 0, "group-sort-idx", VALUE("N", option_unsigned, AT(lead_member)),
	  "sort and limit by this member of a group, counting from 0" },
	{ 0 },
};

void section_choice_remark(const struct section_choice *choice, const struct header *header,
			   struct notices *notices)
{
	bool can_merge = hybrid_can_merge(header);

	if (can_merge && !choice->merge_is_chosen)
		notices_add(notices, "this recording has a table for each type of core; "
				     "--hybrid-merge shows them as one");
	if (!can_merge && choice->options.hybrid_merge != HYBRID_APART &&
	    !choice->merge_is_from_config)
		notices_add(notices, "--hybrid-merge: no events to merge across core PMUs");
}

struct error *section_choice_apply(const struct section_choice *choice,
				   const struct profile *profile, struct sections *sections)
{
	AUTO_FREE bool *has_samples = NEW_ARRAY(bool, profile->by_event.count);
	struct section_options options = choice->options;
	size_t most_members = 0;

	for (size_t event = 0; event < profile->by_event.count; event++)
		has_samples[event] = profile->by_event.items[event].count;
	options.lead_member = choice->lead_member;
	sections_init(sections, session_header(profile->session), has_samples, &options);
	vector_each (section, &sections->all)
		most_members = MAX(most_members, section->members);
	if (most_members == 1 && choice->lead_member)
		return error_create(
			"--group-sort-idx needs a group of events; --group makes one of them all");
	if (most_members && choice->lead_member >= most_members)
		notices_add(profile->session->notices,
			    "--group-sort-idx: no group has %" PRIu64
			    " members after its leader, so rows go by the leader",
			    choice->lead_member);
	return NULL;
}

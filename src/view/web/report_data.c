/* The page of `perch report`. */
#include "view/web/parts.h"
#include "view/web/web.h"

static struct error *add_section(struct study *study, const struct query *query,
				 const struct section *section, json_t *sections)
{
	struct web_models models = { study, query, section };
	struct error *error =
		flame_init(&models.flame, &study->profile, &query->options, section, 0);

	if (!error) {
		json_t *data = web_section(study->profile.session, section);

		call_sums_init(&models.sums, &models.flame);
		costs_init(&models.costs, &study->profile, section, study_filter(study));
		web_add_code(&models, data);
		web_add_table(&models, data);
		web_add_calls(&models, data);
		web_add_flame(&models, data);
		web_add_types(&models, data);
		json_array_append_new(sections, data);
		dict_deinit(&models.listed);
		costs_deinit(&models.costs);
		call_sums_deinit(&models.sums);
	}
	flame_deinit(&models.flame);
	return error;
}

struct error *web_print_report(struct study *study, const struct query *query, const char *name,
			       struct text *text)
{
	const struct session *session = study->profile.session;

	json_init();

	json_auto_t *sections = json_array();
	study_find_accesses(study);
	vector_each (section, &study->sections.all)
		TRY(add_section(study, query, section, sections));
	source_files_remark(&study->sources, session->notices);
	web_print_document(json_pack("[o]", web_recording(session, name)), json_incref(sections),
			   session->notices, text);
	return NULL;
}

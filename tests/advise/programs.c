#include "advise/programs.h"

#include <stdio.h>

void start_source(struct recording *recording, const char *compiler, const char *source)
{
	write_text("app.src", source);
	run("%s -w -O1 -g -fcf-protection=none -fno-pie -nostdlib -static -Wl,-e,0 "
	    "-Wl,--unresolved-symbols=ignore-all -o app app.src",
	    compiler);
	add_event(recording, (struct event_spec){ "cycles:pp", .flags = 2 << ATTR_PRECISE_SHIFT });
	start_binary(recording, "app");
}

void add_sweeps(struct recording *recording, const char *part, u64 count)
{
	while (count--)
		add_sweep(recording, "app", part);
}

void add_samples_at(struct recording *recording, const char *function, const char *text, s32 tid,
		    u64 count)
{
	u64 address = strtoull(
		run("objdump -d --disassemble=%s app | grep -F -m1 -e '%s'", function, text).out,
		NULL, 16);

	while (count--)
		add_sample(recording, (struct sample_spec){ .tid = tid, .ip = address });
}

void record_uses(const char *compiler, const char *source)
{
	struct recording recording = { 0 };

	start_source(&recording, compiler, source);
	add_sweeps(&recording, "use", SWEEPS);
	save(&recording);
	recording_deinit(&recording);
}

json_t *ask_advice(const char *arguments)
{
	json_auto_t *document =
		json_loads(run("perch advise --format json %s", arguments).out, 0, NULL);

	assert_non_null(document);
	return json_incref(json_object_get(document, "types"));
}

const char *string_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

u64 count_at(const json_t *object, const char *key)
{
	assert_true(json_is_number(json_object_get(object, key)));
	return (u64)json_number_value(json_object_get(object, key));
}

const char *outcome_for(const char *name)
{
	static char outcome[1024];
	json_auto_t *types = ask_advice(name);
	const json_t *advice = json_array_get(types, 0), *order = json_object_get(advice, "order");
	AUTO_TEXT struct text text = { 0 };

	text_format(&text, "%s:", string_at(advice, "verdict"));
	for (size_t i = 0; i < json_array_size(order); i++)
		text_format(&text, " %s", json_string_value(json_array_get(order, i)));
	snprintf(outcome, sizeof(outcome), "%s, %" PRIu64, text_string(&text),
		 count_at(json_object_get(advice, "after"), "size"));
	return outcome;
}

void add_assertions(const json_t *advice, const char *type, struct text *source)
{
	const json_t *after = json_object_get(advice, "after"),
		     *members = json_object_get(after, "members");

	text_format(source,
		    "static_assert(sizeof(%s) == %" PRIu64 " && __alignof__(%s) == %" PRIu64
		    ", \"\");\n",
		    type, count_at(after, "size"), type, count_at(after, "alignment"));
	for (size_t i = 0; i < json_array_size(members); i++) {
		const json_t *member = json_array_get(members, i);

		if (*string_at(member, "name") != '(' && !json_object_get(member, "bits"))
			text_format(source,
				    "static_assert(__builtin_offsetof(%s, %s) == %" PRIu64
				    ", \"\");\n",
				    type, string_at(member, "name"), count_at(member, "offset"));
	}
}

void assert_compiles_as_stated(const char *compiler, const char *prelude, const char *name)
{
	json_auto_t *types = ask_advice(name);
	const json_t *advice = json_array_get(types, 0);
	AUTO_TEXT struct text source = { 0 };

	assert_string_equal(string_at(advice, "verdict"), "reorder");
	text_format(&source, "#include <assert.h>\n%s\n%s", prelude, string_at(advice, "source"));
	add_assertions(advice, string_at(advice, "name"), &source);
	write_text("proposal.src", text_string(&source));
	run("%s -w %s -fsyntax-only proposal.src", compiler,
	    strstr(compiler, "++") ? "-fno-access-control" : "");
}

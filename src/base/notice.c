#include "base/notice.h"

enum {
	LEAST_CONDENSED = 3 /* the figures of two recordings are worth comparing */
};

static bool equal_or_null(const char *a, const char *b)
{
	return a && b ? string_equals(a, b) : a == b;
}

static bool is_repeated(const struct notices *notices, const struct notice *notice)
{
	vector_each (earlier, &notices->all) {
		if (earlier->kind == notice->kind &&
		    equal_or_null(earlier->source, notice->source) &&
		    string_equals(earlier->message, notice->message) &&
		    equal_or_null(earlier->cure, notice->cure))
			return true;
	}
	return false;
}

static char *copy_or_null(const char *string)
{
	return string ? string_copy(string) : NULL;
}

static void add_copy(struct notices *notices, struct notice notice)
{
	for (; notices->parent; notices = notices->parent)
		notice.source = notice.source ? notice.source : notices->source;
	if (is_repeated(notices, &notice))
		return;
	notice.cure = copy_or_null(notice.cure);
	notice.topic = copy_or_null(notice.topic);
	notice.source = copy_or_null(notice.source);
	notice.message = string_copy(notice.message);
	vector_push(&notices->all, notice);
}

void notices_add(struct notices *notices, struct notice notice, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *message = string_vformat(format, arguments);
	va_end(arguments);
	notice.message = message;
	add_copy(notices, notice);
}

void notices_add_error(struct notices *notices, enum notice_kind kind, struct error *error,
		       const char *consequence)
{
	if (error)
		notices_add(notices, (struct notice){ kind }, "%s; %s", error->message,
			    consequence);
	error_destroy(error);
}

void notices_add_all(struct notices *notices, const struct notices *more)
{
	vector_each (notice, &more->all)
		add_copy(notices, *notice);
}

static bool say_the_same(const struct notice *a, const struct notice *b)
{
	return a->kind == b->kind && a->source && b->source && equal_or_null(a->cure, b->cure) &&
	       string_equals(a->topic ?: a->message, b->topic ?: b->message);
}

typedef VECTOR(const struct notice *) notice_group;

static void add_worst(struct notices *condensed, const notice_group *group)
{
	const struct notice *worst = group->items[0];
	AUTO_TEXT struct text others = { 0 };
	bool figures_differ = false;

	vector_each (member, group) {
		figures_differ |= !string_equals((*member)->message, worst->message);
		worst = (*member)->percent > worst->percent ? *member : worst;
	}
	vector_each (member, group) {
		if (*member != worst)
			text_format(&others, "%s%s", others.count ? ", " : "", (*member)->source);
	}

	AUTO_FREE char *sources =
		string_format(figures_differ ? "%s (the worst; also %s)" : "%s, %s", worst->source,
			      text_string(&others));
	struct notice notice = *worst;
	notice.source = sources;
	add_copy(condensed, notice);
}

void notices_condense(struct notices *condensed, const struct notices *notices)
{
	notice_group group = { 0 };

	vector_each (notice, &notices->all) {
		group.count = 0;
		vector_each (other, &notices->all) {
			if (say_the_same(notice, other))
				vector_push(&group, other);
		}
		if (group.count < LEAST_CONDENSED)
			add_copy(condensed, *notice);
		else if (notice == group.items[0])
			add_worst(condensed, &group);
	}
	vector_deinit(&group);
}

void notices_deinit(struct notices *notices)
{
	vector_each (notice, &notices->all) {
		free((char *)notice->cure);
		free((char *)notice->topic);
		free((char *)notice->source);
		free((char *)notice->message);
	}
	vector_deinit(&notices->all);
}

char *notice_text(const struct notice *notice)
{
	bool shows_source = notice->source && !notice->names_source;

	return string_format("%s%s%s%s%s", shows_source ? notice->source : "",
			     shows_source ? ": " : "", notice->message, notice->cure ? "; " : "",
			     notice->cure ? notice->cure : "");
}

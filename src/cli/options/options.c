#include "cli/options/options.h"

#include "base/suggest.h"

static bool takes_row(const struct option_table *table, const struct option *row)
{
	const char *name = row->name ? row->name : row->config_key;

	for (const char *at = table->only; at && name && (at = strstr(at, name)); at++) {
		if ((at == table->only || at[-1] == ' ') && strchr(" ", at[strlen(name)]))
			return true;
	}
	return !table->only;
}

/* Walks every row of every table. */
#define each_option(table, row, set)                                                               \
	for (const struct option_table *(table) = (set)->tables; (table)->rows; (table)++)         \
		for (const struct option *(row) = (table)->rows; (row)->parse; (row)++)            \
			if (takes_row(table, row))

struct match {
	const struct option *row;
	void *target;
	bool negated;
};

static struct match match_of(const struct option_table *table, const struct option *row,
			     bool negated)
{
	return (struct match){ row, (char *)table->target + row->offset, negated };
}

static struct error *apply_setting(struct match match, const struct setting *setting)
{
	struct option_value value = { setting->value, .from_config = true,
				      .choices = match.row->choices };
	bool on;

	if (match.row->takes != TAKES_VALUE && config_parse_bool(setting->value, &on))
		value = (struct option_value){ .negated = !on, .from_config = true };
	else if (match.row->takes == TAKES_NOTHING)
		return error_create("'%s' is neither true nor false", setting->value);
	else if (!value.text)
		return error_create("it needs a value");
	return match.row->parse(match.target, &value);
}

/* perf has many keys that mean nothing here, so only a near miss in its section is pointed out. */
static void suggest_key(const struct option_set *set, const struct setting *setting,
			struct notices *notices)
{
	struct suggestion suggestion = { .typed = setting->key };

	each_option (table, row, set) {
		if (row->config_key &&
		    strncmp(row->config_key, setting->key, strcspn(row->config_key, ".") + 1) == 0)
			suggestion_offer(&suggestion, row->config_key);
	}
	if (suggestion.best && suggestion.distance <= 2)
		notices_add(notices, (struct notice){ NOTICE_IGNORED },
			    "%s:%u: %s was ignored; did you mean %s?", setting->path, setting->line,
			    setting->key, suggestion.best);
}

struct error *options_apply_config(const struct option_set *set, const struct config *config,
				   struct notices *notices)
{
	vector_each (setting, &config->settings) {
		struct match match = { 0 };

		each_option (table, row, set) {
			if (row->config_key && config_key_equals(row->config_key, setting->key))
				match = match_of(table, row, false);
		}
		if (!match.row) {
			suggest_key(set, setting, notices);
			continue;
		}

		struct error *error = error_within(apply_setting(match, setting), "%s:%u: %s",
						   setting->path, setting->line, setting->key);
		if (error && match.row->config_is_strict)
			return error;
		notices_add_error(notices, NOTICE_IGNORED, error, "it was ignored");
	}
	return NULL;
}

/* How an entry of option_set.unsupported is to answer to what was typed. */
enum spelling {
	BY_LETTER,
	BY_NAME,
	BY_ABBREVIATION
};

/* Fails if that is one of perf's options that perch lacks. */
static struct error *refuse(const struct option_set *set, const char *typed, enum spelling spelling)
{
	AUTO_ARENA struct arena arena = { 0 };

	for (const char **entry = arena_split(&arena, set->unsupported, " "); *entry; entry++) {
		bool has_letter = (*entry)[1] == '/';
		const char *name = *entry + (has_letter ? 2 : 0);
		const bool answers[] = {
			[BY_LETTER] = has_letter && **entry == *typed,
			[BY_NAME] = string_equals(name, typed),
			[BY_ABBREVIATION] = string_starts(name, typed),
		};

		if (answers[spelling])
			return error_create("perf's option --%s is not supported", name);
	}
	return NULL;
}

static struct error *unknown_name(const struct option_set *set, const char *name)
{
	bool negated = string_starts(name, "no-");
	struct suggestion suggestion = { .typed = negated ? name + strlen("no-") : name };

	TRY(refuse(set, name, BY_ABBREVIATION));
	TRY(refuse(set, suggestion.typed, BY_ABBREVIATION));
	each_option (table, row, set) {
		if (row->name)
			suggestion_offer(&suggestion, row->name);
	}
	return suggestion_error(&suggestion, "option", negated ? "--no-" : "--");
}

/* Leaves found->row NULL if there is no such option. */
static struct error *find_name(const struct option_set *set, const char *name, struct match *found)
{
	bool negated = string_starts(name, "no-");
	const char *bare = negated ? name + strlen("no-") : name;
	const struct option *rival = NULL;

	*found = (struct match){ 0 };
	each_option (table, row, set) {
		if (row->name &&
		    (string_equals(row->name, name) || string_equals(row->name, bare))) {
			*found = match_of(table, row, !string_equals(row->name, name));
			return NULL;
		}
		if (!row->name || !*bare || !string_starts(row->name, bare) ||
		    (found->row && row->yields && !found->row->yields))
			continue;
		rival = found->row && found->row->yields == row->yields ? found->row : NULL;
		*found = match_of(table, row, negated);
	}
	TRY(refuse(set, bare, BY_NAME));
	if (rival)
		return error_create("--%s could be --%s or --%s", name, rival->name,
				    found->row->name);
	return NULL;
}

/* A row that is shared with another command yields its letter to perf's own meaning of it. */
static struct error *find_letter(const struct option_set *set, char letter, struct match *found)
{
	TRY(refuse(set, (char[]){ letter, '\0' }, BY_LETTER));
	each_option (table, row, set) {
		if (row->letter == letter) {
			*found = match_of(table, row, false);
			return NULL;
		}
	}
	return error_create("unknown option '-%c'", letter);
}

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1];
}

/* `attached` is the value in the option's own word, or NULL. *rest is the words that follow. */
static struct error *apply(struct match match, const char *attached, char ***rest)
{
	const struct option *row = match.row;
	struct option_value value = { attached, match.negated, .choices = row->choices };
	const char *next = **rest;
	struct error *error;

	if (!attached && !match.negated && next &&
	    (row->takes == TAKES_VALUE || (row->takes == TAKES_OPTIONAL && *next != '-')))
		value.text = *(*rest)++;
	if (attached && (row->takes == TAKES_NOTHING || match.negated))
		error = error_create("it takes no value");
	else if (!value.text && !match.negated && row->takes == TAKES_VALUE)
		error = error_create("it needs a value");
	else
		error = row->parse(match.target, &value);
	while (!error && row->takes_more && **rest && !is_option(**rest)) {
		value.text = *(*rest)++;
		error = row->parse(match.target, &value);
	}
	return row->name ? error_within(error, "--%s%s", match.negated ? "no-" : "", row->name)
			 : error_within(error, "-%c", row->letter);
}

static struct error *parse_long(const struct option_set *set, const char *word, char ***rest)
{
	const char *equals = strchrnul(word, '=');
	AUTO_FREE char *name = string_format("%.*s", (int)(equals - word), word);
	struct match match;

	TRY(find_name(set, name, &match));
	if (!match.row)
		return unknown_name(set, name);
	return apply(match, *equals ? equals + 1 : NULL, rest);
}

static struct error *parse_letters(const struct option_set *set, const char *letters, char ***rest)
{
	for (const char *at = letters; *at; at++) {
		struct match match;

		TRY(find_letter(set, *at, &match));
		if (match.row->takes != TAKES_NOTHING)
			return apply(match, at[1] ? at + 1 : NULL, rest);
		TRY(apply(match, NULL, rest));
	}
	return NULL;
}

struct error *options_parse(const struct option_set *set, char **words, bool *wants_help)
{
	char **operands = words;
	bool only_operands = false;

	for (char **rest = words; *rest && !*wants_help;) {
		char *word = *rest++;

		if (only_operands || !is_option(word)) {
			*operands++ = word;
			only_operands |= set->stops_at_operand;
		} else if (string_equals(word, "--")) {
			only_operands = true;
		} else if (string_equals(word, "-h") || string_equals(word, "--help")) {
			*wants_help = true;
		} else {
			TRY(word[1] == '-' ? parse_long(set, word + 2, &rest)
					   : parse_letters(set, word + 1, &rest));
		}
	}
	*operands = NULL;
	return NULL;
}

static bool has_its_letter(const struct option_set *set, const struct option *row)
{
	struct match match = { 0 };

	error_destroy(find_letter(set, row->letter, &match));
	return match.row == row;
}

void options_list(const struct option_set *set, option_vector *listed)
{
	each_option (table, row, set) {
		if (!row->help)
			continue;
		vector_push(listed, *row);
		if (!has_its_letter(set, row))
			vector_last(listed)->letter = 0;
	}
}

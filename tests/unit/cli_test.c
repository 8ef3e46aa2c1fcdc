#include "cli/config.h"
#include "support/test.h"

TEST(cli_config_has_the_syntax_of_git)
{
	struct config config = { 0 };

	assert_null(config_parse(&config, "file",
				 "\xef\xbb\xbf# comment\r\n\r\n[Report]\r\n\tSort_Order = comm, "
				 "\\\r\ndso  ; comment\r\n"
				 "[core] hybrid-merge\n[a \"B c\"]\nd = \" "
				 "e;\\t\\\"\"\n[report]\nchildren=no\nchildren = YES"));
	assert_string_equal(config_find(&config, "report.sort-order")->value, "comm, dso");
	assert_null(config_find(&config, "core.hybrid-merge")->value);
	assert_string_equal(config_find(&config, "a.B c.d")->value, " e;\t\"");
	assert_string_equal(config_find(&config, "report.children")->value, "YES");
	assert_int_equal(config_find(&config, "report.children")->line, 11);
	config_deinit(&config);
}

TEST(cli_config_errors_name_the_line)
{
	static const char *const texts[] = { "\n[report\n", "\nkey value\n", "\nkey = \"open\n",
					     "\nkey = a\\q\n", "\nkey = a\\" };

	array_each (text, texts) {
		struct config config = { 0 };
		struct error *error = config_parse(&config, "file", *text);

		assert_contains(error ? error->message : "", "file:2: ");
		error_destroy(error);
		config_deinit(&config);
	}
}

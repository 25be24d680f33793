// SPDX-License-Identifier: GPL-2.0
/* The option reader that bloat and tune share. */
#include <kselftest_harness.h>

#include "array.h"
#include "cmd/cmd.h"
#include "error.h"

static int read_options(const char *line)
{
	static const struct option options[] = {
		{ "port", required_argument, NULL, 'p' },
		{ "json", no_argument, NULL, 'j' },
		{ 0 },
	};
	char words[128], *argv[16] = { "verb" };
	int argc = 1, code;

	snprintf(words, sizeof(words), "%s", line);
	for (char *word = strtok(words, " "); word; word = strtok(NULL, " "))
		argv[argc++] = word;
	optind = 0;
	do {
		code = cmd_next_option(argc, argv, "verb", ":46", options);
	} while (code > 0);
	return code;
}

TEST(a_refusal_names_the_option_at_fault)
{
	static const char *const cases[][2] = {
		{ "-p80 host", "'-p' is not" },
		{ "host -p80", "'-p' is not" },
		{ "--json -p80", "'-p' is not" },
		{ "--json host -p80", "'-p' is not" },
		{ "host -4x", "'-x' is not" },
		{ "host --fast", "'--fast' is not" },
		{ "host --json=1", "'--json=1' is not" },
		{ "host --port", "--port needs a value" },
	};

	EXPECT_EQ(0, read_options("--json host -4 --port 80"));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(-1, read_options(cases[i][0]));
		EXPECT_NE(NULL, strstr(error_text(), cases[i][1]))
		TH_LOG("%s: %s", cases[i][0], error_text());
	}
}

TEST_HARNESS_MAIN

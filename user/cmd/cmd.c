// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "cmd/cmd.h"
#include "error.h"

const char *cmd_flag(int argc, char **argv, const char *const flags[],
		     const char *help, int *status)
{
	if (argc == 1)
		return "";
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
		fputs(help, stdout);
		*status = EXIT_SUCCESS;
		return NULL;
	}
	while (flags && *flags && strcmp(*flags, argv[1]) != 0)
		flags++;
	if (flags && *flags && argc == 2)
		return *flags;
	error_record("'%.64s' does not belong here; see 'rostick %s --help'",
		     argv[flags && *flags ? 2 : 1], argv[0]);
	*status = EXIT_USAGE;
	return NULL;
}

int cmd_next_option(int argc, char **argv, const char *verb,
		    const char *letters, const struct option *options)
{
	const int before = optind;
	const int code = getopt_long(argc, argv, letters, options, NULL);

	if (code == ':')
		return error_set("%s needs a value", argv[optind - 1]);
	if (code != '?')
		return code == -1 ? 0 : code;
	/* Part-way through a word of letters, optind has not passed it yet. */
	if (optind == before || strncmp(argv[optind - 1], "--", 2) != 0)
		return error_set(
			"'-%c' is not an option; see 'rostick %s --help'",
			optopt, verb);
	return error_set("'%.64s' is not an option; see 'rostick %s --help'",
			 argv[optind - 1], verb);
}

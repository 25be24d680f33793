// SPDX-License-Identifier: GPL-2.0
/*
 * Command lines, with a word on each line. The first names the verb, or the
 * action of bloat or bond. A verb keeps its parser to itself, and calling the
 * verb would act, so the verbs' sources are included, with the names that they
 * share kept apart.
 */
#include "config/arguments.h"
#include "round_trip.h"

#include "cmd/bloat.c"

#define help bond_help
#include "cmd/bond.c"
#undef help

#define help tune_help
#define long_options tune_long_options
#define request tune_request
#define take_option tune_take_option
#define parse tune_parse
#include "cmd/tune.c"
#undef help
#undef long_options
#undef request
#undef take_option
#undef parse

#define MAX_WORDS 200

static int parse_setup(int argc, char **argv)
{
	static struct config parsed;
	struct setup_request request;

	if (arguments_parse(argc, argv, &parsed, &request))
		return -1;
	if (!request.help && !request.file)
		require_round_trip(&parsed);
	return 0;
}

static int parse_tune(int argc, char **argv)
{
	struct tune_request request = {};

	if (tune_parse(argc, argv, &request))
		return -1;
	require(request.tune_help || request.meter.server.host);
	return 0;
}

/* All the parser that status, daemon, check, confirm and down have. */
static int parse_flag(int argc, char **argv, const char *const flags[])
{
	int status = EXIT_FAILURE;
	const char *flag = cmd_flag(argc, argv, flags, "", &status);

	if (!flag) {
		require(status == EXIT_SUCCESS || status == EXIT_USAGE);
		return status == EXIT_USAGE ? -1 : 0;
	}
	require(*flag ? argc == 2 && !strcmp(flag, argv[1]) : argc == 1);
	return 0;
}

static int parse_verb(int argc, char **argv)
{
	static const char *const status_flags[] = { "--json", "--prometheus",
						    "--watch", NULL };
	static const char *const daemon_flags[] = { "--detach", NULL };
	const char *verb = argv[0];
	struct bond_config bond = {};

	optind = 0;
	if (!strcmp(verb, "add"))
		return parse_add(argc, argv, &bond);
	if (!strcmp(verb, "del"))
		return parse_del(argc, argv, &bond);
	if (!strcmp(verb, "show"))
		return parse_show(argc, argv, &bond, &(bool){ false });
	if (!strcmp(verb, "tune"))
		return parse_tune(argc, argv);
	if (!strcmp(verb, "status"))
		return parse_flag(argc, argv, status_flags);
	if (!strcmp(verb, "daemon"))
		return parse_flag(argc, argv, daemon_flags);
	if (!strcmp(verb, "check") || !strcmp(verb, "confirm") ||
	    !strcmp(verb, "down"))
		return parse_flag(argc, argv, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (!strcmp(verb, actions[i].name))
			return parse(&actions[i], argc, argv,
				     &(struct request){});
	return parse_setup(argc, argv);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *rest = text;
	char *argv[MAX_WORDS + 1];
	int argc = 0;

	require(text);
	do {
		const char *word = strsep(&rest, "\n");

		argv[argc] = exact_copy(word, strlen(word) + 1);
		/* So that a word can hold a line break after all. */
		for (char *at = argv[argc++]; *at; at++)
			if (*at == '\v')
				*at = '\n';
	} while (rest && *rest && argc < MAX_WORDS);
	argv[argc] = NULL;

	if (parse_verb(argc, argv))
		require_clear_error();
	while (argc--)
		free(argv[argc]);
	free(text);
	return 0;
}

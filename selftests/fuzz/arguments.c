// SPDX-License-Identifier: GPL-2.0
/*
 * Command lines, with a word on each line. A verb keeps its parser to itself,
 * and calling the verb would act, so the verbs' sources are included.
 */
#include "cmd/bloat.c"
#define help bond_help
#include "cmd/bond.c"
#undef help

#include "config/arguments.h"
#include "round_trip.h"

#define MAX_WORDS 200

static int parse_setup(int argc, char **argv)
{
	static struct config config;
	struct setup_request request;

	if (arguments_parse(argc, argv, &config, &request))
		return -1;
	if (!request.help && !request.file)
		require_round_trip(&config);
	return 0;
}

static int parse_verb(int argc, char **argv)
{
	optind = 0;
	if (!strcmp(argv[0], "bond"))
		return parse_add(argc, argv, &(struct bond_config){});
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (!strcmp(argv[0], actions[i].name))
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

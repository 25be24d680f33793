// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <string.h>

#include "array.h"
#include "bond/manage.h"
#include "bond/report.h"
#include "cmd/cmd.h"
#include "error.h"

static const char help[] =
	"usage: rostick bond add NAME MEMBER[:RATE]... [--mtu N] [--probe ADDR]\n"
	"       rostick bond del NAME\n"
	"       rostick bond show [NAME] [--json]\n"
	"\n"
	"Join two to eight ports or VLANs into one link that a single TCP flow can fill.\n"
	"\n"
	"  MEMBER:RATE   fix that member's rate, as eth1:300mbit; else it is measured\n"
	"  --mtu N       for the bond and its members (1500)\n"
	"  --probe ADDR  check each member by ARP to this IPv4 neighbour; 'auto' (the\n"
	"                default) finds a bond at the far end, 'off' trusts carrier\n"
	"\n"
	"'man rostick-bond' says more.\n";

struct listing {
	json_t *bonds; /* NULL for text */
	size_t count;
};

static int parse_option(int option, const char *word,
			struct bond_config *config)
{
	switch (option) {
	case 'm':
		return bond_config_set_mtu(config, optarg);
	case 'p':
		return bond_config_set_probe(config, optarg);
	case ':':
		return error_set("%s needs a value", word);
	default:
		return error_set(
			"'%.60s' is not an option; see 'rostick bond --help'",
			word);
	}
}

static int parse_add(int argc, char **argv, struct bond_config *config)
{
	static const struct option options[] = {
		{ "mtu", required_argument, NULL, 'm' },
		{ "probe", required_argument, NULL, 'p' },
		{},
	};

	/* With "-", each plain word comes back in its turn as option 1. */
	optind = 0;
	for (int word = 1; word < argc; word = optind) {
		const int option = getopt_long(argc, argv, "-:", options, NULL);
		int err;

		if (option != 1)
			err = parse_option(option, argv[word], config);
		else if (config->name[0])
			err = bond_config_add_member(config, optarg);
		else
			err = bond_config_set_name(config, optarg);
		if (err)
			return -1;
	}
	if (!config->name[0])
		return error_set(
			"name the bond and its members, as in 'rostick bond add bond0 eth0 eth1'");
	return bond_config_validate(config);
}

static int make_once(const struct bond_config *config)
{
	struct bond_state bond;
	const int found = bond_read(config->name, &bond);

	if (found <= 0)
		return found ?: bond_create(config);
	if (bond_matches(&bond, config))
		return 0;
	return error_set(
		"%s exists with other settings; 'rostick bond del %s' removes it",
		config->name, config->name);
}

static int run_add(int argc, char **argv)
{
	struct bond_config config = {};

	if (parse_add(argc, argv, &config))
		return EXIT_USAGE;
	if (make_once(&config))
		return EXIT_FAILURE;
	printf("%s is up with %zu members.\n\n", config.name,
	       config.member_count);
	bond_print_switch_plan(stdout, &config, false);
	return EXIT_SUCCESS;
}

static int parse_del(int argc, char **argv, struct bond_config *config)
{
	if (argc != 2)
		return error_set(
			"name one bond, as in 'rostick bond del bond0'");
	return bond_config_set_name(config, argv[1]);
}

static int run_del(int argc, char **argv)
{
	struct bond_config config = {};

	if (parse_del(argc, argv, &config))
		return EXIT_USAGE;
	return bond_delete(config.name) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int list_bond(const struct bond_state *bond, void *arg)
{
	struct listing *listing = arg;

	if (!listing->bonds) {
		if (listing->count)
			putchar('\n');
		bond_print(stdout, bond);
	} else if (json_array_append_new(listing->bonds, bond_to_json(bond))) {
		return error_set("out of memory");
	}
	listing->count++;
	return 0;
}

/* An empty @name stands for every bond. */
static int list_bonds(const char *name, struct listing *listing)
{
	struct bond_state bond;

	if (!name[0])
		return bond_read_all(list_bond, listing);
	return bond_find(name, &bond) ?: list_bond(&bond, listing);
}

static int show_text(const char *name)
{
	struct listing listing = {};

	if (list_bonds(name, &listing))
		return -1;
	if (!listing.count)
		puts("There are no bonds; 'rostick bond add' makes one.");
	return 0;
}

static int show_json(const char *name)
{
	json_t *root = json_pack("{si s[]}", "format", 1, "bonds");
	struct listing listing = { .bonds = json_object_get(root, "bonds") };
	int err;

	if (!root)
		return error_set("out of memory");
	err = list_bonds(name, &listing);
	if (!err) {
		json_dumpf(root, stdout,
			   JSON_INDENT(2) | JSON_REAL_PRECISION(4));
		putchar('\n');
	}
	json_decref(root);
	return err;
}

static int parse_show(int argc, char **argv, struct bond_config *config,
		      bool *json)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--json"))
			*json = true;
		else if (argv[i][0] == '-' || config->name[0])
			return error_set(
				"cannot use '%.60s'; see 'rostick bond --help'",
				argv[i]);
		else if (bond_config_set_name(config, argv[i]))
			return -1;
	}
	return 0;
}

static int run_show(int argc, char **argv)
{
	struct bond_config config = {};
	bool json = false;

	if (parse_show(argc, argv, &config, &json))
		return EXIT_USAGE;
	if (json ? show_json(config.name) : show_text(config.name))
		return EXIT_FAILURE;
	return EXIT_SUCCESS;
}

int cmd_bond(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(int argc, char **argv);
	} actions[] = {
		{ "add", run_add },
		{ "del", run_del },
		{ "show", run_show },
	};

	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h")) {
			fputs(help, stdout);
			return EXIT_SUCCESS;
		}
	}
	if (argc < 2) {
		fputs(help, stderr);
		return EXIT_USAGE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		if (!strcmp(argv[1], actions[i].name))
			return actions[i].run(argc - 1, argv + 1);
	error_record("'%.60s' is not a bond command; use add, del or show",
		     argv[1]);
	return EXIT_USAGE;
}

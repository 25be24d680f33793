// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/cmd.h"
#include "report/advice.h"
#include "router/running.h"
#include "router/state.h"

static const char help[] =
	"usage: rostick check\n\n"
	"Find what is wrong with the router, and give the remedy for each thing. It\n"
	"changes nothing, and exits with 1 if it finds a problem; warnings do not count.\n";

static void print_advice(enum advice_weight weight, const char *problem,
			 const char *remedy, void *arg)
{
	unsigned int *counts = arg;

	counts[weight]++;
	printf("%s: %s.\n  Remedy: %s.\n",
	       weight == ADVICE_PROBLEM ? "Problem" : "Warning", problem,
	       remedy);
}

static void explain_absence(struct config *config, unsigned int *counts)
{
	if (access(CONFIG_PATH, F_OK))
		print_advice(ADVICE_PROBLEM, "no router is set up",
			     "run 'rostick setup TRUNK WAN_VLAN LAN_VLAN'",
			     counts);
	else if (config_load(CONFIG_PATH, config))
		print_advice(ADVICE_PROBLEM, error_text(),
			     "correct it, and run 'rostick setup'", counts);
	else
		print_advice(ADVICE_PROBLEM,
			     "the router in " CONFIG_PATH " is not set up",
			     "run 'rostick setup'", counts);
}

int cmd_check(int argc, char **argv)
{
	static struct config config;
	struct router router = { 0 };
	unsigned int counts[2] = { 0 };
	int status;

	if (!cmd_flag(argc, argv, NULL, help, &status))
		return status;
	if (running_read(&router, &config)) {
		router_release(&router);
		return EXIT_FAILURE;
	}
	if (*config.trunk)
		advice_on_check(&router, print_advice, counts);
	else
		explain_absence(&config, counts);
	router_release(&router);
	if (!counts[ADVICE_PROBLEM] && !counts[ADVICE_WARNING])
		puts("Nothing is wrong.");
	error_clear();
	return counts[ADVICE_PROBLEM] ? EXIT_FAILURE : EXIT_SUCCESS;
}

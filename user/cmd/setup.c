// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cmd/cmd.h"
#include "config/arguments.h"
#include "report/advice.h"
#include "report/summary.h"
#include "router/change.h"
#include "router/state.h"

static void print_outcome(const struct change *change)
{
	if (change->dry_run) {
		puts(change->plan.steps ?
			     "\nNothing was changed. With those steps, the router would be:" :
			     "Nothing needs changing. The router is:");
	} else {
		puts(change->plan.steps ?
			     "The router is set up:" :
			     "Nothing needed changing. The router is:");
	}
	summary_print(stdout, &change->router, change->dry_run);
	putchar('\n');
	summary_print_switch_plan(stdout, &change->router);
	if (change->dry_run)
		return;
	if (change->confirm_seconds)
		printf("\nRun 'rostick confirm' from a new login within %u s, or this is undone.\n",
		       change->confirm_seconds);
	else if (change->save)
		puts("\nIt is saved in " CONFIG_PATH ".");
}

static void print_advice(enum advice_weight weight, const char *problem,
			 const char *remedy, void *arg)
{
	notice("%s; %s", problem, remedy);
}

int cmd_setup(int argc, char **argv)
{
	static struct config config;
	static struct change change;
	struct setup_request request;
	int err;

	if (arguments_parse(argc, argv, &config, &request))
		return EXIT_USAGE;
	if (request.help) {
		arguments_print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (request.file && config_load(request.file, &config)) {
		if (argc == 1 && errno == ENOENT &&
		    strstr(error_text(), "cannot read"))
			error_record(
				"there is no " CONFIG_PATH
				"; name the router, like 'rostick setup eth0 10 20'");
		return EXIT_USAGE;
	}
	if (request.force)
		config.force = TOGGLE_ON;
	change = (struct change){
		.config = &config,
		.dry_run = request.dry_run,
		.save = request.save,
		.from_saved = request.file &&
			      !strcmp(request.file, CONFIG_PATH),
		.pin_addresses = !request.file || request.save,
		.confirm_seconds = request.confirm_seconds,
		.plan.log = request.dry_run ? stdout : NULL,
	};
	err = change_apply(&change);
	if (!err) {
		print_outcome(&change);
		advice_on_setup(&change.router, request.dry_run, print_advice,
				NULL);
	}
	router_release(&change.router);
	if (err == CHANGE_BAD_CONFIG)
		return EXIT_USAGE;
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

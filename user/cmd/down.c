// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/cmd.h"
#include "router/change.h"
#include "router/state.h"

static const char help[] =
	"usage: rostick down\n\n"
	"Remove everything that setup made, and put back what it changed. The port stays\n"
	"up, and " CONFIG_PATH " stays.\n";

int cmd_down(int argc, char **argv)
{
	struct plan plan = { .mode = PLAN_APPLY, .persevere = true };
	int status;

	if (!cmd_flag(argc, argv, NULL, help, &status))
		return status;
	if (change_remove(&plan))
		return EXIT_FAILURE;
	puts(plan.steps ? "The router is removed." :
			  "There was no router to remove.");
	if (state_is_machine_wide() && !access(CONFIG_PATH, F_OK))
		notice(CONFIG_PATH
		       " is still there; remove it unless the router should come back at boot");
	return EXIT_SUCCESS;
}

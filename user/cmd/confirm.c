// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "router/change.h"

static const char help[] =
	"usage: rostick confirm\n\n"
	"Keep the change that 'rostick setup --confirm-within' made. Run it from a new\n"
	"login, since an old one proves little.\n";

int cmd_confirm(int argc, char **argv)
{
	bool saved = false;
	int status;

	if (!cmd_flag(argc, argv, NULL, help, &status))
		return status;
	if (change_confirm(&saved))
		return EXIT_FAILURE;
	puts(saved ? "The change is kept, and saved in " CONFIG_PATH "." :
		     "The change is kept.");
	return EXIT_SUCCESS;
}

// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "bond/report.h"
#include "cmd/cmd.h"
#include "error.h"
#include "report/status.h"
#include "router/running.h"

#define CLEAR_SCREEN "\033[H\033[J"
#define ROWS_BESIDE_HOSTS 11

static const char help[] =
	"usage: rostick status [--json | --prometheus | --watch]\n\n"
	"Show the port, the networks, the shaper's lanes and who is using the line.\n\n"
	"  --json        As one JSON object\n"
	"  --prometheus  As metrics, for a textfile collector\n"
	"  --watch       Again each second, until Ctrl-C\n";

static int print_bond(const struct bond_state *bond, void *unused)
{
	putchar('\n');
	bond_print(stdout, bond);
	return 0;
}

static size_t hosts_that_fit(const struct router *router)
{
	const size_t taken = ROWS_BESIDE_HOSTS + 3 * router->uplinks.count +
			     router->lans.count;
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || !size.ws_row)
		return SIZE_MAX;
	return size.ws_row > taken + 3 ? size.ws_row - taken : 3;
}

static int print(const struct router *router, const char *flag)
{
	json_t *status = status_gather(router);
	const bool watching = !strcmp(flag, "--watch");
	int err = 0;

	if (!status)
		return -1;
	if (!strcmp(flag, "--json")) {
		json_dumpf(status, stdout, JSON_INDENT(2));
		putchar('\n');
	} else if (!strcmp(flag, "--prometheus")) {
		status_print_prometheus(stdout, status);
	} else {
		if (watching)
			fputs(isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "\n",
			      stdout);
		status_print_text(stdout, status,
				  watching ? hosts_that_fit(router) : SIZE_MAX);
		err = bond_read_all(print_bond, NULL);
	}
	json_decref(status);
	return err;
}

static int show(const char *flag)
{
	static struct config config;
	struct router router = { 0 };
	const int err = running_read(&router, &config) ?: print(&router, flag);

	router_release(&router);
	return err;
}

int cmd_status(int argc, char **argv)
{
	static const char *const flags[] = { "--json", "--prometheus",
					     "--watch", NULL };
	int status;
	const char *flag = cmd_flag(argc, argv, flags, help, &status);

	if (!flag)
		return status;
	while (!show(flag)) {
		if (strcmp(flag, "--watch") != 0 || fflush(stdout))
			return EXIT_SUCCESS;
		sleep(1);
	}
	return EXIT_FAILURE;
}

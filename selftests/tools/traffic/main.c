// SPDX-License-Identifier: GPL-2.0
/*
 * traffic: load and probes for the test house.
 *
 * Under User-Mode Linux the kernel is fast and system calls are slow. So each
 * TCP flow is a thread that sits in one huge read or write, and goodput is
 * read from the kernel's own counters.
 */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#include "options.h"

static const struct verb {
	const char *name;
	int (*run)(const struct options *options);
	bool needs_server;
} verbs[] = {
	{ "serve", traffic_serve, false },
	{ "check", traffic_check, true },
	{ "run", traffic_run, true },
	{},
};

int main(int argc, char **argv)
{
	static const struct rlimit files = { 8192, 8192 };
	static struct options options;

	signal(SIGPIPE, SIG_IGN);
	setrlimit(RLIMIT_NOFILE, &files);
	for (const struct verb *verb = verbs; argc > 1 && verb->name; verb++) {
		if (strcmp(argv[1], verb->name) != 0)
			continue;
		if (options_parse(&options, argc - 1, argv + 1))
			return 2;
		if (verb->needs_server &&
		    IN6_IS_ADDR_UNSPECIFIED(&options.path.server.sin6_addr))
			break;
		return verb->run(&options) ? 1 : 0;
	}
	options_usage();
	return 2;
}

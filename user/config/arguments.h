/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_CONFIG_ARGUMENTS_H
#define ROSTICK_CONFIG_ARGUMENTS_H

#include <stdio.h>

#include "config/config.h"

/* What "rostick setup" is to do with the router that it is given. */
struct setup_request {
	const char *file; /* where to read it, if the arguments describe none */
	bool help, dry_run, save, force;
	uint32_t confirm_seconds;
};

/* Fills and validates @config, unless it sets @request's file or help. */
int arguments_parse(int argc, char **argv, struct config *config,
		    struct setup_request *request);
void arguments_print_help(FILE *out);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_CMD_H
#define ROSTICK_CMD_H

#include <getopt.h>
#include <stdlib.h>

/* Beside EXIT_SUCCESS and EXIT_FAILURE: bad usage or a bad config. */
#define EXIT_USAGE 2

/*
 * argv[0] is the verb. Each answers --help itself and returns the exit status;
 * main() prints the recorded error if that is not EXIT_SUCCESS.
 */
int cmd_setup(int argc, char **argv);
int cmd_confirm(int argc, char **argv);
int cmd_down(int argc, char **argv);
int cmd_status(int argc, char **argv);
int cmd_check(int argc, char **argv);
int cmd_daemon(int argc, char **argv);
int cmd_tune(int argc, char **argv);
int cmd_bond(int argc, char **argv);
int cmd_bloat(int argc, char **argv);

/*
 * For a verb that takes at most one of @flags, which ends with NULL. Returns
 * that flag, or "" if none was given; or else NULL, with @status set to exit by.
 */
const char *cmd_flag(int argc, char **argv, const char *const flags[],
		     const char *help, int *status);

/*
 * The code of the next option, as from getopt_long(); 0 after the last; or -1
 * with the error recorded. @letters starts with ':'. @verb is for messages.
 */
int cmd_next_option(int argc, char **argv, const char *verb,
		    const char *letters, const struct option *options);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What helpers.c needs to know of each daemon that it runs. */
#ifndef ROSTICK_ROUTER_HELPER_HELPER_H
#define ROSTICK_ROUTER_HELPER_HELPER_H

#include "router/router.h"
#include "router/state.h"

struct helper;

struct helper_kind {
	const char *program;
	const char *package; /* Debian's */
	const char *config_name;
	/* The helper is restarted whenever this text changes. */
	int (*write_config)(FILE *out, const struct router *router,
			    const struct helper *helper);
	/* In the new process. Returns only with an error. */
	int (*exec)(const struct helper *helper, const char *program);
};

struct helper {
	const struct helper_kind *kind;
	char name[32];
	const struct uplink *uplink; /* NULL for the LANs' */
	const struct device *device; /* what it cannot start without, or NULL */
};

extern const struct helper_kind dhcpcd4_kind, dhcpcd6_kind, pppd_kind,
	dnsmasq_kind;

/* The directory that holds one for each helper, within the router's state. */
#define HELPERS_DIRECTORY "helpers"

struct path helper_path(const struct helper *helper, const char *file);
/* A comment that changes when @device is made anew. */
void helper_write_identity(FILE *out, const struct device *device);

/* For exec(). Make @name, in the helper's directory, run "rostick" as a hook. */
int helper_add_hook(const struct helper *helper, const char *name);
/* Show @directory at @place to this process alone: its paths are built in. */
int helper_mount(const char *directory, const char *place);
int helper_exec(const char *const argv[]);

/* Fails unless @path is root's alone, with a password on its first line. */
int pppd_check_password(const char *path);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon and the saved config, as the commands see them. */
#ifndef ROSTICK_ROUTER_SERVICE_H
#define ROSTICK_ROUTER_SERVICE_H

#include "config/config.h"

/* As router/process.h knows it. */
#define DAEMON_DIRECTORY "daemon"

/* With the lock held. Through systemd, if it has rostick's unit. */
int service_ensure_daemon(void);
void service_stop_daemon(void);

/* Write CONFIG_PATH, keeping the one before, and have it applied at boot. */
int service_save(const struct config *config);
/* Keep a copy of CONFIG_PATH, now that it has been seen to work. */
void service_remember_saved(const struct config *config);
/* CONFIG_PATH; or, if an edit has broken it, the copy. */
int service_load_saved(struct config *config);

#endif

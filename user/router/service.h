/* SPDX-License-Identifier: GPL-2.0 */
/* The daemon, as the commands see it. */
#ifndef ROSTICK_ROUTER_SERVICE_H
#define ROSTICK_ROUTER_SERVICE_H

/* As router/process.h knows it. */
#define DAEMON_DIRECTORY "daemon"

/* With the lock held. Through systemd, if it has rostick's unit. */
int service_ensure_daemon(void);
void service_stop_daemon(void);
/* Have it started at boot, or else tell the user how. */
void service_enable(void);

#endif

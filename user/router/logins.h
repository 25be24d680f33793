/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_ROUTER_LOGINS_H
#define ROSTICK_ROUTER_LOGINS_H

#include "config/address.h"

/* An open TCP connection to a port that this machine listens on. */
struct login {
	struct address peer;
	uint16_t peer_port, port;
};

/* Visits at most 128, and none from this machine's own loopback. */
void logins_visit(void (*visit)(const struct login *login, void *arg),
		  void *arg);

#endif

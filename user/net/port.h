/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_NET_PORT_H
#define ROSTICK_NET_PORT_H

#include <stdint.h>

/* What a port's driver says. What it does not say is empty, or 0. */
struct port {
	char driver[32];
	uint32_t speed_mbit;
	const char *duplex;
};

struct port port_read(const char *name);

#endif

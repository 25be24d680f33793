/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_BLOAT_ECHO_H
#define ROSTICK_BLOAT_ECHO_H

#include "bloat/endpoint.h"

/* An ICMP echo socket for one peer. */
struct echo {
	int fd;
	bool raw;
	union endpoint peer;
	uint32_t token; /* tells our replies from those to other programs */
};

int echo_open(struct echo *echo, const union endpoint *peer,
	      const struct egress *egress);
bool echo_send(const struct echo *echo, uint32_t seq);
bool echo_receive(const struct echo *echo, uint32_t *seq, double *arrived);

#endif

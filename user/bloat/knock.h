/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_BLOAT_KNOCK_H
#define ROSTICK_BLOAT_KNOCK_H

#include "bloat/endpoint.h"

/* Sends a SYN. Returns a socket that polls writable once answered, or -1 with errno set. */
int knock_start(const union endpoint *peer, const struct egress *egress);

/*
 * Closes a socket that polled writable @elapsed seconds after its start.
 * Returns 0 if the port is open, and otherwise the errno of connect(). @rtt is
 * negative if the first SYN got no answer from the peer.
 */
int knock_finish(int fd, double elapsed, double *rtt);

#endif

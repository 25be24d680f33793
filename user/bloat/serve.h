/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_BLOAT_SERVE_H
#define ROSTICK_BLOAT_SERVE_H

#include "bloat/locate.h"

/* Runs an iperf3 server on each port until interrupted. @address may be NULL. */
int serve(const char *address, const struct port_range *ports);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_BLOAT_PINGER_H
#define ROSTICK_BLOAT_PINGER_H

#include "bloat/locate.h"
#include "bloat/prober.h"
#include "bloat/run.h"

/* Probes the server and the first hop at a steady pace, into a run's traces. */
struct pinger {
	struct prober *prober;
	struct run *run;
	bool has_hop;
	double origin; /* the run's time zero, by clock_now() */
	double due;
	double longest_rtt; /* seconds */
};

int pinger_open(struct pinger *pinger, const struct server *server,
		const struct egress *egress, struct run *run);
void pinger_close(struct pinger *pinger);

/* The run's time. */
double pinger_now(const struct pinger *pinger);

/*
 * Probes, and waits no longer than until the next probe is due. Returns 1 if
 * @fd, which may be -1, is readable, else 0, or -1 on failure.
 */
int pinger_wait(struct pinger *pinger, int fd);

#endif

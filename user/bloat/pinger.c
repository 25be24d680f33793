// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdio.h>

#include "bloat/hop.h"
#include "bloat/interrupt.h"
#include "bloat/pinger.h"
#include "clock.h"
#include "error.h"

/* Not a round number, so as not to keep step with anyone's timer. */
#define PROBE_INTERVAL 0.041

#define TRIAL_PROBES 8
#define TRIAL_REPLIES_MIN 6
#define TRIAL_PATIENCE 0.3

/* Home routers serve DNS; and a refusal is as good an answer. */
#define ROUTER_PORT 53

/* The prober numbers targets as they are added, and so do the first two traces. */
enum {
	SERVER = TRACE_RTT,
	HOP = TRACE_HOP_RTT,
	TARGETS
};

double pinger_now(const struct pinger *pinger)
{
	return clock_now() - pinger->origin;
}

static int send_probes(struct pinger *pinger, double now)
{
	for (int target = SERVER; target <= (pinger->has_hop ? HOP : SERVER);
	     target++) {
		if (series_add(&pinger->run->traces[target], now, NAN))
			return -1;
		prober_send(pinger->prober, target);
	}
	/* After a hold-up, carry on rather than catch up. */
	pinger->due =
		fmax(pinger->due + PROBE_INTERVAL, now + PROBE_INTERVAL / 2);
	return 0;
}

/* A reply is filed under the time of its probe, however late it comes. */
static void take_replies(struct pinger *pinger)
{
	struct probe_reply reply;

	while (prober_receive(pinger->prober, &reply)) {
		pinger->run->traces[reply.target].points[reply.seq].value =
			reply.rtt * 1e3;
		pinger->longest_rtt = fmax(pinger->longest_rtt, reply.rtt);
	}
}

int pinger_wait(struct pinger *pinger, int fd)
{
	struct pollfd fds[] = { { prober_fd(pinger->prober), POLLIN, 0 },
				{ fd, POLLIN, 0 } };
	const double now = pinger_now(pinger);

	if (now >= pinger->due && send_probes(pinger, now))
		return -1;
	if (interrupt_poll(fds, 2, pinger->due - now) < 0)
		return -1;
	if (fds[0].revents)
		take_replies(pinger);
	return fds[1].revents != 0;
}

void pinger_close(struct pinger *pinger)
{
	prober_free(pinger->prober);
	pinger->prober = NULL;
}

static int restart(struct pinger *pinger, const struct egress *egress,
		   const union endpoint peers[TARGETS],
		   const enum probe_kind kinds[TARGETS])
{
	pinger_close(pinger);
	pinger->run->traces[SERVER].count = 0;
	pinger->run->traces[HOP].count = 0;
	pinger->origin = clock_now();
	pinger->due = 0;
	pinger->prober = prober_new(egress);
	if (!pinger->prober ||
	    prober_add(pinger->prober, &peers[SERVER], kinds[SERVER]) < 0)
		return -1;
	if (pinger->has_hop &&
	    prober_add(pinger->prober, &peers[HOP], kinds[HOP]) < 0)
		return -1;
	return 0;
}

static bool passed_trial(const struct series *trace)
{
	unsigned int replies = 0;

	for (size_t i = 0; i < trace->count && i < TRIAL_PROBES; i++)
		replies += !isnan(trace->points[i].value);
	return replies >= TRIAL_REPLIES_MIN;
}

/* ICMP may be forbidden here, or filtered or rationed on the way. */
static int choose_kinds(struct pinger *pinger, const struct egress *egress,
			const union endpoint peers[TARGETS], double rtt,
			enum probe_kind kinds[TARGETS])
{
	const double patience =
		TRIAL_PROBES * PROBE_INTERVAL + TRIAL_PATIENCE + rtt;
	const struct series *traces = pinger->run->traces;

	if (!restart(pinger, egress, peers, kinds))
		while (pinger_now(pinger) < patience &&
		       !(passed_trial(&traces[SERVER]) &&
			 (!pinger->has_hop || passed_trial(&traces[HOP]))))
			if (pinger_wait(pinger, -1) < 0)
				return -1;
	error_clear();
	for (int target = SERVER; target < TARGETS; target++)
		kinds[target] = passed_trial(&traces[target]) ? PROBE_ICMP :
								PROBE_TCP;
	return 0;
}

int pinger_open(struct pinger *pinger, const struct server *server,
		const struct egress *egress, struct run *run)
{
	enum probe_kind kinds[TARGETS] = { PROBE_ICMP, PROBE_ICMP };
	union endpoint peers[TARGETS] = { server->address };

	*pinger = (struct pinger){ .run = run };
	pinger->has_hop = hop_find_first(&server->address, egress, &peers[HOP]);
	if (pinger->has_hop) {
		endpoint_format(&peers[HOP], run->first_hop);
		endpoint_set_port(&peers[HOP], ROUTER_PORT);
	}
	if (choose_kinds(pinger, egress, peers, server->rtt, kinds) ||
	    restart(pinger, egress, peers, kinds))
		return -1;
	snprintf(run->method, sizeof(run->method), "%s",
		 prober_method(pinger->prober, SERVER));
	return 0;
}

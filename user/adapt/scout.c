// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "adapt/scout.h"

/* Counted in probes of one target. */
#define STAMPS_UNANSWERED_MAX 25
#define STAMP_RETRY 256

static bool is_private(const union endpoint *peer)
{
	const uint32_t v4 = ntohl(peer->v4.sin_addr.s_addr);

	if (peer->any.sa_family == AF_INET6)
		return IN6_IS_ADDR_LINKLOCAL(&peer->v6.sin6_addr) ||
		       (peer->v6.sin6_addr.s6_addr[0] & 0xfe) == 0xfc;
	/* 10/8, 172.16/12 and 192.168/16 */
	return v4 >> 24 == 10 || v4 >> 20 == 0xac1 || v4 >> 16 == 0xc0a8;
}

int scout_open(struct scout *scout, const struct egress *egress,
	       const union endpoint *peers, int count, struct delay *delay)
{
	*scout = (struct scout){ .prober = prober_new(egress) };
	if (!scout->prober)
		return -1;
	for (int i = 0; i < count && i < DELAY_TARGETS_MAX; i++) {
		struct scout_target *target = &scout->targets[i];

		target->echo = prober_add(scout->prober, &peers[i], PROBE_ICMP);
		if (target->echo < 0)
			return -1;
		target->stamp = peers[i].any.sa_family == AF_INET ?
					prober_add(scout->prober, &peers[i],
						   PROBE_TIMESTAMP) :
					-1;
		delay->targets[i].private_address = is_private(&peers[i]);
		scout->count++;
	}
	delay->target_count = scout->count;
	return 0;
}

void scout_close(struct scout *scout)
{
	prober_free(scout->prober);
	*scout = (struct scout){ 0 };
}

void scout_send(struct scout *scout, int number)
{
	struct scout_target *target = &scout->targets[number];

	if (target->stamps_allowed) {
		target->stamps_allowed--;
		prober_send(scout->prober, target->stamp);
		return;
	}
	prober_send(scout->prober, target->echo);
	if (target->stamp >= 0 && target->probes++ % STAMP_RETRY == 0)
		prober_send(scout->prober, target->stamp);
}

void scout_receive(struct scout *scout, struct delay *delay)
{
	struct probe_reply reply;

	while (prober_receive(scout->prober, &reply)) {
		struct delay_reply taken = { 0, reply.sent, reply.rtt, NAN };
		struct scout_target *target = scout->targets;

		for (; target->echo != reply.target &&
		       target->stamp != reply.target;
		     target++)
			taken.target++;
		if (target->stamp == reply.target) {
			target->stamps_allowed = STAMPS_UNANSWERED_MAX;
			target->probes = 0;
			taken.outward = reply.peer_clock - reply.sent;
		}
		delay_take(delay, &taken);
	}
}

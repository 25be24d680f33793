// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "adapt/scout.h"

/* Counted in probes of one target. */
#define STAMPS_UNANSWERED_MAX 25
#define STAMP_RETRY 256

int scout_open(struct scout *scout, const struct egress *egress,
	       const struct address *addresses, int count, struct delay *delay)
{
	*scout = (struct scout){ .prober = prober_new(egress) };
	if (!scout->prober)
		return -1;
	for (int i = 0; i < count && i < DELAY_TARGETS_MAX; i++) {
		struct scout_target *target = &scout->targets[i];
		const union endpoint peer =
			endpoint_from(addresses[i].family, addresses[i].bytes);

		target->echo = prober_add(scout->prober, &peer, PROBE_ICMP);
		if (target->echo < 0)
			return -1;
		target->stamp = peer.any.sa_family == AF_INET ?
					prober_add(scout->prober, &peer,
						   PROBE_TIMESTAMP) :
					-1;
		delay->targets[i].private_address =
			address_is_private(&addresses[i]);
		delay->target_count = i + 1;
	}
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

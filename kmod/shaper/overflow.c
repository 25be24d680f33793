// SPDX-License-Identifier: GPL-2.0
/*
 * Past the memory limit, the host that holds the most loses the oldest packets
 * of its fattest flows. A batch goes at once, to spread the cost of the search.
 */
#include "flow.h"

#define BATCHES_IN_LIMIT 64

static struct turn *fattest(const struct ring *ring, struct turn *best)
{
	struct link *link;

	ring_for_each(link, ring) {
		struct turn *turn = container_of(link, struct turn, round);

		if (!best || turn->memory > best->memory)
			best = turn;
	}
	return best;
}

/* Trim each flow to half of the fattest. An emptied share ends the walk. */
static void trim(struct shaper *q, const struct share *share, u32 goal,
		 struct sk_buff **to_free)
{
	u32 most = fattest(&share->round, NULL)->memory / 2;
	struct link *link;

	ring_for_each(link, &share->round) {
		struct flow *flow = container_of(link, struct flow, turn.round);

		while (flow->turn.memory > most && q->memory > goal)
			flow_drop(q, flow, skb_peek(&flow->packets),
				  ROSTICK_STAT_DROPS_MEMORY, to_free);
	}
}

void overflow_shed(struct shaper *q, u32 limit, struct sk_buff **to_free)
{
	u32 goal = limit - limit / BATCHES_IN_LIMIT;

	while (q->memory > limit) {
		struct turn *turn = NULL;

		for (u32 busy = q->busy; busy; busy &= busy - 1) {
			const struct lane *lane = q->lanes[__ffs(busy)];

			turn = fattest(&lane->parked,
				       fattest(&lane->round, turn));
		}
		trim(q, container_of(turn, struct share, turn), goal, to_free);
	}
}

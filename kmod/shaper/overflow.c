// SPDX-License-Identifier: GPL-2.0
/*
 * Past the memory limit, the host that holds the most loses the oldest packets
 * of its fattest flows. A batch goes at once, to spread the cost of the search.
 */
#include "flow.h"

#define BATCHES_IN_LIMIT 64

static struct turn *fattest_turn(const struct ring *ring, struct turn *fattest)
{
	struct link *link;

	ring_for_each(link, ring)
	{
		struct turn *turn = container_of(link, struct turn, round);

		if (!fattest || turn->memory > fattest->memory)
			fattest = turn;
	}
	return fattest;
}

static void shed_share(struct shaper *q, struct lane *lane, struct share *share,
		       struct sk_buff **to_free)
{
	const struct ring *rings[] = { &share->background, &share->round };
	u32 fat = fattest_turn(rings[0], fattest_turn(rings[1], NULL))->memory /
		  2;
	u32 goal = q->memory_limit - q->memory_limit / BATCHES_IN_LIMIT;
	struct link *link;

	for (int i = 0; i < ARRAY_SIZE(rings); i++) {
		ring_for_each(link, rings[i])
		{
			struct flow *flow =
				container_of(link, struct flow, turn.round);

			while (flow->turn.memory > fat && q->memory > goal)
				flow_drop(q, lane, flow,
					  skb_peek(&flow->packets),
					  ROSTICK_STAT_DROPS_MEMORY, to_free);
			/* An emptied share has no rings left to walk. */
			if (q->memory <= goal || !share->turn.memory)
				return;
		}
	}
}

void overflow_shed(struct shaper *q, struct sk_buff **to_free)
{
	while (q->memory > q->memory_limit) {
		struct turn *fattest = NULL;
		struct lane *owner = NULL;

		for (u32 busy = q->busy; busy; busy &= busy - 1) {
			struct lane *lane = q->lanes[__ffs(busy)];
			struct turn *turn = fattest_turn(&lane->round, fattest);

			turn = fattest_turn(&lane->parked, turn);
			if (turn != fattest)
				owner = lane;
			fattest = turn;
		}
		shed_share(q, owner, container_of(fattest, struct share, turn),
			   to_free);
	}
}

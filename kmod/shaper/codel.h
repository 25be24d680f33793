/* SPDX-License-Identifier: GPL-2.0 */
/*
 * CoDel (RFC 8289) as a verdict on a delay. The kernel's own reads the clock
 * for each packet, cannot mark under PPPoE, and needs a real queue to work on.
 */
#ifndef ROSTICK_SHAPER_CODEL_H
#define ROSTICK_SHAPER_CODEL_H

#include "pace.h"

/* A sender that has sat through this many signals in a row is not listening. */
#define CODEL_PATIENCE 5

struct codel {
	ktime_t next; /* the next signal, or the last if below target */
	u16 count; /* sets how fast signals come */
	u16 signals; /* since the delay rose above target */
	bool above;
};

enum codel_verdict {
	CODEL_PASS,
	CODEL_SIGNAL, /* mark it, or else drop it */
	CODEL_OVERLOAD, /* drop it, even if it could be marked */
};

static inline enum codel_verdict codel_judge(struct codel *codel,
					     const struct pace *pace,
					     ktime_t now, s64 delay)
{
	if (likely(delay < pace->target)) {
		codel->above = false;
		return CODEL_PASS;
	}
	if (!codel->above) {
		/* Start from the pace that last worked, if that was lately. */
		bool lately = now - codel->next < 16LL * pace->interval;

		codel->count = lately && codel->signals ? codel->signals - 1 :
							  0;
		codel->signals = 0;
		codel->above = true;
		codel->next = now + pace->interval;
	}
	if (codel->signals >= CODEL_PATIENCE && delay > pace->interval)
		return CODEL_OVERLOAD;
	if (now < codel->next)
		return CODEL_PASS;
	if (codel->count < U16_MAX) {
		codel->count++;
		codel->signals++;
	}
	codel->next = max(codel->next, now - pace->target) +
		      pace->interval / int_sqrt(codel->count * 256UL) * 16;
	return CODEL_SIGNAL;
}

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* Counters, with figures for the last second that need no timer. */
#ifndef ROSTICK_SHAPER_TALLY_H
#define ROSTICK_SHAPER_TALLY_H

#include <linux/ktime.h>

#include "uapi/rostick_shaper.h"

struct tally {
	ktime_t second_ends;
	u64 stat[ROSTICK_STAT_DELAY_PEAK_US + 1];
	/* The second in progress: its peak, and the totals at its start. */
	u32 peak_us;
	u32 packets;
	u64 line_bytes;
	u64 delay_sum_us;
};

static inline void tally_close_second(struct tally *tally, ktime_t now)
{
	bool recent = now < tally->second_ends + NSEC_PER_SEC;
	u64 *stat = tally->stat;
	u32 packets = recent ? stat[ROSTICK_STAT_PACKETS] - tally->packets : 0;
	u64 bytes = stat[ROSTICK_STAT_LINE_BYTES] - tally->line_bytes;
	u64 delay = stat[ROSTICK_STAT_DELAY_SUM_US] - tally->delay_sum_us;

	stat[ROSTICK_STAT_THROUGHPUT] = packets ? bytes * 8 : 0;
	stat[ROSTICK_STAT_DELAY_MEAN_US] = packets ? div_u64(delay, packets) :
						     0;
	stat[ROSTICK_STAT_DELAY_PEAK_US] = packets ? tally->peak_us : 0;
	tally->peak_us = 0;
	tally->packets = stat[ROSTICK_STAT_PACKETS];
	tally->line_bytes += bytes;
	tally->delay_sum_us += delay;
	tally->second_ends = (recent ? tally->second_ends : now) + NSEC_PER_SEC;
}

static __always_inline void tally_sent(struct tally *tally, ktime_t now,
				       u32 frames, u32 bytes, u32 line_bytes,
				       u32 delay_us)
{
	if (unlikely(now >= tally->second_ends))
		tally_close_second(tally, now);
	tally->stat[ROSTICK_STAT_BYTES] += bytes;
	tally->stat[ROSTICK_STAT_PACKETS] += frames;
	tally->stat[ROSTICK_STAT_LINE_BYTES] += line_bytes;
	tally->stat[ROSTICK_STAT_DELAY_SUM_US] += (u64)delay_us * frames;
	tally->peak_us = max(tally->peak_us, delay_us);
}

#endif

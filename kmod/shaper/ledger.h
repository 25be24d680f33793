/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_SHAPER_LEDGER_H
#define ROSTICK_SHAPER_LEDGER_H

#include "shaper.h"

void ledger_collect(struct lane *lane, ktime_t now, u32 sent_bytes);
enum codel_verdict ledger_own(struct lane *lane, ktime_t now, u32 frames,
			      u32 length, u32 header);

/* This much of what the stamp counted has turned up. */
static inline void ledger_know(struct ledger *ledger, u32 frames, u32 bytes)
{
	ledger->known_frames += frames;
	ledger->known_bytes += bytes;
}

static inline bool ledger_is_clear(const struct ledger *ledger)
{
	return !ledger->own && ledger->strays <= 0 &&
	       atomic64_read(&ledger->arrived_frames) == ledger->known_frames;
}

#endif

// SPDX-License-Identifier: GPL-2.0
/*
 * Not all that crosses the line leaves by the trunk: some is for the router,
 * some for its other interfaces, and some the firewall drops. The stamp counts
 * it all, and what does not turn up in the download lane is a debt of line time.
 *
 * The debt is paid like one more host in the lane: out of idle time, or else by
 * one part for each part that the others get. So the house makes room for that
 * traffic, but no flood can take more than a host's share from it.
 *
 * The router's own part of the debt is the queue that its downloads would have
 * stood in, and their packets are marked or dropped by its length.
 */
#include "packet.h"

#define MAX_DEBT_NS (50 * NSEC_PER_MSEC)
/* Shorter packets are DNS and ACKs, which it would not help to drop. */
#define BULK_BYTES 1200

/*
 * Packets between the stamp and the lane look like strays for a moment. The
 * balance may go negative when they turn up, and so covers the next lot.
 */
static void count_strays(struct lane *lane)
{
	struct ledger *ledger = lane->ledger;
	s64 frames =
		atomic64_read(&ledger->arrived_frames) - ledger->known_frames;
	s64 bytes = atomic64_read(&ledger->arrived_bytes) - ledger->known_bytes;
	s64 time;

	ledger->known_frames += frames;
	ledger->known_bytes += bytes;
	bytes += frames * lane->line.overhead;
	time = pace_time(&lane->pace, min_t(u64, abs(bytes), SZ_64M));
	ledger->strays += bytes < 0 ? -time : time;
}

static s64 pay(struct ledger *ledger, s64 time)
{
	s64 own = min(ledger->own, time);
	s64 strays = clamp_t(s64, ledger->strays, 0, time - own);

	ledger->own -= own;
	ledger->strays -= strays;
	return own + strays;
}

/* Pay what can be paid, as the lane is about to send @sent_bytes. */
void ledger_collect(struct lane *lane, ktime_t now, u32 sent_bytes)
{
	struct ledger *ledger = lane->ledger;
	struct pace *pace = &lane->pace;
	s64 idle = max_t(s64, now - pace->credit - pace->next, 0);
	s64 part = pace_time(pace, sent_bytes / max(lane->hosts, 1U));

	count_strays(lane);
	pay(ledger, idle);
	pace->next += idle + pay(ledger, part);
	ledger->strays =
		clamp_t(s64, ledger->strays, -MAX_DEBT_NS, MAX_DEBT_NS);
}

/* The router itself has received @skb, which starts at its IP header. */
enum codel_verdict ledger_own(struct lane *lane, const struct sk_buff *skb)
{
	/* Near enough for an aggregate, and of no effect on a single frame. */
	u32 header = min_t(u32, skb_network_header_len(skb) + 32, skb->len);
	u32 frames = packet_frames(skb);
	u32 each = header + (skb->len - header) / frames;
	u32 charge = line_charge(&lane->line, frames, each);
	const struct pace *pace = &lane->pace;
	struct ledger *ledger = lane->ledger;
	enum codel_verdict verdict = CODEL_PASS;
	s64 most = pace->target * 3 / 2;
	ktime_t now = ktime_get();

	ledger_know(ledger, frames, skb->len);
	ledger_collect(lane, now, 0);
	if (each >= BULK_BYTES) {
		verdict = codel_judge(&ledger->codel, pace, now,
				      ledger->own * (lane->hosts + 1));
		if (ledger->own > most)
			verdict = CODEL_OVERLOAD;
	}
	if (ledger->own <= most)
		ledger->own += pace_time(pace, charge);
	if (verdict != CODEL_PASS)
		ledger->signals += frames;
	return verdict;
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_SHAPER_TCP_H
#define ROSTICK_SHAPER_TCP_H

#include <linux/skbuff.h>

/* For packets that packet_parse() found to be TCP. */
bool ack_is_plain(struct sk_buff *skb);
bool ack_supersedes(const struct sk_buff *skb, const struct sk_buff *older);
void syn_lower_mss(struct sk_buff *skb, u16 mss);

#endif

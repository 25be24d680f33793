// SPDX-License-Identifier: GPL-2.0
/* Linux 6.19 keeps the count of segments in the control block. */
#include <net/sch_generic.h>

size_t probe = offsetof(struct qdisc_skb_cb, pkt_segs);

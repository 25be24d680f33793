// SPDX-License-Identifier: GPL-2.0
/* Linux 6.12 made lockless transmit a field, where it was a feature. */
#include <linux/netdevice.h>

void probe(struct net_device *dev)
{
	dev->lltx = true;
}

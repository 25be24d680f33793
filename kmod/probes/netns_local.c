// SPDX-License-Identifier: GPL-2.0
/* Linux 6.12 made NETIF_F_NETNS_LOCAL a field. */
#include <linux/netdevice.h>

void probe(struct net_device *dev)
{
	dev->netns_local = true;
}

// SPDX-License-Identifier: GPL-2.0
/* Linux 6.15 renamed netns_local, and 6.12 followed in a stable release. */
#include <linux/netdevice.h>

void probe(struct net_device *dev)
{
	dev->netns_immutable = true;
}

// SPDX-License-Identifier: GPL-2.0
/* Linux 6.2 gave IPv6 a flag of its own for leaving a device alone. */
#include <linux/netdevice.h>

static_assert(IFF_NO_ADDRCONF);

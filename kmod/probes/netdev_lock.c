// SPDX-License-Identifier: GPL-2.0
/* Linux 6.15 gave each device a lock of its own, and this header. */
#include <net/netdev_lock.h>

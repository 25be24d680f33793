// SPDX-License-Identifier: GPL-2.0
/* Linux 6.15 gathered the arguments of ->newlink() into a structure. */
#include <net/rtnetlink.h>

struct rtnl_newlink_params probe;

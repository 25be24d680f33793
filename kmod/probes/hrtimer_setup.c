// SPDX-License-Identifier: GPL-2.0
/* Linux 6.13 added hrtimer_setup(), and 6.15 removed hrtimer_init(). */
#include <linux/hrtimer.h>

void *probe = hrtimer_setup;

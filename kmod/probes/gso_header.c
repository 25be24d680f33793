// SPDX-License-Identifier: GPL-2.0
/* Linux 6.4 gave segmentation a header of its own. */
#include <net/gso.h>

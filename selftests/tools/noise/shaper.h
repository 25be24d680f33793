/* SPDX-License-Identifier: GPL-2.0 */
#ifndef NOISE_SHAPER_H
#define NOISE_SHAPER_H

#include "net/shaper.h"

/* Whether it is there. Exits if it is unreadable, or over its memory limit. */
bool read_shaper(int ifindex, struct shaper_config *config);

#endif

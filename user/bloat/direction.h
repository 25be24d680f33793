/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_BLOAT_DIRECTION_H
#define ROSTICK_BLOAT_DIRECTION_H

enum direction {
	DOWN,
	UP,
	DIRECTIONS
};

#endif

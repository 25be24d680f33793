/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_CONFIG_SUGGEST_H
#define ROSTICK_CONFIG_SUGGEST_H

#include <stddef.h>

/* Finds what a mistyped word meant. Start with only @typed set. */
struct suggestion {
	const char *typed;
	const char *best; /* NULL while nothing is close */
	size_t distance;
};

void suggestion_consider(struct suggestion *suggestion, const char *word);

#endif

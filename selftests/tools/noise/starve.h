/* SPDX-License-Identifier: GPL-2.0 */
/* Making one of the kernel's allocations fail. Needs fault injection. */
#ifndef NOISE_STARVE_H
#define NOISE_STARVE_H

#include <stdbool.h>

/* The @nth allocation that is made for this process from now on will fail. */
void starve_begin(unsigned int nth);
/* Whether there were that many. */
bool starve_end(void);

#endif

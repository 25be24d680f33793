/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_CONFIG_NUMBER_H
#define ROSTICK_CONFIG_NUMBER_H

#include <stdint.h>

/* A decimal whole number. @what names it in the error: "a VLAN", "a port". */
int number_parse(const char *text, const char *what, uint32_t min, uint32_t max,
		 uint32_t *number);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_BOND_REPORT_H
#define ROSTICK_BOND_REPORT_H

#include <jansson.h>
#include <stdio.h>

#include "net/bond.h"

void bond_print(FILE *out, const struct bond_state *bond);
/* A new reference, or NULL for lack of memory. */
json_t *bond_to_json(const struct bond_state *bond);
/* How to set up the switch for this bond; for either use, unless @is_trunk. */
void bond_print_switch_plan(FILE *out, const struct bond_config *config,
			    bool is_trunk);

#endif

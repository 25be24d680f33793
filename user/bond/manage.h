/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_BOND_MANAGE_H
#define ROSTICK_BOND_MANAGE_H

#include "net/bond.h"

/*
 * Refuse a member that is missing or unfit, and change nothing. Members that
 * the bond of that name has already are fit. errno is ENODEV for a missing one.
 */
int bond_check_members(const struct bond_config *config);
/* Load the module, make the bond and bring it up; or fail and leave nothing. */
int bond_create(const struct bond_config *config);
/* Whether @bond is up and is what @config asks for, unplugged members or not. */
bool bond_matches(const struct bond_state *bond,
		  const struct bond_config *config);
/* Both fail if @name is missing, or is any other kind of interface. */
int bond_find(const char *name, struct bond_state *bond);
int bond_delete(const char *name);

#endif

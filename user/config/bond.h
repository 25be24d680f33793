/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_CONFIG_BOND_H
#define ROSTICK_CONFIG_BOND_H

#include <linux/types.h>
#include <stddef.h>
#include <stdint.h>

#include "uapi/rostick_bond.h"

/* IFNAMSIZ; the two headers that define it cannot be mixed. */
#define BOND_NAME_SIZE 16

struct bond_member_config {
	char name[BOND_NAME_SIZE];
	uint64_t rate; /* bits per second; 0 to have it measured */
};

/* Starts zeroed, and a zero field means the default. */
struct bond_config {
	char name[BOND_NAME_SIZE];
	size_t member_count;
	struct bond_member_config members[ROSTICK_BOND_MAX_MEMBERS];
	uint32_t mtu;
	enum rostick_bond_probe probe;
	__be32 probe_address; /* with ROSTICK_BOND_PROBE_FIXED */
};

int bond_config_set_name(struct bond_config *config, const char *text);
/* "eth1" or "eth1:300mbit" */
int bond_config_add_member(struct bond_config *config, const char *text);
int bond_config_set_mtu(struct bond_config *config, const char *text);
/* An IPv4 address, "auto" or "off". */
int bond_config_set_probe(struct bond_config *config, const char *text);
/* What can be judged only once everything is set. */
int bond_config_validate(const struct bond_config *config);

uint32_t bond_config_mtu(const struct bond_config *config);

#endif

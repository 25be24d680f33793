/* SPDX-License-Identifier: GPL-2.0 */
/* The names that devices gave when they took their DHCP leases. */
#ifndef ROSTICK_ROUTER_HELPER_LEASES_H
#define ROSTICK_ROUTER_HELPER_LEASES_H

#include "config/config.h"

#define LEASES_FILE "leases"

struct lease {
	uint8_t mac[ETH_ALEN];
	struct address address;
	char name[CONFIG_NAME_SIZE]; /* empty if it gave none, or a strange one */
};

struct lease_list {
	struct lease *items;
	size_t count;
};

/* With no lease file, the list is empty. */
int leases_read(struct lease_list *leases);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The rostick_bond link type. Rates are in bits per second. */
#ifndef ROSTICK_NET_BOND_H
#define ROSTICK_NET_BOND_H

#include <stdbool.h>

#include "config/bond.h"

#define BOND_MODULE "rostick_bond"

struct nlmsghdr;

struct bond_member_state {
	char name[BOND_NAME_SIZE];
	enum rostick_bond_state state;
	uint64_t given_rate; /* 0 if none */
	uint64_t rate; /* given, measured, or else the port's own claim */
	bool measured;
	uint64_t sent_bytes;
	uint32_t failures;
};

struct bond_state {
	char name[BOND_NAME_SIZE];
	int ifindex;
	bool up;
	bool carrier;
	uint32_t mtu;
	enum rostick_bond_probe probe;
	__be32 probe_address; /* given or found; 0 if none */
	bool probe_answered;
	size_t member_count;
	struct bond_member_state members[ROSTICK_BOND_MAX_MEMBERS];
	uint64_t reseq[ROSTICK_BOND_RESEQ_MAX + 1]; /* by ROSTICK_BOND_RESEQ_* */
};

/* Returns 0, or -1 with the error recorded. Must not use netlink. */
typedef int (*bond_visit_fn)(const struct bond_state *bond, void *arg);

/* 1 if @name is a rostick bond, 0 if missing or another kind, -1 on failure. */
int bond_read(const char *name, struct bond_state *bond);
int bond_read_all(bond_visit_fn visit, void *arg);
/* 1 if the RTM_NEWLINK is a rostick bond's, 0 if not, -1 if malformed. */
int bond_parse(struct nlmsghdr *reply, struct bond_state *bond);

/* A bond that is down and has no members yet. */
int bond_link_add(const struct bond_config *config);
int bond_link_enslave(int ifindex, const struct bond_member_config *member);

#endif

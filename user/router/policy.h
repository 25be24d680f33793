/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_ROUTER_POLICY_H
#define ROSTICK_ROUTER_POLICY_H

#include "router/router.h"

struct policy_options {
	bool offload;
	bool keep_logins;
};

void policy_build(struct nft_table *table, const struct router *router,
		  const struct policy_options *options);

#endif

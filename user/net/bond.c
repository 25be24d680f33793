// SPDX-License-Identifier: GPL-2.0
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <netlink/attr.h>

#include "error.h"
#include "net/bond.h"
#include "net/netlink.h"

struct visitor {
	bond_visit_fn visit;
	void *arg;
};

/* A message is a page long, so the few attributes put here always fit. */
static struct nl_msg *link_message(int type, int flags, struct ifinfomsg header,
				   const char *name)
{
	struct nl_msg *message =
		netlink_message(type, flags, &header, sizeof(header));

	if (message && name)
		nla_put_string(message, IFLA_IFNAME, name);
	return message;
}

static struct nl_msg *named_message(int type, int flags, const char *name)
{
	return link_message(type, flags, (struct ifinfomsg){}, name);
}

static int visit_reply(struct nlmsghdr *reply, void *arg)
{
	const struct visitor *visitor = arg;
	struct bond_state bond;
	const int found = bond_parse(reply, &bond);

	return found > 0 ? visitor->visit(&bond, visitor->arg) : found;
}

static int keep_state(const struct bond_state *bond, void *arg)
{
	*(struct bond_state *)arg = *bond;
	return 0;
}

int bond_read(const char *name, struct bond_state *bond)
{
	struct visitor visitor = { keep_state, bond };

	*bond = (struct bond_state){};
	errno = 0;
	if (!netlink_request(named_message(RTM_GETLINK, 0, name), visit_reply,
			     &visitor))
		return bond->ifindex > 0;
	if (errno != ENODEV)
		return -1;
	error_clear();
	return 0;
}

int bond_read_all(bond_visit_fn visit, void *arg)
{
	struct visitor visitor = { visit, arg };

	return netlink_request(named_message(RTM_GETLINK, NLM_F_DUMP, NULL),
			       visit_reply, &visitor);
}

int bond_link_add(const struct bond_config *config)
{
	struct nl_msg *request = named_message(
		RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL, config->name);
	struct nlattr *info, *data;

	if (!request)
		return error_set("out of memory");
	nla_put_u32(request, IFLA_MTU, bond_config_mtu(config));
	info = nla_nest_start(request, IFLA_LINKINFO);
	nla_put_string(request, IFLA_INFO_KIND, ROSTICK_BOND_KIND);
	data = nla_nest_start(request, IFLA_INFO_DATA);
	nla_put_u8(request, IFLA_ROSTICK_BOND_PROBE_MODE, config->probe);
	if (config->probe == ROSTICK_BOND_PROBE_FIXED)
		nla_put_u32(request, IFLA_ROSTICK_BOND_PROBE_ADDRESS,
			    config->probe_address);
	nla_nest_end(request, data);
	nla_nest_end(request, info);
	return netlink_request(request, NULL, NULL);
}

static int give_rate(const struct bond_member_config *member)
{
	struct nl_msg *request = named_message(RTM_NEWLINK, 0, member->name);
	struct nlattr *info, *data;

	if (!request)
		return error_set("out of memory");
	info = nla_nest_start(request, IFLA_LINKINFO);
	data = nla_nest_start(request, IFLA_INFO_SLAVE_DATA);
	nla_put_u64(request, ROSTICK_BOND_MEMBER_GIVEN_RATE, member->rate);
	nla_nest_end(request, data);
	nla_nest_end(request, info);
	return netlink_request(request, NULL, NULL);
}

int bond_link_enslave(int ifindex, const struct bond_member_config *member)
{
	struct nl_msg *request = named_message(RTM_SETLINK, 0, member->name);

	if (request)
		nla_put_u32(request, IFLA_MASTER, ifindex);
	if (netlink_request(request, NULL, NULL))
		return -1;
	return member->rate ? give_rate(member) : 0;
}

// SPDX-License-Identifier: GPL-2.0
/* A bond's settings. Each field here is the whole struct bond_config. */
#include "config/config.h"
#include "config/rate.h"
#include "config/value.h"

static int parse_member(const char *text, void *field)
{
	return bond_config_add_member(field, text);
}

static void write_members(FILE *out, const char *key, const void *field)
{
	const struct bond_config *bond = field;

	for (size_t i = 0; i < bond->member_count; i++) {
		const struct bond_member_config *member = &bond->members[i];

		fprintf(out, "%s = %s", key, member->name);
		if (member->rate)
			fprintf(out, ":%s",
				rate_format_exact(member->rate).text);
		fputc('\n', out);
	}
}

const struct value_type value_bond_members = { parse_member, write_members,
					       sizeof(struct bond_config),
					       true };

static int parse_mtu(const char *text, void *field)
{
	struct bond_config *bond = field;

	return bond->mtu ? value_refuse_repeat(text) :
			   bond_config_set_mtu(bond, text);
}

static void write_mtu(FILE *out, const char *key, const void *field)
{
	const struct bond_config *bond = field;

	if (bond->mtu)
		fprintf(out, "%s = %u\n", key, bond->mtu);
}

const struct value_type value_bond_mtu = { parse_mtu, write_mtu,
					   sizeof(struct bond_config), true };

static int parse_probe(const char *text, void *field)
{
	struct bond_config *bond = field;

	return bond->probe ? value_refuse_repeat(text) :
			     bond_config_set_probe(bond, text);
}

static void write_probe(FILE *out, const char *key, const void *field)
{
	const struct bond_config *bond = field;
	const struct address target =
		address_from_number(ntohl(bond->probe_address), 32);

	if (bond->probe)
		fprintf(out, "%s = %s\n", key,
			bond->probe_address ? address_format(&target).text :
					      "off");
}

const struct value_type value_bond_probe = { parse_probe, write_probe,
					     sizeof(struct bond_config), true };

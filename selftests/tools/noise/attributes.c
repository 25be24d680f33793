// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <netlink/attr.h>

#include "attributes.h"
#include "random.h"

#define MESSAGE_SIZE 65000

struct nl_msg *attributes_begin(int type, int flags, const void *header,
				size_t size)
{
	struct nl_msg *message = nlmsg_alloc_size(MESSAGE_SIZE);

	if (!message)
		errx(1, "out of memory");
	nlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, type, 0, flags);
	nlmsg_append(message, (void *)header, size, NLMSG_ALIGNTO);
	return message;
}

static bool is_fault(unsigned int odds)
{
	return odds && one_in(odds);
}

static uint64_t valid_number(const struct attribute *attribute)
{
	const uint64_t span = attribute->most - attribute->least + 1;

	if (one_in(10))
		return one_of(attribute->least, attribute->most);
	return attribute->least + (span ? any_number() % span : any_number());
}

/* The guests are little-endian, so a number's first bytes are the number. */
static void put_number(struct nl_msg *message, int type,
		       const struct attribute *attribute, unsigned int odds)
{
	uint64_t value[2] = { valid_number(attribute) };

	if (is_fault(odds))
		value[0] = one_of(0, attribute->least - 1, attribute->most + 1,
				  any_number());
	nla_put(message, type,
		(int)(is_fault(odds) ? below(sizeof(value)) : attribute->size),
		value);
}

static void put_one(struct nl_msg *message, const struct attribute *attribute,
		    unsigned int odds)
{
	const int type = is_fault(odds) ? (int)any_number() & 0xffff :
					  attribute->type;
	struct nlattr *nest;

	if (!attribute->members) {
		put_number(message, type, attribute, odds);
		return;
	}
	nest = nla_nest_start(message, type | NLA_F_NESTED);
	if (!nest)
		return;
	attributes_put(message, attribute->members, odds);
	nla_nest_end_keep_empty(message, nest);
}

void attributes_put(struct nl_msg *message, const struct attribute *schema,
		    unsigned int fault_odds)
{
	for (; schema->type; schema++) {
		uint64_t repeats = schema->members ? valid_number(schema) : 1;

		if (below(100) >= schema->percent && !is_fault(fault_odds))
			continue;
		if (is_fault(fault_odds))
			repeats = schema->members ? schema->most + 1 : 2;
		while (repeats--)
			put_one(message, schema, fault_odds);
	}
}

void attributes_damage(struct nl_msg *message, size_t offset)
{
	uint8_t *bytes = (uint8_t *)nlmsg_hdr(message);
	const size_t size = nlmsg_hdr(message)->nlmsg_len;

	for (unsigned int i = 1 + below(3); i && size > offset; i--) {
		const size_t at = offset + below(size - offset);

		bytes[at] = one_of(0, 0xff, bytes[at] + 4, bytes[at] - 1,
				   below(256));
	}
}

/* SPDX-License-Identifier: GPL-2.0 */
/* Netlink attributes that follow a schema most of the time. */
#ifndef NOISE_ATTRIBUTES_H
#define NOISE_ATTRIBUTES_H

#include <netlink/msg.h>

/* A schema is an array of these, and ends with a type of 0. */
struct attribute {
	int type;
	unsigned int percent; /* how often it is there */
	size_t size; /* of a number; 0 for a flag or a nest */
	uint64_t least, most; /* a number's valid range; a nest's repeats */
	const struct attribute *members;
};

#define NUMBER(bytes, from, to) .size = (bytes), .least = (from), .most = (to)
#define NEST(schema, from, to) \
	.members = (schema), .least = (from), .most = (to)
#define FLAG .size = 0

/* A request that starts with @header, and has room for any schema. */
struct nl_msg *attributes_begin(int type, int flags, const void *header,
				size_t size);
/* One in @fault_odds has the wrong type, size or value; 0 for none. */
void attributes_put(struct nl_msg *message, const struct attribute *schema,
		    unsigned int fault_odds);
/* Change a few of the bytes from @offset on, lengths included. */
void attributes_damage(struct nl_msg *message, size_t offset);

#endif

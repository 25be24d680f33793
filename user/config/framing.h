/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ROSTICK_CONFIG_FRAMING_H
#define ROSTICK_CONFIG_FRAMING_H

#include <stdint.h>

enum framing_cells {
	FRAMING_PLAIN,
	FRAMING_ATM, /* 48 bytes in each 53 */
	FRAMING_PTM, /* 64 bytes in each 65 */
};

/* What a kind of line spends on a packet. */
struct framing {
	const char *name;
	uint32_t overhead; /* bytes added to the IP length */
	uint32_t mpu; /* the least that a packet is charged */
	enum framing_cells cells;
};

/* Safe on any line without ATM cells. */
extern const struct framing framing_default;

int framing_parse(const char *name, struct framing *framing);
/* The bytes of line that an IP packet takes. */
uint32_t framing_charge(const struct framing *framing, uint32_t ip_length);

#endif

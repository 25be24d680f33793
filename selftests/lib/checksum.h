/* SPDX-License-Identifier: GPL-2.0 */
/* The internet checksum, for those that make frames by hand. */
#ifndef ROSTICK_SELFTESTS_LIB_CHECKSUM_H
#define ROSTICK_SELFTESTS_LIB_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* A part of a checksum. Parts may be added together. */
static inline uint32_t checksum_part(const void *data, size_t size)
{
	const uint8_t *bytes = data;
	uint32_t sum = size % 2 ? bytes[size - 1] << 8 : 0;

	for (size_t i = 0; i + 1 < size; i += 2)
		sum += bytes[i] << 8 | bytes[i + 1];
	return sum;
}

/* In host order. 0 if the parts included their correct checksum. */
static inline uint16_t checksum_fold(uint32_t sum)
{
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

static inline uint16_t checksum(const void *data, size_t size)
{
	return checksum_fold(checksum_part(data, size));
}

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* The devices of the house, known by MAC and VLAN, and the caps on them. */
#ifndef ROSTICK_SHAPER_HOSTS_H
#define ROSTICK_SHAPER_HOSTS_H

#include <linux/etherdevice.h>
#include <linux/hash.h>

#include "shaper.h"

/* Stands for the router, for its other interfaces and for multicast. */
#define HOST_ROUTER 0

#define KEY_MAC GENMASK_ULL(47, 0)
#define KEY_VLAN_SHIFT 48
#define KEY_HAS_VLAN BIT_ULL(63)

static inline u64 key_of_mac(const u8 *mac)
{
	const __be16 *word = (const __be16 *)mac;

	return (u64)ntohs(word[0]) << 32 | (u32)ntohs(word[1]) << 16 |
	       ntohs(word[2]);
}

static inline u64 key_of_vlan(u16 vlan)
{
	return KEY_HAS_VLAN | (u64)vlan << KEY_VLAN_SHIFT;
}

u32 host_search(struct shaper *q, u64 key, u32 hash);
void host_find_caps(struct shaper *q, struct host *host);
void host_adopt(struct shaper *q, struct host *host);

/* The index of a host, which is added if need be. Needs no lock. */
static __always_inline u32 host_index(struct shaper *q, const u8 *mac, u16 vlan)
{
	u64 key = key_of_mac(mac) | key_of_vlan(vlan);
	u32 hash = hash_64(key ^ q->seed, 2 * ilog2(ROSTICK_MAX_HOSTS));
	u32 index = hash / ROSTICK_MAX_HOSTS;
	struct host *hosts = q->tables->hosts;

	if (unlikely(is_multicast_ether_addr(mac)))
		return HOST_ROUTER;
	if (unlikely(atomic64_read(&hosts[index].key) != key))
		index = host_search(q, key, hash);
	if (READ_ONCE(hosts[index].seen) != jiffies)
		WRITE_ONCE(hosts[index].seen, jiffies);
	return index;
}

/* The limit that binds a host in a lane, which its queues are tuned to. */
static inline const struct pace *host_pace(const struct host *host,
					   const struct lane *lane)
{
	struct pace *const *caps = host->caps[lane->direction];

	if (likely(!host->capped))
		return lane->slowest;
	return pace_slower(pace_slower(lane->slowest, caps[0]), caps[1]);
}

/* When a capped host may next send. */
static inline ktime_t host_ready_at(const struct host *host,
				    const struct lane *lane, bool express)
{
	ktime_t at = 0;

	for (int i = 0; i < 2; i++) {
		const struct pace *cap = host->caps[lane->direction][i];

		if (cap)
			at = max(at, cap->next - (express ? cap->horizon : 0));
	}
	return at;
}

static inline void host_charge(struct host *host, const struct lane *lane,
			       ktime_t now, u32 bytes)
{
	for (int i = 0; i < 2; i++)
		if (host->caps[lane->direction][i])
			pace_charge(host->caps[lane->direction][i], now, bytes);
}

#endif

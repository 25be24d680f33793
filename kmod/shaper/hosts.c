// SPDX-License-Identifier: GPL-2.0
/*
 * The stamp adds hosts from any CPU with no lock, by writing a key and nothing
 * else. If two race for a slot, the loser finds another with its next packet.
 * The rest of an entry is put right under the lock, when it is first used.
 */
#include "hosts.h"

#define HOST_PROBES 16

/* Double hashing. With no room, the host that has been quiet longest goes. */
u32 host_search(struct shaper *q, u64 key, u32 hash)
{
	u32 index = hash / ROSTICK_MAX_HOSTS, victim = HOST_ROUTER;
	struct host *hosts = q->tables->hosts;

	for (int i = 0; i < HOST_PROBES;
	     i++, index = (index + (hash | 1)) % ROSTICK_MAX_HOSTS) {
		u64 found = atomic64_read(&hosts[index].key);

		if (found == key)
			return index;
		if (index == HOST_ROUTER)
			continue;
		if (!found || victim == HOST_ROUTER ||
		    time_before(READ_ONCE(hosts[index].seen),
				READ_ONCE(hosts[victim].seen)))
			victim = index;
		if (!found)
			break;
	}
	atomic64_set(&hosts[victim].key, key);
	return victim;
}

void host_find_caps(struct shaper *q, struct host *host)
{
	memset(host->caps, 0, sizeof(host->caps));
	host->capped = false;
	for (u32 i = 0; i < q->cap_count && host->owner; i++) {
		struct cap *cap = &q->tables->caps[i];
		bool by_vlan = cap->key & KEY_HAS_VLAN;

		if (cap->key != (host->owner & (by_vlan ? ~KEY_MAC : KEY_MAC)))
			continue;
		host->caps[DOWN][by_vlan] = &cap->pace[DOWN];
		host->caps[UP][by_vlan] = &cap->pace[UP];
		host->capped = true;
	}
}

/* The entry has passed to a new host. */
void host_adopt(struct shaper *q, struct host *host)
{
	host->owner = atomic64_read(&host->key);
	memset(host->tally, 0, sizeof(host->tally));
	host_find_caps(q, host);
}

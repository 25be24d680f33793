// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "array.h"
#include "bloat/prober.h"
#include "daemon/health.h"
#include "daemon/loop.h"
#include "error.h"
#include "net/netfilter.h"
#include "router/uplink.h"

#define ROUND_SECONDS 0.4
#define ROUNDS_TO_FAIL 4
#define ROUNDS_TO_RETURN 5

/* If any of this changes, the probing starts afresh. */
struct path_to_probe {
	uint16_t vlan;
	int link;
	struct address source;
	struct server_list targets;
};

struct line {
	struct path_to_probe path;
	struct prober *prober;
	struct watcher replies;
	int target_count;
	bool answered; /* in this round */
	bool silent;
	bool has_connections;
	unsigned int contrary_rounds; /* in a row, that disagree with @silent */
};

static struct line lines[CONFIG_MAX_WANS];
static struct watcher rounds = { .fd = -1 };
static void (*report_change)(void);

static void on_reply(struct watcher *watcher)
{
	struct line *line = container_of(watcher, struct line, replies);
	struct probe_reply reply;

	while (prober_receive(line->prober, &reply))
		line->answered = true;
}

static void judge(struct line *line)
{
	line->contrary_rounds =
		line->answered == line->silent ? line->contrary_rounds + 1 : 0;
	line->answered = false;
	if (line->contrary_rounds <
	    (line->silent ? ROUNDS_TO_RETURN : ROUNDS_TO_FAIL))
		return;
	line->contrary_rounds = 0;
	if (uplink_record_silence(line->path.vlan, !line->silent)) {
		error_print();
		return;
	}
	line->silent = !line->silent;
	notice("WAN %s %s", vlan_format(line->path.vlan).text,
	       line->silent ? "has stopped answering" : "answers again");
	report_change();
}

static void on_round(struct watcher *timer)
{
	timer_set(timer, ROUND_SECONDS);
	for (struct line *line = lines; line < lines + CONFIG_MAX_WANS;
	     line++) {
		if (!line->prober)
			continue;
		judge(line);
		for (int target = 0; target < line->target_count; target++)
			prober_send(line->prober, target);
	}
}

static void stop(struct line *line)
{
	if (line->prober) {
		loop_forget(&line->replies);
		prober_free(line->prober);
	}
	*line = (struct line){ .has_connections = line->has_connections };
}

static int start(struct line *line, const struct uplink *uplink,
		 const struct path_to_probe *path)
{
	struct egress egress = { .source = endpoint_from(AF_INET,
							 path->source.bytes) };

	memcpy(egress.device, uplink->routed.name, sizeof(egress.device));
	line->path = *path;
	/* The first round has had no probe to answer. */
	line->answered = !uplink->silent;
	line->silent = uplink->silent;
	line->prober = prober_new(&egress);
	if (!line->prober ||
	    loop_watch(&line->replies, prober_fd(line->prober), on_reply))
		return -1;
	for (size_t i = 0; i < path->targets.count; i++) {
		const struct address *target = &path->targets.addresses[i];
		const union endpoint peer =
			endpoint_from(target->family, target->bytes);

		if (target->family == AF_INET &&
		    prober_add(line->prober, &peer, PROBE_ICMP) < 0)
			return -1;
		line->target_count += target->family == AF_INET;
	}
	return 0;
}

static bool same_path(const struct path_to_probe *a,
		      const struct path_to_probe *b)
{
	return a->vlan == b->vlan && a->link == b->link &&
	       address_equal(&a->source, &b->source) &&
	       a->targets.count == b->targets.count &&
	       !memcmp(a->targets.addresses, b->targets.addresses,
		       a->targets.count * sizeof(struct address));
}

static void follow(struct line *line, const struct uplink *uplink)
{
	struct path_to_probe path;

	if (!uplink->routed.link || !uplink->address.family) {
		stop(line);
		return;
	}
	path = (struct path_to_probe){ uplink->config->vlan,
				       uplink->routed.link->index,
				       uplink->address,
				       uplink_probe_targets(uplink) };
	if (line->prober && same_path(&line->path, &path))
		return;
	stop(line);
	if (start(line, uplink, &path)) {
		notice("cannot watch WAN %s: %s", vlan_format(path.vlan).text,
		       error_text());
		stop(line);
	}
}

/*
 * A call or a game keeps its ports, and would stay on the dead line for as long
 * as it kept sending. Forgotten, it is dealt to a live one.
 */
static void move_connections(struct line *line, const struct uplink *uplink)
{
	if (line->has_connections && uplink->silent && !uplink->in_use) {
		line->has_connections = false;
		if (conntrack_forget(uplink_mark(uplink), ROUTE_MARK_MASK))
			notice("cannot move the connections of WAN %s: %s",
			       vlan_format(uplink->config->vlan).text,
			       error_text());
	}
	line->has_connections |= uplink->in_use;
}

void health_update(const struct router *router, void (*on_change)(void))
{
	const size_t count = router_routes(router) &&
					     router->uplinks.count > 1 ?
				     router->uplinks.count :
				     0;

	report_change = on_change;
	for (size_t i = count; i < CONFIG_MAX_WANS; i++)
		stop(&lines[i]);
	for (size_t i = 0; i < count; i++) {
		follow(&lines[i], &router->uplinks.items[i]);
		move_connections(&lines[i], &router->uplinks.items[i]);
	}
	if (!count)
		loop_close(&rounds);
	else if (rounds.fd < 0 && loop_add_timer(&rounds, on_round))
		error_print();
	else
		timer_hasten(&rounds, ROUND_SECONDS);
}

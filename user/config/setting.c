// SPDX-License-Identifier: GPL-2.0
/* Every setting, once: options, the file's reader and its writer all use this. */
#include <stddef.h>
#include <string.h>

#include "array.h"
#include "config/config.h"
#include "config/setting.h"
#include "config/suggest.h"
#include "error.h"

#define TOP(field) SCOPE_TOP, offsetof(struct config, field)
#define WAN(field) SCOPE_WAN, offsetof(struct wan_config, field)
#define LAN(field) SCOPE_LAN, offsetof(struct lan_config, field)
#define HOST(field) SCOPE_HOST, offsetof(struct host_config, field)

static const struct setting {
	const char *key;
	const struct value_type *type;
	enum scope scope;
	uint32_t offset;
} settings[] = {
	{ "format", &value_format, TOP(format) },
	{ "trunk", &value_interface, TOP(trunk) },
	{ "trunk-rate", &value_rate, TOP(trunk_rate) },
	{ "shaper", &value_shaper, TOP(shaper) },
	{ "memory", &value_megabytes, TOP(memory_mb) },
	{ "shape-only", &value_toggle, TOP(shape_only) },
	{ "force", &value_toggle, TOP(force) },
	{ "forward", &value_forwards, TOP(forwards) },
	{ "open", &value_opens, TOP(opens) },

	{ "address", &value_addressing, WAN(addressing) },
	{ "gateway", &value_gateways, WAN(gateway) },
	{ "dns", &value_servers, WAN(dns) },
	{ "ipv6", &value_toggle, WAN(ipv6) },
	{ "prefix-length", &value_prefix_length, WAN(prefix_length) },
	{ "mac", &value_mac, WAN(mac) },
	{ "priority", &value_priority, WAN(priority) },
	{ "vendor-class", &value_text, WAN(vendor_class) },
	{ "user", &value_text, WAN(user) },
	{ "password-file", &value_path, WAN(password_file) },
	{ "down", &value_rate, WAN(down) },
	{ "up", &value_rate, WAN(up) },
	{ "link", &value_link, WAN(link) },
	{ "overhead", &value_bytes, WAN(overhead) },
	{ "mpu", &value_bytes, WAN(mpu) },
	{ "ack-thinning", &value_toggle, WAN(ack_thinning) },
	{ "small-mss", &value_toggle, WAN(small_mss) },
	{ "trust-dscp", &value_toggle, WAN(trust_dscp) },
	{ "adapt", &value_toggle, WAN(adapt) },
	{ "standby", &value_toggle, WAN(standby) },
	{ "probe", &value_servers, WAN(probes) },

	{ "address", &value_subnets, LAN(address) },
	{ "dhcp", &value_toggle, LAN(dhcp) },
	{ "guest", &value_toggle, LAN(guest) },
	{ "cap", &value_cap, LAN(cap) },

	{ "mac", &value_mac, HOST(mac) },
	{ "address", &value_ipv4, HOST(address) },
	{ "cap", &value_cap, HOST(cap) },

	/* These take the whole struct, as the functions of config/bond.h do. */
	{ "members", &value_bond_members, SCOPE_BOND, 0 },
	{ "mtu", &value_bond_mtu, SCOPE_BOND, 0 },
	{ "probe", &value_bond_probe, SCOPE_BOND, 0 },
};

const char *const scope_names[SCOPE_COUNT] = { "", "wan", "lan", "host",
					       "bond" };

/* "Trunk_Rate" and "trunk rate" are "trunk-rate". */
static bool has_key(const struct setting *setting, const char *typed)
{
	const char *key = setting->key;

	for (; *key && *typed; key++, typed++)
		if (*key == '-' ? !strchr("-_ ", *typed) :
				  strncasecmp(key, typed, 1) != 0)
			return false;
	return !*key && !*typed;
}

static int refuse_key(enum scope scope, const char *key)
{
	struct suggestion suggestion = { .typed = key };

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const struct setting *setting = &settings[i];

		if (has_key(setting, key) && setting->scope == SCOPE_TOP)
			return error_set(
				"'%s' is misplaced; move it above the first section",
				key);
		if (has_key(setting, key))
			return error_set(
				"'%s' is misplaced; move it to a [%s] section",
				key, scope_names[setting->scope]);
		if (setting->scope == scope)
			suggestion_consider(&suggestion, setting->key);
	}
	if (suggestion.best)
		return error_set("'%.64s' is not a setting; did you mean '%s'?",
				 key, suggestion.best);
	return error_set(
		"'%.64s' is not a setting; 'man rostick.conf' lists them", key);
}

int setting_apply(enum scope scope, void *object, const char *key,
		  const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const struct setting *setting = &settings[i];

		if (setting->scope == scope && has_key(setting, key))
			return value_parse(setting->type, text,
					   (char *)object + setting->offset);
	}
	return refuse_key(scope, key);
}

void settings_write(FILE *out, enum scope scope, const void *object)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const struct setting *setting = &settings[i];
		const void *field = (const char *)object + setting->offset;

		if (setting->scope == scope &&
		    value_is_set(setting->type, field))
			setting->type->write(out, setting->key, field);
	}
}

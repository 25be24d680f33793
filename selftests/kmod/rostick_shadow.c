// SPDX-License-Identifier: GPL-2.0
/*
 * User-Mode Linux without KASAN_VMALLOC leaves the red zones of an unloaded
 * module poisoned, and then blames whoever is given those addresses next. This
 * clears them, so that scenarios can reload a module.
 */
#include <linux/device.h>
#include <linux/kasan.h>
#include <linux/module.h>

static int clear_shadow(struct notifier_block *block, unsigned long state,
			void *data)
{
	const struct module *module = data;

	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;
	for_class_mod_mem_type(type, core)
		__memset(kasan_mem_to_shadow(module->mem[type].base), 0,
			 module->mem[type].size >> KASAN_SHADOW_SCALE_SHIFT);
	return NOTIFY_DONE;
}

static struct notifier_block watcher = { .notifier_call = clear_shadow };

module_driver(watcher, register_module_notifier, unregister_module_notifier);

MODULE_DESCRIPTION("Lets rostick's tests reload modules under KASAN");
MODULE_LICENSE("GPL");

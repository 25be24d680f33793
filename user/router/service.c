// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "config/file.h"
#include "router/process.h"
#include "router/service.h"
#include "textfile.h"

#define UNIT "rostick.service"
#define LAST_GOOD "last-good.conf"

static bool has_unit(void)
{
	static const char *const units[] = {
		"/etc/systemd/system/" UNIT,
		"/usr/local/lib/systemd/system/" UNIT,
		"/usr/lib/systemd/system/" UNIT,
		"/lib/systemd/system/" UNIT,
	};

	if (access("/run/systemd/system", F_OK) || !state_is_machine_wide())
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!access(units[i], F_OK))
			return true;
	return false;
}

static int systemctl(const char *verb)
{
	/* The daemon is not ready until it has had the lock that we hold. */
	const char *const argv[] = { "systemctl", "--quiet", "--no-block",
				     verb,	  UNIT,	     NULL };

	return program_run(argv);
}

static int exec_daemon(const void *unused)
{
	const struct path self = program_self();

	execl(self.text, "rostick", "daemon", NULL);
	return error_errno("cannot run %s", self.text);
}

int service_ensure_daemon(void)
{
	if (process_id(DAEMON_DIRECTORY) || (has_unit() && !systemctl("start")))
		return 0;
	return process_start(DAEMON_DIRECTORY, exec_daemon, NULL) ?
		       error_prefix("cannot start the daemon") :
		       0;
}

void service_stop_daemon(void)
{
	/* One that systemd is about to start is not on record yet. */
	if (has_unit())
		systemctl("stop");
	process_stop(DAEMON_DIRECTORY);
}

static int render(const struct config *config, struct text *text)
{
	if (text_open(text))
		return -1;
	config_write(text->out, config);
	return text_close(text);
}

/* Then the file stays as it is, with its owner's comments. */
static bool says_the_same(const char *path, const struct text *wanted)
{
	static struct config saved;
	struct text text = { 0 };
	const bool same = !config_load(path, &saved) &&
			  !render(&saved, &text) &&
			  !strcmp(text.data, wanted->data);

	free(text.data);
	return same;
}

static int replace_saved(const struct text *text)
{
	char path[PATH_MAX], *before;
	size_t size;
	int err = 0;

	if (!realpath(CONFIG_PATH, path))
		snprintf(path, sizeof(path), CONFIG_PATH);
	if (says_the_same(path, text))
		return 0;
	before = textfile_read(path, CONFIG_FILE_MAX, &size);
	if (before)
		err = textfile_write(CONFIG_PATH ".old", before, size, 0644);
	free(before);
	return err ?: textfile_write(path, text->data, text->size, 0644);
}

void service_remember_saved(const struct config *config)
{
	const struct path path = state_lasting_path(LAST_GOOD);
	struct text text;

	if (!render(config, &text) &&
	    !textfile_holds(path.text, text.data, text.size))
		textfile_write(path.text, text.data, text.size, 0644);
	free(text.data);
}

int service_save(const struct config *config)
{
	struct text text;
	const int err = render(config, &text) ?: replace_saved(&text);

	free(text.data);
	if (err)
		return -1;
	service_remember_saved(config);
	if (!has_unit())
		notice("to start at boot, put 'rostick daemon --detach' in a boot script");
	else if (systemctl("enable"))
		notice("cannot enable " UNIT
		       "; run 'systemctl enable rostick' to start at boot");
	return 0;
}

int service_load_saved(struct config *config)
{
	const struct path copy = state_lasting_path(LAST_GOOD);

	if (access(CONFIG_PATH, F_OK))
		return error_set(
			"there is no " CONFIG_PATH
			"; make one with 'rostick setup TRUNK WAN_VLAN LAN_VLAN --save'");
	if (!config_load(CONFIG_PATH, config))
		return 0;
	if (access(copy.text, F_OK))
		return -1;
	notice("%s; using the last config that worked", error_text());
	return config_load(copy.text, config);
}

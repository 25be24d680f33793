// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <unistd.h>

#include "router/state.h"
#include "tune/claim.h"

#define CLAIM_FILE "tuning"

int claim_rates(void)
{
	const struct path path = state_path(CLAIM_FILE);
	const int fd = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	struct flock lock = { .l_type = F_WRLCK };

	if (fd < 0 && errno == EACCES)
		return error_set("tuning takes root; run it with sudo");
	if (fd < 0)
		return error_errno("cannot open %s", path.text);
	if (!fcntl(fd, F_OFD_SETLK, &lock))
		return 0;
	close(fd);
	return error_set(
		"another 'rostick tune' is running; wait for it to end");
}

bool rates_are_claimed(void)
{
	const int fd = open(state_path(CLAIM_FILE).text, O_RDONLY | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };
	bool claimed;

	if (fd < 0)
		return false;
	claimed = !fcntl(fd, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
	close(fd);
	return claimed;
}

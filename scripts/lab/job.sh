# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A command's trip through a guest. The two share a directory, $scratch: the
# guest sources "job", and writes "stdout", "stderr" and at last "status".

# job_create COMMAND...
job_create() {
	scratch=$(mktemp -d /tmp/rostick-guest.XXXXXX)
	guest=
	trap '[[ -z $guest ]] || kill -KILL "$guest" 2>/dev/null; rm -rf "$scratch"' EXIT
	touch "$scratch"/{stdout,stderr}
	{
		declare -px TOP "${!ROSTICK_@}"
		printf 'command=(%s)\n' "${*@Q}"
	} >"$scratch/job"
}

# job_run MACHINE...: boot it, relay the job's output, and return its status.
job_run() {
	# User-Mode Linux leaves its process group, so it must die with its parent.
	timeout -s KILL "${ROSTICK_GUEST_SECONDS:-600}" setpriv --pdeathsig KILL "$@" \
		</dev/null > >(cat >"$scratch/console") 2>&1 &
	guest=$!
	tail -n +1 -s 0.05 -f --pid=$guest "$scratch/stderr" >&2 &
	tail -n +1 -s 0.05 -f --pid=$guest "$scratch/stdout" &
	wait 2>/dev/null
	guest=

	if [[ ! -s $scratch/status ]]; then
		tail -n 80 "$scratch/console" >&2
		die "the guest hung or crashed"
	fi
	if grep -E -m1 -A80 -f "$TOP/selftests/lib/kernel-faults" "$scratch/console" >&2; then
		die "the guest's kernel reported a fault"
	fi
	return "$(<"$scratch/status")"
}

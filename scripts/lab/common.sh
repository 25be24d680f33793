# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the lab's scripts share. Messages go to stderr, because several of the
# scripts answer with a path on stdout.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
LAB=$TOP/scripts/lab
# Kernels take minutes to build, so they outlive any one checkout.
CACHE=${ROSTICK_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rostick}
export TOP LAB CACHE

say() {
	echo "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 1
}

# fingerprint WORD...: a short name for a cache entry that depends on WORDs.
fingerprint() {
	sha256sum <<<"$*" | cut -c1-12
}

# cached DIR COMMAND...: COMMAND fills DIR, unless an earlier run finished it.
cached() {
	local dir=$1 lock

	shift
	[[ -e $dir/.complete ]] && return
	mkdir -p "${dir%/*}"
	exec {lock}>"$dir.lock"
	flock "$lock"
	if [[ ! -e $dir/.complete ]]; then
		rm -rf "$dir"
		mkdir "$dir"
		"$@" >&2
		touch "$dir/.complete"
	fi
	exec {lock}>&-
}

# quietly LOG COMMAND...: show COMMAND's output only if it fails.
quietly() {
	local log=$1

	shift
	"$@" >"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	die "'$*' failed; its output is in $log"
}

# module_sources: their paths from $TOP, without what "make" leaves among them.
module_sources() {
	(cd "$TOP" && find Kbuild kmod selftests -regextype egrep ! -name '*.mod.c' \
		-regex 'Kbuild|(selftests/)?kmod/.*(\.[ch]|Kbuild\.inc)')
}

# build_modules DIR MAKE_ARGUMENT...: build the modules in a mirror of their
# source under DIR, so that one checkout serves several kernels.
build_modules() {
	local dir=$1 source

	shift
	mkdir -p "$dir"
	find "$dir" -xtype l -delete
	for source in $(module_sources); do
		[[ ! $dir/$source -ef $TOP/$source ]] || continue
		mkdir -p "$(dirname "$dir/$source")"
		ln -sf "$TOP/$source" "$dir/$source"
	done
	MAKEFLAGS='' make -s "$@" M="$dir" TEST_MODULES=m ${WERROR:+WERROR=1} modules >&2
}

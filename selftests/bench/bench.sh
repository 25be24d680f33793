# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a benchmark is made of. It sources this file, defines "main", and ends
# with: run_bench "$@"
#
# "main" runs on the host and prints Markdown. It measures by calling its own
# functions through in_guest, where they have the test house and the modules.
set -euo pipefail
shopt -s inherit_errexit

BENCH=$(realpath "$0")
SELFTESTS=${BENCH%/bench/*}
# shellcheck source=selftests/lib/house.sh
. "$SELFTESTS/lib/house.sh"

# build_guest 'uml|qemu [OPTION...]': once, before in_guest.
build_guest() {
	local guest

	read -ra guest <<<"$1"
	"$SELFTESTS/../scripts/lab/${guest[0]}" "${guest[@]:1}" >&2
}

# in_guest 'uml|qemu [OPTION...]' FUNCTION [ARGUMENT...]: in a new guest.
in_guest() {
	local guest

	read -ra guest <<<"$1"
	shift
	echo "${BENCH##*/}: $*" >&2
	"$SELFTESTS/../scripts/lab/${guest[0]}" "${guest[@]:1}" --no-build \
		"selftests/bench/${BENCH##*/}" --in-guest "$@"
}

# isolated FUNCTION [ARGUMENT...]: inside a guest, in namespaces of its own.
isolated() {
	unshare --net --mount --pid --kill-child --mount-proc "$BENCH" --isolated "$@"
}

run_bench() {
	local module

	case ${1-} in
	--in-guest)
		for module in "$ROSTICK_KMOD"/*.ko; do
			[[ ! -e $module ]] || insmod "$module"
		done
		"${@:2}"
		;;
	--isolated)
		mount -t tmpfs tmpfs /run
		"${@:2}"
		;;
	*) main "$@" ;;
	esac
}

# compute DECIMALS EXPRESSION
compute() {
	awk "BEGIN { printf \"%.$1f\n\", ($2) }"
}

# median NUMBER...: the lower one, of an even count.
median() {
	printf '%s\n' "$@" | sort -g | sed -n "$((($# + 1) / 2))p"
}

heading() {
	printf '\n### %s\n' "$*"
}

# table HEADING...: begins a table.
table() {
	echo
	row "$@"
	row "${@/*/---}"
}

# row CELL...
row() {
	printf '| %s ' "$@"
	echo '|'
}

# targets: begins a table for the lines that "target" prints.
targets() {
	table Target Wanted Measured Result
}

# target TEXT NUMBER '<='|'>='|'<'|'>' BOUND [UNIT]
target() {
	local -A words=(['<=']='at most' ['>=']='at least' ['<']=under ['>']=over)
	local result='**missed**' unit=${5:+ $5}

	if [[ $2 =~ ^-?[0-9.]+$ ]] && awk "BEGIN { exit !($2 $3 $4) }"; then
		result=met
	fi
	row "$1" "${words[$3]} $4${unit/ %/%}" "$2${unit/ %/%}" "$result"
}

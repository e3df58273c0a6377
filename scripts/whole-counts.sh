#!/usr/bin/env bash
# Counts whole boards and compares with the published values. Usage: whole-counts.sh QUEENS N...
set -euo pipefail
queens=$1
shift
# An empty state folder, so that nothing is resumed.
XDG_STATE_HOME=$(mktemp -d)
export XDG_STATE_HOME
trap 'rm -rf "$XDG_STATE_HOME"' EXIT

for n in "$@"; do
    published=$(awk -v n="$n" '$1 == n { print $2 }' "$(dirname "$0")/../tests/data/known-values.tsv")
    counted=$("$queens" count "$n" --quiet)
    echo "n = $n: counted $counted, published $published"
    [ "$counted" = "$published" ]
done

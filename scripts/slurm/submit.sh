#!/usr/bin/env bash
# Submits a count as a Slurm job array, and a job that merges it into FOLDER/total.
#
#   submit.sh SHARDS FOLDER COUNT-ARGUMENTS... [-- SBATCH-OPTIONS...]
#   submit.sh 64 q26 26 -- --cpus-per-task 32 --mem 16G --time 4:00:00
#
# Every node must see FOLDER and `queens`; set QUEENS to name another binary. Submitting again goes on
# from the checkpoints. The sbatch options are for the shards; SBATCH_* variables reach the merge too.
set -euo pipefail

if [ $# -lt 3 ] || [[ ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SHARDS FOLDER COUNT-ARGUMENTS... [-- SBATCH-OPTIONS...]" >&2
    exit 2
fi
scripts=$(dirname "$(realpath "$0")")
shards=$1
mkdir -p -- "$2"
folder=$(realpath -- "$2")
shift 2
job=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
    job+=("$1")
    shift
done
shift $(($# > 0))

if ! queens=$(command -v "${QUEENS:-queens}"); then
    echo "$0: cannot find ${QUEENS:-queens}; install it, or set QUEENS" >&2
    exit 2
fi
queens=$(realpath "$queens")
# Slurm expands % in the names of logs.
logs=${folder//%/%%}

array=$(sbatch --parsable --array "0-$((shards - 1))" --output "$logs/part-%a.log" "$@" \
    "$scripts/shard.sbatch" "$queens" "$folder" "$shards" "${job[@]}")
# After any end, not only a good one, so that a failed shard is named instead of leaving this pending.
merge=$(sbatch --parsable --dependency "afterany:${array%%;*}" --output "$logs/merge.log" \
    "$scripts/merge.sbatch" "$queens" "$folder")
echo "shards are job ${array%%;*}; job ${merge%%;*} will write $folder/total"

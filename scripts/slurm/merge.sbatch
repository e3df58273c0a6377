#!/usr/bin/env bash
# Adds up a count's shards. submit.sh runs it as: merge.sbatch QUEENS FOLDER
#SBATCH --job-name queens-merge
#SBATCH --time 10
set -eu
rm -f "$2/total"
total=$("$1" merge "$2"/part-*.json)
echo "$total" >"$2/total"

#!/usr/bin/env bash
# One shard of a count. submit.sh runs it as: shard.sbatch QUEENS FOLDER SHARDS COUNT-ARGUMENTS...
#SBATCH --job-name queens
#SBATCH --requeue
#SBATCH --open-mode append
#SBATCH --signal B:USR1@90
set -u
queens=$1 folder=$2 shards=$3 index=$SLURM_ARRAY_TASK_ID
shift 3

# Slurm requeues a job whose node fails, but not one that runs out of time, so ask when warned.
trap 'scontrol requeue "${SLURM_ARRAY_JOB_ID}_$index"' USR1
# Slurm may signal only this shell, which must pass that on and outlive the count while it saves.
count='' is_stopping=''
trap 'is_stopping=yes; [ -z "$count" ] || kill -TERM $count 2>/dev/null' TERM
# Unlike --threads, this is only a default: it gives way to -j, to a GPU's needs and to a lack of memory.
export RAYON_NUM_THREADS=${RAYON_NUM_THREADS:-$SLURM_CPUS_ON_NODE}

echo "shard $index/$shards on $SLURMD_NODENAME, restart ${SLURM_RESTART_COUNT:-0}"
"$queens" count "$@" --shard "$index/$shards" --checkpoint "$folder/part-$index.json" &
count=$!
[ -z "$is_stopping" ] || kill -TERM $count
# A trapped signal ends a wait early.
while kill -0 $count 2>/dev/null; do wait $count; done
wait $count

#!/usr/bin/env bash
# Runs submit.sh on a real two-node Slurm on loopback, kills a node in mid-count, warns another shard of
# its time limit, and checks the total. It takes a few minutes.
#
# Run it as root, after `cargo build --release`, with Debian's slurmctld, slurmd, slurm-client, munge and
# iproute2. Everything happens in private network and process namespaces, which end with the script.
set -euo pipefail
[ $$ = 1 ] || exec unshare --net --pid --fork --mount-proc --kill-child "$0"
cd "$(dirname "$0")/../.."
# On a slow machine a smaller board will do, if its shards outlast their first save.
n=${N:-22}

work=$(mktemp -d)
trap 'tail -n 20 "$work"/count*/*.log; rm -rf "$work"' EXIT
chmod 755 "$work"
ip link set lo up
# With only 127.0.0.1, the resolver finds no configured address and refuses every name.
ip address add 127.0.0.2/8 dev lo

mungekey --create --keyfile "$work/key"
munged --foreground --force --key-file "$work/key" --socket "$work/munge" \
    --pid-file "$work/munge.pid" --seed-file "$work/seed" 2>"$work/munged.out" &

export SLURM_CONF=$work/slurm.conf
mkdir "$work"/{state,n1,n2}
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge,cred_expire=10
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdTimeout=10
SchedulerParameters=batch_sched_delay=0,sched_interval=2
NodeName=n[1-2] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17002] CPUs=1
PartitionName=main Nodes=n[1-2] Default=YES State=UP
CONF

await() {
    for _ in $(seq 3000); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.2
    done
    echo "timed out waiting for: $*" >&2
    exit 1
}
nodes_are_idle() { [ "$(sinfo --noheader --format '%D %T')" = "2 idle" ]; }
count_of() { pgrep --full -- "queens count $n .*--shard $1/4"; }
parent_of() { ps -o ppid= -p "$1" | tr -d ' '; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }

await test -S "$work/munge"
slurmctld -D 2>"$work/slurmctld.out" &
slurmd -D -N n1 2>"$work/n1.out" &
slurmd -D -N n2 2>"$work/n2.out" &
second_node=$!
await nodes_are_idle

folder="$work/count 100%"
QUEENS=target/release/queens scripts/slurm/submit.sh 4 "$folder" "$n"
for shard in 0 1; do
    await grep -E '"[0-9]+": "' "$folder/part-$shard.json"
done

lost=$(squeue --noheader --nodelist n2 --format %K)
count=$(count_of "$lost")
script=$(parent_of "$count")
kill -KILL "$second_node" "$(parent_of "$script")" "$script" "$count"
# This is the warning that Slurm sends before a time limit. scancel would send it again after the requeue.
kill -USR1 "$(parent_of "$(count_of $((1 - lost)))")"

await queue_is_empty
for shard in 0 1; do
    grep -q "shard $shard/4 on n1, restart 1" "$folder/part-$shard.log"
    grep -qE 'resuming from .*: [1-9][0-9]* of' "$folder/part-$shard.log"
done
grep -q 'progress is saved' "$folder/part-$((1 - lost)).log"
expected=$(awk -v n="$n" '$1 == n { print $2 }' tests/data/known-values.tsv)
[ "$(cat "$folder/total")" = "$expected" ]
echo "passed: both shards resumed, and the total is $expected"

#!/usr/bin/env bash
# Runs a command with a one-node Slurm on the loopback address, and stops that Slurm afterwards.
# It needs root and Debian's slurm-wlm and munge. Everything it makes lives in a temporary folder.
#
#   scripts/slurm-local.sh COMMAND...
set -euo pipefail

state=$(mktemp -d)
chmod 755 "$state"
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$state"' EXIT
mkdir "$state/controller" "$state/node"
node=$(hostname -s)

export SLURM_CONF=$state/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=local
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$node NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=all Nodes=ALL Default=YES State=UP
CONF

# waits_for CONDITION: gives it half a minute.
waits_for() {
    for _ in $(seq 150); do
        if eval "$1" >/dev/null 2>&1; then return; fi
        sleep 0.2
    done
    echo "gave up waiting for: $1" >&2
    cat "$state"/*.log >&2
    exit 1
}

mungekey --create --keyfile "$state/munge.key"
munged --foreground --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" >"$state/munge.log" 2>&1 &
waits_for "test -S $state/munge.socket"
slurmctld -D >"$state/controller.log" 2>&1 &
slurmd -D >"$state/node.log" 2>&1 &
waits_for "sinfo --noheader --states idle --format %N | grep ."

"$@"

#!/bin/sh
# Starts a private Slurm of one node on this machine's loopback, runs a command against it, and stops it again.
# It needs Debian's slurm-wlm and munge: with-local-slurm.sh sbatch --wait --array=0-2 --cpus-per-task=1 ...
set -eu
PATH=$PATH:/usr/sbin
state=$(mktemp -d) daemons=
trap 'kill $daemons; wait; rm -rf "$state"' EXIT
trap 'exit 2' INT TERM
chmod 755 "$state"
port=${FACETT_SLURM_PORT:-16817}
export SLURM_CONF="$state/slurm.conf"
cat > "$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=$port
SlurmdPort=$((port + 1))
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=local Nodes=localhost Default=YES State=UP
END

start() {
    "$@" >> "$state/log" 2>&1 &
    daemons="$daemons $!"
}

await() {
    for _ in $(seq 100); do
        "$@" && return
        sleep 0.2
    done
    cat "$state/log" >&2
    exit 2
}

node_is_idle() {
    [ "$(sinfo --noheader --format=%t 2> /dev/null)" = idle ]
}

mungekey --create --keyfile "$state/munge.key"
start munged --foreground --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed"
await test -S "$state/munge.socket"
start slurmctld -D
start slurmd -D -N localhost
await node_is_idle
"$@"

#!/usr/bin/env bash
# Runs the demo through a real single-node Slurm, and compares its tables with those of a local run.
#
#   apt-get install slurmctld slurmd slurm-client munge iproute2; .venv/bin/pip install -e '.[slurm]'
#   sudo tests/slurm/run_demo.sh WORK_FOLDER [STUDY ...]
#
# The daemons live in namespaces of their own, whose only network is loopback, and end with this script.
set -euo pipefail
if [ $$ != 1 ]; then
  exec unshare --net --uts --pid --mount-proc --fork --kill-child "$0" "$@"
fi
root="$(cd "$(dirname "$0")/../.." && pwd)"
heatcheck="$root/.venv/bin/heatcheck"
mkdir -p "$1" && cd "$1" && shift
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # With 127.0.0.1 alone, glibc tells Slurm that there is no IPv4.

state="$(mktemp -d)" && chmod 755 "$state"
trap 'cp "$state"/*.log .; rm -rf "$state"' EXIT
mungekey --create --keyfile "$state/key"
munged --force --key-file "$state/key" --socket "$state/munge" --pid-file "$state/munge.pid" \
  --log-file "$state/munge.log" --seed-file "$state/seed"
mount --bind "$state" /etc/slurm  # Seen only in here. The executor hides SLURM_CONF from its jobs.
cat > /etc/slurm/slurm.conf <<CONF
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge
StateSaveLocation=$state
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=86400
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4 RealMemory=64000
PartitionName=all Nodes=localhost Default=YES State=UP
CONF
slurmctld
slurmd

"$heatcheck" run "$@" --out local --no-gpu
"$heatcheck" run "$@" --out cluster --no-gpu --slurm -- --slurm-no-account --slurm-status-command squeue \
  --slurm-init-seconds-before-status-checks 5 --retries 0
echo "Slurm completed $(squeue --noheader --states COMPLETED | wc -l) jobs."
"$root/.venv/bin/python" "$root/tests/same_tables.py" local cluster

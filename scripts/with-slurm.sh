#!/usr/bin/env bash
# Usage: scripts/with-slurm.sh COMMAND...
#
# Runs COMMAND with a private one-node Slurm on loopback, and exits as it does.
# Needs Debian's slurm-wlm and munge, and python3; touches no system service.
set -euo pipefail

if [ $# -eq 0 ]; then
	echo "usage: $0 COMMAND..." >&2
	exit 2
fi
PATH=$PATH:/usr/sbin
for program in munged slurmctld slurmd sbatch python3; do
	if ! command -v "$program" >/dev/null; then
		echo "$0: $program is not installed" >&2
		exit 1
	fi
done

# With NoInAddrAny, the daemons listen wherever the host's name leads.
address=$(python3 -c 'import socket; print(socket.gethostbyname(socket.gethostname()))')
if [[ $address != 127.* ]]; then
	echo "$0: $(hostname) leads to $address; map it to 127.0.0.1 in /etc/hosts to keep Slurm private" >&2
	exit 1
fi

dir=$(mktemp -d /tmp/slurm.XXXXXX) # short, because socket paths are limited
chmod 755 "$dir"                   # munged insists
mkdir "$dir/state" "$dir/spool"
export SLURM_CONF=$dir/slurm.conf
user=$(id -un)
daemons=()
ready=false

stop() {
	if $ready; then
		scancel --quiet --user="$user" || true
		await queue_is_empty || true
	fi
	for id in "${daemons[@]}"; do
		kill "$id" 2>/dev/null || true
		wait "$id" || true
	done
	rm -rf "$dir"
}
trap stop EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

# start runs a daemon. They are stopped in reverse order.
start() {
	"$@" >"$dir/$1.log" 2>&1 &
	daemons=("$!" "${daemons[@]}")
}

# await runs a command until it succeeds, for up to a minute.
await() {
	local deadline=$((SECONDS + 60))
	until "$@" 2>/dev/null; do
		if [ "$SECONDS" -ge "$deadline" ]; then
			echo "$0: timed out waiting for $*" >&2
			tail -n 20 "$dir"/*.log >&2
			return 1
		fi
		sleep 0.2
	done
}

node_is_idle() { [ "$(sinfo --noheader --format=%T)" = idle ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }

read -r controller_port node_port < <(python3 -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(s.getsockname()[1] for s in sockets))')

# MaxArraySize is small so that tests reach it.
cat >"$SLURM_CONF" <<CONF
ClusterName=robotsaudit
SlurmctldHost=$(hostname -s)($address)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthType=auth/munge
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
MaxArraySize=4
NodeName=localhost NodeAddr=$address CPUs=2 RealMemory=8192
PartitionName=main Nodes=localhost Default=YES MaxTime=60 State=UP
CONF

(umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
start munged --foreground --socket="$dir/munge.socket" --key-file="$dir/munge.key" \
	--pid-file="$dir/munged.pid" --seed-file="$dir/munged.seed"
await test -S "$dir/munge.socket"
start slurmctld -D
start slurmd -D -N localhost
await node_is_idle
ready=true

"$@"

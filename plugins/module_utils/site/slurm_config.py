"""The personal Slurm's configuration."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..commands import account_name
from .daemons import MARK
from .pool_config import MPI_ON_LOOPBACK, worker_names
from .prefixes import existing

OWN_SETTINGS = "local.conf"

_CLUSTER = """\
# Managed by Roost's role personal_pool, which overwrites any change. Yours go in {own}.
ClusterName=roost
SlurmUser={owner}
SlurmdUser={owner}
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool/%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/log/slurmctld.log
SlurmdLogFile={folder}/log/%n.log
TaskProlog={folder}/prolog.sh
TmpFS={folder}/scratch

# Loopback only, and for the owner alone: nobody else can reach this munge.
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
# A job that is queued again waits for its credential to expire (stock: two minutes).
AuthInfo=socket={folder}/munge.socket,cred_expire=30

# Nothing that needs root or mail.
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true

# With the stock intervals a job waits three seconds to start. A node that was stopped comes back by itself.
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
ReturnToService=2
MessageTimeout=60

# Jobs are killed for using more memory than they asked for.
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=256
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=task=2
JobAcctGatherParams=OverMemoryKill

# Each node offers these CPUs, and all of the machine's memory, whatever the others use.
SlurmdParameters=config_overrides
NodeName=DEFAULT Sockets=1 CoresPerSocket={cpus} ThreadsPerCore=1 RealMemory={memory} TmpDisk={disk}
Include {folder}/{own}
{nodes}
PartitionName=main Nodes={names} Default=YES
"""

_NODE = "NodeName={} NodeHostname=localhost NodeAddr=127.0.0.1 Port={}"

_PROLOG = """\
#!/bin/sh
# What this prints is added to each job's environment.
echo "export {mark}={folder}"
echo "export TMPDIR={folder}/scratch/$SLURMD_NODENAME"
"""


def render(folder: Path, ports: Sequence[int], cpus: int) -> dict[str, str]:
    """The files by name. The first port is the controller's, and each of the others makes a node."""
    port, *others = ports
    names = worker_names(len(others))
    disk = os.statvfs(existing(folder))
    cluster = _CLUSTER.format(
        folder=folder,
        own=OWN_SETTINGS,
        owner=account_name(),
        port=port,
        cpus=cpus,
        memory=os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**30 * 1024,
        disk=disk.f_blocks * disk.f_frsize // 2**30 * 1024,
        nodes="\n".join(map(_NODE.format, names, others)),
        names=",".join(names),
    )
    mpi = "".join(f'echo "export {setting}"\n' for setting in MPI_ON_LOOPBACK)
    return {"slurm.conf": cluster, "prolog.sh": _PROLOG.format(mark=MARK, folder=folder) + mpi}

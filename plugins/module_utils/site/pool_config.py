"""The personal pool's HTCondor configuration."""

import os
from pathlib import Path

from ..commands import account_name
from .daemons import MARK

# The workers share one machine, so Open MPI must not take their shared memory for each one's own.
MPI_ON_LOOPBACK = (
    *("OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,tcp", "OMPI_MCA_mpi_yield_when_idle=1"),
    *("OMPI_MCA_btl_tcp_if_include=lo", "OMPI_MCA_oob_tcp_if_include=lo"),
)

_POOL = """\
# Managed by Roost's role personal_pool, which overwrites any change.
RELEASE_DIR = {release}
LIBEXEC = {libexec}
LOCAL_DIR = {folder}
LOG = $(LOCAL_DIR)/log
SPOOL = $(LOCAL_DIR)/spool
LOCK = $(LOCAL_DIR)/lock
RUN = $(LOCK)
LOCAL_DISK_LOCK_DIR = $(LOCK)/files
ETC = $(LOCAL_DIR)/etc
SEC_PASSWORD_DIRECTORY = $(ETC)
SEC_TOKEN_POOL_SIGNING_KEY_FILE = $(ETC)/POOL
USER_CONFIG_FILE =
CONDOR_IDS = {uid}.{gid}
DAEMON_LIST = MASTER COLLECTOR NEGOTIATOR SCHEDD
STARTER_JOB_ENVIRONMENT = "{mark}={folder} {mpi}"

# Loopback only. The kernel picks the port, and clients find it in the address files.
NETWORK_INTERFACE = 127.0.0.1
NETWORK_HOSTNAME = localhost
BIND_ALL_INTERFACES = false
ENABLE_IPV6 = false
CONDOR_HOST = 127.0.0.1
COLLECTOR_HOST = 127.0.0.1:0
SHARED_PORT_PORT = 0
COLLECTOR_ADDRESS_FILE = $(LOG)/.collector_address
SCHEDD_ADDRESS_FILE = $(LOG)/.schedd_address

# For the owner alone, reading included.
SEC_DEFAULT_AUTHENTICATION = REQUIRED
SEC_DEFAULT_AUTHENTICATION_METHODS = FS
SEC_CLIENT_AUTHENTICATION_METHODS = FS
ALLOW_READ = {owner}@*
ALLOW_WRITE = {owner}@*
ALLOW_ADMINISTRATOR = {owner}@*
ALLOW_DAEMON = {owner}@*
ALLOW_NEGOTIATOR = {owner}@*

# Nothing that needs root, mail or the network.
MAIL = /bin/true
SENDMAIL =
DOCKER =
SINGULARITY =
JAVA =
STARTD_DETECT_GPUS =
ENABLE_URL_TRANSFERS = false
FILETRANSFER_PLUGINS =
BASE_CGROUP =
MOUNT_UNDER_SCRATCH =
RUNBENCHMARKS = false

# After a restart the queue waits this long (stock: 40 minutes) for jobs that ended with their workers.
# It cannot be 0, with which workers evict every job at once.
JOB_DEFAULT_LEASE_DURATION = 30

# With the stock intervals a job waits up to a minute for its match.
NEGOTIATOR_INTERVAL = 1
NEGOTIATOR_MIN_INTERVAL = 1
SCHEDD_MIN_INTERVAL = 0
UPDATE_INTERVAL = 2
# A worker reports a claim a second or two late. A sooner cycle gives a gang that slot twice, which crashes the schedd.
NEGOTIATOR_CYCLE_DELAY = 4
# Under load it reports later still. So a gang, which is submitted as the last one starts, lets one cycle pass.
JOB_TRANSFORM_NAMES = GANG
JOB_TRANSFORM_GANG @=end
  REQUIREMENTS JobUniverse == 11
  SET Requirements ($(MY.Requirements)) && time() > QDate + 4
@end

# Jobs are held for using more memory, disk or time than they asked for. The stock checks come minutes apart.
SYSTEM_PERIODIC_HOLD_NAMES = MEMORY DISK TIME
SYSTEM_PERIODIC_HOLD_MEMORY = JobUniverse == 5 && JobStatus == 2 && ResidentSetSize > 1024 * RequestMemory
SYSTEM_PERIODIC_HOLD_MEMORY_REASON = \\
  strcat("it used ", ResidentSetSize / 1024, " MB of memory, and asked for ", RequestMemory)
SYSTEM_PERIODIC_HOLD_DISK = JobUniverse == 5 && JobStatus == 2 && DiskUsage > RequestDisk
SYSTEM_PERIODIC_HOLD_DISK_REASON = \\
  strcat("it used ", DiskUsage / 1024, " MB of disk, and asked for ", RequestDisk / 1024)
# HTCondor's own check misses a job that starts executing within a second of its match.
SYSTEM_PERIODIC_HOLD_TIME = JobStatus == 2 && JobCurrentStartExecutingDate >= JobCurrentStartDate \\
  && time() - JobCurrentStartExecutingDate > AllowedExecuteDuration
SYSTEM_PERIODIC_HOLD_TIME_REASON = strcat("it exceeded allowed execute duration of ", AllowedExecuteDuration, " s")
SCHEDD_ROUND_ATTR_ResidentSetSize = 0
SCHEDD_ROUND_ATTR_DiskUsage = 0
PERIODIC_EXPR_INTERVAL = 2
STARTER_INITIAL_UPDATE_INTERVAL = 2
STARTER_UPDATE_INTERVAL = 2
SHADOW_QUEUE_UPDATE_INTERVAL = 2

# Each worker offers these CPUs, and all of the machine's memory, as one divisible slot.
NUM_CPUS = {cpus}
NUM_SLOTS_TYPE_1 = 1
SLOT_TYPE_1 = 100%
SLOT_TYPE_1_PARTITIONABLE = true
STARTD_ATTRS = Machine DedicatedScheduler

# For MPI jobs. With the stock intervals a gang stalls behind other jobs, and then keeps its slots for ten minutes.
SCHEDD_NAME = roost@localhost
DedicatedScheduler = "DedicatedScheduler@roost@localhost"
SCHEDD_INTERVAL = 2
UNUSED_CLAIM_TIMEOUT = 10
"""

_WORKER = """
{daemon} = $(STARTD)
{daemon}_ARGS = -f -local-name {daemon}
{daemon}.Machine = "{name}"
{daemon}.STARTD_NAME = {name}@localhost
{daemon}.EXECUTE = $(LOCAL_DIR)/execute/{name}
{daemon}.STARTD_LOG = $(LOG)/StartLog.{name}
{daemon}.STARTD_ADDRESS_FILE = $(LOG)/.{name}_address
{daemon}.STARTD_HISTORY = $(LOG)/history.{name}
DAEMON_LIST = $(DAEMON_LIST) {daemon}
"""


def worker_names(workers: int) -> list[str]:
    return [f"worker{number}" for number in range(1, workers + 1)]


def render(folder: Path, release: Path, workers: int, cpus: int) -> str:
    libexec = release / "libexec/condor"
    pool = _POOL.format(
        folder=folder,
        release=release,
        libexec=libexec if libexec.is_dir() else libexec.parent,
        owner=account_name(),
        uid=os.getuid(),
        gid=os.getgid(),
        mark=MARK,
        mpi=" ".join(MPI_ON_LOOPBACK),
        cpus=cpus,
    )
    return pool + "".join(_WORKER.format(daemon=name.upper(), name=name) for name in worker_names(workers))

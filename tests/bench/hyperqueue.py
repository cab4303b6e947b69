"""The same work in HyperQueue, with a process for each task, on a local worker that has as many slots as the pool."""

import shutil

from tests.bench.by_hand import OCTAVE
from tests.support import clean_environment, run

_PACKAGE = "hyperqueue==0.27.0"
_PROGRAM = """
import os, sys
from hyperqueue import Job
from hyperqueue.cluster import LocalCluster, WorkerConfig
tasks, slots, *octave = sys.argv[1:]
one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
with LocalCluster(worker_config=WorkerConfig(cores=int(slots))) as cluster:
    client, job = cluster.client(), Job()
    for number in range(int(tasks)):
        os.mkdir(folder := os.path.abspath(str(number)))
        job.program([*octave, f"square({number})"], cwd=folder, env=one_thread)
    client.wait_for_jobs([client.submit(job)])
"""
# Its server listens on every address, so it gets a network of its own.
_ALONE = (
    "unshare",
    "--map-root-user",
    "--net",
    "--uts",
    "sh",
    "-c",
    'hostname localhost && ip link set lo up && exec "$@"',
    "-",
)


class HyperQueue:
    def __init__(self, studies):
        self._venv, self._folder = studies.site.folder / "hyperqueue", studies.scratch("with-hyperqueue")
        run(studies.site.home / ".roost/python/bin/python", "-m", "venv", self._venv).succeeded()
        run(self._venv / "bin/pip", "install", "--quiet", _PACKAGE).succeeded()
        self._folder.chmod(0o777)

    def finish(self, tasks, slots):
        octave = (shutil.which("octave"), "--path", self._folder, *OCTAVE.split())
        command = (*_ALONE, self._venv / "bin/python", "-c", _PROGRAM, str(tasks), str(slots), *octave)
        run(*command, cwd=self._folder, env=clean_environment(), timeout=3600).succeeded()
        assert len(list(self._folder.glob("*/result.mat"))) == tasks

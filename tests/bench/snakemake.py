"""The same work in Snakemake, with its HTCondor executor."""

import json
from base64 import urlsafe_b64encode

from tests.bench.by_hand import OCTAVE
from tests.support import clean_environment, run

# Later bindings cannot authenticate to the personal pool.
_PACKAGES = ("snakemake==9.27.2", "snakemake-executor-plugin-htcondor==0.3.0", "htcondor==24.12.20")
_OUTPUT = "results/{}/result.mat"
_SNAKEFILE = """\
rule all:
    input: expand("results/{{n}}/result.mat", n=range({tasks}))

rule square:
    output: "results/{{n}}/result.mat"
    resources: request_memory="500MB", request_disk="100MB", getenv=True
    shell: "cd results/{{wildcards.n}} && octave --path ../.. {options} 'square({{wildcards.n}})'"
"""


class Snakemake:
    def __init__(self, studies, name, tasks):
        self._site, self._tasks = studies.site, tasks
        self._venv = self._site.folder / "snakemake"
        if not self._venv.exists():
            run(self._site.home / ".roost/python/bin/python", "-m", "venv", self._venv).succeeded()
            run(self._venv / "bin/pip", "install", "--quiet", *_PACKAGES).succeeded()
        self.folder = studies.scratch(name)
        (self.folder / "Snakefile").write_text(_SNAKEFILE.format(tasks=tasks, options=OCTAVE))

    def run(self, *options):
        pool = self._site.home / ".roost/pool"
        env = clean_environment(CONDOR_CONFIG=str(pool / "condor_config"), HOME=str(self.folder))
        command = (self._venv / "bin/snakemake", "--executor", "htcondor", "--jobs", "unlimited", *options)
        return run(*command, cwd=self.folder, env=env, user=self._site.owner, timeout=3 * 3600).succeeded().output

    def finish(self, *options):
        self.run(*options)
        assert len(list(self.folder.glob("results/*/result.mat"))) == self._tasks

    def run_converged(self):
        assert "Nothing to be done" in self.run()

    def plant_outputs(self):
        """Empty, since making them would take many hours."""
        for number in range(self._tasks):
            (self.folder / f"results/{number}").mkdir(parents=True, exist_ok=True)
            (self.folder / _OUTPUT.format(number)).touch()

    def plant_outputs_and_records(self):
        """As a finished run leaves them: Snakemake makes one output, and the others get copies of its record."""
        self.run(_OUTPUT.format(0))
        record = json.loads(self._record_of(0).read_bytes())
        self.plant_outputs()
        for number in range(1, self._tasks):
            command = record["code"].replace("{wildcards.n}", str(number))
            self._record_of(number).write_text(json.dumps({**record, "shellcmd": command}))

    def _record_of(self, number):
        return self.folder / ".snakemake/metadata" / urlsafe_b64encode(_OUTPUT.format(number).encode()).decode()

"""The same work in Snakemake, with its HTCondor executor."""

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

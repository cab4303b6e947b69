"""Making a site's cluster profiles with the playbook, and submitting through them as a user of MATLAB would."""

import shutil

from tests.doubles import Matlab
from tests.support import ROOT, clean_environment, run

_SESSION = """
addpath('{folder}'); configCluster('ada'); c = parcluster();
first = batch(c, @plus, 1, {{1, 1}});
{changes}
alone = batch(c, @plus, 1, {{1, 1}});
pool = batch(c, @plus, 1, {{1, 1}}, 'Pool', 3);
fprintf('\\n%s %s %s', first.ID, alone.ID, pool.ID);
"""


def submit_through_a_profile(site, shared, resources, later):
    """Return the ids of a job with the site's settings, and of a lone job and a pool job after the user's changes."""
    matlab, folder = Matlab(shared / "MATLAB/R2025b"), shared / "profiles"
    env = {"MATLABPATH": str(matlab.root / "double/octave/server")}
    variables = {
        "playbook": "playbooks/cluster_profile.yml",
        "roost_default_resources": resources,
        "cluster_profile_dir": str(folder),
        "cluster_profile_matlab_root": f"{shared}/MATLAB/{{release}}",
        "cluster_profile_job_storage": f"{shared}/jobs/{{user}}",
        "cluster_profile_plugin": str(
            shutil.copytree(ROOT / "tests/doubles/plugins" / site.scheduler, shared / "plugin")
        ),
    }
    assert "The profile is validated." in site.play(env=env, **variables).succeeded().words
    assert (site.play(env=env, **variables).succeeded().changed, matlab.count("start")) == (0, 1)

    tools = site.home / ".roost"
    env |= {"SLURM_CONF": str(tools / "slurm/slurm.conf"), "CONDOR_CONFIG": str(tools / "pool/condor_config")}
    changes = " ".join(f"c.AdditionalProperties.{name} = {value!r};" for name, value in later.items())
    session = [matlab.program, "-batch", _SESSION.format(folder=folder, changes=changes)]
    env = clean_environment(PATH=f"{tools}/pool/bin:{site.path}", **env)
    return run(*session, env=env, user=site.owner, cwd=shared).succeeded().output.split()[-3:]

"""The real awx.awx, a repository as a site would keep it, and an AWX double that the playbook has set up."""

import json
import shutil
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from ansible.parsing.vault import VaultLib, VaultSecret

from plugins.module_utils.disk import locked
from tests.awx.api import VAULT_PASSWORD, Api, serving
from tests.pages import yaml_examples
from tests.repositories import commit, copy_tree
from tests.support import BIN, ROOT, clean_environment, run

_ANSIBLE = "12.3.0"  # the package that holds awx.awx 24.6.1


@pytest.fixture(scope="session")
def awx_collection(pytestconfig):
    """A folder for ANSIBLE_COLLECTIONS_PATH, with awx.awx and nothing else of that package."""
    cache = pytestconfig.cache.mkdir(f"ansible-{_ANSIBLE}")
    with locked(cache / "lock"), tempfile.TemporaryDirectory(dir=cache) as name:
        if not (cache / "whole").exists():
            options = ["--no-deps", "--only-binary", ":all:", "--dest", name]
            run(sys.executable, "-m", "pip", "download", *options, f"ansible=={_ANSIBLE}").succeeded()
            with zipfile.ZipFile(next(Path(name).glob("*.whl"))) as wheel:
                wanted = [path for path in wheel.namelist() if path.startswith("ansible_collections/awx/")]
                wheel.extractall(cache / "part", wanted)
            (cache / "part").rename(cache / "whole")
    return cache / "whole"


@dataclass
class Admin:
    """Runs playbooks/awx.yml against the double."""

    api: Api
    collections: Path
    settings: dict

    def play(self, *arguments, env=None, **changes):
        variables = self.api.store.folder / "variables.json"
        login = {"awx_host": self.api.url, "awx_token": self.api.token}
        login["awx_validate_certs"] = False  # the double speaks no TLS, and each request would load every certificate
        variables.write_text(json.dumps({**login, **self.settings, **changes}))
        ours = {"ANSIBLE_COLLECTIONS_PATH": f"{ROOT}/collections:{self.collections}", "no_proxy": "127.0.0.1"}
        environment = clean_environment(**ours | (env or {}))
        return run(BIN / "ansible-playbook", "playbooks/awx.yml", "-e", f"@{variables}", *arguments, env=environment)


@pytest.fixture(scope="session")
def shared(site):
    """Where the study's tasks note their starts, and look for their cues."""
    folder = Path(tempfile.mkdtemp(dir=site.folder))
    folder.chmod(0o777)
    return folder


@pytest.fixture(scope="session")
def repository(site, shared, tmp_path_factory):
    """A fork of Roost, with an inventory and a study added."""
    folder = copy_tree(tmp_path_factory.mktemp("repository"), ":!tests", ":!molecule")
    shutil.copytree(ROOT / "tests/awx/study", folder / "study")
    shutil.copy(ROOT / "tests/projects/journal/step.sh", folder / "study")
    inventory = shutil.copytree(ROOT / "inventory/local", folder / "inventory/site")
    ours = {"roost_home": str(site.home), "roost_run_as": site.owner or "", "roost_scheduler": site.scheduler}
    (inventory / "host_vars").mkdir()
    vaulted = VaultLib().encrypt(str(shared), VaultSecret(VAULT_PASSWORD.encode())).decode()
    variables = f"{yaml.safe_dump(ours | site.variables)}shared: !vault {json.dumps(vaulted)}\n"
    (inventory / "host_vars/localhost.yml").write_text(variables)
    return commit(folder)


@pytest.fixture(scope="session")
def settings(repository):
    """Those of the manual, so that its example is what runs."""
    example = yaml.safe_load(yaml_examples(ROOT / "docs/awx.md")[0])
    return {**example, "awx_scm_url": repository.as_uri()}


@pytest.fixture
def new_admin(awx_collection, settings, tmp_path):
    """Of an AWX that has nothing of Roost's yet."""
    with serving(tmp_path) as api:
        yield Admin(api, awx_collection, settings)


@pytest.fixture(scope="session")
def admin(awx_collection, settings, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("awx")) as api:
        made = Admin(api, awx_collection, settings)
        assert made.play().succeeded().changed
        yield made

import json

import numpy as np
import yaml

from tests.support import BIN, DEMO, ROOT, run
from tests.verifying import save, strings


def call(site, module, **options):
    arguments = json.dumps({"home": site.home, **options}, default=str)
    return run(BIN / "ansible", "localhost", "-m", f"roost.matlab.{module}", "-a", arguments)


def test_mat_verify_checks_a_file_made_anywhere(site, tmp_path):
    index = np.arange(1.0, 9)
    path = save(tmp_path / "made.mat", {"overlap": np.minimum.outer(index, index), "stats": {"p": 0.25}}, "v7.3")
    (tmp_path / "check.py").write_text("import os\ndef check(params, variables, folder): os.write(1, b'{chat')")
    rules = {"path": path, "reference": DEMO / "expected.py", "check": tmp_path / "check.py", "collect": ["stats.p"]}

    passed = call(site, "mat_verify", **rules, params={"n": 8}, max_size="1MB", timeout="1m").succeeded().output
    assert "entries: 64" in passed
    assert "stats.p: 0.25" in passed
    assert "chat" not in passed
    failed = call(site, "mat_verify", **rules, params={"n": 9}).failed().output
    assert "made.mat: size of overlap: expected 9x9, found 8x8" in failed


def test_mat_info_lists_the_variables(site, tmp_path):
    path = save(tmp_path / "made.mat", {"names": strings([["a", "b", "c"]])})
    output = call(site, "mat_info", path=path).succeeded().output
    result = yaml.safe_load(output.partition("SUCCESS =>")[2])
    assert (result["changed"], result["format"]) == (False, "v7")
    assert result["variables"] == [{"name": "names", "class": "string", "shape": [1, 3]}]
    path.write_text("1 2 3")
    assert "cause: unreadable_output" in call(site, "mat_info", path=path).failed().output


def test_ansible_doc_shows_every_module_and_role():
    for kind, paths in (("module", ROOT.glob("plugins/modules/*.py")), ("role", ROOT.glob("roles/*"))):
        names = {f"roost.matlab.{path.stem}" for path in paths}
        assert json.loads(run(BIN / "ansible-doc", "--json", "-t", kind, *names).succeeded().output).keys() == names

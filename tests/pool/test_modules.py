import json

import numpy as np
import scipy.io

from tests.support import BIN, DEMO, ROOT, run


def test_mat_verify_checks_a_file_made_anywhere(site, tmp_path):
    index = np.arange(1.0, 9)
    scipy.io.savemat(tmp_path / "made.mat", {"overlap": np.minimum.outer(index, index)})

    def verify(n):
        options = {"home": site.home, "path": tmp_path / "made.mat", "reference": DEMO / "expected.py"}
        arguments = json.dumps({**options, "params": {"n": n}}, default=str)
        return run(BIN / "ansible", "localhost", "-m", "roost.matlab.mat_verify", "-a", arguments)

    assert "entries: 64" in verify(8).succeeded().output
    assert "size of overlap: expected 9x9, found 8x8" in verify(9).failed().output


def test_ansible_doc_shows_every_module_and_role():
    for kind, paths in (("module", ROOT.glob("plugins/modules/*.py")), ("role", ROOT.glob("roles/*"))):
        names = {f"roost.matlab.{path.stem}" for path in paths}
        assert json.loads(run(BIN / "ansible-doc", "--json", "-t", kind, *names).succeeded().output).keys() == names

import os
import shutil
import sys

from tests.support import BIN, DEMO, ROOT, clean_environment, run


def test_python_starts_follows_and_reads_a_run(repository, tmp_path):
    project = shutil.copytree(DEMO, tmp_path / "my {{ study }}")
    path, collections = f"{BIN}:{os.environ['PATH']}", str(ROOT / "collections")
    environment = clean_environment(PATH=path, ANSIBLE_COLLECTIONS_PATH=collections)
    example = [sys.executable, ROOT / "examples/run_project.py", repository / "inventory/site", project]
    lines = run(*example, cwd=tmp_path, env=environment).succeeded().output.splitlines()

    progress = next(
        number for number, line in enumerate(lines) if line.startswith("progress: overlap: 0 of 1 verified")
    )
    assert lines[progress - 1] == "stage: Take all stages at once"
    words, results = lines[-1].split(" in ", 1)
    assert words == "summary: overlap has 1 of 1"
    assert os.listdir(f"{results}/n=64") == ["result.mat"]

"""make_venv FOLDER REQUIREMENTS: the controller's environment, made the way the submit host's is."""

import os
import sys
from pathlib import Path

from plugins.module_utils.disk import make_empty
from plugins.module_utils.errors import RoostError
from plugins.module_utils.site.pythons import make_environment, pip_install


def main(folder: Path, requirements: str) -> None:
    if (folder / "bin/ansible-playbook").exists() and (folder / "bin/python").exists():
        pip_install(folder, ["--no-compile", "-r", requirements])  # most of what the tests add is never imported
    else:
        make_empty(folder)
        make_environment(folder, ["-r", requirements], os.environ.get("ROOST_CONDA_CHANNEL", "conda-forge"))


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]).absolute(), sys.argv[2])
    except RoostError as error:
        sys.exit(str(error))

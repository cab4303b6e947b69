"""Takes the place of the script that ansible-test downloads to put pip into its environments.

With it the sanity tests need only pip's usual index. tools/sanity.sh puts it in ansible-test's cache.
"""

import subprocess
import sys
from pathlib import Path

checkout_python = Path.home().parent / "bin/python"  # tools/sanity.sh moves HOME into .venv
pins = [argument for argument in sys.argv[1:] if "==" in argument]
subprocess.run([checkout_python, "-m", "pip", "--python", sys.executable, "install", "--quiet", *pins], check=True)

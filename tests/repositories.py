"""Copies of the working tree, and git repositories to install or clone from."""

import shutil
import tempfile

from tests.support import ROOT, run

_GIT = ["git", "-c", "user.name=Roost's tests", "-c", "user.email=tests@roost.invalid", "-c", "commit.gpgsign=false"]


def copy_tree(folder, *pathspecs):
    """Copy what a commit of the working tree would hold. The tree need not be a repository."""
    with tempfile.TemporaryDirectory() as empty:
        run("git", "init", "--bare", empty).succeeded()
        listing = ("ls-files", "-z", "--others", "--exclude-standard", "--", *pathspecs)
        names = run("git", "--git-dir", empty, "--work-tree", ROOT, *listing).succeeded().output.split("\0")[:-1]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    return folder


def commit(folder):
    """Make a repository of all that is in a folder."""
    for command in (["init"], ["add", "."], ["commit", "--message", "Everything"]):
        run(*_GIT, *command, cwd=folder).succeeded()
    return folder

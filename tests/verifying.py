"""Writing MAT-files, and getting a verdict on them."""

from types import SimpleNamespace

import matio
import numpy as np
import scipy.io

from plugins.module_utils.model.causes import Problem, RejectedError
from plugins.module_utils.spec.rules import parse_rules
from plugins.module_utils.verify.checker import Check, Checker

VERSIONS = ["v7", "v7.3"]
MATRIX = np.array([[1.0, 2, 3], [4, 5, 6]])


def save(path, variables, version="v7"):
    matio.save_to_mat(path, variables, version=version, oned_as="row")
    return path


def cell(*items, shape=(1, -1)):
    return np.fromiter(items, object).reshape(shape)


def strings(texts):
    return np.array(texts, dtype=np.dtypes.StringDType(na_object=np.nan))


class Bench:
    """A task's folder, a store of the user's files, and one Checker."""

    def __init__(self, folder, checker: Checker):
        self.folder = folder
        self.checker = checker
        self.output = folder / "r.mat"
        self.files = {}

    def store(self, name, contents):
        """As in a project's store, the path has no extension and changes with the contents."""
        path = self.files[name] = self.folder / f"stored{len(list(self.folder.iterdir()))}"
        if isinstance(contents, str):
            path.write_text(contents)
        else:
            save(path, contents)
        return name

    def write(self, version="v7", **variables):
        if version == "scipy":
            scipy.io.savemat(self.output, variables, do_compression=True)
        else:
            save(self.output, variables, version)
        return self

    def verify(self, params=(), **raw):
        rules = parse_rules(raw, "verify").filled(dict(params), "verify")
        files = {name: str(self.files[name]) for name in rules.files}
        (answer,) = self.checker.answers([Check(str(self.output), rules, dict(params), files, str(self.folder))])
        if isinstance(answer, Problem):
            raise RejectedError(answer.cause, answer.detail)
        return SimpleNamespace(**answer)

    def verdict(self, params=(), **raw):
        """None if the output passes, else the cause and the detail."""
        try:
            self.verify(params, **raw)
        except RejectedError as rejection:
            return f"{rejection.problem.cause}: {rejection}"
        return None

"""Recognising what MATLAB, its Runtime, MPI's launcher and the system's loader print when they fail."""

from __future__ import annotations

import re

from .problems import Problem

NOT_SAVED = r"Variable '.*' was not saved"  # only a warning, after which the task ends well

# The first that fits wins, so the particular comes before the general.
_MESSAGES = {
    "runtime_missing": r"(libmwlaunchermain|libmwmclmcrrt)\.so\S*: cannot open shared object file",
    "runtime_mismatch": r"Could not find version \S+ of the (MATLAB Runtime|MCR)",
    "runtime_cache": r"Could not access the (MATLAB Runtime|MCR) component cache|Error in extracting CTF file"
    r"|function or variable '(matlabrc|ctfroot)'|Previously accessible file .* is now inaccessible",
    "executable_stack": r"cannot enable executable stack",
    "library_conflict": r"version .(GLIBCXX|CXXABI)_\S+ not found",
    "missing_library": r"\.so\S*: cannot open shared object file",
    "frozen_path": r"Modifying the search path is not supported|MATLAB:mpath:PathAlterationNotSupported",
    "out_of_memory": r"Out of memory\.|exceeds maximum array size preference|MATLAB:nomem|Octave:out-of-memory"
    r"|out of memory or dimension too large",
    "license": r"License checkout failed|License Manager Error|Licensing error: -|Could not check out a .*License",
    "lost": r"The gang's part\d+ does not answer|ORTE has lost communication with a remote daemon",
    "variable_not_saved": NOT_SAVED,
    "undefined_function": r"Undefined function '|Un(recognized|defined) function or variable '"
    r"|MATLAB:UndefinedFunction",
}
_LICENCE_NUMBER = re.compile(r"(licen[cs]e[ _]*(?:number|no\.?|#)?\W{0,4})\d{4,}", re.IGNORECASE)
_LICENCE_FILE = re.compile(r"[\w.-]{1,255}\.lic\b")  # its name holds the number


def without_licence_number(text: str) -> str:
    return _LICENCE_FILE.sub("(hidden).lic", _LICENCE_NUMBER.sub(r"\1(hidden)", text))


def recognise(text: str) -> Problem | None:
    """The cause that a failed task's words point to, with the line that does."""
    for cause, pattern in _MESSAGES.items():
        if found := re.search(pattern, text):
            line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0]
            return Problem(cause, line.strip(), found[0])
    return None

"""Recognising what MATLAB, its Runtime, Octave, MPI's launcher and the system's loader print when they fail."""

from __future__ import annotations

import re

from .problems import INVALID_LICENCE, Problem

# Only a warning, after which the task ends well. MATLAB may break the line at any space.
NOT_SAVED = r"Variable\s+'[^'\n]*'\s+(?:was\s+not\s+saved|cannot\s+be\s+saved\s+to\s+a\s+MAT-file)"

# A refusal gives its code at its beginning and at its end. The wording changed with R2025a.
_CODE = r"(?:License Manager Error|[Ll]icensing [Ee]rror:?|Error Code:(?= -\d+\.\d+\s*$)) -?(\d+)"
_INVALID = ("1", "2", "8", "9", "10")  # no licence file, a damaged one, a wrong key, another host's or user's, expired
_LOST = r"The gang's part\d+ does not answer|ORTE has lost communication with a remote daemon"

# The first that fits wins, so the particular comes before the general.
_MESSAGES = {
    "runtime_missing": r"(libmwlaunchermain|libmwmclmcrrt)\.so\S*: cannot open shared object file",
    "runtime_mismatch": r"Could not find version \S+ of the (MATLAB Runtime|MCR)",
    "runtime_incomplete": r"The installed MATLAB Runtime is not compatible",
    "runtime_cache": r"Could not access the (MATLAB Runtime|MCR) component cache|Error in extracting CTF file"
    r"|function or variable '(matlabrc|ctfroot)'|Previously accessible file .* is now inaccessible",
    "executable_stack": r"cannot enable executable stack",
    "library_conflict": r"version .(GLIBCXX|CXXABI)_\S+ not found",
    "missing_library": r"\.so\S{0,40}: cannot open shared object file",
    "frozen_path": r"Modifying the search path is not supported|MATLAB:mpath:PathAlterationNotSupported",
    "single_threaded": r"MATLAB:Multicore:MultithreadingDisabled|MATLAB has computational multithreading disabled",
    "out_of_memory": r"Out of memory\.|exceeds maximum array size preference|MATLAB:nomem|Octave:out-of-memory"
    r"|MATLAB:array:SizeLimitExceeded|out of memory or dimension too large",
    "license": rf"License checkout failed|Could not check out a .*License|{_CODE}",
    "lost": _LOST,
    "undefined_function": r"Undefined function '|Un(recognized|defined) function or variable '"
    r"|MATLAB:UndefinedFunction|Octave:undefined-function|'[\w.]+' undefined( near line|\s*$)"
    r"|feval: function '[\w.]+' not found|unable to find function for @|fun: invalid function NAME",
}
_PATTERNS = {cause: re.compile(pattern, re.MULTILINE) for cause, pattern in _MESSAGES.items()}

# A program prints these as it dies, so they count although the script that started it may print more.
_FATAL = re.compile(
    "|".join(pattern for cause, pattern in _MESSAGES.items() if cause.startswith("runtime_"))
    + rf"|{_MESSAGES['executable_stack']}|{_MESSAGES['library_conflict']}|error while loading shared libraries"
    + rf"|Bundle#\d+ start failed|Could not check out a .*License|{_CODE}|{_LOST}"
)
_ANOTHER_ERROR = re.compile(r"error: |Error (using|in) |\w+Error: ")
FRAME = re.compile(r"\s*(Error in |>? ?In |(error|warning): called from)|\s+(in \S|\S.* at line \d+)")
# What follows a message, and says nothing new.
_SEQUEL = re.compile(
    r"\s|ERROR: MATLAB error Exit Status|error: ignoring const |[\W_]*$|To enable multithreading"
    r"|The '[\w.]+' function |which seems to not be|Please read <|contribute missing"
)
_WARNING = re.compile(r"\W{0,2}warning\b", re.IGNORECASE)

_LICENCE_NUMBER = re.compile(r"(licen[cs]e[ _]*(?:number|no\.?|#)?\W{0,4})\d{4,}", re.IGNORECASE)
_LICENCE_FILE = re.compile(r"[\w.-]{1,255}\.lic\b")  # its name holds the number
_LICENCE_PATH = re.compile(r"License path:.*(?:\n(?!Licensing error)\S+ ?$)+", re.MULTILINE)  # broken at any letter


def without_licence_number(text: str) -> str:
    text = _LICENCE_PATH.sub(lambda path: path[0].replace("\n", ""), text)
    return _LICENCE_FILE.sub("(hidden).lic", _LICENCE_NUMBER.sub(r"\1(hidden)", text))


def recognise(text: str) -> Problem | None:
    """The cause that an error's words point to, with the line that does."""
    for cause, pattern in _PATTERNS.items():
        if found := pattern.search(text):
            line = text[text.rfind("\n", 0, found.start()) + 1 :].partition("\n")[0].strip()
            return (cause == "license" and _refusal(text)) or Problem(cause, line, found[0])
    return None


def last_message(printed: str) -> str:
    """The last line that is no warning, no frame of a stack, and no sequel to another."""
    lines = reversed(printed.splitlines())
    return next((line for line in lines if not any(kind.match(line) for kind in (FRAME, _SEQUEL, _WARNING))), "")


def recognise_last(printed: str) -> Problem | None:
    """As `recognise`, of the last message alone. The code went on after the earlier ones."""
    known = recognise(last := last_message(printed))
    return _refusal(printed) if known and known.cause == "license" and re.search(_CODE, last) else known


def recognise_fatal(printed: str) -> Problem | None:
    """As `recognise`, of the last message with which a program died, unless another error came after it."""
    lines = printed.splitlines()
    for number in reversed(range(len(lines))):
        if _FATAL.search(lines[number]):
            known = recognise("\n".join(lines[number : number + 2]))
            return _refusal(printed) if known and known.cause == "license" and _refusal(printed) else known
        if _ANOTHER_ERROR.match(lines[number]) and not _SEQUEL.match(lines[number]):
            break
    return None


def _refusal(text: str) -> Problem | None:
    """The last refusal that has a code, with the line after its beginning, which says what the code means."""
    refusals = list(re.finditer(rf"^.*?{_CODE}.*(?=(\n.*)?)", text, re.MULTILINE))
    if not refusals:
        return None
    code = refusals[-1][1]
    first = next(found for found in refusals if found[1] == code)
    detail = ": ".join(filter(None, [first[0].strip(), (first[2] or "").strip()]))
    return Problem("license", detail, INVALID_LICENCE if code in _INVALID else f"code {code}")

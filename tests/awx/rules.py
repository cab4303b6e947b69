"""What AWX 24 refuses, restated from its source. Each function names the place that it follows."""

import re
from urllib.parse import urlsplit

_DEFAULT_TYPES = dict.fromkeys(("text", "textarea", "password", "multiplechoice", "multiselect"), str)
_DEFAULT_TYPES |= {"integer": int, "float": (int, float)}
_PLAY = re.compile(r"^[ \t]*-?[ \t]*(hosts|(ansible\.builtin\.)?(include|import_playbook)):", re.MULTILINE)


class RefusedError(Exception):
    def __init__(self, field, reason, status=400):
        super().__init__(f"{field}: {reason}")
        self.status, self.body = status, {field: reason}


def require(condition, field, reason, status=400):
    if not condition:
        raise RefusedError(field, reason, status)


def playbooks(checkout):
    """awx/main/utils/ansible.py"""
    for path in [*checkout.rglob("*.yml"), *checkout.rglob("*.yaml")]:
        folders = path.relative_to(checkout).parts[:-1]
        hidden = any(name[0] == "." or name in ("roles", "tasks", "group_vars", "host_vars") for name in folders)
        if not hidden and _PLAY.search(path.read_text()):
            yield str(path.relative_to(checkout))


def check_scm_url(url):
    """update_scm_url, in awx/main/utils/common.py"""
    parts = urlsplit(url)
    require(url, "scm_url", "is required")
    require(parts.scheme in ("", "ssh", "git", "http", "https", "ftp", "ftps", "file"), "scm_url", "is unsupported")
    require(parts.scheme in ("", "file") or parts.netloc, "scm_url", "needs a host")
    require(parts.scheme != "file" or parts.netloc in ("", "localhost"), "scm_url", "has an unsupported host")


def check_survey(survey):
    """JobTemplateSurveySpec, in awx/api/views/__init__.py"""
    for field, kind in (("name", str), ("description", str), ("spec", list)):
        require(isinstance(survey.get(field), kind), "error", f"a survey needs {field}")
    require(survey["spec"], "error", "a survey needs a question")
    for question in survey["spec"]:
        for field, kind in (("type", str), ("question_name", str), ("variable", str), ("required", bool)):
            require(isinstance(question.get(field), kind), "error", f"a question needs {field}")
        kind, default = question["type"], question.get("default", "")
        require(kind in _DEFAULT_TYPES, "error", f"no question has the type {kind}")
        require(default == "" or isinstance(default, _DEFAULT_TYPES[kind]), "error", "the default has another type")
        for limit in ("min", "max"):
            require(isinstance(question.get(limit), int | None), "error", f"{limit} is no integer")
        if kind in ("multiplechoice", "multiselect"):
            require("choices" in question, "error", "choices are missing")
            defaults = default.splitlines()
            require(kind == "multiselect" or len(defaults) <= 1, "error", "only one default is allowed")
            require(all(each in question["choices"] for each in defaults), "error", "the default is no choice")
    variables = [question["variable"] for question in survey["spec"]]
    require(len(set(variables)) == len(variables), "error", "a variable is asked for twice")


def answered(survey, answers):
    """A launch's variables: the defaults that fit, and then the answers. awx/main/models/mixins.py"""
    questions = {question["variable"]: question for question in survey.get("spec", [])}
    for name, value in answers.items():
        require(name in questions, "extra_vars", f"{name} is not allowed on launch")
        require(_fits(questions[name], value), "variables_needed_to_start", f"{value!r} does not fit {name}")
    for name, question in questions.items():
        require(name in answers or not question["required"], "variables_needed_to_start", f"{name} is missing")
    defaults = {name: each["default"] for name, each in questions.items() if _fits(each, each.get("default"))}
    return defaults | answers


def _fits(question, value):
    kind, choices = question["type"], question.get("choices", [])
    choices = choices.splitlines() if isinstance(choices, str) else choices
    if kind == "multiselect":
        return isinstance(value, list) and all(each in choices for each in value)
    if kind == "multiplechoice":
        return value in choices
    if not isinstance(value, _DEFAULT_TYPES[kind]) or isinstance(value, bool):
        return False
    size = len(value) if isinstance(value, str) else value
    least, most = question.get("min"), question.get("max")
    return (least is None or size >= least) and (most is None or size <= most)

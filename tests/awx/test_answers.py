"""Answers that look like YAML, as AWX writes them and as Ansible reads them."""

import pytest
from ansible.parsing.dataloader import DataLoader

from plugins.module_utils.errors import RoostError
from plugins.plugin_utils.answers import as_typed, without_blanks
from tests.awx.launcher import extra_vars_text


def read_back(folder, text):
    (folder / "extravars").write_text(text)
    value = DataLoader().load(text)["roost_labels"]
    return as_typed("roost_labels", value, ["a=b", f"@{folder}/extravars", "@/dev/null"])


@pytest.mark.parametrize(
    "answer", ["010", "1.10", "1_000", "5:30", "2026-01-31", "no", "null", "", "a", "007\n008", ["007", "a", "on"], []]
)
def test_an_answer_arrives_as_typed(tmp_path, answer):
    assert read_back(tmp_path, extra_vars_text({"roost_labels": answer}, {})) == answer


@pytest.mark.parametrize(
    ("text", "value"), [("roost_labels: null", None), ("roost_labels: [010]", [8]), ('{\t"roost_labels": 7}', 7)]
)
def test_what_was_not_written_as_text_keeps_its_meaning(tmp_path, text, value):
    assert read_back(tmp_path, text) == value


def test_a_value_from_elsewhere_is_left_alone(tmp_path):
    (tmp_path / "extravars").write_text(extra_vars_text({"roost_labels": "010"}, {}))
    assert as_typed("roost_labels", 9, [f"@{tmp_path}/extravars"]) == 9


@pytest.mark.parametrize("blank", ["", " \r\n", None, [""]])
def test_only_in_awx_does_a_blank_mean_all(blank):
    args = {"only": ["a"], "labels": blank}
    for variable in ("awx_job_id", "tower_job_id"):
        assert without_blanks(args, {variable: 7}, []) == {"only": ["a"]}
    with pytest.raises(RoostError, match="roost_labels: expected at least one task"):
        without_blanks(args, {}, [])


def test_an_empty_answer_is_known_by_its_file_too(tmp_path):
    (path := tmp_path / "env/extravars").parent.mkdir()
    path.write_text(extra_vars_text({"roost_labels": ""}, {"roost_only": ""}))
    assert without_blanks({"labels": ""}, {}, [f"@{path}"]) == {}
    with pytest.raises(RoostError, match="roost_only: expected at least one campaign"):
        without_blanks({"only": ""}, {}, [f"@{path}"])

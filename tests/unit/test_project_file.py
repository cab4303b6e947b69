import re

import pytest

from plugins.module_utils.errors import RoostError
from plugins.plugin_utils.project_file import check_project_file
from plugins.plugin_utils.variables import check_play_variables


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"roost_colour: red", "unknown key 'roost_colour'"),
        (b"rooost_apps: {}", "Did you mean 'roost_apps'?"),
        (b"campaigns: {}", "Did you mean 'roost_campaigns'?"),
        (b"roost_home: /x", "belongs in the inventory"),
        (b"roost_apps:\n  a: 1\n  a: 2", "line 3: the key 'a' is given twice"),
        (b"subjects: ['007', 0, 0.5,\n  010]", "line 2: YAML reads 010 as 8"),
        (b"limit: 5:30", "line 1: YAML reads 5:30 as 330"),
        (b"time: 1-05:30\nn: [1:100]", "line 2: YAML reads 1:100 as '1:100'"),
        (b"text: '1 2'\nn: [0.5 1 2]", "line 2: YAML reads 0.5 1 2 as '0.5 1 2'"),
        (b"roost_apps:\n\ta: 1", 'roost.yml", line 2, column 1'),
        (b"a: 1\nargs: [{{ n }}]", "line 2: YAML reads these brackets as a key. A value that begins with a brace"),
        (b"a: 1\nlabel: {subject}-n{n}", "Line 2: A value that begins with a brace needs quotes"),
        (b"outputs: [a, {n}.mat]", "Line 1: A value that begins with a brace needs quotes"),
        ("a:\n  source:\xa0src\n  entry: f".encode(), "Line 2: found a no-break space"),
        ("a:\n\xa0\xa0source: src".encode(), "line 2: found a no-break space"),
        ("args: [\u201c{n}\u201d]".encode(), "Line 1: found a left double quotation mark"),
        ("a: 1\nlabel: \u2018n{n}\u2019".encode(), "line 2: found a left single quotation mark"),
        ("name: é".encode("utf-16"), "Save it as UTF-8"),
        (b"", "expected a mapping"),
        (b"a: 1\nb: !important", "line 2: YAML parsing failed: Could not determine a constructor"),
        (b"a: 2024-12-31\nb: 2024-31-12", "line 2: YAML reads 2024-31-12 as a date"),
        (b"a:\n\tb: 1", "Indent with spaces"),
        (b"a:\n  b:\n    c: 1\n   d: 2", "Indent line 4 as far as the other keys"),
        (b"a: 1\n2: b", "line 2: expected the name of a variable, found 2"),
        (b"roost_campaigns:\n  c:\n    params:\n      n: 1,200", "line 4: YAML reads 1,200 as text"),
        (b"roost_campaigns: {c: {sweep: {s: [1_000, '1_2', 1_10]}}}", "line 1: YAML reads 1_10 as 110"),
        (b"roost_campaigns: {c: {sweep: {a: [on, off], b: [SE, NO]}}}", "line 1: YAML reads NO as false"),
        (b"x: &x [-.5]\nroost_campaigns: {c: {sweep: {x: *x}}}", "line 1: YAML reads -.5 as text"),
        ("roost_campaigns: {c: {args: [\u22121]}}".encode(), "line 1: YAML reads \u22121 as text"),
    ],
)
def test_mistakes_in_the_text_are_named(tmp_path, contents, message):
    (tmp_path / "roost.yml").write_bytes(b"\xef\xbb\xbfroost_apps: !unsafe {}\r\nmy_sizes: [&sizes [1], *sizes]\r\n")
    check_project_file(tmp_path / "roost.yml")
    (tmp_path / "roost.yml").write_bytes(contents)
    with pytest.raises(RoostError, match=re.escape(message)):
        check_project_file(tmp_path / "roost.yml")


def aliases(times, levels):
    lists = (f"a{level + 1}: &a{level + 1} [{f'*a{level}, ' * times}]" for level in range(levels))
    return "\n".join(["a0: &a0 1", *lists])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (aliases(10, 9), "line 6: expected aliases to repeat at most 100,000 entries"),
        (aliases(1, 2000), "line 50: expected lists and mappings nested at most 50 deep"),
        ("a: " + "[" * 2000 + "]" * 2000, "line 1: expected lists and mappings nested at most 50 deep"),
        ("a: &a [1, *a]", "nested at most 50 deep"),
    ],
    ids=["wide", "deep through aliases", "deep", "endless"],
)
def test_what_would_expand_too_far_is_refused(tmp_path, text, message):
    (tmp_path / "roost.yml").write_text(aliases(10, 4) + "\ngpus: 0,1")
    check_project_file(tmp_path / "roost.yml")
    (tmp_path / "roost.yml").write_text(text)
    with pytest.raises(RoostError, match=message):
        check_project_file(tmp_path / "roost.yml")


def test_typographic_characters_are_text_in_quotes_comments_and_words(tmp_path):
    text = 'a: "\u201cx\xa0y\u201d"  # \u201cz\xa0\nb: l\u2019eau\nc: Hawai\u2018i\n'
    (tmp_path / "roost.yml").write_text(text, "utf-8")
    assert check_project_file(tmp_path / "roost.yml") == ["a", "b", "c"]


def test_a_file_of_nearly_the_right_name_is_pointed_out(tmp_path):
    (tmp_path / "roost.yaml").touch()
    with pytest.raises(RoostError, match=re.escape("Did you mean 'roost.yaml'?")):
        check_project_file(tmp_path / "roost.yml")


def test_a_play_may_have_variables_of_its_own():
    with pytest.raises(RoostError, match="Unknown variable 'roost_wiat'"):
        check_play_variables(["roost_result", "roost_summary", "ansible_host", "roost_wiat"])

import csv

from tests.support import ROOT

AWKWARD = "a b+c,d 'e' \"f\"; $(X) $$(X) `id` 100% [x] *\\ zażółć 数"


def char(text):
    return f"char {text.encode().hex()}"


def test_values_names_and_paths_arrive_unchanged(copy_of):
    echo = copy_of(ROOT / "tests/projects/echo", name=AWKWARD + " {{ 6 * 7 }}")
    given = [
        (0.1, "double 1x1 (0.10000000000000001)"),
        (5e-324, "double 1x1 (4.9406564584124654e-324)"),
        (2**53, "double 1x1 (9007199254740992)"),
        (float("-inf"), "double 1x1 (-Inf)"),
        ("1e-3", "double 1x1 (0.001)"),
        ({"literal": "1e-3"}, char("1e-3")),
        (True, "logical 1x1 (1)"),
        (None, "double 0x0 ()"),
        ("", char("")),
        ("007", char("007")),
        ("{text}", char(f"{AWKWARD}\n{{name}}")),
        ([1, 2, 3], "double 1x3 (1; 2; 3)"),
        ([[1, 2, 3], [4, 5, 6]], "double 2x3 (1; 4; 2; 5; 3; 6)"),
        ([1, "a"], f"cell 1x2 (double 1x1 (1); {char('a')})"),
        ({"b": 1, "a": {"c": "é"}}, f"struct 1x1 (b=double 1x1 (1); a=struct 1x1 (c={char('é')}))"),
        ({}, "struct 1x1 ()"),
        ("long " * 30_000, char("long " * 30_000)),
    ]
    echo.campaign |= {
        "params": {"name": AWKWARD, "text": f"{AWKWARD}\n{{name}}"},
        "label": "{name}",
        "args": ["-{name}.txt", *(value for value, described in given)],
        "outputs": ["-{name}.txt", "figures/*.png"],
    }
    echo.run().succeeded()

    folder = echo.results / AWKWARD
    assert (folder / f"-{AWKWARD}.txt").read_text().splitlines() == [described for value, described in given]
    delivered = {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}
    assert delivered == {f"-{AWKWARD}.txt", "figures/a.png", "figures/b.png"}


def test_a_tables_cells_reach_commands_templates_and_children_unchanged(journalled):
    study = journalled
    name = f"{AWKWARD} {{{{ 6 * 7 }}}} $(touch {study.shared.name})"
    value = f"{name}\n$(touch {study.shared}/ran) {{name}}"
    with (study.folder / "rows.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([["name", "value", "x"], [name, value, "0.30000000000000004"]])
    (study.folder / name).mkdir()
    (study.folder / name / name).write_text("shipped")
    (study.shared / name).write_text("on the host")
    (study.folder / "note.j2").write_text("{{ value }}|{{ x }}")
    (study.folder / "say.m.j2").write_text("said = {{ value | matlab }};")
    absolute = f"{study.shared}/{{name}}"
    rows = {"table": "rows.csv", "label": "{name}"}
    study.only(
        'printf %s "$2" >"out $1"; cat "in/$1/$1" "copy $1" "link $1" note >seen; [[ -L "link $1" && ! -L "copy $1" ]]',
        args=["{name}", "{value}"],
        inputs={"in/{name}": "{name}", "copy {name}": absolute, "link {name}": {"path": absolute, "link": True}},
        templates={"note": "note.j2"},
        outputs=["out {name}", "seen"],
        **rows,
    )
    (study.folder / "src").mkdir()
    (study.folder / "src/child.m").write_text(
        "say; list = load('first.mat'); passed = fileread(['first/' name '/out ' name]);\n"
        "same = isequal(said, value, list.value{1}, passed) && isequal(list.label{1}, name) && list.x == 0.1 + 0.2;\n"
        "table = fileread('first.csv'); stream = fopen('copy.csv', 'w'); fwrite(stream, table); fclose(stream);\n"
    )
    study.settings["roost_apps"]["child"] = {"source": "src", "entry": "child"}
    study.campaigns["child"] = {
        "app": "child",
        "needs": [{"campaign": "first", "match": ["name"]}],
        "templates": {"say.m": "say.m.j2"},
        "outputs": ["copy.csv"],
        "returns": ["same"],
        "verify": {"returns.mat": {"variables": {"same": {"equals": True}}}},
        **rows,
    }
    study.run().succeeded()

    assert (study.results / name / f"out {name}").read_text() == value
    assert (study.results / name / "seen").read_text() == f"shippedon the hoston the host{value}|0.30000000000000004"
    with (study.results_of("child") / name / "copy.csv").open(newline="") as stream:
        assert list(csv.reader(stream))[1] == [name, name, value, "0.30000000000000004"]
    assert study.rows[name]["value"] == value
    assert {path.name for path in study.shared.iterdir()} == {"journal", name}

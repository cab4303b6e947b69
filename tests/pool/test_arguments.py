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

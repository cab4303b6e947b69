import pytest
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.errors import RoostError
from plugins.module_utils.spec import fields, values


@pytest.mark.parametrize(
    ("parse", "typed", "meant"),
    [
        (fields.megabytes, "8GB", 8192),
        (fields.megabytes, "1.5 g", 1536),
        (fields.megabytes, "500MiB", 500),
        (fields.megabytes, "1kb", 1),
        (fields.seconds, "90m", 5400),
        (fields.seconds, "1h 30min", 5400),
        (fields.seconds, "1-05:30", 106200),
        (fields.seconds, "0-00:00:07", 7),
        (fields.tolerance, "1e-9", 1e-9),
        (fields.boolean, "false", False),
        (fields.count, "4", 4),
    ],
)
def test_settings_as_people_type_them(parse, typed, meant):
    assert parse(typed, "here") == meant


@pytest.mark.parametrize(
    ("parse", "typed"),
    [
        (fields.megabytes, 8),
        (fields.megabytes, "0GB"),
        (fields.megabytes, "1,5GB"),
        (fields.seconds, 330),
        (fields.seconds, "05:30"),
        (fields.seconds, "10ms"),
        (fields.tolerance, -1),
        (fields.tolerance, "nan"),
        (fields.tolerance, True),
        (fields.count, 0),
        (fields.count, 1.5),
        (fields.name, "../up"),
        (fields.name, "line\n"),
    ],
)
def test_doubtful_settings_are_refused(parse, typed):
    with pytest.raises(RoostError, match=r"^here: expected .*, found "):
        parse(typed, "here")


@given(st.text() | st.from_regex(r"[0-9.:\- ]{1,8}[dhmsgb]{0,2}", fullmatch=True) | st.integers() | st.floats())
def test_sizes_and_times_give_a_value_or_a_clear_error(typed):
    for parse in (fields.megabytes, fields.seconds, fields.count):
        try:
            outcome = parse(typed, "here") > 0
        except RoostError as error:
            outcome = str(error).startswith("here: expected")
        assert outcome


@given(st.text())
def test_a_parameter_is_never_expanded_again(text):
    params = {"a": f"{{b}}{text}", "b": "wrong"}
    assert values.fill(["{a}", "<{a}>"], params, "here") == [params["a"], f"<{params['a']}>"]


@given(st.floats(allow_nan=False))
def test_a_number_survives_as_text(number):
    assert float(values.as_text(number)).hex() == number.hex()

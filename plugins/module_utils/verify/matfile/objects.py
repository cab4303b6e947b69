"""Strings, tables, times and other objects, from the properties that mat-io finds for them.

Its DataFrames will not do: they split a column that is a matrix, and blur char, string and cell.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from .arrays import decode_array
from .outline import CLASSES, Outline
from .value import Value, char, char_width

with suppress(ImportError):  # the modules say what is missing
    import numpy as np
    from matio.utils import matclass
    from matio.utils.converters.mattables import get_row_times
    from matio.utils.matconvert import convert_mat_to_py

Properties = dict[str, Any]


def decode_unoutlined(loaded: Any) -> Value:
    if isinstance(loaded, matclass.MatlabOpaque):
        return _object(loaded.classname, loaded.properties)
    if isinstance(loaded, matclass.MatlabOpaqueArray):
        return Value(loaded.classname, loaded.shape, [decode_unoutlined(item) for item in loaded.ravel(order="F")])
    if isinstance(loaded, matclass.MatlabEnumerationArray):
        return Value(loaded.classname, loaded.shape, np.asarray(loaded))
    if isinstance(loaded, matclass.MatlabCanonicalEmpty):
        return Value("double", (0, 0), np.empty((0, 0)))
    if not hasattr(loaded, "nnz"):
        loaded = np.asanyarray(loaded)
    if loaded.dtype.kind == "U":
        width = max(map(char_width, loaded.ravel().tolist()), default=0)
        outline = Outline("char", (*(loaded.shape[:1] or (1,)), width, *loaded.shape[1:]))
    else:
        outline = Outline(_class_of(loaded), (1,) * (2 - loaded.ndim) + loaded.shape)
    return decode_array(loaded, outline, lambda item, unused: decode_unoutlined(item))


def naming_members(store: Any) -> Any:
    """Have mat-io's store of objects give an enumeration as its members' names. It fails on one in raw mode."""

    def members(metadata: Any, type_system: str) -> Any:
        record = metadata[0, 0]
        names = np.array([str(store.mcos_names[number - 1]) for number in record["ValueNames"].flat], dtype=object)
        own_class = store.get_classname(record["ClassName"].item())
        return matclass.MatlabEnumerationArray(names[record["ValueIndices"].astype(int)], own_class)

    store.load_mcos_enumeration = members
    return store


def _class_of(loaded: Any) -> str:
    if isinstance(loaded, matclass.MatlabFunction):
        return "function_handle"
    if loaded.dtype.names or isinstance(loaded, matclass.EmptyMatStruct):
        return getattr(loaded, "classname", "struct")
    return "cell" if loaded.dtype.kind == "O" else CLASSES[loaded.dtype.name]


def _object(name: str, properties: Any) -> Value:
    if isinstance(properties, tuple):  # the shape of an empty array of objects
        return Value(name, tuple(map(int, properties)), [])
    if not isinstance(properties, dict):
        if name in _ARRAYS or name in _RECORDS:
            raise ValueError(f"the contents of a {name} are missing")
        return Value(name, (1, 1), None)
    if name in _ARRAYS:
        data = _ARRAYS[name](properties)
        return Value(name, data.shape, data)
    if name in _RECORDS:
        return _RECORDS[name](properties)
    try:
        return Value(name, (1, 1), {key: decode_unoutlined(item) for key, item in properties.items()})
    except RecursionError:  # handles that refer to each other
        return Value(name, (1, 1), None)


def _strings(properties: Properties) -> Any:
    strings = convert_mat_to_py(properties, "string", byte_order="<")
    return np.where(np.isnan(strings), np.array(None), strings.astype(object))


def _categories(properties: Properties) -> Any:
    names = [None, *_texts(properties["categoryNames"])]
    return np.array(names, dtype=object)[properties["codes"].astype(int)]


def _texts(cell: Any) -> list[str]:
    return ["".join(item.data.ravel()) for item in decode_unoutlined(cell).data]


def _calendar_duration(properties: Properties) -> Value:
    spans = convert_mat_to_py(properties, "calendarDuration")
    fields = {name: Value("double", spans.shape, spans[name].astype(np.float64)) for name in spans.dtype.names}
    return Value("calendarDuration", spans.shape, fields)


def _map(properties: Properties) -> Value:
    items = convert_mat_to_py(properties, "containers.Map")
    return Value("containers.Map", (len(items), 1), {key: decode_unoutlined(item) for key, item in items.items()})


def _columns(names: Any, data: Any) -> dict[str, Value]:
    return {name: replace(column, is_column=True) for name, column in zip(_texts(names), decode_unoutlined(data).data)}


def _names(record: Any, default: Any, *longer: tuple[str, str]) -> Any:
    """Names that older releases could not load are kept apart, each set behind a flag."""
    for flag, names in longer:
        if flag in record.dtype.names and record[flag].item():
            return record[names]
    return default


def _table(properties: Properties) -> Value:
    longer = (("useVariableNames2048", "VariableNames2048"), ("useVariableNamesOriginal", "VariableNamesOriginal"))
    columns = _columns(_names(properties["props"][0, 0], properties["varnames"], *longer), properties["data"])
    shape = (int(properties["nrows"].item()), len(columns))
    if labels := [char([text], (1, char_width(text))) for text in _texts(properties["rownames"])]:
        columns = {"Row": Value("cell", (len(labels), 1), labels, is_column=True), **columns}
    return Value("table", shape, columns)


def _timetable(properties: Properties) -> Value:
    record = properties["any"][0, 0]
    longer = (("useVarNames2048", "varNames2048"), ("useVarNamesOrig", "varNamesOrig"))
    columns = _columns(_names(record, record["varNames"], *longer), record["data"])
    rows = int(record["numRows"].item())
    times = _row_times(record["rowTimes"], rows)
    return Value("timetable", (rows, len(columns)), {_texts(record["dimNames"])[0]: times, **columns})


def _row_times(stored: Any, rows: int) -> Value:
    if isinstance(stored, matclass.MatlabOpaque):
        return replace(decode_unoutlined(stored), is_column=True)
    regular = stored.copy()  # a start and a step
    for name in ("origin", "stepSize"):
        regular[name][0, 0] = convert_mat_to_py(stored[name][0, 0].properties, stored[name][0, 0].classname)
    times = get_row_times(regular, rows).reshape(-1, 1)
    if times.dtype.kind == "M":
        return Value("datetime", times.shape, times, is_column=True)
    return Value("duration", times.shape, times / np.timedelta64(1, "s"), is_column=True)


_ARRAYS: dict[str, Callable[[Properties], Any]] = {
    "string": _strings,
    "categorical": _categories,
    "datetime": lambda properties: convert_mat_to_py(properties, "datetime"),
    "duration": lambda properties: properties["millis"] / 1000,
}
_RECORDS: dict[str, Callable[[Properties], Value]] = {
    "table": _table,
    "timetable": _timetable,
    "containers.Map": _map,
    "calendarDuration": _calendar_duration,
}

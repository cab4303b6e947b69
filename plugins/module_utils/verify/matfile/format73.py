"""Format v7.3, which is HDF5. h5py outlines it, and mat-io reads it."""

import math
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

from .decode import decode
from .objects import naming_members
from .outline import ELEMENT_BYTES, Budget, Outline, array_bytes
from .value import Value

with suppress(ImportError):  # the modules say what is missing
    import h5py
    import numpy as np
    from matio.v7.matreader7 import MatRead7, read_subsystem

_OBJECTS = "#subsystem#"
_OBJECT = 3  # as MATLAB_object_decode


class Format73:
    format = "v7.3"

    def __init__(self, file: Any, budget: Budget) -> None:
        self._file = file
        self._budget = budget
        self.outlines = {name: _head(file[name]) for name in file if not name.startswith("#")}

    def read(self, names: Collection[str]) -> dict[str, Value]:
        outlines = {name: self._walk(self._file[name]) for name in names}
        has_objects = any(outline.holds_object() for outline in outlines.values())
        reader = _reader(self._file, self._objects if has_objects else None)
        return {name: decode(reader.read_h5_data(self._file[name]), outline) for name, outline in outlines.items()}

    @cached_property
    def _objects(self) -> Any:
        if _OBJECTS not in self._file:
            raise ValueError("the contents of its objects are missing")
        self._walk(self._file[_OBJECTS])
        return naming_members(read_subsystem(self._file, "<", raw_data=True, add_table_attrs=False))

    def _walk(self, node: Any) -> Outline:
        """The whole outline, paid for from the budget."""
        outline = _head(node)
        self._budget.spend(ELEMENT_BYTES)
        if "MATLAB_sparse" in node.attrs:
            self._budget.spend(sum(part.nbytes for part in node.values()))
        elif isinstance(node, h5py.Group):
            for name, field in node.items():
                children = self._elements(field) if _spans_elements(field) else [self._walk(field)]
                outline.children.update({(place, name): child for place, child in enumerate(children)})
        elif node.dtype.kind == "O":
            outline.children.update(enumerate(self._elements(node)))
        elif outline.matlab_class == "struct":  # with no fields
            self._budget.spend(math.prod(outline.shape) * ELEMENT_BYTES)
        else:
            loaded = array_bytes(outline.matlab_class, outline.shape, bool(node.dtype.names))
            self._budget.spend(max(node.nbytes, loaded))
        return outline

    def _elements(self, references: Any) -> list[Outline]:
        self._budget.foresee(references.size * ELEMENT_BYTES)
        return [self._walk(self._file[reference]) for reference in references[()].flat]


def _reader(file: Any, objects: Any) -> Any:
    """mat-io takes a struct's fields from its list of them, which other programs leave outdated. Its members count."""
    reader = MatRead7(file, objects)
    read_listed = reader.read_struct

    def read_struct(node: Any, is_empty: int = 0) -> Any:
        listed = node.attrs.get("MATLAB_fields")
        if is_empty or listed is None:
            return read_listed(node, is_empty)
        names = [b"".join(name).decode() for name in (file[listed] if isinstance(listed, h5py.Reference) else listed)]
        if set(names) == set(node):
            return read_listed(node)
        fields = [name for name in dict.fromkeys([*names, *node]) if name in node]
        structs = np.empty(_shape(node)[::-1], [(name, object) for name in fields])
        for name in fields:
            for place in np.ndindex(structs.shape):
                field = node[name]
                structs[place][name] = reader.read_h5_data(file[field[place]] if _spans_elements(field) else field)
        return structs.T

    reader.read_struct = read_struct
    return reader


def _head(node: Any) -> Outline:
    stated = node.attrs.get("MATLAB_class", b"struct").decode()
    matlab_class = "double" if stated == "canonical empty" else stated
    return Outline(matlab_class, _shape(node), is_object=bool(node.attrs.get("MATLAB_object_decode") == _OBJECT))


def _shape(node: Any) -> tuple[int, ...]:
    """HDF5's dimensions are MATLAB's reversed. An empty array holds its own as data."""
    if node.attrs.get("MATLAB_empty"):
        return tuple(map(int, node[:64].flat))
    if "MATLAB_sparse" in node.attrs:
        return int(node.attrs["MATLAB_sparse"]), node["jc"].size - 1
    if isinstance(node, h5py.Group):
        field: Any = next(iter(node.values()), None)
        return field.shape[::-1] if _spans_elements(field) else (1, 1)
    return (*node.shape[::-1], 1, 1)[: max(2, node.ndim)]


def _spans_elements(field: Any) -> bool:
    """A field of an array of structs has no class: it refers to the value in each element."""
    return isinstance(field, h5py.Dataset) and "MATLAB_class" not in field.attrs

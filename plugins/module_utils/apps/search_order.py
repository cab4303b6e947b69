"""An app's search path on its engine, as the lines that worker/roost_search_path.m reads.

The submit host adds what the controller cannot know: the engine's own functions, and toolboxes that are not shipped.
"""

import os
from collections.abc import Callable, Iterator, Mapping

from ..errors import RoostError
from ..spec.apps import App
from ..store.manifest import FileManifest
from .analysis import clash_text, hiding_text, own_files
from .contents import Contents
from .matlab_code.search_path import SearchPath
from .path_folders import Folder, folders_of, ignored_folders, shipped_root, toolbox_root

ALONE, WITH_SUBFOLDERS, WITHOUT, LAST, OFF = "+*->!"

# The engine's functions, each with whether a file at the end of the path would still hide it.
Functions = Callable[[], Mapping[str, bool]]


def search_order(app: App, contents: Contents, manifest: FileManifest, functions: Functions) -> str:
    """Raises if a call could go to a file that nobody has chosen."""
    folders, analysis, ignored = folders_of(app), contents.analysis, ignored_folders(app, manifest)
    lines = [line for folder in folders for line in _lines(folder, ignored)]
    if contents.lacking:
        return "\n".join(lines)
    roots = [
        toolbox_root(folder, ignored, manifest)
        if os.path.isabs(folder.place)
        else shipped_root(folder, contents.files, ordered)
        for folder, ordered in zip(folders, analysis.ordered)
    ]
    path = SearchPath(roots)
    overloads = path.overloads()
    if not overloads and not any(file.folder for name in path.names for file in path.files_named(name)):
        return "\n".join(lines)

    own, engine = own_files(app, path), functions()
    clashes = {clash.name: clash_text(clash, app) for clash in path.clashes(analysis.calls, own)}
    hiding = {file: name for file, name in path.hiding(engine).items() if name != app.entry}
    if text := hiding_text(path, engine, app):
        raise RoostError(text)
    if certain := [text for name, text in {**analysis.clashes, **clashes}.items() if name not in engine]:
        raise RoostError("\n".join(certain[:5]))
    # Such a toolbox adds these folders itself, on the engines that need them.
    moved = {(OFF if engine[name] else LAST) + file.path_folder for file, name in hiding.items()}
    methods = (file for file, name in overloads.items() if name in engine)
    moved |= {OFF + file.path_folder for file in methods if path.toolbox_of(file, own)}
    return "\n".join([*lines, *sorted(moved, reverse=True)])


def _lines(folder: Folder, ignored: list[str]) -> Iterator[str]:
    yield (WITH_SUBFOLDERS if folder.subfolders else ALONE) + folder.place
    if folder.subfolders:
        yield from (WITHOUT + place for place in folder.without)
        yield from (WITHOUT + place for place in ignored if place.startswith(f"{folder.place}/"))

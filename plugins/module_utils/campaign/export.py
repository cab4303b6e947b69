"""Writing a project as a DAGMan workflow that needs neither Roost nor Ansible."""

from __future__ import annotations

import filecmp
import os
import shlex
import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..disk import replacing
from ..errors import RoostError, counted
from ..schedulers import dagman
from ..shipping import File
from .family import Kinship
from .jobfiles import Call, has_inputs, job_files, job_seconds, shell_array, wrapper
from .manifest import parent_lists
from .scratch import app_bytes, input_bytes, job_disk, megabytes
from .wanted import Goal, Wanted

_README = f"""\
This folder is a workflow for HTCondor's DAGMan, exported from Roost. It needs neither Roost nor Ansible.

    condor_submit_dag {dagman.DAG_FILE}

Each task is a node. A node fails if its task raises an error, exits with a status other than 0, overruns its time,
leaves out a declared output or is held by the pool, and its children then wait. Submit again after a failure: the
rescue file makes DAGMan run only what is left. Once all is done, delete {dagman.DAG_FILE}.rescue* before you
submit again.

    results/<campaign>/<label>/   a finished task's outputs
    attempts/<node>/logs/         what its last attempt printed

The verify rules are not applied here: a result that exists counts, even if it is wrong. Nor are fail_on_output,
allow_failed, retry and pack. The runtime, and inputs with absolute paths, must stay where they were.
"""

Contents = dict[str, "bytes | File | Path"]  # to be written, copied or linked to


def export(
    campaigns: Sequence[Wanted], picked: Mapping[str, list[str] | None], folder: Path, *, dry_run: bool
) -> list[str]:
    """Only files that differ are written. Results and rescue files of an earlier export stay."""
    if folder.exists() and any(folder.iterdir()) and not (folder / dagman.DAG_FILE).exists():
        raise RoostError(
            f"roost_export_dir: expected an empty folder or an earlier export, found other files in {folder}."
        )
    contents = _contents(campaigns, picked)
    outdated = {name: item for name, item in contents.items() if not _is_current(folder / name, item)}
    if not dry_run:
        for name, item in outdated.items():
            _write(folder / name, item, _mode(name))
    return [f"Write {counted(len(outdated), 'file')} of the workflow in {folder}"] if outdated else []


def _contents(campaigns: Sequence[Wanted], picked: Mapping[str, list[str] | None]) -> Contents:
    shipment = campaigns[0].wish.shipment
    contents: Contents = {"job.sh": wrapper(shipment), "node.sh": shipment.own("worker")["node.sh"]}
    by_name = {wanted.campaign.name: wanted for wanted in campaigns}
    exported: dict[str, dict[str, Goal]] = {}
    stages = []
    for name, wanted in by_name.items():
        campaign = wanted.campaign
        if campaign.resources.ranks:
            raise RoostError(f"{campaign.where}: an export cannot run ranks. Pick other campaigns with roost_only.")
        if campaign.app.build and not wanted.build.archive.exists() and wanted.build.sources.exists():
            raise RoostError(
                f"{campaign.app.where}.build: expected what it makes, found that it has not run. Run one task first, "
                "with roost_labels."
            )
        kinships = [Kinship(need, campaign, by_name[need.campaign].points) for need in campaign.needs]
        chosen = wanted.goals.keys() if picked[name] is None else set(picked[name] or ())
        exported[name], nodes = {}, {}
        for label, goal in wanted.goals.items():
            if label not in chosen or label in campaign.exclude:
                continue
            parents = {
                kinship.need.campaign: [
                    exported[kinship.need.campaign][parent]
                    for parent in kinship.labels[kinship.group_of(label, goal.task.params)]
                    if parent in exported[kinship.need.campaign]
                ]
                for kinship in kinships
            }
            if all(parents.values()):
                exported[name][label] = goal
                node = dagman.node_name(name, label)
                above = [dagman.node_name(of, parent.task.label) for of, goals in parents.items() for parent in goals]
                nodes[node] = (label, above)
                contents |= _node_files(node, goal, parents, wanted)
        archive = wanted.build.archive
        contents[f"apps/{archive.name}"] = File("", archive)
        # A node has one category, so campaigns that share seats share the lowest of their limits.
        seats = wanted.launch.seats
        category = f"seats_{wanted.launch.runtime}" if seats else name
        most = min(filter(None, [campaign.max_running, seats]), default=None)
        request = replace(
            campaign.resources,
            time=job_seconds(campaign.resources.time, 1),
            disk=_disk(wanted, exported[name].values()),
        )
        stages.append(dagman.Stage(name, archive.name, request, has_inputs(wanted), most, nodes, category))
    workflow = {name: text.encode() for name, text in dagman.workflow(stages).items()}
    return {dagman.DAG_FILE: b"", "README.txt": _README.encode(), **contents, **workflow}


def _disk(wanted: Wanted, goals: Iterable[Goal]) -> int:
    """The parents' results are not made yet, and so are left to the campaign's own figure."""
    inputs = 2 * max((input_bytes(Call(goal)) for goal in goals), default=0)  # as they arrive, and as laid out
    app = app_bytes(wanted.build.archive, is_compiled=wanted.launch.carried)
    return job_disk(wanted.campaign.resources, 1, megabytes(app + inputs), slots=())


def _node_files(node: str, goal: Goal, parents: Mapping[str, Sequence[Goal]], wanted: Wanted) -> Contents:
    campaign = wanted.campaign
    if goal.given.lacking:
        raise RoostError(f"{goal.given.lacking} Put it there, or list {goal.task.label} in {campaign.where}.exclude.")
    lists: dict[str, bytes] = {}
    for name, goals in parents.items():
        lists |= parent_lists(name, [parent.task for parent in goals], text_as_bytes=wanted.launch.dispatched)
    folders = [f"{name}/{parent.task.label}" for name, goals in parents.items() for parent in goals]
    settings = f"result={shlex.quote(f'{campaign.name}/{goal.task.label}')}\n{shell_array('parents', folders)}\n"
    contents: Contents = {f"jobs/{node}.node": settings.encode()}
    shipped = {file.path: file for file in goal.given.files.values() if file.path.name == file.sha256}
    files = job_files(node, [Call(goal, lists=lists)], wanted, campaign.resources.time, check_inputs=False)
    for name, item in files.items():
        if isinstance(item, Path) and item in shipped:
            contents[f"inputs/{item.name}"] = shipped[item]
            contents[f"jobs/{name}"] = Path("../../inputs", item.name)
        elif parents and name == f"{node}.in/0.tar":  # node.sh adds the parents' results to a copy of it
            contents[f"jobs/{node}.layout"] = item
        else:
            contents[f"jobs/{name}"] = item
    return contents


def _is_current(path: Path, item: bytes | File | Path) -> bool:
    if isinstance(item, Path):
        return path.is_symlink() and Path(os.readlink(path)) == item
    if not path.is_file():
        return False
    if isinstance(item, File):
        return item.path.exists() and filecmp.cmp(path, item.path, shallow=False)
    return path.read_bytes() == item


def _mode(name: str) -> int:
    """The scripts at the top are programs. A job's own has its app's environment, which may hold secrets."""
    if not name.endswith(".sh"):
        return 0o666
    return 0o600 if "/" in name else 0o777


def _write(path: Path, item: bytes | File | Path, mode: int) -> None:
    if isinstance(item, Path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.symlink_to(item)
        return
    with replacing(path, mode) as stream:
        if isinstance(item, File):
            with item.path.open("rb") as source:
                shutil.copyfileobj(source, stream)
        else:
            stream.write(item)

"""HTCondor's submit language. Only generated names and checked ones reach it, so nothing needs quoting."""

import re
from collections.abc import Sequence

from ...spec.resources import Resources

IGNORED = ("partition", "qos", "constraint", "reservation", "exclusive", "slurm")


def describe_job(
    name: str, app: str, resources: Resources, has_inputs: bool, avoid: Sequence[str], runtime: str = ""
) -> dict[str, str]:
    """What a job of `worker/job.sh` needs, whether Roost or DAGMan submits it. `name` is a macro that names it."""
    raw = {
        key.lower() if key[0].isalpha() and "." not in key else key: text for key, text in resources.htcondor.items()
    }
    conditions = [f"!{_is_worker(worker)}" for worker in avoid]
    if resources.only_on:
        conditions.append(" || ".join(map(_is_worker, resources.only_on)))
    if runtime:  # true of a worker that has no probe, or whose probe does not know this runtime
        conditions.append(f"isUndefined(TARGET.RoostRuntimeProblems.{runtime})")
    if "requirements" in raw:
        conditions.append(raw.pop("requirements"))
    part = resources.part
    description = {
        "arguments": name,
        "environment": '"ROOST_WORKER=$$(Machine)"',
        "should_transfer_files": "YES",
        "when_to_transfer_output": "ON_EXIT",
        "transfer_input_files": ", ".join([app, f"{name}.sh", f"{name}.mat", *[f"{name}.in"] * has_inputs]),
        "transfer_output_files": f"{name}.tar",
        "log": "events.log",
        "request_cpus": str(part.cpus),
        "request_memory": f"{part.memory}MB",
        "request_disk": f"{resources.disk}MB",
        "request_gpus": str(part.gpus or ""),
        "require_gpus": f'regexp("{resources.gpu_type}", DeviceName, "i")' if resources.gpu_type else "",
        "allowed_execute_duration": str(resources.time or ""),
        "accounting_group": resources.account or "",
        "notify_user": resources.email or "",
        "notification": "Complete" if resources.email else "Never",
        "My.RoostRuntime": runtime and f'"{runtime}"',
        "requirements": " && ".join(f"({condition})" for condition in conditions),
    }
    return {**{key: text for key, text in description.items() if text}, **raw}


def _is_worker(name: str) -> str:
    plain = re.sub(r"[^\w-]", "[.]", name)
    return f'regexp("^{plain}([.]|$)", TARGET.Machine, "i")'

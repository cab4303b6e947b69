"""A site's Parallel Server profiles, as checked values and as the files that MATLAB reads."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...schedulers.parallel_server import PLUGINS
from ...spec import fields
from ...spec.resources import combine, resource_settings

_name = fields.matching(r"\w[\w .-]*", "letters, digits, spaces and . _ -")
_host = fields.matching(r"\w[\w.-]*", "a host's name")
_line = fields.matching(r'[^\0\r\n"]+', "one line of text without double quotes")
_unix_path = fields.matching(r'/[^\0\r\n"]*', "an absolute path")
_HPC_PACK: dict[str, fields.Parser[Any]] = {
    "name": _name,
    "head_node": _host,
    "job_storage": fields.matching(r"\\\\[^\\/]+\\[^\0\r\n]+", r"a UNC path, such as \\head\jobs\{user}"),
    "matlab_root": _line,
}
_hpc_pack = fields.record("hpc_pack", _HPC_PACK, required=["head_node", "job_storage", "matlab_root"])


@dataclass(frozen=True)
class Site:
    name: str
    properties: dict[str, Any]  # by MATLAB's own names, as are the additional ones
    additional: dict[str, Any]
    login_host: str
    hpc_pack: dict[str, Any]


def parse_site(given: Mapping[str, Any]) -> Site:
    def setting(key: str, parse: fields.Parser[Any]) -> Any:
        return parse(given[key], f"cluster_profile_{key}")

    request = combine({}, resource_settings(given["resources"] or {}, "roost_default_resources"))
    derived = {key: value for key, value in PLUGINS[given["scheduler"]].properties(request).items() if value}
    own = setting("properties", fields.mapping_of(fields.identifier, _property))
    properties = {
        "NumWorkers": setting("workers", fields.count),
        "NumThreads": request.cpus,
        "ClusterMatlabRoot": setting("matlab_root", _unix_path),
        "JobStorageLocation": setting("job_storage", _unix_path),
        "OperatingSystem": "unix",
        "HasSharedFilesystem": True,
    }
    hpc_pack = setting("hpc_pack", _hpc_pack) if given["hpc_pack"] else {}
    return Site(setting("name", _name), properties, {**derived, **own}, setting("login_host", _host), hpc_pack)


def on_the_cluster(site: Site) -> bytes:
    """profiles.json, from which configCluster makes the profiles."""
    return _profiles(site, site.properties, site.additional)


def on_a_desktop(site: Site) -> bytes:
    local = {"HasSharedFilesystem": False, "JobStorageLocation": f"{{prefdir}}/jobs of {site.name}"}
    remote = {"ClusterHost": site.login_host, "Username": "{user}"}
    remote["RemoteJobStorageLocation"] = site.properties["JobStorageLocation"] + "/desktop"
    return _profiles(site, {**site.properties, **local}, {**remote, "UseUniqueSubfolders": True, **site.additional})


def discovery_file(site: Site, folder: Path) -> bytes:
    def lines(settings: Mapping[str, Any]) -> Iterator[str]:
        for key, value in settings.items():
            text = str(value).lower() if isinstance(value, bool) else str(value)
            yield f"{key} = " + text.replace("{user}", '"$USER"').replace("{release}", 'R"$MATLAB_VERSION_STRING"')

    main = {"Name": site.name, **site.properties, "PluginScriptsLocation": _line(str(folder / "plugin"), "its folder")}
    heading = "# Managed by Roost's role cluster_profile, which overwrites any change."
    return "\n".join([heading, *lines(main), "", "[AdditionalProperties]", *lines(site.additional), ""]).encode()


def _profiles(site: Site, properties: Mapping[str, Any], additional: Mapping[str, Any]) -> bytes:
    profiles = {"generic": {"Name": site.name, "Properties": properties, "AdditionalProperties": additional}}
    if pack := site.hpc_pack:
        own = {"Host": pack["head_node"], "JobStorageLocation": pack["job_storage"]}
        own |= {"ClusterMatlabRoot": pack["matlab_root"], "NumThreads": properties["NumThreads"]}
        profiles["hpc_pack"] = {"Name": pack.get("name", f"{site.name} HPC Pack"), "Properties": own}
    return json.dumps(profiles, indent=2).encode()


def _property(value: Any, where: str) -> Any:
    return value if isinstance(value, (bool, int, float)) else _line(value, where)

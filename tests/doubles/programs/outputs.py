"""The files that mcc writes: the executable, its launcher and the reports."""

import io
import json
import uuid
import zipfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

from common import FACTS, HERE
from dependencies import parameters

RELEASE = FACTS["release"]
LICENCE_NUMBER = "40414243"
_PROPERTIES = f"""\
<?xml version="1.0" encoding="UTF-8" standalone="yes" ?>
<mwcoreProperties xmlns="http://schemas.mathworks.com/package/2012/coreProperties">
  <contentType>application/vnd.mathworks.matlab.compiler</contentType>
  <matlabRelease>{RELEASE}</matlabRelease>
</mwcoreProperties>
"""


def reports(name, undeployable):
    runtime = (
        "MATLAB Runtime({release})" if RELEASE >= "R2022b" else "version {version} ({release}) of the MATLAB Runtime"
    )
    excluded = "".join(
        f"{symbol}.m\tNotDeployable\tIt cannot be deployed.\t{symbol}\n" for _path, symbol in undeployable
    )
    files = {
        "readme.txt": f"{name} Executable\n\nVerify that {runtime.format(**FACTS)} is installed.\n",
        "requiredMCRProducts.txt": "35000\t35010\t",
        "mccExcludedFiles.log": "Excluded Files\n"
        f"Excluded Files\t Exclusion Message ID\t Reason For Exclusion\t Exclusion Rule\n{excluded}\n",
    }
    if RELEASE >= "R2022b":
        rows = "".join(f"{path}\t{symbol}\tundeployable\r\n" for path, symbol in undeployable)
        files.update({"unresolvedSymbols.txt": f"Path\tSymbol\tReason\r\n{rows}", "includedSupportPackages.txt": ""})
    if RELEASE >= "R2025a":
        base = {"ID": 35010, "DisplayName": "MATLAB Base Runtime", "Optional": "no"}
        files["buildresult.json"] = json.dumps({"RuntimeDependencies": [base]})
    return files


def _place(path, main, name):
    """What lies beside the main file goes under the app's name. The rest keeps the build host's paths."""
    return Path(name, path.relative_to(main.parent)) if path.is_relative_to(main.parent) else path.relative_to("/")


def _on_path(folder):
    while folder.name == "private" or folder.name.startswith(("+", "@")):
        folder = folder.parent
    return folder


def _manifest(name, main, folders):
    major, minor = FACTS["version"].split(".")[:2]
    directories = "".join(f"<directory path={quoteattr(str(folder))}/>" for folder in folders)
    inputs = "".join(f'<param name="{parameter}"/>' for parameter in parameters(main))
    return (
        f'<?xml version="1.0" encoding="UTF-8" standalone="no" ?><manifest component-name={quoteattr(name)} '
        f'license_number="{LICENCE_NUMBER}" mcr-major-version="{major}" mcr-minor-version="{minor}" '
        f'mcr-release-version="0" uuid="{uuid.uuid4()}">{directories}'
        f'<function id="FUNCTION_{main.stem}"><name>{main.stem}</name><inputs>{inputs}</inputs><outputs/></function>'
        f'<configuration><main-function ref="FUNCTION_{main.stem}"/>'
        f'<public-functions><function ref="FUNCTION_{main.stem}"/></public-functions></configuration></manifest>'
    )


def _archive(name, analysis, settings):
    main = analysis.files[0]
    packaged = [_on_path(path.parent) for path in analysis.files]
    in_order = dict.fromkeys([*(folder for folder in analysis.folders if folder in packaged), *packaged])
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(".META/manifest.xml", _manifest(name, main, [_place(one, main, name) for one in in_order]))
        archive.writestr(".META/double.json", json.dumps({**settings, "release": RELEASE, "version": FACTS["version"]}))
        archive.writestr("metadata/mwcoreProperties.xml", _PROPERTIES)
        if RELEASE >= "R2019b":
            archive.writestr("metadata/mwcorePropertiesReleaseInfo.xml", FACTS["version_info"])
        for path in analysis.files:
            archive.write(path, f"fsroot/{_place(path, main, name)}")
        for report, text in reports(name, analysis.undeployable).items():
            if report not in ("readme.txt", "mccExcludedFiles.log"):
                archive.writestr(f"fsroot/.META/{report}", text)
    return stream.getvalue()


def write_app(folder, name, analysis, *, apart, **settings):
    archive = _archive(name, analysis, settings)
    programs = {
        name: (HERE / "stub").read_bytes() + (b"" if apart else archive),
        f"run_{name}.sh": (HERE / "launcher.sh").read_bytes().replace(b"@NAME@", name.encode()),
    }
    for program, contents in programs.items():
        (folder / program).write_bytes(contents)
        (folder / program).chmod(0o755)
    if apart:
        (folder / f"{name}.ctf").write_bytes(archive)
    for report, text in reports(name, analysis.undeployable).items():
        (folder / report).write_bytes(text.encode())

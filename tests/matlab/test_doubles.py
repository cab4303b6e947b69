"""The doubles are worth only as much as they are strict."""

import signal
import subprocess
import zipfile

import pytest

from plugins.module_utils.apps.installations import library_path
from tests.doubles import Matlab, make_installer, make_runtime, runtime_environment
from tests.doubles.trees import write
from tests.support import IS_ROOT, open_folder, run, wait_for

SOURCES = {
    "main.m": """\
function main(what, varargin)
    %#function forced
    % in_comment()
    switch what
        case 'echo'
            fprintf('%s %d %d %d\\n', class(varargin{1}), isdeployed, helper(2)', tools.twice(3));
            fprintf('[%s]', varargin{:});
        case 'feval'
            feval(varargin{1});
        case 'eval'
            eval(varargin{1});
    end
end
""",
    "helper.m": "function y = helper(x)\ny = secret(x);\nend\n",
    "private/secret.m": "function y = secret(x)\ny = x + 1;\nend\n",
    "lib/+tools/twice.m": "function y = twice(x)\ny = 2 * x;\nend\n",
    **{f"{name}.m": f"function {name}\ndisp('ran');\nend\n" for name in ("forced", "added", "in_comment")},
}


@pytest.fixture(scope="module")
def folder():
    with open_folder() as path:
        for name, text in SOURCES.items():
            write(path / "src" / name, text)
        yield path


@pytest.fixture(scope="module")
def built(folder):
    matlab = Matlab(folder / "matlab", "R2025b", 2)
    (folder / "out").mkdir()
    statement = "addpath('lib'); mcc('-m', 'main.m', '-d', '../out', '-a', 'added.m', '-R', '-singleCompThread')"
    run(matlab.program, "-batch", statement, cwd=folder / "src").succeeded()
    assert [matlab.count(event) for event in ("start", "compiler", "lingering")] == [1, 1, 0]
    return folder / "out/main"


@pytest.fixture(scope="module")
def runtime(folder):
    return make_runtime(folder / "runtime", "R2025b", 3)


@pytest.fixture
def scratch():
    with open_folder() as path:
        path.chmod(0o777)
        yield path


@pytest.fixture
def app(built, runtime, scratch):
    """Run the app as a job would: as nobody, with no environment but the product's."""
    environment = {"LD_LIBRARY_PATH": library_path(runtime), "MCR_CACHE_ROOT": str(scratch / "mcr_cache")}
    (scratch / "mcr_cache").mkdir()
    (scratch / "mcr_cache").chmod(0o777)

    def start(*arguments, **changes):
        return run(built, *arguments, cwd=scratch, env={**environment, **changes}, user="nobody" if IS_ROOT else None)

    return start


@pytest.fixture
def matlab(scratch):
    return Matlab(scratch / "matlab")


def test_the_app_runs_its_code_on_text_arguments(app):
    said = app("echo", "5", "", "-mcruserdata", "k:v", "it's $(é)\n", "--help").succeeded().output
    assert said == "char 1 3 6\n[5][][it's $(é)\n][--help]"


def test_only_what_was_named_is_packaged(app):
    assert [app("feval", name).output for name in ("forced", "added")] == ["ran\n", "ran\n"]
    missing = app("feval", "in_comment")
    assert missing.status == 249
    assert missing.output == (
        "Unrecognized function or variable 'in_comment'.\n\nError in main (line 9)\n\nMATLAB:UndefinedFunction\n"
    )


@pytest.mark.parametrize(
    ("statement", "status", "said"),
    [
        ("clear all; error('my:id', 'Bad %d', 7)", 249, "Error using main (line 11)\nBad 7\n\nmy:id\n"),
        (
            "helper(ones(2) * ones(3))",
            249,
            "(op1 is 2x2, op2 is 3x3)\n\nError in main (line 11)\n\nOctave:nonconformant-args\n",
        ),
        ("exit(3)", 3, ""),
        ("addpath('/tmp')", 249, "MATLAB:mpath:PathAlterationNotSupported\n"),
        ("profile on", 249, "MATLAB:UndefinedFunction\n"),
        ("disp(maxNumCompThreads); maxNumCompThreads(4)", 249, "option.\n\nMATLAB:Multicore:MultithreadingDisabled\n"),
        ("x = 1; save('x.mat', 'x'); disp(fileread('x.mat')(1:10))", 0, "MATLAB 5.0\n"),
        ("kill(getpid(), 9)", -signal.SIGKILL, ""),
    ],
)
def test_how_the_app_ends(app, statement, status, said):
    ended = app("eval", statement)
    assert (ended.status, ended.output.endswith(said)) == (status, True), ended.output


def test_the_app_runs_no_code_from_its_working_folder(app, scratch):
    for name in ("added", "outside"):
        write(scratch / f"{name}.m", "disp('outside');\n")
    assert app("feval", "added").output == "ran\n"
    assert "Unrecognized function or variable 'outside'." in app("eval", "outside").failed().output
    assert "outside.m not found." in app("eval", "run('outside.m')").failed().output


def test_the_app_needs_its_release_and_a_cache(app, scratch):
    bare = app("echo", "1", LD_LIBRARY_PATH="")
    assert bare.status == 127
    assert "error while loading shared libraries: libmwlaunchermain.so: cannot open" in bare.output
    other = app("echo", "1", **runtime_environment(make_runtime(scratch / "old", "R2025a"), scratch))
    assert other.status == 127
    assert "Could not find version 25.2 of the MATLAB Runtime." in other.output
    assert "PathNotFound" in app("echo", "1", MCR_CACHE_ROOT=str(scratch / "absent")).failed().output
    assert "PathNotFound" in app("echo", "1", MCR_CACHE_ROOT="").failed().output
    (scratch / "closed").mkdir(0o555)
    assert "Error in extracting CTF" in app("echo", "1", MCR_CACHE_ROOT=str(scratch / "closed")).failed().output


def test_the_launcher_mangles_arguments(built, runtime, scratch):
    env = {"MCR_CACHE_ROOT": str(scratch), "PATH": "/usr/bin:/bin"}
    said = run(built.with_name("run_main.sh"), runtime, "echo", "a   b", "$(echo run)", env=env).succeeded().output
    assert said.endswith("[a b][run]")


@pytest.mark.parametrize(
    ("body", "arguments", "said"),
    [
        ("", "absent.m", "Could not find the MATLAB file 'absent.m' on the MATLAB path."),
        ("", "f.m -Q", "Error: Unrecognized option: -Q."),
        ("", "f.m -a absent.mat", "absent.mat"),
        ("", "f.m -d absent", "output folder"),
        ("x = (1;", "f.m", "Compilation terminated."),
        ("if 1 != 2, end", "f.m", "Compilation terminated."),
    ],
)
def test_what_mcc_refuses(matlab, scratch, body, arguments, said):
    write(scratch / "f.m", f"function f\n{body}\nend\n")
    assert said in run(matlab.program, "-batch", f"mcc -m {arguments}", cwd=scratch).failed().output
    assert not (scratch / "f").exists()


def test_a_build_that_passes_may_still_not_run(matlab, scratch):
    write(scratch / "src/f.m", "function f\nif false, edit('x'); end\nend\n")
    write(scratch / "src/startup.m", "addpath('/tmp');\n")
    executable = matlab.compile(scratch / "src/f.m", scratch / "out")
    assert (scratch / "out/unresolvedSymbols.txt").read_text().endswith("f.m\tedit\tundeployable\n")
    assert "edit.m" in (scratch / "out/mccExcludedFiles.log").read_text()
    assert matlab.count("lingering") == 1
    assert "search path" in run(executable, env=runtime_environment(matlab.root, scratch)).failed().output


def test_licences_can_be_denied_and_are_counted(matlab, scratch):
    def batch(statement):
        user = "nobody" if IS_ROOT else None
        return run(matlab.program, "-batch", statement, cwd=scratch, env={"HOME": str(scratch)}, user=user)

    write(scratch / "f.m", "function f\nend\n")
    matlab.plant(unreachable=1, busy=1, compiler_busy=1)
    assert "Error Code: -15.570" in batch("1;").failed().output
    assert "MathWorks Licensing Error 4\n" in batch("1;").failed().output
    assert "Could not check out a Compiler License" in batch("mcc -m f").failed().output
    statement = (
        "mcc -m f; maxNumCompThreads(3); fprintf('%d %s %d', isdeployed, version('-release'), maxNumCompThreads)"
    )
    assert batch(statement).succeeded().output == "0 2025b 3"
    assert [matlab.count(event) for event in ("start", "refused", "compiler_refused", "compiler")] == [4, 2, 1, 1]
    matlab.plant(error_status=0)
    assert batch("error('no')").succeeded().output == "{\bno\n}\b \n"


def test_a_seat_is_held_until_matlab_ends(matlab, scratch):
    matlab.plant(seats=1)
    with subprocess.Popen([matlab.program, "-batch", "mkdir('up'); pause(60)"], cwd=scratch) as holder:
        try:
            wait_for((scratch / "up").exists)
            assert "Maximum number of users" in run(matlab.program, "-batch", "1;").failed().output
        finally:
            holder.kill()
    run(matlab.program, "-batch", "1;").succeeded()


def test_old_matlab_has_no_batch(scratch):
    assert "R2019a" in run(Matlab(scratch, "R2018b").program, "-batch", "1;").failed().output


@pytest.mark.parametrize(
    ("release", "answers", "installs"),
    [
        ("R2023b", "agreeToLicense=Yes\nmode=silent", True),
        ("R2023b", "agreeToLicense=yes", False),
        ("R2024a", "agreeToLicense=yes", True),
        ("R2024a", "agreeToLicense=Yes", False),
        ("R2024a", "agreeToLicense=yes\nmode=silent", False),
    ],
)
def test_the_installer_takes_only_its_releases_answers(tmp_path, release, answers, installs):
    make_installer(tmp_path / "i.zip", release)
    run("unzip", "-q", "i.zip", cwd=tmp_path).succeeded()
    write(tmp_path / "answers", f"{answers}\ndestinationFolder={tmp_path}/to")
    run(tmp_path / "install", "-inputFile", tmp_path / "answers", env={"PATH": "/usr/bin:/bin"}).succeeded()
    assert (tmp_path / "to" / release).exists() == installs


def test_pythons_zipfile_breaks_the_installer(tmp_path):
    make_installer(tmp_path / "i.zip")
    with zipfile.ZipFile(tmp_path / "i.zip") as archive:
        archive.extractall(tmp_path)
    assert "Permission denied" in run("sh", tmp_path / "install").failed().output

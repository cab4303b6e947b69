"""+roost from Octave's prompt, on a real pool. tests/matlab/test_prompt_*.py have what needs none."""

import os
import pwd
import shutil
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from tests.command import roost
from tests.doubles import Matlab, make_runtime
from tests.doubles.trees import write
from tests.login_nodes import sshd
from tests.prompting import Prompt, text
from tests.support import ROOT, readable_by_another, wait_for

AS_CELLFUN = """
rand('state', %d); randn('state', 1);
values = reshape(arrayfun(@(k) random_value(2), 1:120, 'UniformOutput', false), 4, 10, 3);
shared = {struct('rows', rand(40), 'name', 'ünï')};
captured = random_value(1);
f = @(x, s) deal({x, captured}, [class(x) s.name ''''], numel(x) + s.rows(7));
[found{1:3}] = roost.cellfun(f, values, shared, 'UniformOutput', false);
[expected{1:3}] = cellfun(f, values, shared, 'UniformOutput', false);
assert_exact(found, expected);
"""
# It notes each start in a folder that the test reads, and fails or waits while a file there says so.
STEP = """function [y, drawn] = step(x, shared)
    note = fopen([shared '/starts'], 'a'); fprintf(note, '%d\\n', x); fclose(note);
    fprintf('step %d\\n', x);
    while exist(sprintf('%s/wait%d', shared, x), 'file'), pause(0.2); end
    y = half(x);
    drawn = rand();
end
function y = half(x)
    if x < 0, error('study:negative', 'No half of %d%%.\\nTry again', x); end
    y = x / 2;
end
"""


@pytest.fixture
def prompt(site, tmp_path):
    return Prompt(tmp_path, site)


class Steps:
    def __init__(self, prompt):
        self.folder, self._seen = Path(tempfile.mkdtemp(dir=prompt.site.folder)), 0
        self.folder.chmod(0o777)
        write(self.folder / "starts", "", 0o666)
        prompt.write(
            step=STEP, stepper="function varargout = stepper(x)\n[varargout{1:nargout}] = step(x, getenv('S'));\nend"
        )
        prompt.env["S"] = str(self.folder)
        prompt.run("roost.profile('EnvironmentVariables', 'S');")

    def new(self):
        starts = (self.folder / "starts").read_text().split()
        seen, self._seen = self._seen, len(starts)
        return sorted(map(int, starts[seen:]))


@pytest.fixture
def steps(prompt):
    return Steps(prompt)


@contextmanager
def through_ssh(prompt):
    """The desktop has no Python, and its folders are not the Host's."""
    home, desktop = prompt.top / "home", prompt.top / "desktop"
    home.mkdir()
    desktop.mkdir()
    for program in ("ssh", "scp", "mkdir", "octave"):
        (desktop / program).symlink_to(shutil.which(program))
    in_home = (
        f'ForceCommand cd {home}; case "$SSH_ORIGINAL_COMMAND" in *sftp*) exec /usr/lib/openssh/sftp-server;; esac; '
    )
    session = {"HOME": home, "PATH": f"{prompt.command.parent}:/usr/bin:/bin"}
    with sshd(prompt.top, session, in_home + 'eval "$SSH_ORIGINAL_COMMAND"') as server:
        prompt.run(
            f"roost.profile('Command', '', 'Host', '127.0.0.1', 'SSHPort', {server['ansible_port']}, "
            f"'Username', '{pwd.getpwuid(os.getuid()).pw_name}', 'SshOptions', {text(server['ansible_ssh_args'])}, "
            f"'IdentityFile', {text(server['ansible_ssh_private_key_file'])});"
        )
        prompt.env["PATH"] = str(desktop)
        yield home


@pytest.mark.scheduler
@pytest.mark.any_release
def test_it_gives_what_cellfun_gives(prompt):
    prompt.run(AS_CELLFUN % 1)
    assert not list((prompt.top / "tmp").iterdir())
    assert not readable_by_another(prompt.top / "data")


@pytest.mark.scheduler
@pytest.mark.any_release
def test_it_does_so_through_ssh_and_a_new_process_finds_a_batch_there(prompt):
    shutil.copytree(ROOT / "inventory/local", prompt.folder / "campus")
    with through_ssh(prompt) as home:
        prompt.run(
            f"roost.profile('Inventory', 'campus'); {AS_CELLFUN % 2}"
            "job = roost.batch(@max, 2, {[3 9 4]}); assert(job.ID, 2);"
        )
        prompt.run(
            "roost.profile('Host', 'elsewhere.invalid'); job = roost.findJob(2);"
            "assert(fetchOutputs(job), {9, 2}); assert(job.State, 'finished');"
        )
        assert len(list(home.glob(".roost-prompt/*"))) <= 2  # the last answer of each process
        assert not readable_by_another(home)


@pytest.mark.scheduler
@pytest.mark.any_release
def test_a_movies_frames_come_back_in_order_to_a_new_process(prompt):
    blocks = f"addpath({text(ROOT / 'scenarios/frames/src')});"
    blocks += "blocks = mat2cell(1:114, 1, [4 * ones(1, 24), 3 * ones(1, 6)]);"
    prompt.run(
        f"{blocks} frames = make_movie(114); save -v7 movie.mat frames;"
        "job = roost.map(@find_edges, 1, {'movie.mat'}, blocks, 'Name', 'edges', "
        "'WallTime', '10:00', 'MemPerCPU', 500);"
    )
    output = prompt.run(
        f"{blocks} job = roost.findJob(1); wait(job); edges = fetchOutputs(job); assert(size(edges), [30 1]);"
        "assert_exact(cat(3, edges{:}), find_edges('movie.mat', 1:114));"
        "assert(job.Tasks(30).OutputArguments, edges(30)); assert(unique({job.Tasks.State}), {'finished'}); roost.jobs"
    )
    assert "Job 1: 30 of 30 verified" in output
    assert "finished       30" in output
    summary = yaml.safe_load((prompt.jobs / "1/reports/job1/summary.json").read_bytes())
    assert summary["requested"] == {"cpus": 1, "memory_mb": 500, "seconds": 600}


def test_an_error_is_the_tasks_own_and_the_mended_call_runs_only_what_is_missing(prompt, steps):
    prompt.run(
        """
        failure = raises(@() disp(roost.cellfun(@stepper, {2, -4, 6, 8})), 'study:negative');
        assert(failure.message, sprintf('No half of -4%%.\\nTry again'));
        assert({failure.stack(1:3).name; failure.stack(1:3).line}, {'half', 'step', 'stepper'; 9, 5, 2});
        assert(failure.stack(1).file, which('step'));
        job = roost.findJob(1);
        [outputs, errors] = fetchOutputs(job, 'Tasks', [2 3]);
        assert({errors{1}.identifier, errors{2}, job.State}, {'study:negative', [], 'failed'});
        assert(job.Tasks(3).OutputArguments, {3});
        assert(diary(job, 3), sprintf('step 6\\n'));
        assert(~isempty(strfind(getDebugLog(job), 'Task 2: error: No half of -4%')));
        assert_exact(roost.cellfun(@stepper, {2, 6, 8, 10}) + 0, [1 3 4 5]);
        raises(@() job.State, 'roost:failed');
        """
    )
    assert steps.new() == [-4, 2, 6, 8, 10]


def test_a_handler_stands_in_and_only_a_seed_repeats_the_numbers(prompt, steps):
    prompt.run(
        """
        handler = @(about, x) deal(about.index * x, numel(about.message) + strcmp(about.identifier, 'study:negative'));
        for k = 1:2
            [y, drawn{k}] = roost.cellfun(@stepper, {2; 2; -4}, 'ErrorHandler', handler);
            assert_exact([y; drawn{k}(3)], [1; 1; -12; 26]);
        end
        for k = 3:4
            [~, drawn{k}] = roost.cellfun(@stepper, {4; 4}, 'Seed', 7);
        end
        assert(numel(unique([drawn{1}(1:2); drawn{2}(1:2); drawn{3}])), 6);
        assert(drawn{3}, drawn{4});
        """
    )
    assert steps.new() == [-4, -4, 2, 2, 2, 2, 4, 4]


def test_ctrl_c_leaves_the_tasks_running_and_the_same_call_resumes(prompt, steps):
    call, gate = "assert(roost.cellfun(@stepper, {2, 4, 6}, 'pack', 1), [1 2 3]);", write(steps.folder / "wait4", "")
    with prompt.started(call) as octave:
        wait_for(lambda: octave.poll() or len((steps.folder / "starts").read_text().split()) == 3)
        os.killpg(octave.pid, signal.SIGINT)
        assert "Job 1 goes on" in octave.communicate(timeout=60)[0]
    with prompt.started(call) as octave:  # and then MATLAB is killed
        wait_for(lambda: octave.poll() or '"revision": 1' in (prompt.jobs / "1/job.json").read_text())
    gate.unlink()
    assert "Resuming job 1" in prompt.run(call)
    assert steps.new() == [2, 4, 6]


def test_a_job_is_cancelled_and_deleted_and_the_others_stay(prompt, steps):
    write(steps.folder / "wait4", "")
    prompt.run(
        """
        kept = roost.batch(@stepper, 1, {2});
        job = roost.batch(@stepper, 1, {4}, 'AttachedFiles', 'raises.m');
        assert(wait(job, 'running') && ~wait(job, 'finished', 1));
        cancel(job);
        assert(job.State, 'cancelled');
        raises(@() fetchOutputs(job), 'roost:cancelled');
        delete(job);
        raises(@() roost.findJob(2), 'roost:failed');
        assert(fetchOutputs(kept), {1});
        raises(@() roost.batch(@stepper, 1, {2}, 'MemPerCPU', 'lots'), 'roost:failed');
        assert(strncmp(lasterr(), 'MemPerCPU: expected a size', 26), lasterr());
        listed = roost.jobs(); assert([listed.ID], 1);
        """
    )
    workspace = prompt.workspace(1)
    assert [path.name for path in workspace.glob("[rl]*/job*") if path.parent.name != "reports"] == ["job1", "job1"]
    assert not prompt.site.queue.jobs(workspace / "jobs", False)


def test_a_script_gets_its_variables_and_files_and_leaves_its_own(prompt):
    write(prompt.top / "data/gain.txt", "3")
    write(prompt.folder / "results/old.txt", "mine")
    prompt.write(
        analysis="global offset\ny = n * load('../data/gain.txt') + offset; parser = inputParser();\n"
        "dlmwrite('results/y.txt', y); twice = @(x) x * 2 * n; exit"
    )
    output = prompt.run(
        "global offset; offset = 1; n = 5; unnamed = inputParser(); job = roost.batch('analysis.m', 'Pool', 1);"
        "clear n; load(job); assert([y, n, twice(1)], [16 5 10]); assert(~exist('parser'));"
        "assert(~isfield(load(job), 'ans'));"
    )
    assert "The script's parser could not be saved" in output
    assert (prompt.folder / "roost-files/job1/1/results/y.txt").read_text() == "16\n"
    assert os.listdir(prompt.folder / "results") == ["old.txt"]


def test_local_functions_and_each_tasks_own_files_travel(prompt):
    for number in (1, 2):
        write(prompt.folder / f"sub {number}/{{v}}.txt", str(number))
    write(prompt.folder / "private/tenfold.m", "function y = tenfold(x)\ny = 10 * x;\nend")
    prompt.write(
        main="function y = main(k)\ny = roost.cellfun(@(folder) inner(folder) + k, {'sub 1', 'sub 2'});\n"
        "adders = roost.cellfun(@adder, {1}, 'UniformOutput', false); y(3) = adders{1}(5);\n"
        "function y = inner(folder)\ny = tenfold(str2double(fileread(fullfile(folder, '{v}.txt'))));\n"
        "function f = adder(n)\nf = @(x) plus_of(x, n);\nfunction y = plus_of(a, b)\ny = a + b;\n"
    )
    prompt.run("assert(main(3), [13 23 6]);")


def test_files_around_the_current_folder_are_read_and_what_is_written_there_comes_back(prompt):
    shared = Path(tempfile.mkdtemp(dir=prompt.site.folder))
    shared.chmod(0o755)
    for path, number in ((shared / "s1.txt", 1), (prompt.top / "kit/data/a.txt", 20), (prompt.top / "me/b.txt", 300)):
        write(path, str(number), 0o644)
    write(
        prompt.top / "kit/code/total.m",
        f"""function y = total(k)
        here = fileparts(mfilename('fullpath'));
        y = load([{text(shared / "s")} num2str(k) '.txt']) + load('~/b.txt');
        y = y + load(fullfile(here, '..', 'data', 'a.txt'));
        dlmwrite('r.txt', 1); dlmwrite(fullfile('..', 'r.txt'), 2); dlmwrite('~/r.txt', 3);
        dlmwrite(fullfile(here, '..', 'results', 'r.txt'), 4); dlmwrite('.hidden', 5);
        symlink('r.txt', 'it''s $last'); symlink({text(shared)}, 'study'); symlink('gone', 'broken');
        end""",
    )
    (prompt.top / "kit/results").mkdir()
    call = "addpath ../kit/code; assert(roost.cellfun(@total, {1}, 'Seed', 1), %d);"
    prompt.run(call % 321, HOME=str(prompt.top / "me"))
    written = prompt.folder / "roost-files/job1/1"
    files = [path for path in written.rglob("*") if path.is_file()]
    assert {str(path.relative_to(written)): path.read_text().strip() for path in files} == {
        "r.txt": "1",
        "roost_up/r.txt": "2",
        "roost_home/r.txt": "3",
        "roost_code/1_kit/results/r.txt": "4",
        ".hidden": "5",
        "it's $last": "1",
        "study.link": str(shared),
        "broken.link": "gone",
    }
    write(shared / "s1.txt", "2", 0o644)
    prompt.run(
        call % 322 + "failure = raises(@() roost.cellfun(@exit, {0}), 'roost:missing_output');"
        "assert(strncmp(failure.message, 'It ended without returning', 26));",
        HOME=str(prompt.top / "me"),
    )


def test_each_task_of_a_pack_returns_what_it_has_written_beside_its_code(prompt):
    prompt.write(note="function note(k)\ndlmwrite(fullfile(fileparts(which('note')), 'k.txt'), k, '-append');\nend")
    prompt.run("roost.cellfun(@note, {1, 2, 3}, 'pack', 3);")
    written = sorted(prompt.folder.glob("roost-files/job1/*/roost_code/k.txt"))
    assert [path.read_text() for path in written] == ["1\n", "2\n", "3\n"]


def test_rules_reject_a_result_also_one_in_pieces(prompt):
    write(
        prompt.folder / "ramp.py", "def expected(params):\n    return {'out1': list(range(1, int(params['arg1']) + 1))}"
    )
    prompt.run(
        """
        ramp = @(n) [1:n - 1, n + (n == 3e6)];
        rules = struct('class', 'double', 'finite', 1, 'min', 1, 'max', 3e6);
        job = roost.map(ramp, 1, [2.5e6 3e6], 'Verify', rules, 'EnvironmentVariables', {'ROOST_PIECE_BYTES'});
        small = roost.map(@(n) [1:n - 1, 3], 1, [3 4], 'Verify', struct('reference', 'ramp.py'));
        [outputs, errors] = fetchOutputs(job);
        assert_exact(outputs{1}, ramp(2.5e6));
        assert(strncmp(errors{2}.message, 'returns.mat: out1(1,3000000): expected at most', 46), errors{2}.message);
        raises(@() fetchOutputs(small), 'roost:wrong_result');
        assert(fetchOutputs(small, 'Tasks', 1), {1:3});
        """,
        ROOST_PIECE_BYTES="4000000",
    )


def test_an_export_is_a_project_with_the_same_results(prompt, site):
    prompt.write(noisy="function [y, name] = noisy(x, name)\nassert(x > 0);\ny = x + rand();\nend")
    prompt.run(
        """
        job = roost.map(@noisy, 2, [1 0 3], {'', 'b', '{{ é }}'});
        other = roost.map(@(x, k) {x, rand()}, 1, {1:400, 'é'}, [5 6]);
        job.export('simple'); other.export('other');
        raises(@() job.export('simple'), 'roost:badInput');
        [outputs, ~] = fetchOutputs(job); others = fetchOutputs(other); save('-v7', 'outputs.mat', 'outputs', 'others');
        """
    )
    settings = yaml.safe_load((prompt.folder / "simple/roost.yml").read_bytes())
    assert settings["roost_apps"] == {"noisy": {"source": "src", "entry": "noisy"}}
    for name, status in (("simple", 1), ("other", 0)):
        (project := prompt.folder / name / "roost.yml").write_text(
            f"{project.read_text()}roost_project_name: {name}{os.getpid()}"
        )
        roost("run", cwd=project.parent, site=site).exits(status)
    check = """
        load outputs.mat; T = roost.results(%s, 'noisy');
        assert(fieldnames(T)', {'label', 'task', 'arg1', 'arg2', 'state', 'out1', 'out2', 'folder'});
        assert({T.state; T.arg1; T.out2}, {'verified', 'failed', 'verified'; 1, 0, 3; '', [], '{{ é }}'});
        assert([T.out1], [outputs{1}, NaN, outputs{3}]);
        assert(load(fullfile(T(3).folder, 'returns.mat')).out1, outputs{3});
    """
    prompt.run(check % "'simple'" + "T = roost.results('other'); assert({T.out1}', others); assert([T.arg2], [5 6]);")
    with through_ssh(prompt) as home:
        (home / "simple").symlink_to(prompt.folder / "simple")
        prompt.run(
            check % "'~/simple'" + "assert(strncmp(T(3).folder, [pwd() '/roost-files/simple/'], numel(pwd()) + 20));"
        )


def test_on_the_compiled_engine_other_values_compile_nothing(prompt, site):
    shared = Path(tempfile.mkdtemp(dir=site.folder))
    shared.chmod(0o755)
    matlab = Matlab(shared / "matlab", "R2025b", 2)
    runtimes = {"shared": {"root": str(make_runtime(shared / "runtime", "R2025b", 3))}}
    settings = prompt.settings(
        roost_runtimes=runtimes, roost_default_runtime="shared", roost_build_matlab=str(matlab.root)
    )
    prompt.write(
        scale="function y = scale(x, k)\nassert(isdeployed(), 'study:engine', 'not compiled');\ny = {x, k};\nend"
    )
    prompt.run(
        f"""
        roost.profile('Settings', {settings}); k = int8(3);
        assert_exact(roost.cellfun(@(x) scale(x, k + 1), {{1, 'é', rand(0, 3)}}, 'Uni', 0), ...
                     {{{{1, k + 1}}, {{'é', k + 1}}, {{zeros(0, 3), k + 1}}}});
        k = magic(30);
        assert_exact(fetchOutputs(roost.map(@(y) scale(y, k * 2.5), 1, {{true}})), {{{{true, k * 2.5}}}});
        """
    )
    assert matlab.count("compiler") == 1

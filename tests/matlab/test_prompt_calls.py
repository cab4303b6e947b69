"""What +roost sends for a call, as the command stores it. No task runs."""

import json
import random
import re
import shlex
import subprocess

import pytest

from tests.command import roost
from tests.doubles.programs.cmd import words_of
from tests.doubles.trees import write
from tests.prompt_client import Client
from tests.prompting import OCTAVE, text
from tests.support import ROOT


@pytest.fixture
def client(tmp_path):
    return Client(tmp_path)


def test_the_code_that_a_function_leads_to_is_attached_and_no_other(client):
    files = {
        "fit.m": "function y = fit(x)\n% unused(x)\nother = 1;\n"
        "y = lib.scale(x') + helper(other) + Meter(x).value + feval(['model_' x]) + s.unused; %#function extra\nend",
        "unused.m": "",
        "other.m": "",
        "extra.m": "",
        "model_a.m": "",
        "startup.m": "",
        "tools/helper.m": "function y = helper(x)\ny = secret(x);\nend",
        "tools/private/secret.m": "function y = secret(x)\ny = second(x);\nend",
        "tools/private/second.m": "",
        "tools/private/spare.m": "",
        "tools/+lib/scale.m": "",
        "tools/@Meter/Meter.m": "",
        "late/helper.m": "",
        "late/median.m": "",
    }
    for name, code in files.items():
        write(client.folder / name, code)
    client.job("roost.map(@(x) median(fit(x)), 1, 1:2)", "addpath('tools'); addpath('late', '-end');")
    tools = {
        f"1_tools/{name}.m" for name in ("helper", "private/secret", "private/second", "+lib/scale", "@Meter/Meter")
    }
    assert client.files("src") == {"roost_prompt.m", "fit.m", "extra.m", "model_a.m", *tools}


def test_a_function_that_a_script_defines_is_attached_as_it_was_written(client):
    client.job("roost.batch(@twice, 1, {2})", "function y = twice(x)\n  y = ['it''s' x(end)];\nendfunction")
    assert (
        client.stored / "src/twice.m"
    ).read_text() == "\nfunction y = twice(x)\n  y = ['it''s' x(end)];\nendfunction\n"


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("", "y = ['it''s' 0x10];"),
        ("function y = typed(x)\ny = = 2;\nend\n", "y = ['it''s' 0x10];"),
        ("function y = typed(x), y = 2; end; fclose(fopen('count', 'a'));\ndelete count\n", "y = 2;"),
        ("eval(['function y = typed(x), y = ' '3; end'])\n", "y = 3;"),
    ],
)
def test_a_function_from_the_prompt_is_sent_as_it_is_loaded(client, later, expected):
    typed = (
        f"addpath({text(ROOT / 'matlab')});\nfunction y = typed(x)\ny = ['it''s' 0x10];\nend\n{later}"
        "roost.batch(@typed, 1, {1})\nif 1\n"
    )
    argv = ["octave", "--no-init-file", "--quiet", "--interactive", f"--eval=history_file({text(client.top / 'h')});"]
    subprocess.run([*argv, "--persist"], input=typed, cwd=client.folder, env=client.env, text=True, check=False)
    client.store_request()
    assert expected in (client.stored / "src/typed.m").read_text()
    assert not (client.folder / "count").exists()


def test_a_shared_argument_travels_once_and_a_lookalike_does_not_pass_for_it(client):
    before = "big = rand(300); same = repmat({big}, 1, 50); maps = repmat({containers.Map('a', big)}, 1, 50);"
    client.job("roost.map(@deal, 1, same, maps, [repmat({0}, 1, 48), {-0, false}])", before)
    assert (client.top / "sent.request").stat().st_size < 2.2 * 8 * 300**2
    assert len({row["value5"] for row in client.rows()}) == 3


def test_other_values_leave_the_apps_files_as_they_are(client):
    client.write(
        main="function main(k)\nroost.map(@(x) inner(x + 1) * k, 1, [1 2]);\nend\nfunction y = inner(x)\ny = x;\nend"
    )
    first = client.job("main(2)")
    client.write(main=(client.folder / "main.m").read_text().replace("1 2", "3 4 5").replace("x + 1", "x + 7"))
    assert client.job("main(magic(40))").code == first.code


def test_campus_names_become_resources_over_those_of_the_profile(client):
    client.run(
        "roost.profile('walltime', '1-02', 'memory', '8GB', 'AccountName', 'lab', 'QoS', 'long', 'GPUCard', 'x');"
    )
    client.run(
        "roost.profile('GPUCard', ''); saved = roost.profile();"
        "assert(isfield(saved, {'WallTime', 'GPUCard'}), [true false]);"
    )
    job = client.job(
        "roost.batch(@sin, 1, {1}, 'MemPerCPU', '4000', 'GPUsPerNode', 2, 'Partition', 'gpu', 'qos', '', 'Pool', 3, "
        "'Constraint', 'a&b', 'Reservation', 'r', 'ProcsPerNode', 4, 'RequireExclusiveNode', 1, "
        "'EmailAddress', 'a@lab.example', 'CurrentFolder', '.', 'AutoAddClientPath', false)"
    )
    assert job.campaign["resources"] == {
        "time": "93600s",
        "account": "lab",
        "memory_per_cpu": "4000MB",
        "gpus": 2,
        "partition": "gpu",
        "pool": 3,
        "constraint": "a&b",
        "reservation": "r",
        "cpus": 4,
        "exclusive": True,
        "email": "a@lab.example",
    }


def test_what_needs_no_task_and_what_is_mistyped_asks_no_host(client):
    client.run(
        """
        assert_exact(roost.cellfun(@sin, cell(0, 3)), zeros(0, 3));
        [a, b] = roost.cellfun(@deal, cell(2, 0), {1}, 'UniformOutput', false);
        assert_exact({a, b}, {cell(2, 0), cell(2, 0)});
        assert(roost.cellfun('isclass', {1, 'a'}, 'char'), [false true]);
        failure = raises(@() roost.map(@sin, 1, 1:2, 'Walltme', 5), 'roost:badInput');
        assert(~isempty(strfind(failure.message, 'WallTime')));
        for call = {@() roost.cellfun(@plus, {1, 2}, {1; 2}), @() roost.cellfun(@sin, 1:2), ...
                    @() roost.map(@sin, {1}), ...
                    @() roost.map(@sin, 1, {}), @() roost.batch(@sin, 1, {1}, 'memory'), @() roost.findJob(1.5), ...
                    @() roost.batch(@sin, 1, {1}, 'AttachedFiles', 'absent'), @() roost.jobs('Host', '-oX')}
            raises(call{1}, 'roost:badInput');
        end
        for name = {'AttachedFiles', 'Ignore', 'EnvironmentVariables', 'Name', 'Settings', 'Verify', 'AutoAttachFiles'}
            failure = raises(@() roost.batch(@sin, 1, {1}, name{1}, 5), 'roost:badInput');
            assert(strncmp(failure.message, [name{1} ': expected'], numel(name{1}) + 10), failure.message);
        end
        """
    )
    assert not (client.top / "words").exists()


def test_a_word_survives_both_shells(client):
    chance = random.Random(1)
    pieces = ["%PATH%", "%", '"', "\\", " ", "&", "|", "^", "'", "$HOME", "a", "C:\\", "(", "<", "!"]
    words = ["", "C:\\Users\\R&D 100%\\", *("".join(chance.choices(pieces, k=5)) for _word in range(300))]
    write(client.folder / "words.json", json.dumps(words))
    output = client.run(
        "for word = jsondecode(fileread('words.json'))', for cmd = 0:1, "
        "printf('@ssh %s %s\\n', roost.internal.quoted(word{1}, cmd), roost.internal.quoted(word{1}, cmd)); end, end"
    )
    lines = re.findall("^@(.*)", output, re.MULTILINE)
    assert [shlex.split(line) for line in lines[::2]] == [["ssh", word, word] for word in words]
    assert [words_of(line, {"PATH": "wrong"}) for line in lines[1::2]] == [["ssh", word, word] for word in words]


def test_on_windows_the_lines_are_for_cmd(client):
    windows = client.top / "windows"
    write(windows / "ispc.m", "function answer = ispc()\nanswer = true;\nend")
    write(
        windows / "system.m",
        "function [status, text] = system(line)\ndisp(['@' line]); status = 127 * (line(2) == 's'); text = '';\nend",
    )
    (temp := client.top / "R&D 100%PATH% (x)").mkdir()
    output = client.run(
        f"addpath({text(windows)});"
        "raises(@() roost.jobs('IdentityFile', 'C:\\my keys\\id', 'Username', 'me'), 'roost:noCommand');"
        "raises(@() roost.jobs('Host', ''), 'roost:noCommand');",
        TMPDIR=str(temp),
    )
    scp, ssh = (words_of(line, {"PATH": "wrong"}) for line in re.findall("^@(.*)", output, re.MULTILINE))
    options = ["-i", "C:\\my keys\\id", "-o", "User=me", "-o", "ServerAliveInterval=30", "-o", "BatchMode=yes"]
    assert (scp[:-3], scp[-1]) == (["scp", "-q", *options], "login.hpc.example:.roost-prompt/")
    assert all(path.startswith(f"{temp}/") for path in scp[-3:-1])
    assert ssh[:-1] == ["ssh", "-n", *options, "login.hpc.example", "bash"]


def test_the_help_leads_to_every_function_and_option(client):
    assert roost("matlab-path", cwd=client.folder).exits(0).stdout == f"{ROOT / 'matlab'}\n"
    output = client.run("help roost; help roost.profile; n = roost.internal.option_names; printf('@%s\\n', n{:});")
    for function in (ROOT / "matlab/+roost").glob("[a-z]*.m"):
        assert f"roost.{function.stem} " in output
    options = set(re.findall("^@(.*)", output, re.MULTILINE)) - {"CurrentFolder", "AutoAddClientPath", "CaptureDiary"}
    assert options <= set(re.findall(r"\w+", output.partition("\n@")[0]))


def test_octave_does_not_warn_of_a_shadow_at_every_prompt(tmp_path):
    typed = f"addpath({text(ROOT / 'matlab')});\ndisp('added')\ncd ..\nexist('nothing_at_all');\ndisp('done')\n"
    streams = {"input": typed, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    output = subprocess.run([*OCTAVE, "--interactive"], cwd=tmp_path, text=True, check=True, **streams).stdout
    assert "done" in output
    assert "warning" not in output.partition("added")[2]

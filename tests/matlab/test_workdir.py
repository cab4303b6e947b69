"""Code that starts inside its source, reads ../data and writes ../results."""

import pytest

from tests.doubles.trees import write

MAIN = """
assert(~exist('../results/mine.txt', 'file') && ~exist('scratch.txt', 'file'));
text = [fileread('../data/number.txt'), fileread('../data/given.txt'), fileread('near.txt'), num2str(n)];
for name = {'../results/mine.txt', '../figures/new.png', '../../top/deep/x.txt', 'scratch.txt', '../data/number.txt'}
    if n < 3 || name{1}(4) ~= 'f'
        stream = fopen(name{1}, 'w'); fprintf(stream, '%s', text); fclose(stream);
    end
end
fclose(fopen('../empty/any', 'w'));
y = n;
"""


def delivered(bench, task):
    top = bench.scratch / f"delivered/tasks/{task}"
    return {str(path.relative_to(top)): path.read_bytes()[:4] for path in top.rglob("*") if path.is_file()}


@pytest.mark.parametrize("runtime", ["octave", "licensed", "shared"])
def test_each_task_has_its_own_copy_and_delivers_only_what_it_wrote(bench, runtime):
    study = bench.project / "src/it's a [st*dy], $x"
    files = {"code/main.m": MAIN, "data/number.txt": "7", "data/given.txt": "shipped", "code/near.txt": "n"}
    files |= {"results/mine.txt": "stale", "figures/old.png": "stale", "empty/.gitkeep": ""}
    for name, text in files.items():
        write(study / name, text)
    (bench.project / "src/main.m").unlink()
    write(bench.project / "given.txt", "g")
    bench.variables["default_runtime"] = runtime
    bench.app["workdir"] = f"{study.name}/code"
    outputs = ["../results/mine.txt", "../figures", "../../top/deep/*.txt"]
    bench.campaign |= {"sweep": {"n": [1, 2, 3]}, "inputs": {"../data/given.txt": "given.txt"}, "outputs": outputs}
    bench.campaign["returns"] = ["y"]
    bench.build()
    assert [ending.problem for ending in bench.job()] == [None] * 3
    for task, text in enumerate((b"7gn1", b"7gn2")):
        texts = dict.fromkeys(("results/mine.txt", "figures/new.png", "top/deep/x.txt"), text)
        assert delivered(bench, task) == {**texts, "returns.mat": b"MATL"}
    assert not (bench.scratch / "delivered/tasks/2/figures").exists()


def test_a_command_starts_there_too(bench):
    write(bench.project / "src/code/go.sh", "cd .. && cat data.txt >code/../out/copy.txt")
    write(bench.project / "src/data.txt", "mine")
    bench.variables["apps"]["app"] = {"source": "src", "workdir": "code", "command": "bash go.sh"}
    bench.campaign["outputs"] = ["../out/copy.txt"]
    bench.build()
    assert bench.printed() == ""
    assert delivered(bench, 0) == {"out/copy.txt": b"mine"}


def test_build_runs_in_matlab_before_mcc(bench):
    bench.app["build"] = "generate"
    made = "function y = made()\\ny = 6;\\nend\\n"
    bench.code(
        "generate",
        f"mkdir('bin'); stream = fopen('bin/made.m', 'w'); fprintf(stream, '{made}');fclose(stream);",
        "src/tools",
    )
    bench.code("main", "disp(made());")
    bench.build()
    assert bench.printed() == "6"

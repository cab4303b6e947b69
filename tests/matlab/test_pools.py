"""`pool`, with a double of Parallel Computing Toolbox."""

import pytest

from plugins.module_utils.campaign.placement import findings

BODY = """parfor k = 1:2, end
pool = gcp('nocreate');
fprintf('%d %s', pool.NumWorkers, pool.Cluster.JobStorageLocation);
clear('all');"""


@pytest.mark.parametrize("runtime", ["shared", "licensed"])
def test_each_task_has_one_pool_of_the_size_asked_with_storage_of_its_own(bench, runtime):
    bench.code("main", BODY)
    bench.app["runtime"] = runtime
    bench.campaign |= {"resources": {"pool": 5}, "sweep": {"n": [1, 2]}}
    bench.build()
    assert bench.want().campaign.resources.cpus == 6
    for _run in range(2):
        endings = bench.job()
        assert [(ending.problem, ending.printed) for ending in endings] == [(None, f"5 {bench.scratch}/task/pool")] * 2
        logs = bench.scratch / "delivered/1"
        assert ((logs / "placement.txt").read_text().count("\nran "), findings(logs)) == (5, [])


def test_only_an_app_with_use_for_a_pool_is_compiled_with_the_toolbox(bench):
    assert "roost_worker/roost_parallel.m" not in bench.want(dry_run=True).build.files
    bench.code("main", BODY)
    assert "roost_worker/roost_parallel.m" in bench.want(dry_run=True).build.files

"""A project whose folder is a small file system, which the test fills."""

import shutil
from contextlib import suppress

from tests.support import run, wait_for


def test_a_full_disk_loses_nothing_and_the_next_run_carries_on(journalled):
    study = journalled
    study.only('head -c 300000 /dev/urandom >x; echo "$1" >n', sweep={"n": [1, 2]}, args=["{n}"], outputs=["x", "n"])
    study.add("merge", "cat first/*/n >all", needs=["first"], outputs=["all"])
    study.workspace.mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", study.workspace).succeeded()
    shutil.chown(study.workspace, study.site.owner)

    def fails_when_full():
        with suppress(OSError):
            (study.workspace / "filler").write_bytes(bytes(8 << 20))
        output = study.run(roost_follower=False).failed().words
        assert "No space left on device" in output
        assert "roost_home" in output
        (study.workspace / "filler").unlink()

    try:
        study.playbook("build").succeeded()
        fails_when_full()  # before anything is submitted
        study.run(roost_follower=False, roost_wait=False).succeeded()
        wait_for(lambda: not study.jobs())
        fails_when_full()  # with the deliveries waiting
        study.run().succeeded()
        assert study.new_starts() == ["first/n=1", "first/n=2", "merge/main"]
        assert (study.results_of("merge") / "main/all").read_text() == "1\n2\n"
    finally:
        run("umount", "--lazy", study.workspace).succeeded()

import pytest

from plugins.module_utils.errors import RoostError
from plugins.module_utils.shipping import Shipment, walk


def test_litter_and_loops_are_not_sources(tmp_path):
    for name in ("f.m", "f.m~", "f.asv", ".git/config", "data/table.csv", "roost-reports/c/tasks.csv", "roost.yml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "data/up").symlink_to(tmp_path)
    (tmp_path / "g.m").symlink_to("f.m")
    assert [str(path.relative_to(tmp_path)) for path in walk(tmp_path)] == ["data/table.csv", "f.m", "g.m"]


def test_an_absolute_path_is_read_on_the_host(tmp_path):
    (tmp_path / "f.m").touch()
    shipment = Shipment(tmp_path / "store", sources={}, files={}, kit={})
    assert shipment.source(str(tmp_path)) == {"f.m": shipment.file(str(tmp_path / "f.m"))}
    with pytest.raises(RoostError, match="is not on the submit host"):
        shipment.source(str(tmp_path / "absent"))

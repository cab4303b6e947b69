"""How many Ansible tasks a converged worker costs, in a lab of containers. It needs what `make test-hosts` does."""

import re

import yaml

from tests.bench.measuring import Line
from tests.hosts.lab import ADDRESSES, Lab
from tests.support import open_folder

MORE = {f"w{number}": f"10.77.0.{20 + number}" for number in range(3, 9)}


def measure(studies):
    with open_folder() as folder:
        lab = Lab(folder / "lab", {**ADDRESSES, **MORE})
        (folder / "more.yml").write_text(yaml.safe_dump({"roost_workers": {"hosts": dict.fromkeys(MORE)}}))
        everyone = ("--inventory", folder / "more.yml")
        try:
            lab.up()
            lab.play("playbooks/provision.yml", *everyone).succeeded()
            of_two, of_eight = (_tasks(lab.play("playbooks/provision.yml", *more)) for more in ((), everyone))
        finally:
            lab.down()
    assert (len(of_two), len(of_eight)) == (4, 10)
    extra = max(count - of_two.get(host, of_two["w1"]) for host, count in of_eight.items())
    how = f"with 8 workers {of_eight}, with 2 {of_two}"
    yield Line("Provisioning 8 converged workers, tasks more for any host than with 2", extra, how, most=0)


def _tasks(done):
    recap = re.findall(r"^(\w+) +: ok=(\d+) +changed=(\d+) .* skipped=(\d+)", done.succeeded().output, re.MULTILINE)
    assert {changed for host, ok, changed, skipped in recap} == {"0"}, done.output
    return {host: int(ok) + int(skipped) for host, ok, changed, skipped in recap}

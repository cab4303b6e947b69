"""The tarball route, on an archive laid out like the HTCondor project's and served from loopback."""

import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from plugins.module_utils.disk import file_digest
from tests.support import clean_environment, new_site, run

TOP = "condor-23.9.6-1-x86_64_Ubuntu24-stripped"


@pytest.fixture(scope="module")
def donor():
    with new_site(variables={"personal_pool_source": "debian"}) as site:
        site.play("--tags", "provision").succeeded()
        yield site


def make_tarball(tree, path):
    """Its programs are Debian's, and go on loading their libraries from `tree`."""
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        for pattern in ("usr/bin/condor_*", "usr/sbin/condor_*", "usr/libexec/condor"):
            for member in tree.glob(pattern):
                archive.add(member, f"{TOP}/{member.relative_to(tree)}")
        for name, target in {"bin": "usr/bin", "sbin": "usr/sbin", "libexec": "usr/libexec/condor"}.items():
            link = tarfile.TarInfo(f"{TOP}/{name}")
            link.type, link.linkname = tarfile.SYMTYPE, target
            archive.addfile(link)


@contextmanager
def served(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_the_tarball_route(donor, tmp_path):
    tarball = tmp_path / "condor.tar.gz"
    make_tarball(donor.home / ".roost/htcondor", tarball)
    (tmp_path / "cut.tar.gz").write_bytes(tarball.read_bytes()[:100_000])
    with new_site(variables={"personal_pool_source": "tarball"}) as site:
        with served(tmp_path) as address:
            assert "HTTP Error 404" in site.play(personal_pool_tarball_url=f"{address}/absent").failed().output
            assert "Could not unpack" in site.play(personal_pool_tarball_url=f"{address}/cut.tar.gz").failed().output
            site.variables["personal_pool_tarball_url"] = f"{address}/condor.tar.gz"
            checksum = f"sha256:{file_digest(tarball)}"
            assert checksum in site.play(personal_pool_tarball_checksum="sha256:00").failed().output
            assert not (site.home / ".roost/htcondor").exists()

            assert "4,096 entries" in site.play(personal_pool_tarball_checksum=checksum).succeeded().output
            assert site.condor("condor_config_val", "SBIN").startswith(str(site.home))
        assert site.play().succeeded().changed == 0, "with the server gone, since nothing is downloaded again"


def test_another_user_can_neither_read_nor_submit(donor, new_user):
    """They are handed the pool's address and a configuration of their own, since they cannot enter its folder."""
    tools = donor.home / ".roost/htcondor/usr/bin"
    address = (donor.home / ".roost/pool/log/.schedd_address").read_text()
    (donor.folder / "address").write_text(address)
    (donor.folder / "job.sub").write_text("executable = /bin/true\ninitialdir = /tmp\nqueue\n")
    env = clean_environment(
        CONDOR_CONFIG="ONLY_ENV",
        _CONDOR_SCHEDD_ADDRESS_FILE=str(donor.folder / "address"),
        _CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS="FS",
        _CONDOR_NETWORK_INTERFACE="127.0.0.1",
        _CONDOR_NETWORK_HOSTNAME="localhost",
    )
    run(tools / "condor_q", env=env, user=donor.owner, cwd="/").succeeded()
    for command in (["condor_q"], ["condor_submit", donor.folder / "job.sub"]):
        assert "DENIED" in run(tools / command[0], *command[1:], env=env, user=new_user, cwd="/").failed().output
    assert "Permission denied" in run("ls", donor.home / ".roost/pool", user=new_user, cwd="/").failed().output

"""The guest's disk: Debian 13 with HTCondor and NFS installed, labelled so that its first boot is enforcing."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from plugins.module_utils.site.debs import _host_mirror

HERE = Path(__file__).parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "roost-vm")
PACKAGES = (
    "linux-image-cloud-amd64,initramfs-tools,systemd,systemd-sysv,udev,dbus,libpam-systemd,openssh-server,iproute2,"
    "procps,kmod,python3,python3-apt,selinux-policy-default,policycoreutils,checkpolicy,semodule-utils,auditd,"
    "nfs-kernel-server,nfs-common,condor,firewalld,ufw"
)


def run(*argv):
    subprocess.run(argv, check=True, stdin=subprocess.DEVNULL)


def cached(kind, recipe, build):
    """The folder that `build` fills. It is kept until the recipe changes."""
    folder = CACHE / f"{kind}-{hashlib.sha256(recipe).hexdigest()[:12]}"
    if not folder.exists():
        for outdated in CACHE.glob(f"{kind}-*"):
            shutil.rmtree(outdated)
        partial = folder.with_suffix(".partial")
        partial.mkdir(parents=True)
        build(partial)
        partial.rename(folder)
    return folder


def bootstrap(folder):
    options = ["--variant=minbase", f"--include={PACKAGES}", "--dpkgopt=path-exclude=/usr/share/doc/*"]
    run("unshare", "--mount", "mmdebstrap", *options, "trixie", folder / "root", _host_mirror())


def assemble(folder):
    root = folder / "root"
    run("cp", "-a", cached("packages", PACKAGES.encode(), bootstrap) / "root", root)
    shutil.copytree(HERE / "files", root / "root/files")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "guest", "-f", folder / "key")
    run("install", "-D", "-m", "600", folder / "key.pub", root / "root/.ssh/authorized_keys")
    compile_runtime(root / "root/files")
    run("unshare", "--mount", "--net", "chroot", root, "bash", "/root/files/finish.sh")
    for name, pattern in (("kernel", "vmlinuz-*"), ("initrd", "initrd.img-*")):
        shutil.copy(max((root / "boot").glob(pattern)), folder / name)
    run("mke2fs", "-q", "-t", "ext4", "-d", root, folder / "disk", "3G")
    shutil.rmtree(root)


def compile_runtime(folder):
    run("gcc", "-shared", "-fPIC", "-o", folder / "libanswer.so.1", HERE / "native/answer.c")
    run("gcc", "-o", folder / "load", HERE / "native/load.c", "-ldl")


def image():
    """A folder with `disk`, `kernel`, `initrd` and root's ssh `key`."""
    sources = [Path(__file__), *sorted(HERE.glob("files/*")), *sorted(HERE.glob("native/*"))]
    return cached("image", b"".join(path.read_bytes() for path in sources), assemble)

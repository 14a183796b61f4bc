"""Minimal Debian root file systems. Creating or entering one needs root."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

import debian
from bundling import CACHE, run_command
from environment import Command

TIMEOUT_SECONDS = 1800
# Arguments: the root, triples of mount options, source and mount point, then "--" and a command.
_MOUNT_SCRIPT = """set -e; root=$1; shift
mount -t proc proc "$root/proc"
while [ "$1" != -- ]; do mkdir -p "$root$3"; mount --bind -o "$1" "$2" "$root$3"; shift 3; done
shift; exec "$@"
"""


def prepare_chroot(release: str, *packages: str) -> Path:
    """Return the cached root directory of Debian `release` with `packages`, creating it if necessary."""
    root = CACHE / "-".join([release, *packages])
    if not root.exists():
        debian.install_packages(debian.find_missing_packages({"debootstrap": "debootstrap"}))
        incomplete_root = CACHE / "incomplete-chroot"
        run_command("rm", "-rf", "--one-file-system", incomplete_root)
        incomplete_root.mkdir(parents=True)
        _run_quietly("unshare", "--mount", "debootstrap", "--variant=minbase", release, incomplete_root)
        run_apt_get(incomplete_root, "install", *packages)
        incomplete_root.rename(root)
    return root


def run_apt_get(root: Path, *arguments: str) -> None:
    for name in ("hosts", "resolv.conf"):
        shutil.copyfile(f"/etc/{name}", root / "etc" / name)
    apt_get: Command = ["chroot", root, "env", "DEBIAN_FRONTEND=noninteractive", "LC_ALL=C", "apt-get"]
    _run_quietly(*apt_get, "update")
    _run_quietly(*apt_get, "-y", "-o=Dpkg::Use-Pty=0", "--no-install-recommends", *arguments)


def create_chroot_command(
    root: Path, user: str, mounts: Mapping[str, tuple[str, Path]], *variables: str
) -> Command:
    """Return a command prefix that runs a program in `root` as `user`, with no network.

    `mounts` maps each mount point to "ro" or "rw" and a source directory. `variables` are NAME=VALUE.
    """
    mount_arguments: list[str | Path] = ["rw", "/tmp/.X11-unix", "/tmp/.X11-unix"]
    for mount_point, (access, source) in mounts.items():
        mount_arguments += [access, source, mount_point]
    timeout = ["timeout", "--foreground", "--signal=KILL", str(TIMEOUT_SECONDS)]
    unshare = ["unshare", "--net", "--mount", "--pid", "--kill-child", "sh", "-c", _MOUNT_SCRIPT, "sh"]
    blas_variables = [f"{name}={value}" for name, value in os.environ.items() if name.startswith("OPENBLAS_")]
    clean_environment = ["env", "-i", "PATH=/usr/bin", "LANG=C.UTF-8", *blas_variables, *variables]
    return [
        *timeout,
        *unshare,
        root,
        *mount_arguments,
        "--",
        "chroot",
        f"--userspec={user}",
        root,
        *clean_environment,
    ]


def _run_quietly(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

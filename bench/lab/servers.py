"""The lab's private network and its servers: nginx, PHP, MariaDB and fcgiwrap."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

# Wherever a copy of the lab is stored, it is mounted here, so that no setting names its folder.
LAB = Path("/srv")
# What Debian's packages read, and the lab's own file or folder that is mounted over it.
MOUNTS = {
    "/etc/hosts": "hosts",
    "/etc/resolv.conf": "resolv.conf",
    "/etc/wordpress": "wordpress",
    "/etc/mediawiki": "mediawiki",
    "/etc/dokuwiki": "dokuwiki/conf",
    "/var/lib/dokuwiki/data": "dokuwiki/data",
    "/etc/cgitrc": "cgit/cgitrc",
}
MARIADB = [
    "--no-defaults",
    f"--datadir={LAB}/mariadb",
    "--innodb-log-file-size=4M",
    "--innodb-buffer-pool-size=16M",
    "--innodb-flush-log-at-trx-commit=0",
    "--user=root",
]


class Hit(NamedTuple):
    """A line of nginx's log."""

    url: str
    status: int


def is_inside() -> bool:
    return "ADAB_LAB" in os.environ


def enter_namespaces() -> None:
    """Runs this script again with only loopback and its own mounts. Its servers cannot outlive it there."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    private = ["--net", "--mount", "--pid", "--mount-proc", "--kill-child", *as_root]
    environment = os.environ | {
        "ADAB_LAB": str(LAB),
        "PATH": os.environ["PATH"] + ":/usr/sbin",
    }
    command = ["unshare", *private, sys.executable, *sys.argv]
    os.execvpe("unshare", command, environment)


def call(*command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(
        command, input=stdin, text=True, capture_output=True, check=False
    )
    if done.returncode != 0:
        raise SystemExit(f"{command[:2]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def mount(source: Path, target: str | Path) -> None:
    call("mount", "--bind", source, target)


def wait_for(path: Path) -> None:
    for _ in range(1200):
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(path)) == 0:
                return
        time.sleep(0.05)
    raise SystemExit(f"nothing listens at {path}:\n{(LAB / 'servers.log').read_text()}")


@contextmanager
def running() -> Iterator[None]:
    """Serves the lab that is mounted at `LAB`."""
    call("ip", "link", "set", "lo", "up")
    for target, source in MOUNTS.items():
        mount(LAB / source, target)
    call("mount", "-t", "tmpfs", "none", LAB / "run")
    php = max(Path("/usr/sbin").glob("php-fpm*"))
    commands: dict[str, list[str | Path]] = {
        "mariadb": ["mariadbd", *MARIADB, "--skip-networking", f"--socket={LAB}/run/mariadb", "--skip-grant-tables"],
        "php": [php, "--nodaemonize", "--allow-to-run-as-root", "--fpm-config", LAB / "php-fpm.conf"],
        "cgi": ["fcgiwrap", "-s", f"unix:{LAB}/run/cgi"],
        "nginx": ["nginx", "-p", LAB, "-c", "nginx.conf", "-e", "servers.log"],
    }  # fmt: skip
    with (LAB / "servers.log").open("w") as log, ExitStack() as stack:
        for command in commands.values():
            server = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
            stack.enter_context(server)
            stack.callback(server.terminate)
        for name in commands:
            wait_for(LAB / "run" / name)
        yield


def take_hits() -> list[Hit]:
    """The requests since the last call."""
    time.sleep(0.2)
    log = LAB / "access.log"
    fields = [line.split("\t") for line in log.read_text().splitlines()]
    log.write_text("")
    return [Hit(unquote(url), int(status)) for url, status in fields]

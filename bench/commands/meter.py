"""Runs adab, and takes its cost finely enough for commands of a millisecond."""

import ctypes
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from rig import Cost

PR_SET_CHILD_SUBREAPER = 36


class Run(NamedTuple):
    cost: Cost
    output: str

    def proving(self, work_was_done: object) -> Cost:
        """The cost, unless the command ended well without doing its work."""
        if not work_was_done:
            raise SystemExit(f"The work was not done:\n{self.output[:2000]}")
        return self.cost


def fresh() -> Path:
    """A path where there is nothing yet."""
    return Path(tempfile.mkdtemp(dir="."), "out")


def adab(
    *arguments: str | Path,
    statuses: Sequence[int] = (0,),
    stdin: Path = Path(os.devnull),
    client: Callable[[HTTPConnection], None] | None = None,
) -> Run:
    """Runs the command to its end or, where it is a server, until `client` is done with it."""
    # A child of this process would report this process's memory as its own peak.
    timed = ["/usr/bin/time", "--quiet", "--output=peak", "--format=%M"]
    with stdin.open() as given, tempfile.TemporaryFile("w+") as said:
        began = time.monotonic()
        with subprocess.Popen(
            [*timed, os.environ["ADAB"], *arguments],
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=said,
            text=True,
            process_group=0,
        ) as process:
            assert process.stdout
            try:
                if client:
                    client(HTTPConnection(urlsplit(process.stdout.readline()).netloc))
                output = "" if client else process.stdout.read()
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
            if client:
                os.killpg(process.pid, signal.SIGINT)
            _, ending, usage = os.wait4(process.pid, 0)
            wall = time.monotonic() - began
            status = process.returncode = os.waitstatus_to_exitcode(ending)
        if status not in ([128 + signal.SIGINT, *statuses] if client else statuses):
            said.seek(0)
            raise SystemExit(
                f"adab {arguments} exited {status}:\n{said.read()}{output[:2000]}"
            )
    megabytes = int(Path("peak").read_text()) / 1000
    return Run(Cost(usage.ru_utime + usage.ru_stime, wall, megabytes, status), output)


def adopt_orphans() -> None:
    """Chromium's processes outlive their parents by a moment, and would go uncounted."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)


def cpu_of_orphans() -> float:
    time.sleep(0.5)
    seconds = 0.0
    while (ended := os.wait4(-1, os.WNOHANG))[0]:
        seconds += ended[2].ru_utime + ended[2].ru_stime
    return seconds

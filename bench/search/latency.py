"""Times the queries that known_items.py left in WORK, each once, over HTTP.

    unshare -rn python bench/search/latency.py WORK

Elapsed time needs an idle machine. The server's CPU time depends less on that.
"""

import argparse
import ctypes
import time
from pathlib import Path
from statistics import quantiles

from rig import ADAB, require_private_network, running, served


def cpu_clock(pid: int) -> int:
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
        raise SystemExit("the server has ended")
    return clock.value


def report(name: str, seconds: list[float]) -> None:
    ms = [1000 * it for it in quantiles(seconds, n=100)]
    print(f"{name}: median {ms[49]:.1f} ms, 95th percentile {ms[94]:.1f} ms, ", end="")
    print(f"99th {ms[98]:.1f} ms, slowest {1000 * max(seconds):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=Path)
    parser.add_argument("--adab", default=str(ADAB))
    parser.add_argument("--every", type=int, default=1, help="take every Nth query")
    options = parser.parse_args()
    require_private_network()
    queries = (options.work / "queries.txt").read_text().splitlines()[:: options.every]
    elapsed, cpu = [], []
    command = [options.adab, "serve", f"{options.work}/crawl", "--port", "9310"]
    with running(command, 9310) as pid:
        search, clock = served(9310), cpu_clock(pid)
        search("the first query opens the index")
        for query in queries:
            began, used = time.perf_counter(), time.clock_gettime(clock)
            search(query)
            elapsed.append(time.perf_counter() - began)
            cpu.append(time.clock_gettime(clock) - used)
    print(f"{len(queries):,} queries, each for ten hits with snippets")
    report("Elapsed", elapsed)
    report("CPU", cpu)


if __name__ == "__main__":
    main()

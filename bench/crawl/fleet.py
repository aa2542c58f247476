#!/usr/bin/env python3
"""Benchmarks a fleet: four workers against one, and the database's cost for a page.

It starts its own PostgreSQL through `.ci/servers`, in a network with only loopback.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

from rig import (
    ADAB_OPTIONS,
    PORT,
    Nginx,
    enter_private_network,
    host,
    nginx,
    row,
    table,
)

ROOT = Path(__file__).resolve().parents[2]
SERVERS = ROOT / ".ci/servers"
HOSTS = 1000
# Queued URLs as the crawler stores them, put there directly to save hours.
FILL = """
    INSERT INTO urls (host, key, rank, way, depth, no_image_ai, url)
    SELECT id, hashtextextended(name, page), 1, 0, 0, false, 'http://' || name || ':8080/articles/' || page || '/a-title-of-some-length.html'
    FROM hosts, generate_series(1, {each}) AS page;
    UPDATE hosts SET pending = true;
    ANALYZE;
    CHECKPOINT"""


def sql(schema: str, statement: str) -> str:
    command: list[str | Path] = [
        "psql",
        os.environ["ADAB_TEST_POSTGRES"],
        "-XAtq",
        "-v",
        "ON_ERROR_STOP=1",
        "-c",
        f"SET search_path = {schema}",
        "-c",
        statement,
    ]
    return subprocess.run(
        command, check=True, capture_output=True, text=True
    ).stdout.strip()


def worker(
    adab: Path, schema: str, out: Path, *options: str | Path
) -> subprocess.Popen[bytes]:
    frontier = f"{os.environ['ADAB_TEST_POSTGRES']}?schema={schema}"
    command: list[str | Path] = [
        adab,
        "fetch",
        "--frontier",
        frontier,
        "--out",
        out,
        "--delay",
        "0",
        *ADAB_OPTIONS,
        *options,
    ]
    return subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def database_cpu() -> float:
    """The CPU time of the postmaster, its children and those that have ended."""
    postmaster = (
        (Path(os.environ["ADAB_TEST_SERVERS"]) / "postgres/data/postmaster.pid")
        .read_text()
        .split()[0]
    )
    children = (
        Path(f"/proc/{postmaster}/task/{postmaster}/children").read_text().split()
    )
    stats = [
        Path(f"/proc/{process}/stat").read_text().rsplit(")")[-1].split()
        for process in [postmaster, *children]
    ]
    return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / 100


def pages_in(
    server: Nginx,
    workers: list[subprocess.Popen[bytes]],
    warm_up: float,
    seconds: float,
) -> tuple[int, float]:
    """The pages that a window of time saw, and the database's CPU time in it."""
    time.sleep(warm_up)
    start, before = time.time(), database_cpu()
    time.sleep(seconds)
    cpu = database_cpu() - before
    for process in workers:
        process.terminate()
    for process in workers:
        process.wait()
    return sum(
        hit.is_page() and start <= hit.ended < start + seconds
        for hit in server.take_hits()
    ), cpu


def scaling(adab: Path, work: Path) -> None:
    seeds = work / "seeds.txt"
    seeds.write_text(
        "".join(
            f"http://{host(number)}:{PORT}/{page}.html\n"
            for number in range(64)
            for page in range(200)
        )
    )
    table("Workers, 8 hosts in flight each", "Pages a second", "Ratio")
    with nginx(
        work,
        work,
        "location ~ html$ { default_type text/html; echo_sleep 0.1; echo '<p>$uri</p>'; }",
    ) as server:
        alone = 0
        for count in (1, 4):
            workers = [
                worker(
                    adab,
                    f"scaling_{count}",
                    work / f"{count}-{number}",
                    "--input",
                    seeds,
                    "--concurrency",
                    "8",
                )
                for number in range(count)
            ]
            pages, _ = pages_in(server, workers, 6, 8)
            alone = alone or pages
            row(count, f"{pages / 8:.0f}", f"{pages / alone:.2f}x")


def cost(adab: Path, work: Path) -> None:
    table("URLs queued", "Database CPU a page", "Bytes a queued URL", "Pages a second")
    with nginx(
        work, work, "location ~ html$ { default_type text/html; echo '<p>$uri</p>'; }"
    ) as server:
        for urls in (1_000_000, 10_000_000):
            schema, seeds = f"cost_{urls}", work / "seeds.txt"
            seeds.write_text(
                "".join(
                    f"http://{host(number)}:{PORT}/0.html\n" for number in range(HOSTS)
                )
            )
            worker(adab, schema, work / schema, "--input", seeds).wait()
            sql(schema, FILL.format(each=urls // HOSTS))
            size = int(sql(schema, "SELECT pg_total_relation_size('urls')"))
            server.take_hits()
            pages, cpu = pages_in(server, [worker(adab, schema, work / schema)], 10, 10)
            row(
                f"{urls:,}",
                f"{cpu / pages * 1e6:.0f} µs",
                size // urls,
                f"{pages / 10:,.0f}",
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adab", type=Path, default=ROOT / "target/release/adab")
    adab = parser.parse_args().adab.resolve()
    enter_private_network()
    exports = subprocess.run(
        [SERVERS, "start"], check=True, stdout=subprocess.PIPE, text=True
    ).stdout
    os.environ.update(
        word.partition("=")[::2] for word in exports.split() if "=" in word
    )
    try:
        with tempfile.TemporaryDirectory(prefix="adab-bench-") as folder:
            scaling(adab, Path(folder))
            cost(adab, Path(folder))
    finally:
        subprocess.run([SERVERS, "stop"], check=False)


if __name__ == "__main__":
    main()

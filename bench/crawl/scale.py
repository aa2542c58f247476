"""adab alone: thousands of hosts at the default pace, lists of millions, and input past its limits."""

import gzip
import json
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from rig import (
    ADAB_OPTIONS,
    PORT,
    Command,
    Hit,
    host,
    nginx,
    row,
    run,
    shortest_gap,
    table,
    write_synthetic_site,
)

HOSTS, DELAY = 5000, 3


def polite(adab: Path, work: Path) -> None:
    write_synthetic_site(work / "synthetic")
    seeds = work / "seeds.txt"
    seeds.write_text(
        "".join(f"http://{host(number)}:{PORT}/\n" for number in range(HOSTS))
    )
    table(
        "Open files",
        "Pages a second",
        "Of the polite limit",
        "Shortest gap",
        "Failed requests",
        "Peak memory",
    )
    with nginx(work, work / "synthetic", "gzip_static on;") as server:
        for files in ("$(ulimit -Hn)", "256"):
            crawl: Command = [
                adab,
                "crawl",
                "--input",
                seeds,
                "--out",
                "out",
                *ADAB_OPTIONS,
            ]
            cost = run(
                ["bash", "-c", f'ulimit -n {files}; exec "$@"', "-", *crawl],
                work / "run",
                32,
            )
            hits = server.take_hits()
            # Five whole rounds, after robots.txt, tdmrep.json and the first page.
            start = hits[0].began + 5 * DELAY
            rate = sum(
                hit.is_page() and start <= hit.began < start + 5 * DELAY for hit in hits
            ) / (5 * DELAY)
            failed = sum(
                '"outcome":"failed"' in line
                for line in (work / "run/out/signals.jsonl").open()
            )
            limit = files if files.isdigit() else "no limit"
            row(
                limit,
                f"{rate:,.0f}",
                f"{rate * DELAY / HOSTS:.0%}",
                f"{shortest_gap(hits):.3f} s",
                failed,
                f"{cost.megabytes:.0f} MB",
            )
            shutil.rmtree(work / "run")


def write_list(path: Path, urls: int) -> None:
    """A hundred URLs for each host, with the hosts mixed."""
    hosts = [f"http://{host(number)}:{PORT}" for number in range(urls // 100)]
    with path.open("w") as out:
        for page in range(100):
            out.writelines(
                f"{origin}/articles/{page}/a-title-of-some-length.html\n"
                for origin in hosts
            )


def lists(adab: Path, work: Path) -> None:
    (work / "empty").mkdir(exist_ok=True)
    table(
        "URLs",
        "First request",
        "All read",
        "CPU",
        "Peak memory",
        "First request of a resume",
    )
    with nginx(work, work / "empty", "") as server:
        for urls in (1_000_000, 10_000_000):
            write_list(work / "list.txt", urls)
            # With an hour's delay each host is asked only for robots.txt, so that the list is what is timed.
            command: Command = [
                adab,
                "crawl",
                "--input",
                work / "list.txt",
                "--out",
                "out",
                *ADAB_OPTIONS,
            ]
            began = time.time()
            with subprocess.Popen(
                [*command, "--delay", "3600"], cwd=work, stdout=subprocess.DEVNULL
            ) as crawl:
                while (
                    holds_open(crawl.pid, work / "list.txt") or time.time() < began + 1
                ):
                    time.sleep(0.05)
                read, stat = (
                    time.time() - began,
                    Path(f"/proc/{crawl.pid}/stat").read_text().split(),
                )
                peak = int(
                    Path(f"/proc/{crawl.pid}/status")
                    .read_text()
                    .split("VmHWM:")[1]
                    .split()[0]
                )
                crawl.terminate()
            with closing(sqlite3.connect(work / "out/state.sqlite")) as state:
                if (
                    state.execute("SELECT count(*) FROM hosts").fetchone()[0]
                    != urls // 100
                ):
                    raise SystemExit("the list was not read to its end")
            first = first_after(server.take_hits(), began)
            resumed = time.time()
            run([*command[:5], work / "out", *ADAB_OPTIONS], work / "run", 6)
            cpu = (int(stat[13]) + int(stat[14])) / 100
            row(
                f"{urls:,}",
                f"{first:.1f} s",
                f"{read:.1f} s",
                f"{cpu:.1f} s",
                f"{peak / 1000:.0f} MB",
                f"{first_after(server.take_hits(), resumed):.1f} s",
            )
            shutil.rmtree(work / "out")


def holds_open(process: int, file: Path) -> bool:
    return any(link.resolve() == file for link in Path(f"/proc/{process}/fd").iterdir())


def first_after(hits: list[Hit], moment: float) -> float:
    return min(hit.began for hit in hits) - moment


def limits(adab: Path, work: Path) -> None:
    """Each trap on a host of its own beside an ordinary site, with 2 GB of address space to hold it all."""
    root = work / "traps"
    write_synthetic_site(root)
    (root / "bomb.html.gz").write_bytes(gzip.compress(b" " * (1 << 30)))
    (root / "links.html").write_text(
        "".join(f"<a href=/{number}>" for number in range(1_000_000))
    )
    (root / "deep.html").write_text(
        '<script type="application/ld+json">'
        + '{"isAccessibleForFree":false,"a":' * 100_000
        + "</script>"
    )
    directives = """
        gzip_static always; gunzip on; default_type text/html;
        location /calendar { echo '<a href="?day=$request_id">next</a>'; }
        location /folders/ { echo '<a href="again/">down</a>'; }
        location /session { echo '<a href="/session?PHPSESSID=$request_id">me</a>'; }
        location /drip { echo '<p>'; echo_flush; echo_sleep 600; }"""
    paths = [
        "bomb.html",
        "links.html",
        "deep.html",
        "calendar",
        "folders/",
        "session",
        "drip",
        "",
    ]
    seeds = [
        f"http://{host(number)}:{PORT}/{path}" for number, path in enumerate(paths)
    ]
    with nginx(work, root, directives):
        crawl: Command = [
            adab,
            "crawl",
            *seeds,
            "--out",
            "out",
            "--delay",
            "0",
            "--page-timeout",
            "3",
            *ADAB_OPTIONS,
        ]
        cost = run(["prlimit", "--data=2000000000", *crawl], work / "run", 60)
    lines = [json.loads(line) for line in (work / "run/out/signals.jsonl").open()]
    table("Seed", "Pages kept", "Limits logged")
    for number, path in enumerate(paths):
        own = [
            line
            for line in lines
            if line["host"] == host(number) and line["kind"] == "page"
        ]
        names = Counter(line["limit"] for line in own if "limit" in line)
        row(
            f"/{path}",
            sum(line["outcome"] == "stored" for line in own),
            ", ".join(names) or "none",
        )
    print(f"\nAll together: {cost.wall:.1f} s, {cost.megabytes:.0f} MB.")
    shutil.rmtree(work / "run")

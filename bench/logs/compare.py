#!/usr/bin/env python3
"""Compares `adab logs` with GoAccess in lines per CPU-second, and prints a Markdown table.

Needs goaccess and GNU time. Both tools read the same file and write JSON; adab also holds every
crawler's request against a robots.txt and an address list. Neither uses the network.
"""

import argparse
import itertools
import json
import random
import subprocess
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
START = 1_777_593_600  # 1 May 2026
BROWSER = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 "
    "(KHTML, like Gecko) Chrome/{}.0.0.0 Safari/537.36"
)
ROBOTS = "User-agent: *\nCrawl-delay: 5\nDisallow: /*?sort=\n" + "".join(
    f"Disallow: /section{number}/\n" for number in range(0, 200, 10)
)
RANGES = {
    "creationTime": "2026-05-01T00:00:00",
    "prefixes": [{"ipv4Prefix": f"198.18.{number}.0/25"} for number in range(256)],
}


class Request(NamedTuple):
    time: int
    address: str
    path: str
    status: int
    agent: str


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def crawler_agents() -> list[str]:
    registry = tomllib.loads((ROOT / "crates/adab-bots/crawlers.toml").read_text())
    return [it["user_agent"] for it in registry["crawler"] if "user_agent" in it]


def usual() -> Iterator[Request]:
    """5,000 addresses and 20,000 pages, with 40% of the requests from crawlers."""
    rng = random.Random(9309)
    crawlers = crawler_agents()
    for number in itertools.count():
        visitor, page = rng.randrange(5000), rng.randrange(20_000)
        crawler = crawlers[visitor % len(crawlers)]
        yield Request(
            time=START + number // 2,
            address=f"198.18.{visitor // 250}.{visitor % 250}",
            path=f"/section{page % 200}/article-{page}.html",
            status=rng.choice([200] * 16 + [304, 301, 404, 403]),
            agent=crawler if visitor < 2000 else BROWSER.format(visitor % 140),
        )


def distinct_addresses() -> Iterator[Request]:
    """Every request names a crawler, so that every address has to be checked."""
    for number, (request, agent) in enumerate(
        zip(usual(), itertools.cycle(crawler_agents()))
    ):
        address = f"2001:db8::{number >> 16:x}:{number & 0xFFFF:x}"
        yield request._replace(address=address, agent=agent)


def distinct_agents() -> Iterator[Request]:
    """A third each of crawlers, browsers and programs with a name of their own."""
    crawlers = crawler_agents()
    for number, request in enumerate(usual()):
        agents = [
            f"{crawlers[number // 3 % len(crawlers)]} build/{number}",
            BROWSER.format(number),
            f"Mozilla/5.0 (compatible; Example{number}Bot/1.0; +https://example.org/bot)",
        ]
        yield request._replace(agent=agents[number % 3])


def combined(request: Request) -> str:
    when = time.strftime("%d/%b/%Y:%H:%M:%S +0000", time.gmtime(request.time))
    return (
        f'{request.address} - - [{when}] "GET {request.path} HTTP/1.1" {request.status} 18204 '
        f'"https://example.org/" "{request.agent}"\n'
    )


def caddy(request: Request) -> str:
    line = {
        "level": "info",
        "ts": request.time + 0.25,
        "logger": "http.log.access",
        "msg": "handled request",
        "request": {
            "remote_ip": request.address,
            "client_ip": request.address,
            "remote_addr": f"{request.address}:4711",
            "proto": "HTTP/2.0",
            "method": "GET",
            "host": "example.org",
            "uri": request.path,
            "headers": {"User-Agent": [request.agent], "Accept": ["*/*"]},
        },
        "duration": 0.002,
        "size": 18204,
        "status": request.status,
        "resp_headers": {"Server": ["Caddy"], "Content-Type": ["text/html"]},
    }
    return json.dumps(line, separators=(",", ":")) + "\n"


def measure(command: list[str], folder: Path) -> Cost:
    timed = ["time", "--format=%U %S %M", "--output=cost", *command]
    with (folder / "report.json").open("wb") as report:
        subprocess.run(timed, cwd=folder, stdout=report, check=True)
    user, system, kilobytes = map(float, (folder / "cost").read_text().split())
    return Cost(max(user + system, 0.01), kilobytes * 1024 / 1e6)


def compare(adab: Path, log_format: str, lines: int, folder: Path) -> str:
    options = ["--robots=robots.txt", "--ranges=googlebot.json", "--format=json"]
    ours = measure([str(adab), "logs", "access.log", *options], folder)
    read = json.loads((folder / "report.json").read_text())["requests"]
    options = [
        f"--log-format={log_format}",
        "--no-global-config",
        "--no-progress",
        "-o",
        "json",
    ]
    theirs = measure(["goaccess", "access.log", *options], folder)
    valid = json.loads((folder / "report.json").read_text())["general"][
        "valid_requests"
    ]
    if min(read, valid) < 0.99 * lines:
        raise SystemExit(f"of {lines} lines, adab read {read} and GoAccess {valid}")
    cells = [
        f"{lines / it.seconds:,.0f} | {it.megabytes:.0f} MB" for it in (ours, theirs)
    ]
    return f"{' | '.join(cells)} | {theirs.seconds / ours.seconds:.1f}x"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adab", type=Path, default=ROOT / "target/release/adab")
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument(
        "--sample", type=Path, help="a real log (combined format) to repeat"
    )
    arguments = parser.parse_args()

    inputs: dict[str, tuple[str, Callable[[], Iterator[str]]]] = {
        "Combined": ("COMBINED", lambda: map(combined, usual())),
        "Every address distinct": (
            "COMBINED",
            lambda: map(combined, distinct_addresses()),
        ),
        "Every User-Agent distinct": (
            "COMBINED",
            lambda: map(combined, distinct_agents()),
        ),
        "Caddy JSON": ("CADDY", lambda: map(caddy, usual())),
    }
    if arguments.sample:
        sample = [f"{it}\n" for it in arguments.sample.read_text().splitlines() if it]
        inputs["A real log, repeated"] = ("COMBINED", lambda: itertools.cycle(sample))

    print(
        f"| {arguments.lines:,} lines | adab, lines/s | Memory | GoAccess | Memory | Ratio |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "robots.txt").write_text(ROBOTS)
        (folder / "googlebot.json").write_text(json.dumps(RANGES))
        for title, (log_format, make) in inputs.items():
            with (folder / "access.log").open("w") as log:
                log.writelines(itertools.islice(make(), arguments.lines))
            row = compare(arguments.adab.resolve(), log_format, arguments.lines, folder)
            print(f"| {title} | {row} |", flush=True)


if __name__ == "__main__":
    main()

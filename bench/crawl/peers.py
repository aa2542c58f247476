"""adab beside its peers, in pages per CPU-second. Pages are counted in the server's log."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rig import (
    ADAB_OPTIONS,
    PORT,
    TLS_PORT,
    Command,
    Nginx,
    host,
    nginx,
    row,
    run,
    table,
    write_certificate,
    write_page,
    write_synthetic_site,
)

HANDBOOK = Path("/usr/share/doc/debian-handbook/html")
SCRAPY = Path(__file__).resolve().with_name("scrapy_peer.py")
PEERS = ["wget2", "wget", "Scrapy", "spider"]
GZIP = "gzip_static on;"
SLOW = (
    GZIP
    + "location / { echo_sleep 0.1; echo_exec /now$uri; } location /now/ { internal; alias $document_root/; }"
)
NOT_PAGES = r"\.(png|jpe?g|gif|svg|ico|css|js|woff2?)(\?|$)"


class Scenario(NamedTuple):
    name: str
    root: Path
    hosts: int
    directives: str = GZIP
    tls: bool = False
    depth: int = 100
    start: str = "/"
    rounds: int = 1


class Plan(NamedTuple):
    """What to measure, as the command line gives it."""

    inputs: str
    peers: list[str]
    baseline: Path | None
    rounds: int | None
    seconds: float


class Result(NamedTuple):
    rate: float
    pages: int
    megabytes: float
    wall: float


def copy_pages(source: Path, root: Path) -> list[Path]:
    pages = sorted(path.relative_to(source) for path in source.rglob("*.html"))
    for page in pages:
        write_page(root / page, (source / page).read_bytes())
    return pages


def scenarios(work: Path, pages_archive: Path) -> Iterator[Scenario]:
    synthetic = work / "synthetic"
    write_synthetic_site(synthetic)
    yield Scenario("200 hosts x 100 pages", synthetic, 200, rounds=3)
    yield Scenario("Over TLS", synthetic, 50, tls=True)
    yield Scenario("No compression", synthetic, 50, directives="")
    yield Scenario(
        "100 ms a response",
        synthetic,
        200,
        SLOW.replace("$document_root", str(synthetic)),
    )

    subprocess.run(["tar", "-xf", pages_archive, "-C", work], check=True)
    real = copy_pages(work / "pages", work / "real")
    write_page(
        work / "real/index.html",
        "".join(f'<a href="/{page}">.</a>' for page in real).encode(),
    )
    # Their own links lead to pages that are not here, so only the list is followed.
    yield Scenario("445 real pages", work / "real", 8, depth=1)

    copy_pages(HANDBOOK / "ar-MA", work / "handbook")
    yield Scenario(
        "Debian handbook, Arabic", work / "handbook", 40, start="/index.html"
    )

    sysroot = subprocess.run(
        ["rustc", "--print", "sysroot"], check=True, capture_output=True, text=True
    )
    copy_pages(
        Path(sysroot.stdout.strip()) / "share/doc/rust/html/reference", work / "rust"
    )
    yield Scenario("Rust reference", work / "rust", 30, start="/index.html")


def commands(
    adab: Path, spider: Path, seeds: Path, authority: Path, depth: int
) -> dict[str, list[str | Path]]:
    wgets: list[str | Path] = [
        "-q", "-r", f"--level={depth}", f"--input-file={seeds}", f"--ca-certificate={authority}",
        f"--reject-regex={NOT_PAGES}", "--delete-after", "--no-directories",
    ]  # fmt: skip
    found: dict[str, list[str | Path]] = {
        "adab": [
            adab,
            "crawl",
            "--input",
            seeds,
            "--out",
            "out",
            "--delay",
            "0",
            "--depth",
            str(depth),
            "--ca-file",
            authority,
            *ADAB_OPTIONS,
        ],
        "wget2": ["wget2", *wgets, "--no-ocsp", "--max-threads=50"],
        "wget": ["wget", *wgets, "--compression=auto", "--warc-file=out"],
        "Scrapy": [sys.executable, SCRAPY, seeds, str(depth)],
    }
    # spider's depth counts path segments, so it cannot be held to one link step.
    if depth > 1:
        found["spider"] = [spider, seeds, "0"]
    return found


def measure(command: Command, server: Nginx, folder: Path, seconds: float) -> Result:
    cost = run(command, folder, seconds)
    pages = sum(hit.is_page() for hit in server.take_hits())
    if pages == 0:
        raise SystemExit(
            f"{command} fetched nothing: {(folder / 'said.txt').read_text()}"
        )
    shutil.rmtree(folder)
    return Result(pages / cost.cpu, pages, cost.megabytes, cost.wall)


def compare(
    adab: Path,
    spider: Path,
    work: Path,
    pages_archive: Path,
    plan: Plan,
) -> None:
    authority = write_certificate(work, [host(number) for number in range(50)])
    table(
        "Input",
        "Tool",
        "Pages",
        "Pages per CPU-second",
        "adab's ratio",
        "Peak memory",
        "Wall time",
    )
    for scenario in scenarios(work, pages_archive):
        if plan.inputs.lower() not in scenario.name.lower():
            continue
        origin = f"https://{{}}:{TLS_PORT}" if scenario.tls else f"http://{{}}:{PORT}"
        seeds = work / "seeds.txt"
        seeds.write_text(
            "".join(
                origin.format(host(number)) + scenario.start + "\n"
                for number in range(scenario.hosts)
            )
        )
        known = commands(adab, spider, seeds, authority, scenario.depth)
        tools = {tool: known[tool] for tool in ["adab", *plan.peers] if tool in known}
        if plan.baseline:
            tools["baseline"] = [plan.baseline, *known["adab"][1:]]
        results: dict[str, list[Result]] = {tool: [] for tool in tools}
        with nginx(work, scenario.root, scenario.directives) as server:
            # The tools take turns, so that a slow spell of the machine falls on all of them.
            for tool, command in [*tools.items()] * (plan.rounds or scenario.rounds):
                limit = 900 if tool in ("adab", "baseline") else plan.seconds
                results[tool].append(measure(command, server, work / "run", limit))
        medians = {tool: sorted(each)[len(each) // 2] for tool, each in results.items()}
        for tool, median in medians.items():
            row(
                scenario.name,
                tool,
                f"{median.pages:,}",
                f"{median.rate:,.0f}",
                f"{medians['adab'].rate / median.rate:.2f}x",
                f"{median.megabytes:.0f} MB",
                f"{median.wall:.1f} s",
            )

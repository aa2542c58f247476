"""adab beside its peers, in pages per CPU-second. Pages are counted in the server's log."""

import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rig import (
    ADAB_OPTIONS,
    PORT,
    TLS_PORT,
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


def copy_pages(source: Path, root: Path) -> list[Path]:
    pages = sorted(path.relative_to(source) for path in source.rglob("*.html"))
    for page in pages:
        write_page(root / page, (source / page).read_bytes())
    return pages


def scenarios(work: Path, pages_archive: Path) -> Iterator[Scenario]:
    synthetic = work / "synthetic"
    write_synthetic_site(synthetic)
    yield Scenario("200 hosts x 100 pages", synthetic, 200)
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
    adab: Path, spider: Path | None, seeds: Path, authority: Path, depth: int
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
    }
    if spider:
        found["spider"] = [spider, seeds, "0"]
    return found


def compare(
    adab: Path,
    spider: Path | None,
    work: Path,
    pages_archive: Path,
    only: str,
    seconds: float,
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
        if only.lower() not in scenario.name.lower():
            continue
        origin = f"https://{{}}:{TLS_PORT}" if scenario.tls else f"http://{{}}:{PORT}"
        seeds = work / "seeds.txt"
        seeds.write_text(
            "".join(
                origin.format(host(number)) + scenario.start + "\n"
                for number in range(scenario.hosts)
            )
        )
        own_rate = 0.0
        with nginx(work, scenario.root, scenario.directives) as server:
            # spider's depth counts path segments, so it cannot be held to one link step.
            for tool, command in commands(
                adab,
                spider if scenario.depth > 1 else None,
                seeds,
                authority,
                scenario.depth,
            ).items():
                cost = run(command, work / "run", 900 if tool == "adab" else seconds)
                pages = sum(hit.is_page() for hit in server.take_hits())
                if pages == 0:
                    raise SystemExit(
                        f"{tool} fetched nothing: {(work / 'run/said.txt').read_text()}"
                    )
                rate = pages / cost.cpu
                own_rate = own_rate or rate
                row(
                    scenario.name,
                    tool,
                    f"{pages:,}",
                    f"{rate:,.0f}",
                    f"{own_rate / rate:.1f}x",
                    f"{cost.megabytes:.0f} MB",
                    f"{cost.wall:.1f} s",
                )
                shutil.rmtree(work / "run")

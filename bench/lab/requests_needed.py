"""Counts the requests that each crawler needs for a site's pages, in nginx's log."""

import re
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

from prose import Page, read_reference
from publishing import count_whole, publish, read_rows
from servers import LAB, Hit, take_hits

NOT_PAGES = r"\.(png|jpe?g|gif|svg|ico|css|js|woff2?)(\?|$)|/(load|css|js|jquery|taskrunner)\.php"


def command(tool: str, seed: str, adab: Path, out: Path) -> list[str | Path]:
    commands: dict[str, list[str | Path]] = {
        "adab": [
            adab, "crawl", seed, "--out", out, "--delay", "0",
            "--contact", "bench@example.org", "--allow-network", "127.0.0.0/8",
        ],
        "wget": ["wget", "-q", "-r", "--level=inf", f"--reject-regex={NOT_PAGES}", "-P", out, seed],
        "scrapy": [sys.executable, Path(__file__).with_name("scrapy_peer.py"), seed, out],
    }  # fmt: skip
    return commands[tool]


def crawl(command: list[str | Path], said: Path, most: int) -> tuple[list[Hit], bool]:
    """The crawler's requests, and whether it ended by itself within `most` of them."""
    take_hits()
    with (
        said.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output) as crawler,
    ):
        deadline = time.monotonic() + 1800
        while crawler.poll() is None and time.monotonic() < deadline:
            if (LAB / "access.log").read_bytes().count(b"\n") > most:
                break
            time.sleep(0.2)
        ended = crawler.poll() is not None
        crawler.kill()
    hits = take_hits()
    return hits[:most], ended and len(hits) <= most


def first_requests(pages: list[Page], hits: list[Hit]) -> list[int]:
    """For each page that was served at one of its own URLs, the number of that request."""
    served: dict[str, int] = {}
    for number, hit in enumerate(hits, 1):
        if hit.status == 200:
            # gitweb adds a file's revision, and each of the lab's files has one.
            served.setdefault(re.sub(r";hb?=[^;]*", "", hit.url), number)
    found = ([served[url] for url in page.urls if url in served] for page in pages)
    return [min(numbers) for numbers in found if numbers]


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def compare(
    sites: list[str], tools: list[str], adab: Path, out: Path, most: int, rows: bool
) -> None:
    headings = ["Site", "Tool", "Pages", "Requests to the last page", "Requests in all"]
    if rows:
        headings += ["Rows", "Pages whole in a row", "CPU from seed to rows"]
    row(*headings)
    row(*("---" for _ in headings))
    out.mkdir(parents=True, exist_ok=True)
    for site in sites:
        pages = read_reference(LAB / f"reference/{site}.jsonl")
        for tool in tools:
            name = site if tool == "adab" else f"{site}-{tool}"
            shutil.rmtree(out / name, ignore_errors=True)
            cpu_before = cpu_of_children()
            crawler = command(tool, f"http://{site}.test/", adab, out / name)
            hits, ended = crawl(crawler, out / f"{name}.said", most)
            lines = (f"{hit.status} {hit.url}\n" for hit in hits)
            (out / f"{name}.requests").write_text("".join(lines))
            found = first_requests(pages, hits)
            total = f"{len(hits):,}" if ended else f"over {len(hits):,}"
            cells = [
                site,
                tool,
                f"{len(found)} of {len(pages)}",
                f"{max(found, default=0):,}",
                total,
            ]
            if rows and tool != "wget":
                publish(tool, adab, out / name, out / f"{name}-rows")
                cpu = cpu_of_children() - cpu_before
                texts = read_rows(out / f"{name}-rows")
                cells += [
                    f"{len(texts):,}",
                    str(count_whole(pages, texts)),
                    f"{cpu:.2f} s",
                ]
            row(*cells)

"""Scores and times adab's extractor beside two others, and prints Markdown tables.

    cargo build --release -p adab -p adab-extract --bins --example features
    python bench/text/compare.py DATA

DATA holds the folders wcxb and articles (see pages.py). Their pages are served on
loopback and crawled, in a network namespace without a way out, since real pages name
outside hosts. So it needs Linux. Pages that the crawl policy refuses have no text in a
release, so no tool gets them. Each tool is told a page's real URL.

Time is CPU time, the least of several rounds. The peers are timed on
extraction alone, from strings in memory. `adab release` is timed as a whole process.
With --speed-only, it needs only the adab binary and takes about a minute.
"""

import argparse
import json
import os
import resource
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import pages
import trafilatura
import train
from pages import Page
from resiliparse.extract.html2text import extract_plain_text

RELEASE = train.ROOT / "target/release"
LISTINGS = {"archive", "tag", "search", "listing", "not_found", "password"}

Row = dict[str, Any]


def enter_namespace() -> None:
    """Starts again where loopback is the only network."""
    if "ADAB_BENCH_ISOLATED" not in os.environ:
        start = 'ip link set lo up && ADAB_BENCH_ISOLATED=1 exec "$@"'
        command = ["unshare", "-rn", "sh", "-c", start, "sh", sys.executable]
        os.execvp("unshare", command + sys.argv)


def crawl(adab: Path, sample: list[Page], out: Path) -> list[Page]:
    """The pages that may be trained on. Each has a host, so that a wall stops no other."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            is_page = self.path[1:].isdigit()
            self.send_response(200 if is_page else 404)
            # The files were saved in UTF-8, whatever their tags say.
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            if is_page:
                self.wfile.write(sample[int(self.path[1:])].path.read_bytes())

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    socketserver.TCPServer.request_queue_size = 1024
    with socketserver.TCPServer(("", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        port = server.server_address[1]
        urls = [
            f"http://127.1.{n // 200}.{n % 200 + 1}:{port}/{n}"
            for n in range(len(sample))
        ]
        options = ["--out", str(out), "--contact", "bench@example.org", "--delay", "0"]
        subprocess.run([adab, "fetch", *urls, *options], stdout=sys.stderr, check=False)
        server.shutdown()
    lines = map(json.loads, (out / "signals.jsonl").read_bytes().splitlines())
    allowed = {line["url"] for line in lines if line.get("outcome") == "stored"}
    return [page for page, url in zip(sample, urls, strict=True) if url in allowed]


def html_of(page: Page) -> str:
    return page.path.read_text("utf-8", "replace")


def by_trafilatura(page: Page) -> Row:
    html = html_of(page)
    text = trafilatura.extract(html, page.url, include_comments=page.kind == "forum")
    about = trafilatura.extract_metadata(html, page.url)
    return {
        "text": text or "",
        "title": about.title,
        "author": about.author,
        "published": about.date,
    }


def by_resiliparse(page: Page) -> Row:
    return {"text": extract_plain_text(html_of(page), main_content=True)}


def print_table(tools: list[str], rows: dict[str, list[str]]) -> None:
    print("| |", " | ".join(tools), "|")
    print("|---|" + "--:|" * len(tools))
    for name, cells in rows.items():
        print(f"| {name} |", " | ".join(cells), "|")
    print()


def is_right(field: str, row: Row, page: Page) -> bool:
    """Whether it has the same words as the reference, or is missing where that is."""
    wanted = getattr(page, field) or ""
    wanted = wanted[:10] if field == "published" else wanted
    found, known = (
        set(pages.words(text)) - {"and"} for text in (row[field] or "", wanted)
    )
    return found == known


def print_scores(sample: list[Page], found: dict[str, list[Row]]) -> None:
    table: dict[str, list[str]] = {}

    def add(name: str, group: list[int], measure: Callable[[list[Row]], float]) -> None:
        table[f"{name} ({len(group)} pages)"] = [
            f"{measure(rows):.3f}" for rows in found.values()
        ]

    def add_main_text(name: str, group: list[int]) -> None:
        def by_words(rows: list[Row]) -> float:
            return fmean(
                pages.word_f1(rows[at]["text"], sample[at].text) for at in group
            )

        def by_four_grams(rows: list[Row]) -> float:
            return pages.four_gram_scores(
                [(rows[at]["text"], sample[at].text) for at in group]
            )[2]

        add(name, group, by_four_grams if name.startswith("articles") else by_words)

    for collection in ("wcxb", "articles"):
        whole = [at for at, page in enumerate(sample) if page.collection == collection]
        add_main_text(collection, whole)
        for part, is_held_out in (("trained on", False), ("held out", True)):
            group = [at for at in whole if sample[at].is_held_out == is_held_out]
            add_main_text(f"{collection}, {part}", group)
            for kind in sorted(
                {sample[at].kind for at in group if collection == "wcxb"}
            ):
                of_kind = [at for at in group if sample[at].kind == kind]
                add_main_text(f"{collection}, {part}, {kind}", of_kind)
    print_table(list(found), table)


def print_metadata(sample: list[Page], found: dict[str, list[Row]]) -> None:
    tools = [name for name, rows in found.items() if "author" in rows[0]]
    wcxb = [at for at, page in enumerate(sample) if page.collection == "wcxb"]
    table = {}
    for field in ("title", "author", "published"):
        groups = {
            "all pages": wcxb,
            "pages that have one": [at for at in wcxb if getattr(sample[at], field)],
            "held out": [at for at in wcxb if sample[at].is_held_out],
        }
        for name, group in groups.items():
            shares = (
                fmean(is_right(field, found[tool][at], sample[at]) for at in group)
                for tool in tools
            )
            table[f"{field}, {name}"] = [f"{share:.3f}" for share in shares]
    print_table(tools, table)
    texts = [
        at for at in wcxb if sample[at].kind in ("article", "documentation", "forum")
    ]
    taken = sum(found["adab"][at]["page_type"] in LISTINGS for at in texts)
    print(
        f"{taken} of {len(texts)} articles, manuals and threads are taken for listings or notices.\n"
    )


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def print_speed(adab: Path, sample: list[Page], crawled: Path, rounds: int) -> None:
    texts = [html_of(page) for page in sample]

    def resiliparse() -> float:
        start = time.process_time()
        for html in texts:
            extract_plain_text(html, main_content=True)
        return time.process_time() - start

    def release(*options: str) -> float:
        with tempfile.TemporaryDirectory() as out:
            start = children_seconds()
            command = [str(adab), "release", str(crawled), "--out", out, *options]
            subprocess.run(command, check=True, capture_output=True)
            return children_seconds() - start

    tools: dict[str, Callable[[], float]] = {
        "`adab release`": release,
        "`adab release --filter-quality`": lambda: release("--filter-quality"),
        "resiliparse": resiliparse,
    }
    # The tools take turns, so that a busy moment does not fall on one alone.
    results = [{name: run() for name, run in tools.items()} for _ in range(rounds)]
    seconds = {name: min(result[name] for result in results) for name in tools}
    table = {
        name: [f"{len(texts) / own:.0f}", f"{seconds['resiliparse'] / own:.2f}x"]
        for name, own in seconds.items()
    }
    print(f"{crawled.name}, {len(texts)} pages:\n")
    print_table(["Pages per CPU-second", "Ratio to resiliparse"], table)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--adab", type=Path, default=RELEASE / "adab", help="the binary"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--speed-only", action="store_true")
    options = parser.parse_args()
    enter_namespace()
    with tempfile.TemporaryDirectory() as scratch:
        crawled = Path(scratch) / "articles"
        articles = crawl(
            options.adab, list(pages.articles(options.data / "articles")), crawled
        )
        print_speed(options.adab, articles, crawled, options.rounds)
        wcxb = list(pages.wcxb(options.data / "wcxb"))
        crawled = Path(scratch) / "wcxb"
        sample = crawl(options.adab, wcxb, crawled)
        print_speed(options.adab, sample, crawled, options.rounds)
    if options.speed_only:
        return
    print(
        f"The policy refuses {len(wcxb) - len(sample)} of wcxb's {len(wcxb)} pages.\n"
    )
    sample += articles
    found = {
        "adab": train.extract([(page, train.MODEL) for page in sample]),
        f"trafilatura {version('trafilatura')}": [
            by_trafilatura(page) for page in sample
        ],
        f"resiliparse {version('resiliparse')}": [
            by_resiliparse(page) for page in sample
        ],
    }
    print_scores(sample, found)
    print_metadata(sample, found)


if __name__ == "__main__":
    main()

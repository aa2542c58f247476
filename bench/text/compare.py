"""Scores and times `adab release` beside two extractors, and prints a Markdown table.

    cargo build --release -p adab
    python bench/text/compare.py ARTICLES

ARTICLES holds NAME.html files and ground-truth.json, as in Zyte's
article-extraction-benchmark. They are served on loopback and crawled, in a network
namespace without a way out, since real pages name outside hosts. So it needs Linux.

The score is F1 over word 4-grams, with precision and recall averaged over the pages.
Pages whose own tags refuse training have no text in a release, so no tool gets them.
Time is CPU time, the least of several rounds. The peers are timed on extraction alone,
from strings in memory. adab is timed on its whole process, from the archive to Parquet.
"""

import argparse
import json
import os
import re
import resource
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler
from importlib.metadata import version
from pathlib import Path
from statistics import fmean

import duckdb
import trafilatura
from resiliparse.extract.html2text import extract_plain_text

ADAB = Path(__file__).resolve().parents[2] / "target/release/adab"

Texts = dict[str, str]
# One round over all pages: the text of each by its name, and the CPU seconds taken.
Round = tuple[Texts, float]


def four_grams(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    starts = range(max(1, len(words) - 3) if words else 0)
    return Counter(tuple(words[start : start + 4]) for start in starts)


def score(texts: Texts, truth: Texts) -> tuple[float, float, float]:
    """Precision, recall and F1. A page without text scores 0 on both."""
    precisions, recalls = [], []
    for name, body in truth.items():
        found, wanted = four_grams(texts.get(name, "")), four_grams(body)
        common = (found & wanted).total()
        precisions.append(common / max(1, found.total()))
        recalls.append(common / max(1, wanted.total()))
    precision, recall = fmean(precisions), fmean(recalls)
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def run_library(extract: Callable[[str], str | None], pages: Texts) -> Round:
    start = time.process_time()
    texts = {name: extract(html) or "" for name, html in pages.items()}
    return texts, time.process_time() - start


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Articles(SimpleHTTPRequestHandler):
    def guess_type(self, path: str | os.PathLike[str]) -> str:
        # The files were saved in UTF-8, whatever their tags say.
        return "text/html; charset=utf-8"

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def enter_namespace() -> None:
    """Starts again where loopback is the only network."""
    if "ADAB_BENCH_ISOLATED" not in os.environ:
        start = 'ip link set lo up && ADAB_BENCH_ISOLATED=1 exec "$@"'
        command = ["unshare", "-rn", "sh", "-c", start, "sh", sys.executable]
        os.execvp("unshare", command + sys.argv)


def crawl(adab: Path, articles: Path, names: list[str], out: Path) -> None:
    handler = partial(Articles, directory=str(articles))
    with socketserver.TCPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        port = server.server_address[1]
        urls = [f"http://127.0.0.1:{port}/{name}.html" for name in names]
        options = ["--out", str(out), "--contact", "bench@example.org", "--delay", "0"]
        subprocess.run([adab, "fetch", *urls, *options], check=True, stdout=sys.stderr)
        server.shutdown()


def run_release(adab: Path, crawled: Path) -> Round:
    with tempfile.TemporaryDirectory() as out:
        command = [str(adab), "release", str(crawled), "--out", out]
        start = children_seconds()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds = children_seconds() - start
        rows = duckdb.read_parquet(f"{out}/data/*.parquet").filter("decision = 'fetch'")
        texts = rows.select("url, text").fetchall()
    return {Path(url).stem: text for url, text in texts}, seconds


def compare(adab: Path, articles: Path, crawled: Path, round_count: int) -> None:
    marked = json.loads((articles / "ground-truth.json").read_bytes())
    crawl(adab, articles, list(marked), crawled)
    released, _ = run_release(adab, crawled)
    truth = {name: marked[name]["articleBody"] for name in released}
    pages = {name: (articles / f"{name}.html").read_text("utf-8") for name in truth}
    print(f"{len(pages)} of {len(marked)} articles allow training.\n")

    baseline = f"trafilatura {version('trafilatura')}"
    tools: dict[str, Callable[[], Round]] = {
        "adab release": lambda: run_release(adab, crawled),
        baseline: lambda: run_library(
            lambda html: trafilatura.extract(html, include_comments=False), pages
        ),
        f"resiliparse {version('resiliparse')}": lambda: run_library(
            lambda html: extract_plain_text(html, main_content=True), pages
        ),
    }
    # The tools take turns, so that a busy moment does not fall on one alone.
    rounds = [{name: run() for name, run in tools.items()} for _ in range(round_count)]
    seconds = {name: min(results[name][1] for results in rounds) for name in tools}

    print("| Tool | Precision | Recall | F1 | Pages per CPU-second | To trafilatura |")
    print("|---|---|---|---|---|---|")
    for name, (texts, _) in rounds[0].items():
        scores = " | ".join(f"{figure:.3f}" for figure in score(texts, truth))
        rate, ratio = len(pages) / seconds[name], seconds[baseline] / seconds[name]
        print(f"| {name} | {scores} | {rate:.0f} | {ratio:.1f}x |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("articles", type=Path)
    parser.add_argument("--adab", type=Path, default=ADAB, help="the binary")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    enter_namespace()
    with tempfile.TemporaryDirectory() as scratch:
        compare(options.adab, options.articles, Path(scratch), options.rounds)


if __name__ == "__main__":
    main()

"""Scores and times main-text extraction, and prints a Markdown table.

    cargo build --release -p adab-text --example extract
    python bench/text/compare.py ARTICLES

ARTICLES holds NAME.html files and ground-truth.json, as in Zyte's
article-extraction-benchmark. The score is F1 over word 4-grams, with precision and
recall averaged over the pages. Time is CPU time, the least of several rounds. The
peers are timed on extraction alone, and adab on its whole process.

To measure a release of a crawl of the same files:

    python bench/text/compare.py ARTICLES \\
        --adab 'adab release CRAWL --out {out} --as jsonl'
"""

import argparse
import json
import re
import resource
import shlex
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from statistics import fmean

import trafilatura
from resiliparse.extract.html2text import extract_plain_text

EXAMPLE = Path(__file__).resolve().parents[2] / "target/release/examples/extract"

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


def run_command(command: list[str]) -> Round:
    """Takes rows with `url` and `text` from `{out}/data/*.jsonl`, else from stdout."""
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch) / "out"
        arguments = [argument.replace("{out}", str(out)) for argument in command]
        start = children_seconds()
        printed = subprocess.run(arguments, check=True, stdout=subprocess.PIPE).stdout
        seconds = children_seconds() - start
        shards = [shard.read_bytes() for shard in out.glob("data/*.jsonl")]
    lines = (line for shard in shards or [printed] for line in shard.splitlines())
    rows = map(json.loads, lines)
    return {Path(row["url"]).stem: row["text"] or "" for row in rows}, seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("articles", type=Path)
    parser.add_argument("--adab", help="the command for adab's row")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()

    marked = json.loads((options.articles / "ground-truth.json").read_bytes())
    truth = {name: article["articleBody"] for name, article in marked.items()}
    files = [options.articles / f"{name}.html" for name in truth]
    pages = {file.stem: file.read_text(encoding="utf-8") for file in files}
    command = shlex.split(options.adab or "") or [str(EXAMPLE), *map(str, files)]

    baseline = f"trafilatura {version('trafilatura')}"
    tools: dict[str, Callable[[], Round]] = {
        "adab": lambda: run_command(command),
        baseline: lambda: run_library(
            lambda html: trafilatura.extract(html, include_comments=False), pages
        ),
        f"resiliparse {version('resiliparse')}": lambda: run_library(
            lambda html: extract_plain_text(html, main_content=True), pages
        ),
    }
    # The tools take turns, so that a busy moment does not fall on one alone.
    rounds = [
        {name: run() for name, run in tools.items()} for _ in range(options.rounds)
    ]
    seconds = {name: min(results[name][1] for results in rounds) for name in tools}

    print("| Tool | Precision | Recall | F1 | Pages per CPU-second | To trafilatura |")
    print("|---|---|---|---|---|---|")
    for name, (texts, _) in rounds[0].items():
        scores = " | ".join(f"{figure:.3f}" for figure in score(texts, truth))
        rate, ratio = len(pages) / seconds[name], seconds[baseline] / seconds[name]
        print(f"| {name} | {scores} | {rate:.0f} | {ratio:.1f}x |")


if __name__ == "__main__":
    main()

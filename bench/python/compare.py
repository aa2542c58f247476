"""Times adab against Protego through Scrapy's parser interface, as a Markdown table.

    pip install '.[scrapy]'
    python bench/python/compare.py CORPUS VERDICTS

CORPUS is a folder of real robots.txt files. VERDICTS has a JSON line for each check,
with its file, agent, url and the verdict on which Google's matcher and Protego agree.
Agents are given as Scrapy gives them, as a whole User-Agent. Time is CPU time, the least
of three rounds.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from scrapy.robotstxt import ProtegoRobotParser

from adab.scrapy import RobotParser

# A file's bytes, a User-Agent, and its URLs with their verdicts.
Case = tuple[bytes, bytes, list[tuple[str, bool]]]


def read_cases(corpus: Path, verdicts: Path) -> list[Case]:
    checks = defaultdict(list)
    for row in map(json.loads, verdicts.read_text().splitlines()):
        checks[row["file"], row["agent"]].append((row["url"], row["allowed"]))
    return [
        ((corpus / file).read_bytes(), f"{agent}/1.0".encode(), urls)
        for (file, agent), urls in checks.items()
    ]


def run(parser: Any, cases: list[Case], repeats: int) -> tuple[float, int]:
    """Parses each file and checks its URLs: the CPU seconds, and the wrong verdicts."""
    began, wrong = time.process_time(), 0
    for body, agent, urls in cases:
        robots = parser.from_crawler(None, body)
        for url, allowed in urls * repeats:
            wrong += robots.allowed(url, agent) != allowed
    return time.process_time() - began, wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("verdicts", type=Path)
    given = parser.parse_args()
    cases = read_cases(given.corpus, given.verdicts)
    checks = sum(len(urls) for *_, urls in cases)

    print(
        "| Files parsed | Checks | Protego, s | adab, s | Ratio | Wrong: Protego, adab |"
    )
    print("|--:|--:|--:|--:|--:|--:|")
    for repeats in (0, 1, 10):
        (theirs, their_wrong), (ours, our_wrong) = (
            min(run(engine, cases, repeats) for _ in range(3))
            for engine in (ProtegoRobotParser, RobotParser)
        )
        print(
            f"| {len(cases):,} | {checks * repeats:,} | {theirs:.3f} | {ours:.3f} "
            f"| {theirs / ours:.1f}x | {their_wrong}, {our_wrong} |"
        )


if __name__ == "__main__":
    main()

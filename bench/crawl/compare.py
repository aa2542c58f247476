#!/usr/bin/env python3
"""Benchmarks the crawler, and prints Markdown tables. Everything runs in a network with only loopback.

Needs nginx-light, wget, wget2, debian-handbook, iproute2 and GNU time from Debian, and warcio on PATH.
"""

import argparse
import tempfile
from pathlib import Path

import peers
import real_sites
import scale
from rig import enter_private_network

ROOT = Path(__file__).resolve().parents[2]
PARTS = ["peers", "polite", "lists", "limits", "sites"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--part", action="append", choices=PARTS, help="only this part; repeatable"
    )
    parser.add_argument(
        "--input", default="", help="only the peers' inputs whose names hold this"
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=10,
        help="a peer is ended after this long, and its rate so far counts",
    )
    parser.add_argument("--adab", type=Path, default=ROOT / "target/release/adab")
    parser.add_argument(
        "--spider",
        type=Path,
        default=ROOT / "bench/crawl/spider/target/release/spider-peer",
    )
    parser.add_argument(
        "--pages", type=Path, default=ROOT / "../shared/data/pages.tar.xz"
    )
    arguments = parser.parse_args()
    enter_private_network()

    adab, spider = arguments.adab.resolve(), arguments.spider.resolve()
    for part in arguments.part or PARTS:
        with tempfile.TemporaryDirectory(prefix="adab-bench-") as folder:
            work = Path(folder)
            if part == "peers":
                peers.compare(
                    adab,
                    spider if spider.exists() else None,
                    work,
                    arguments.pages.resolve(),
                    arguments.input,
                    arguments.seconds,
                )
            else:
                {
                    "polite": scale.polite,
                    "lists": scale.lists,
                    "limits": scale.limits,
                    "sites": real_sites.check,
                }[part](adab, work)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Builds adab and its peers, benchmarks them in a network with only loopback, and prints Markdown tables.

Needs nginx-light, wget, wget2, debian-handbook, iproute2 and GNU time from Debian, and Scrapy and warcio from PyPI.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import large_release
import peers
import real_sites
import scale
from rig import enter_private_network, is_in_private_network

ROOT = Path(__file__).resolve().parents[2]
PARTS = ["peers", "polite", "lists", "limits", "sites", "robots", "release"]
# Each program's workspace and name.
PROGRAMS = {
    "adab": (".", "adab"),
    "spider": ("bench/crawl/spider", "spider-peer"),
    "robots": ("bench/robots", "adab-robots-bench"),
}


def read_arguments() -> argparse.Namespace:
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
        default=8,
        help="a peer is ended after this long, and its rate so far counts",
    )
    parser.add_argument(
        "--peer", action="append", choices=peers.PEERS, help="only this one; repeatable"
    )
    parser.add_argument(
        "--baseline", type=Path, help="another adab binary to measure as a peer"
    )
    parser.add_argument(
        "--rounds", type=int, help="turns for each input, of which the median counts"
    )
    for program in PROGRAMS:
        parser.add_argument(f"--{program}", type=Path, help="a binary to use as it is")
    parser.add_argument("--data", type=Path, default=ROOT / "../shared/data")
    return parser.parse_args()


def binary(given: Path | None, workspace: str, name: str, is_needed: bool) -> Path:
    # Building may need the registry, so it comes before the private network.
    if is_needed and not given and not is_in_private_network():
        build = ["cargo", "build", "--release", "--package", name]
        subprocess.run(build, cwd=ROOT / workspace, check=True)
    return (given or ROOT / workspace / "target/release" / name).resolve()


def main() -> None:
    arguments = read_arguments()
    parts, chosen = arguments.part or PARTS, arguments.peer or peers.PEERS
    needed = {
        "adab": True,
        "spider": "peers" in parts and "spider" in chosen,
        "robots": "robots" in parts,
    }
    adab, spider, robots = (
        binary(getattr(arguments, program), *where, needed[program])
        for program, where in PROGRAMS.items()
    )
    enter_private_network()

    data = arguments.data.resolve()
    for part in parts:
        with tempfile.TemporaryDirectory(prefix="adab-bench-") as folder:
            work = Path(folder)
            if part == "peers":
                plan = peers.Plan(
                    inputs=arguments.input,
                    peers=chosen,
                    baseline=arguments.baseline and arguments.baseline.resolve(),
                    rounds=arguments.rounds,
                    seconds=arguments.seconds,
                )
                peers.compare(adab, spider, work, data / "pages.tar.xz", plan)
            elif part == "robots":
                print(flush=True)
                subprocess.run([robots, data], check=True)
            else:
                {
                    "polite": scale.polite,
                    "lists": scale.lists,
                    "limits": scale.limits,
                    "sites": real_sites.check,
                    "release": large_release.measure,
                }[part](adab, work)


if __name__ == "__main__":
    main()

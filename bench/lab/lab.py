#!/usr/bin/env python3
"""Real site software in a network with only loopback: WordPress, MediaWiki, DokuWiki, cgit, gitweb and a shop of our own.

The sites are built once, and each command gets a private copy of them, at http://wordpress.test/ and so on.
Needs these from Debian: nginx-light php-fpm php-mysql php-sqlite3 php-xml php-mbstring php-intl mariadb-server
wordpress wordpress-l10n wordpress-theme-twentytwentyone mediawiki dokuwiki cgit gitweb fcgiwrap git debian-handbook
iproute2. The peers are Debian's wget, and Scrapy from PyPI.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import requests_needed
from prose import Prose, read_reference, write_reference
from servers import LAB, MARIADB, call, enter_namespaces, is_inside, mount, running
from sites import INSTALL, PUT

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--lab",
        type=Path,
        default=ROOT / "target/lab",
        help="where the built sites are kept, with each page's text in reference/",
    )
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser(
        "build", help="build the sites; the other commands do if need be"
    )

    crawl = commands.add_parser("crawl", help="count the requests that crawlers need")
    crawl.add_argument("--site", action="append", choices=list(INSTALL))
    crawl.add_argument(
        "--peer", action="append", choices=["wget", "scrapy"], default=[]
    )
    crawl.add_argument("--adab", type=Path, default=ROOT / "target/release/adab")
    crawl.add_argument("--out", type=Path, default=ROOT / "target/lab-out")
    crawl.add_argument(
        "--most", type=int, default=1000, help="end a crawl after this many requests"
    )

    crawl.add_argument(
        "--rows",
        action="store_true",
        help="go on to published rows; needs datatrove, trafilatura and duckdb",
    )

    run = commands.add_parser("run", help="run a command while the sites are served")
    run.add_argument("words", nargs="+", metavar="COMMAND")

    edit = commands.add_parser(
        "edit", help="within `run`, replace a page's paragraphs and print its URL"
    )
    edit.add_argument("site", choices=list(PUT))
    edit.add_argument("number", type=int)
    edit.add_argument("paragraphs", nargs="+")
    return parser.parse_args()


def build(lab: Path) -> None:
    unfinished = lab.with_name(lab.name + ".partial")
    shutil.rmtree(unfinished, ignore_errors=True)
    shutil.copytree("/etc/dokuwiki", unfinished / "dokuwiki/conf")
    shutil.copytree("/var/lib/dokuwiki/data", unfinished / "dokuwiki/data")
    shutil.copytree(HERE / "skeleton", unfinished, dirs_exist_ok=True)
    for folder in ("run", "reference"):
        (unfinished / folder).mkdir()
    mount(unfinished, LAB)
    call("mariadb-install-db", *MARIADB, "--skip-test-db", "--skip-name-resolve")
    prose = Prose()
    with running():
        for site, install in INSTALL.items():
            write_reference(LAB / f"reference/{site}.jsonl", install(prose))
        # MediaWiki compiles its messages at the first request, which each copy would otherwise do again.
        call("wget", "-q", "-O", "-", "http://mediawiki.test/")
    unfinished.rename(lab)


def edit(site: str, number: int, paragraphs: list[str]) -> None:
    reference = LAB / f"reference/{site}.jsonl"
    pages = read_reference(reference)
    pages[number].paragraphs = paragraphs
    PUT[site]([pages[number]])
    write_reference(reference, pages)
    print(pages[number].urls[0])


def main() -> int:
    arguments = read_arguments()
    lab: Path = arguments.lab.resolve()
    if arguments.command == "edit":
        if not is_inside():
            raise SystemExit("`edit` works only in a command that `run` started")
        edit(arguments.site, arguments.number, arguments.paragraphs)
        return 0
    if not is_inside():
        if not lab.exists() and arguments.command != "build":
            builder = [sys.executable, __file__, "--lab", str(lab), "build"]
            subprocess.run(builder, check=True)
        enter_namespaces()
    if arguments.command == "build":
        if lab.exists():
            raise SystemExit(f"{lab} exists; remove it to build the sites again")
        build(lab)
        return 0

    # The copy is in memory, and goes with the namespace however the command ends.
    call("mount", "-t", "tmpfs", "none", LAB)
    shutil.copytree(lab, LAB, dirs_exist_ok=True)
    with running():
        if arguments.command == "run":
            return subprocess.run(arguments.words, check=False).returncode
        requests_needed.compare(
            arguments.site or list(INSTALL),
            ["adab", *arguments.peer],
            arguments.adab.resolve(),
            arguments.out,
            arguments.most,
            arguments.rows,
        )
    return 0


if __name__ == "__main__":
    sys.exit(main())

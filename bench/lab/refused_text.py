#!/usr/bin/env python3
"""Whether refused and taken-down text stays out of releases and search, on real WordPress and MediaWiki.

Run it inside the lab: bench/lab/lab.py run -- bench/lab/refused_text.py ADAB
It exits with 1 if a marker gets out, or if an allowed article loses a paragraph.
"""

import gzip
import json
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from prose import Page, read_reference
from servers import LAB
from sites import PUT, edit_mediawiki

# The newest posts, which the front page and the feed show. A post's id is 100 more than its number.
NOAI, NOINDEX, TAKEN_DOWN = 24, 23, 22
ROBOTS_TAGS = f"""
<?php $GLOBALS['wp_filter']['wp_head'][1][] = ['accepted_args' => 0, 'function' => function () {{
    if (is_single({100 + NOAI})) echo '<meta name="robots" content="noai">';
    if (is_single({100 + NOINDEX}) || (%s && (is_archive() || is_home() || is_search())))
        echo '<meta name="robots" content="noindex">';
}}];
"""
SEEDS = ["http://wordpress.test/", "http://wordpress.test/feed/", "http://wordpress.test/feed/atom/",
         "http://mediawiki.test/", "http://mediawiki.test/index.php?title=Alias"]  # fmt: skip
CRAWLER = ["--contact=lab@example.org", "--delay=0", "--allow-network=127.0.0.0/8"]


def adab(*words: str | Path) -> str:
    command = [sys.argv[1], *words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def plant(site: str, page: Page, marker: str) -> None:
    """Puts the marker into each paragraph, and gives a wiki article an old revision."""
    page.paragraphs = [text.replace(" ", f" {marker} ", 1) for text in page.paragraphs]
    PUT[site]([page])


def is_in(folder: Path, marker: str) -> bool:
    files = (path for path in folder.rglob("*") if path.is_file())
    return any(marker.encode() in path.read_bytes() for path in files)


def is_found(crawl: Path, marker: str, purpose: str) -> bool:
    return bool(adab("search", crawl, marker, "--for", purpose, "--format=json"))


def is_archived(crawl: Path, marker: str) -> bool:
    """Whether a response holds it. WordPress gzips its pages, and the archive keeps them so."""
    for path in crawl.glob("warc/*.warc.gz"):
        records = gzip.decompress(path.read_bytes())
        coded = records.split(b"\r\n\r\n\x1f\x8b")[1:]
        bodies = [zlib.decompressobj(31).decompress(b"\x1f\x8b" + it) for it in coded]
        if any(marker.encode() in text for text in [records, *bodies]):
            return True
    return False


def lost_paragraphs(pages: list[Page], rows: list[dict[str, Any]]) -> int:
    texts = {unquote(row["url"]): " ".join((row["text"] or "").split()) for row in rows}
    return sum(
        paragraph not in texts.get(page.urls[0], "")
        for page in pages
        for paragraph in page.paragraphs
    )


def trial(work: Path, requests: list[str], allowed: list[Page]) -> bool:
    crawl, release = work / "crawl", work / "release"
    adab("crawl", *SEEDS, *CRAWLER, "--exhaustive", "--depth=3", "--out", crawl, "-q")
    adab("index", crawl)
    print(adab("takedown", crawl, *requests))
    # The sites still show the posts in their listings and feeds.
    adab("crawl", "--out", crawl, "--refresh", "-q")
    adab("release", crawl, "--out", release, "--as=jsonl")
    adab("verify", crawl, "--release", release)
    lines = (line for shard in release.glob("data/*") for line in shard.open())
    rows = [json.loads(line) for line in lines]

    leaks = [it for it in ("markernoai", "markernoindex", "markergone") if is_in(release, it)]  # fmt: skip
    searches = [("markernoai", "ai-input"), ("markernoindex", "search"), ("markergone", "search")]  # fmt: skip
    leaks += [f"{it} in {use}" for it, use in searches if is_found(crawl, it, use)]
    if is_archived(crawl, "markergone"):
        leaks.append("markergone in the archive")
    lost = lost_paragraphs(allowed, rows)
    total = sum(len(page.paragraphs) for page in allowed)
    print(f"{len(rows)} rows; leaks: {leaks}; paragraphs lost: {lost} of {total}\n")
    return not leaks and not lost


def main() -> int:
    posts = read_reference(LAB / "reference/wordpress.jsonl")
    articles = read_reference(LAB / "reference/mediawiki.jsonl")
    plant("wordpress", posts[NOAI], "markernoai")
    plant("wordpress", posts[NOINDEX], "markernoindex")
    plant("wordpress", posts[TAKEN_DOWN], "markergone")
    plant("mediawiki", articles[0], "markergone")
    edit_mediawiki("Alias", f"#REDIRECT [[{articles[0].title}]]")
    requests = [posts[TAKEN_DOWN].urls[0], articles[0].urls[0]]

    config = LAB / "wordpress/config-default.php"
    plain = config.read_text().rstrip().removesuffix("?>")
    passed = True
    for hides_archives in ("false", "true"):
        print(f"noindex on every archive page: {hides_archives}")
        config.write_text(plain + "\n?>" + ROBOTS_TAGS % hides_archives)
        with tempfile.TemporaryDirectory() as work:
            passed &= trial(Path(work), requests, posts[:TAKEN_DOWN] + articles[1:])
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())

"""Writes Common Crawl-style archives of real pages, on loopback hosts.

Each host has ten pages, strewn over eight files. One host in four takes its pages from
WCXB, and the others from one of the lab's sites. A page is used many times, so each copy
has its commonest words shuffled, which makes it no duplicate of the others.
"""

import random
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from multiprocessing import Pool
from pathlib import Path

import deflate  # type: ignore[import-not-found]
from warcio.archiveiterator import ArchiveIterator  # type: ignore[import-untyped]

PORT = 8080
FILES = 8
PAGES_PER_HOST = 10
SHUFFLED_WORDS = 24
WORD = rb"(?<= )[a-z\x80-\xff]+(?= )"


def address(host: int) -> str:
    high, low = divmod(host, 250)
    return f"127.{1 + high // 256}.{high % 256}.{low + 1}"


def robots(host_address: str) -> bytes:
    """One host in twenty-five refuses everything, and the others only /private/."""
    refuses_all = int(host_address.rpartition(".")[2]) % 25 == 0
    return b"User-agent: *\nDisallow: " + (b"/\n" if refuses_all else b"/private/\n")


@cache
def wcxb_pages(folder: Path) -> list[bytes]:
    return [page.read_bytes() for page in sorted(folder.iterdir())]


@cache
def lab_sites(folder: Path) -> list[list[bytes]]:
    """The pages of each crawl that `bench/lab/lab.py crawl` left in a folder."""
    sites = []
    for archive in sorted(folder.glob("**/warc/*.warc.gz")):
        with archive.open("rb") as file:
            sites.append(
                [
                    record.content_stream().read()
                    for record in ArchiveIterator(file)
                    if record.rec_type == "response"
                    and "html" in record.http_headers.get_header("Content-Type", "")
                ]
            )
    return sites


@cache
def split_at_common_words(page: bytes) -> tuple[list[bytes], list[bytes]]:
    """A page's pieces, of which every second is one of its common words, and those words."""
    prose = re.sub(rb"(?s)<(script|style).*?</\1>|<[^>]*>", b"\n", page)
    counts = Counter(re.findall(WORD, prose))
    words = [word for word, _ in counts.most_common(SHUFFLED_WORDS)]
    if not words:
        return [page], []
    return re.split(rb"(?<= )(%s)(?= )" % b"|".join(words), page), words


def variant(page: bytes, chance: random.Random) -> bytes:
    pieces, words = split_at_common_words(page)
    others = dict(zip(words, chance.sample(words, len(words)), strict=True))
    pieces = pieces.copy()
    pieces[1::2] = map(others.__getitem__, pieces[1::2])
    return b"".join(pieces)


def small_page(chance: random.Random) -> bytes:
    words = ("".join(chance.choices("الميهونتربسدع", k=5)) for _ in range(30))
    return f"<title>Page</title><p>{' '.join(words)}.</p>".encode()


def record(kind: str, url: str, number: int, block: bytes) -> bytes:
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Date: 2024-05-31T12:00:00Z\r\n"
        f"WARC-Record-ID: <urn:x:{kind}{number}>\r\nWARC-Target-URI: {url}\r\n"
        "WARC-Identified-Payload-Type: text/html\r\n"
        f"Content-Type: application/http; msgtype={kind}\r\n"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return bytes(deflate.gzip_compress(head.encode() + block + b"\r\n\r\n", 6))


@dataclass
class Snapshot:
    """Without `wcxb` and `lab`, its pages are small generated ones."""

    folder: Path
    records: int
    wcxb: Path | None
    lab: Path | None

    def write(self) -> None:
        unfinished = self.folder.with_suffix(".partial")
        unfinished.mkdir(parents=True, exist_ok=True)
        with Pool() as pool:
            pool.starmap(self.write_file, [(unfinished, n) for n in range(FILES)])
        unfinished.rename(self.folder)

    def page(self, host: int, chance: random.Random) -> bytes:
        if not self.wcxb or not self.lab:
            return small_page(chance)
        sites = lab_sites(self.lab)
        pages = sites[host % len(sites)] if host % 4 else wcxb_pages(self.wcxb)
        return variant(chance.choice(pages), chance)

    def write_file(self, folder: Path, index: int) -> None:
        numbers = random.Random(0).sample(range(self.records), self.records)
        chance = random.Random(index)
        head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
        with (folder / f"{index}.warc.gz").open("wb") as file:
            for number in numbers[index::FILES]:
                host = number // PAGES_PER_HOST
                # One host in twenty-one has a page that its robots.txt refuses.
                is_private = number % (21 * PAGES_PER_HOST) == 0
                path = f"/{'private' if is_private else 'articles'}/page-{number}"
                url = f"http://{address(host)}:{PORT}{path}"
                for kind, block in [
                    ("request", f"GET {path} HTTP/1.1\r\n\r\n".encode()),
                    ("response", head + self.page(host, chance)),
                    ("metadata", b"fetchTimeMs: 250\r\n"),
                ]:
                    file.write(record(kind, url, number, block))

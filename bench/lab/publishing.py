"""Turns a crawl into published rows, and checks those against the text that was put in."""

import shutil
import sys
from pathlib import Path

from prose import Page
from servers import call


def publish(tool: str, adab: Path, crawl: Path, out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    if tool == "adab":
        call(adab, "release", crawl, "--out", out)
    else:
        call(sys.executable, Path(__file__).with_name("datatrove_peer.py"), crawl, out)


def read_rows(out: Path) -> list[str]:
    # Only this part of the lab needs it.
    import duckdb

    query = "SELECT text FROM read_parquet(?) WHERE text <> ''"
    rows = duckdb.execute(query, [f"{out}/data/**/*.parquet"]).fetchall()
    return [" ".join(text.split()) for (text,) in rows]


def count_whole(pages: list[Page], rows: list[str]) -> int:
    """How many of the pages have all of their paragraphs in one row."""
    return sum(
        any(all(paragraph in row for paragraph in page.paragraphs) for row in rows)
        for page in pages
    )

"""Releases a crawl of a million pages twice, for its memory and to compare the bytes."""

import hashlib
import json
import random
from pathlib import Path

from rig import ADAB_OPTIONS, nginx, row, run, table
from scale import write_list

PAGES, WORDS = 1_000_000, 300
NAMES = "abcdefghijklmnop"


def directives() -> str:
    """Every second word of a page comes from the request's random id. A tenth of the pages have no such words."""
    rng = random.Random(16)
    common = ["the", "of", "and", "to", "in", "is", "that", "with", "for", "was"]
    pairs = [(rng.choice(common), rng.choice(NAMES)) for _ in range(WORDS // 2)]
    text = " ".join(f"{word} w${{{name}}}" for word, name in pairs)
    copy = " ".join(f"{word} w{name}" for word, name in pairs)
    digits = "".join(f"(?<{name}>..)" for name in NAMES)
    return f"""
        access_log off; default_type text/html;
        location ~ ^/articles/9./ {{ return 200 "<title>Copy</title><p>{copy} $request_id."; }}
        location /articles/ {{
            if ($request_id ~ "{digits}") {{ return 200 "<title>Page</title><p>{text}."; }}
        }}"""


def hashes(folder: Path) -> dict[Path, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        path.relative_to(folder): hashlib.sha256(path.read_bytes()).digest()
        for path in files
    }


def measure(adab: Path, work: Path) -> None:
    write_list(work / "list.txt", PAGES)
    with nginx(work, work, directives()):
        options = ["--input", "list.txt", "--out", "crawl", "--delay", "0"]
        if run([adab, "fetch", *options, *ADAB_OPTIONS], work).status != 0:
            raise SystemExit((work / "said.txt").read_text())
    table("Pages", "Rows", "CPU", "Peak memory", "The same bytes as the first")
    for turn in ("first", "second"):
        # The card names the release after its folder.
        out = work / turn / "release"
        cost = run([adab, "release", "crawl", "--out", out], work)
        if cost.status != 0:
            raise SystemExit((work / "said.txt").read_text())
        rows = json.loads((out / "manifest.json").read_bytes())["rows"]
        is_same = hashes(out) == hashes(work / "first/release")
        memory = f"{cost.megabytes:.0f} MB"
        row(f"{PAGES:,}", f"{rows:,}", f"{cost.cpu:.0f} s", memory, is_same)

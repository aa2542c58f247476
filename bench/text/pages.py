"""The pages with known main text that the extractor is trained and scored on."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from urllib.parse import urlparse

import lxml.html

HANDBOOK = Path("/usr/share/doc/debian-handbook/html")


@dataclass(frozen=True)
class Page:
    collection: str
    kind: str
    path: Path
    url: str
    text: str
    site: str
    title: str | None = None
    author: str | None = None
    published: str | None = None

    @property
    def is_held_out(self) -> bool:
        """A fifth of the sites is never trained on, nor looked at while tuning."""
        return hashlib.sha256(self.site.encode()).digest()[0] % 5 == 0


def domain(url: str) -> str:
    labels = (urlparse(url).hostname or "").removeprefix("www.").split(".")
    has_country = len(labels) > 2 and len(labels[-1]) == 2 and len(labels[-2]) <= 3
    return ".".join(labels[-3:] if has_country else labels[-2:])


def wcxb(folder: Path) -> Iterator[Page]:
    """The dev set of Murrough Foley's Web Content Extraction Benchmark."""
    for path in sorted(folder.glob("ground-truth/*.json")):
        row = json.loads(path.read_bytes())
        truth, url = row["ground_truth"], row.get("url") or ""
        yield Page(
            "wcxb",
            row["_internal"]["page_type"]["primary"],
            folder / "html" / f"{path.stem}.html",
            url,
            truth.get("main_content") or "",
            domain(url),
            truth.get("title"),
            truth.get("author"),
            truth.get("publish_date"),
        )


def articles(folder: Path) -> Iterator[Page]:
    """Zyte's article extraction benchmark."""
    for name, row in json.loads((folder / "ground-truth.json").read_bytes()).items():
        path, url = folder / f"{name}.html", row["url"]
        yield Page("articles", "article", path, url, row["articleBody"], domain(url))


def markdown_pages(folder: Path) -> Iterator[Page]:
    """Defuddle's test pages, with the Markdown that they should give."""
    for path in sorted(folder.glob("fixtures/*.html")):
        expected = folder / "expected" / f"{path.stem}.md"
        if expected.exists():
            text = expected.read_text("utf-8").split("\n```\n", 1)[-1]
            url = f"https://example.com/{path.stem}"
            yield Page("markdown-pages", "article", path, url, text, path.stem)


def manuals(rust_docs: Path) -> Iterator[Page]:
    """A sample of the Debian Administrator's Handbook and of Rust's books."""
    samples = [
        (HANDBOOK, "*/*.html", 47, "/html/body/div[not(@id='banner')]"),
        (rust_docs, "[bcnr]*/*.html", 23, "//main"),
        (rust_docs, "std/*/[fm]*.html", 9, "//*[@id='main-content']"),
    ]
    for folder, pattern, step, main in samples:
        for path in sorted(folder.glob(pattern))[::step]:
            root = lxml.html.parse(path).getroot()
            for control in root.xpath(
                "//button | //script | //*[@class='sub-heading']"
            ):
                control.drop_tree()
            for block in root.iter("p", "div", "li", "dt", "dd", "td", "th", "pre"):
                block.tail = f"\n{block.tail or ''}"
                block.text = f"\n{block.text or ''}"
            for heading in root.iter("h1", "h2", "h3", "h4"):
                heading.tail = f"\n{heading.tail or ''}"
            if text := "".join(part.text_content() for part in root.xpath(main)):
                url = f"https://example.org/{path.relative_to(folder)}"
                yield Page("manuals", "documentation", path, url, text, path.name)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def word_f1(found: str, wanted: str) -> float:
    """The measure of `wcxb`, for one page."""
    ours, theirs = Counter(words(found)), Counter(words(wanted))
    total = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / total if total else 1.0


def four_grams(text: str) -> Counter[tuple[str, ...]]:
    tokens = re.findall(r"\w+", text)
    starts = range(max(1, len(tokens) - 3) if tokens else 0)
    return Counter(tuple(tokens[start : start + 4]) for start in starts)


def four_gram_scores(pairs: list[tuple[str, str]]) -> tuple[float, float, float]:
    """The measure of `articles`: precision, recall and F1 of found and wanted texts."""
    precisions, recalls = [], []
    for text, body in pairs:
        found, wanted = four_grams(text), four_grams(body)
        common = (found & wanted).total()
        precisions.append(common / max(1, found.total()))
        recalls.append(common / max(1, wanted.total()))
    precision, recall = fmean(precisions), fmean(recalls)
    return precision, recall, 2 * precision * recall / (precision + recall or 1)

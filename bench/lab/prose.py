"""The lab's pages, made of the Arabic prose of the Debian Administrator's Handbook."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

HANDBOOK = Path("/usr/share/doc/debian-handbook/html/ar-MA")
# Wikis read these as markup and WordPress makes them typographic, so the served text would differ from ours.
MARKUP = re.compile(r"""[][{}|<>*_=/\\'"~&#^%@$]|--|\.\.\.| - """)


@dataclass
class Page:
    """An article, product or file. `urls` are its own addresses, decoded, the usual one first."""

    number: int
    title: str
    paragraphs: list[str]
    urls: list[str] = field(default_factory=list)

    @property
    def slug(self) -> str:
        return self.title.replace(" ", "-")


def arabic_passages(pattern: str) -> Iterator[str]:
    for path in sorted(HANDBOOK.glob("*.html")):
        for markup in re.findall(pattern, path.read_text(), re.DOTALL):
            text = " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())
            if len(re.findall("[ء-ي]", text)) > 0.65 * len(text):
                yield text


class Prose:
    """Hands out pages that share no title and no paragraph."""

    def __init__(self) -> None:
        headings = arabic_passages(
            r'<h[234] class="title">(?:<a [^>]*></a>)?[\d. ]*(.*?)</h'
        )
        self.titles = iter(
            dict.fromkeys(t for t in headings if re.fullmatch("[ء-ي ]{6,50}", t))
        )
        passages = arabic_passages(r'<div class="para">(.*?)</?div')
        self.paragraphs = iter(
            dict.fromkeys(p for p in passages if len(p) > 120 and not MARKUP.search(p))
        )

    def pages(self, count: int, paragraphs: int, first: int = 0) -> list[Page]:
        return [
            Page(
                number,
                next(self.titles),
                [next(self.paragraphs) for _ in range(paragraphs)],
            )
            for number in range(first, first + count)
        ]


def write_reference(path: Path, pages: list[Page]) -> None:
    lines = (json.dumps(asdict(page), ensure_ascii=False) + "\n" for page in pages)
    path.write_text("".join(lines))


def read_reference(path: Path) -> list[Page]:
    return [Page(**json.loads(line)) for line in path.read_text().splitlines()]

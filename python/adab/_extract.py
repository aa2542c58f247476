"""The text and metadata of a page or a document."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from adab import _native
from adab._decide import body_bytes


class Section(NamedTuple):
    """A heading, or a term of a definition list (level 7), and the text it begins."""

    heading: str
    anchor: str | None
    level: int
    text: str


@dataclass(frozen=True, slots=True)
class Extract:
    """What a page or a document says. The fields are named as a release's columns."""

    text: str
    title: str | None
    author: str | None
    published: str | None
    description: str | None
    canonical_url: str | None
    page_type: str
    language: str | None
    language_score: float | None
    license: str | None
    license_source: str | None
    no_text: str | None
    truncated: bool
    sections: list[Section]


def extract(
    body: str | bytes,
    url: str = "",
    *,
    content_type: str | None = None,
    text: Literal["plain", "markdown"] = "plain",
) -> Extract:
    """Reads HTML, PDF, DOCX, EPUB or plain text, with no request.

    Bytes are decoded as a browser would decode them. A body that is no document is taken
    for HTML, unless `content_type` says otherwise.
    """
    if text not in ("plain", "markdown"):
        raise ValueError(f"text must be 'plain' or 'markdown', not {text!r}")
    label = content_type or "text/html"
    fields = _native.extract(body_bytes(body), url, label, text == "markdown")
    if fields is None:
        raise ValueError("the body is not HTML, PDF, DOCX, EPUB or plain text")
    fields["sections"] = [Section(*section) for section in fields["sections"]]
    return Extract(**fields)

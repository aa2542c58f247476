"""The decision for what the caller fetched."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Protocol, TypeAlias

from adab import _native
from adab._options import Option, arguments, build
from adab._results import Verdict, verdict

_Text: TypeAlias = str | bytes
_Pairs: TypeAlias = Iterable[tuple[_Text, _Text | Sequence[_Text]]]


class _HasItems(Protocol):
    def items(self) -> _Pairs: ...


Headers: TypeAlias = _HasItems | _Pairs


def header_pairs(headers: Headers) -> list[tuple[_Text, _Text]]:
    """The lines of any library's headers."""
    # httpx joins repeated lines in `items`, which blurs whom each one addresses.
    items = getattr(headers, "multi_items", None) or getattr(headers, "items", None)
    pairs: _Pairs = items() if items else headers  # type: ignore[assignment]
    return [
        (name, value)
        for name, values in pairs
        for value in ([values] if isinstance(values, str | bytes) else values)
    ]


def body_bytes(body: _Text) -> bytes:
    # The mark outranks whatever charset the headers or the page still name.
    return body.encode("utf-8-sig", "replace") if isinstance(body, str) else body


@lru_cache(maxsize=32)
def _reader(words: tuple[str, ...]) -> _native.Reader:
    return build(_native.Reader, words)


def decide(
    url: str,
    headers: Headers = (),
    body: _Text = b"",
    *,
    robots: _Text = b"",
    tdmrep: _Text = b"",
    **options: Option,
) -> Verdict:
    """Decides from these alone, with no request.

    `body` has its content coding undone. `robots` and `tdmrep` are the texts of the
    origin's files. A policy or licence that they name counts as unreadable, and so as a
    refusal: `Client.decide` fetches those, and the two files.
    """
    reader = _reader(arguments(options))
    pairs = header_pairs(headers)
    return verdict(reader.decide(url, pairs, body_bytes(body), robots, tdmrep))

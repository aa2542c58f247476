"""Decisions and responses."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from adab import _native

Decision: TypeAlias = Literal["fetch", "index_only", "skip", "stopped"]


@dataclass(frozen=True, slots=True)
class Verdict:
    """A URL's decision for the chosen purpose, and the rule that names it."""

    url: str
    decision: Decision
    rule: str
    line: dict[str, Any] = field(repr=False)
    """Its line of the signals log, with `uses` and every one of its `signals`."""

    @property
    def allowed(self) -> bool:
        """Whether the content may be used."""
        return self.decision == "fetch"

    def __bool__(self) -> bool:
        # Otherwise `if adab.decide(...)` would let everything through.
        return self.allowed


@dataclass(frozen=True, slots=True)
class Response(Verdict):
    """A decision, and as much of the response as it allows. It is true with a body."""

    status: int | None
    """None where no request was sent, or no answer came."""
    headers: dict[str, str] = field(repr=False)
    """By their names in lower case, without cookies."""
    body: bytes | None = field(repr=False)
    """None unless the request succeeded and the decision is `fetch`."""
    redirects: tuple[str, ...] = field(repr=False)
    """The URLs that led to `url`."""
    snippet_limit: int | None = field(default=None, repr=False)
    """The most characters that the site lets search results and answers show."""

    @property
    def text(self) -> str | None:
        """The body, decoded as a browser would."""
        if self.body is None:
            return None
        return _native.decode(self.body, self.line.get("content_type"))

    @property
    def markdown(self) -> str | None:
        """The main text of a page or document as Markdown, within `snippet_limit`."""
        if self.body is None:
            return None
        line, headers = json.dumps(self.line), list(self.headers.items())
        return _native.markdown(line, headers, self.body, self.snippet_limit)

    @property
    def title(self) -> str | None:
        """The page's title, which `index_only` allows too."""
        title: str | None = self.line.get("title")
        return title

    def __bool__(self) -> bool:
        return self.body is not None


def verdict(text: str) -> Verdict:
    line = json.loads(text)
    return Verdict(line["url"], line["decision"], line["rule"], line)


def response(parts: "_native._Response") -> Response:
    lines, pairs, body, snippet_limit = parts
    *hops, line = json.loads(lines)
    headers: dict[str, str] = {}
    for name, value in pairs:
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return Response(
        url=line["url"],
        decision=line["decision"],
        rule=line["rule"],
        line=line,
        status=line.get("status"),
        headers=headers,
        body=body,
        redirects=tuple(hop["url"] for hop in hops),
        snippet_limit=snippet_limit,
    )

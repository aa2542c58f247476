"""A crawl as an iterator."""

import json
import logging
import os
import weakref
from collections.abc import Iterable
from typing import Any, Self

from adab import _native
from adab._options import Option, Path, arguments, build
from adab._results import Response, response

_log = logging.getLogger("adab")


class Crawl:
    """A running crawl, which yields each page once it is logged and archived."""

    summary: dict[str, Any] | None = None
    """What `adab crawl --format json` prints, once the crawl has ended."""

    def __init__(self, crawl: _native.Crawl) -> None:
        self._crawl = crawl
        # Leaving a loop, or the program, frees the folder too.
        self._finish = weakref.finalize(self, _finish, crawl, os.getpid())

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Response:
        try:
            page = self._crawl.next().wait() if self._finish.alive else None
        except BaseException:
            self.close()
            raise
        _log_notices(self._crawl)
        if page is None:
            self.close()
            raise StopIteration
        return response(page)

    def close(self) -> None:
        """Ends the crawl. The same call to `crawl` later goes on from here."""
        if summary := self._finish():
            self.summary = json.loads(summary)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _log_notices(crawl: _native.Crawl) -> None:
    for notice in crawl.take_notices():
        _log.warning("%s", notice)


def _finish(crawl: _native.Crawl, process: int) -> str | None:
    # A forked child must leave its parent's crawl alone.
    if process != os.getpid():
        return None
    summary = crawl.finish().wait()
    _log_notices(crawl)
    return summary


def crawl(
    urls: str | Iterable[str] = (),
    *,
    out: Path,
    contact: str,
    input: Path | None = None,
    url_column: str | None = None,
    **options: Option,
) -> Crawl:
    """Starts or resumes a crawl into `out`, from `urls` and the file `input`."""
    seeds = [urls] if isinstance(urls, str) else list(urls)
    return Crawl(
        build(
            lambda words: _native.Crawl(words, out, seeds, input, url_column),
            arguments({"contact": contact, **options}),
        )
    )

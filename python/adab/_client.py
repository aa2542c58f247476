"""The polite client, sync and asyncio."""

from typing import Self, TypeVar

from adab import _native
from adab._decide import Headers, body_bytes, header_pairs
from adab._options import Option, Path, arguments, build
from adab._results import Response, Verdict, response, verdict

_T = TypeVar("_T")


class _Base:
    def __init__(
        self, contact: str, *, out: Path | None = None, **options: Option
    ) -> None:
        """`out` is a folder in which to keep a signals log, pace and rules."""
        self._client = build(
            lambda words: _native.Client(words, out),
            arguments({"contact": contact, **options}),
        )

    def _decide(
        self, url: str, headers: Headers, body: str | bytes
    ) -> "_native.Call[str]":
        return self._client.decide(url, header_pairs(headers), body_bytes(body))


class Client(_Base):
    """A client whose requests obey the whole policy. Threads may share one."""

    def get(self, url: str) -> Response:
        """Fetches a URL in its host's turn. A refusal or a failure is a result too."""
        return response(self._client.get(url).wait())

    def decide(
        self, url: str, headers: Headers = (), body: str | bytes = b""
    ) -> Verdict:
        """Decides on the caller's own response, fetching only the site's rules."""
        return verdict(self._decide(url, headers, body).wait())

    def close(self) -> None:
        """Makes the folder durable and frees it."""
        self._client.close().wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncClient(_Base):
    """`Client` for asyncio. Calls for different hosts run at once."""

    async def get(self, url: str) -> Response:
        """Fetches a URL in its host's turn. A refusal or a failure is a result too."""
        return response(await _result(self._client.get(url)))

    async def decide(
        self, url: str, headers: Headers = (), body: str | bytes = b""
    ) -> Verdict:
        """Decides on the caller's own response, fetching only the site's rules."""
        return verdict(await _result(self._decide(url, headers, body)))

    async def close(self) -> None:
        """Makes the folder durable and frees it."""
        await _result(self._client.close())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


async def _result(call: "_native.Call[_T]") -> _T:
    # Importing asyncio would double the time that the command takes to start.
    import asyncio

    loop, ended = asyncio.get_running_loop(), asyncio.Event()
    call.on_end(lambda: loop.call_soon_threadsafe(ended.set))
    try:
        await ended.wait()
    except BaseException:
        call.cancel()
        raise
    return call.wait()

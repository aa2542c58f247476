"""adab in Scrapy: a robots.txt parser, and a middleware that drops refused content."""

import logging
from typing import Self

from scrapy import Request, robotstxt, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.asyncio import is_asyncio_available

from adab import AsyncClient, Robots, Verdict, _native

__all__ = ["PolicyMiddleware", "RobotParser"]

_log = logging.getLogger(__name__)


class RobotParser(robotstxt.RobotParser):
    """For the setting `ROBOTSTXT_PARSER`."""

    def __init__(self, robotstxt_body: bytes) -> None:
        self._robots = Robots(robotstxt_body)
        # Scrapy asks for every request, and this spares it a Python call each time.
        self.allowed = self._robots.allowed  # type: ignore[method-assign]

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        return cls(robotstxt_body)

    def allowed(self, url: str | bytes, user_agent: str | bytes) -> bool:
        return self._robots.allowed(url, user_agent)

    def crawl_delay(self, user_agent: str | bytes) -> float | None:
        return self._robots.crawl_delay(user_agent)

    def sitemaps(self) -> list[str]:
        return self._robots.sitemaps()


class PolicyMiddleware:
    """A downloader middleware that lets through only what has the decision `fetch`.

    Give it the priority 585, where bodies are already decompressed. Its options are the
    setting `ADAB_OPTIONS`, which must hold a `contact`. The verdict is left in
    `response.meta["adab"]`.
    """

    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        options = settings.getdict("ADAB_OPTIONS")
        if "contact" not in options:
            raise ValueError('set ADAB_OPTIONS = {"contact": "URL or e-mail address"}')
        if not is_asyncio_available():
            raise ValueError("adab's middleware needs Scrapy's default asyncio reactor")
        agent = settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"] or ""
        token = _native.token_of(agent) or None
        self._client = AsyncClient(**{"token": token, **options})
        self._crawler = crawler
        crawler.signals.connect(self._close, signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if _is_content(request):
            self._apply(await self._client.decide(request.url), request)

    async def process_response(self, request: Request, response: Response) -> Response:
        if _is_content(request):
            headers = response.headers.items()
            verdict = await self._client.decide(response.url, headers, response.body)
            self._apply(verdict, request)
        return response

    def _apply(self, verdict: Verdict, request: Request) -> None:
        request.meta["adab"] = verdict
        if not verdict.allowed:
            self._crawler.stats.inc_value(f"adab/dropped/{verdict.rule}")
            # These cost a whole host, and the operator may be able to mend them.
            is_trouble = verdict.rule in ("skip.address", "robots.unavailable")
            level = logging.INFO if is_trouble else logging.DEBUG
            _log.log(level, "Dropped by %s: %s", verdict.rule, verdict.url)
            raise IgnoreRequest(f"Dropped by adab: {verdict.rule}")

    async def _close(self) -> None:
        await self._client.close()


def _is_content(request: Request) -> bool:
    is_web = request.url.startswith(("http:", "https:"))
    return is_web and not request.meta.get("is_robotstxt_request")

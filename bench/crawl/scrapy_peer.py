"""Scrapy, following links within each seed's host: scrapy_peer.py SEEDS DEPTH."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response, TextResponse


class Links(Spider):
    name = "links"

    def parse(self, response: Response, **_: Any) -> Iterator[Request]:
        if isinstance(response, TextResponse):
            yield from response.follow_all(css="a[href]:not([href*=':'])")


def main() -> None:
    seeds = Path(sys.argv[1]).read_text().split()
    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS": 50,
            "DEPTH_LIMIT": int(sys.argv[2]),
            "LOG_LEVEL": "ERROR",
            "ROBOTSTXT_OBEY": True,
            "TELNETCONSOLE_ENABLED": False,
        }
    )
    hosts = [urlsplit(seed).hostname for seed in seeds]
    process.crawl(Links, start_urls=seeds, allowed_domains=hosts)
    process.start(install_signal_handlers=False)


if __name__ == "__main__":
    main()

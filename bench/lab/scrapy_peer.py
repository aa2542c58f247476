"""Scrapy's CrawlSpider on one site, with robots.txt obeyed: scrapy_peer.py SEED OUT."""

import json
import sys
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import urlsplit

from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Site(CrawlSpider):
    name = "site"
    rules = (Rule(LinkExtractor(), callback="save", follow=True),)
    pages: TextIO

    def parse_start_url(self, response: Response, **_: Any) -> None:
        self.save(response)

    def save(self, response: Response) -> None:
        """Writes each page at once, since a crawl that does not end is killed."""
        if isinstance(response, HtmlResponse):
            page = {"id": response.url, "text": response.text}
            print(json.dumps(page), file=self.pages, flush=True)


def main() -> None:
    seed, out = sys.argv[1], Path(sys.argv[2])
    out.mkdir()
    process = CrawlerProcess(
        {
            "CONCURRENT_REQUESTS": 1,
            "LOG_LEVEL": "ERROR",
            "ROBOTSTXT_OBEY": True,
            "TELNETCONSOLE_ENABLED": False,
            # Its documented settings for breadth first. Depth first, it never leaves the first trap.
            "DEPTH_PRIORITY": 1,
            "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
        }
    )
    with (out / "pages.jsonl").open("w") as pages:
        host = urlsplit(seed).hostname
        process.crawl(Site, start_urls=[seed], allowed_domains=[host], pages=pages)
        process.start(install_signal_handlers=False)


if __name__ == "__main__":
    main()

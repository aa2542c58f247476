"""Scrapy's CrawlSpider on one site, with robots.txt obeyed: scrapy_peer.py SEED."""

import sys
from urllib.parse import urlsplit

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class Site(CrawlSpider):
    name = "site"
    rules = (Rule(LinkExtractor()),)


def main() -> None:
    seed = sys.argv[1]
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
    process.crawl(Site, start_urls=[seed], allowed_domains=[urlsplit(seed).hostname])
    process.start(install_signal_handlers=False)


if __name__ == "__main__":
    main()

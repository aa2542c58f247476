import gzip
import json
import subprocess
import sys

SPIDER = """
import scrapy

class Links(scrapy.Spider):
    name = "links"
    start_urls = [{url!r}]
    custom_settings = {settings!r}

    def parse(self, response):
        yield {{"path": response.url.split("/", 3)[3]}}
        yield from response.follow_all(css="a")
"""


def scrape(site, folder, **settings):
    """The paths that reach a spider, and Scrapy's log. A reactor needs a process."""
    settings |= {
        "USER_AGENT": "ExampleBot/1.0 (+https://example.org/bot)",
        "ROBOTSTXT_OBEY": True,
        "ROBOTSTXT_PARSER": "adab.scrapy.RobotParser",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
    }
    spider = SPIDER.format(url=site.url("/"), settings=settings)
    (folder / "spider.py").write_text(spider)
    command = [sys.executable, "-m", "scrapy", "runspider", "spider.py", "-O", "o.json"]
    ran = subprocess.run(
        command, cwd=folder, capture_output=True, check=False, text=True, timeout=60
    )
    assert ran.returncode == 0 and "ERROR" not in ran.stderr, ran.stderr
    items = json.loads((folder / "o.json").read_text())
    return sorted(item["path"] for item in items), ran.stderr


def link(site, *paths):
    site.serve("/", "".join(f"<a href=/{path}>.</a>" for path in paths))


def test_scrapy_obeys_robots_txt_through_the_parser(site, tmp_path):
    site.robots("User-agent: *\nDisallow: /\n\nUser-agent: ExampleBot\nDisallow: /b")
    link(site, "a", "b")
    site.serve("/a")
    assert scrape(site, tmp_path)[0] == ["", "a"]
    assert "/b" not in site.paths()


def test_the_middleware_keeps_refused_content_from_the_spider(site, options, tmp_path):
    site.robots("User-agent: ExampleBot\nContent-Signal: /news ai-train=no")
    link(site, "a", "news", "header", "meta")
    site.serve("/a")
    site.serve("/header", headers={"X-Robots-Tag": "ExampleBot: noai"})
    meta = gzip.compress(b"<meta name=tdm-reservation content=1>")
    site.serve("/meta", meta, {"Content-Encoding": "gzip"})
    middlewares = {"adab.scrapy.PolicyMiddleware": 585}
    paths, log = scrape(
        site, tmp_path, DOWNLOADER_MIDDLEWARES=middlewares, ADAB_OPTIONS=options
    )
    assert paths == ["", "a"]
    assert "/news" not in site.paths()
    assert "'adab/dropped/tdm.reserved': 1" in log

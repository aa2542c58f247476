"""How each command is run on an input of some size, and what shows that it did its work."""

import json
import os
import shutil
from collections.abc import Callable
from functools import cache, partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import inputs
from meter import Run, adab, adopt_orphans, cpu_of_orphans, fresh
from rig import ADAB_OPTIONS, Cost

JSON = ["--format", "json"]
CRAWLING = [*ADAB_OPTIONS, "--delay", "0", *JSON]
INTENT = ["--block", "training", "--allow", "ai-search"]


class Case(NamedTuple):
    command: str
    unit: str
    sizes: tuple[int, ...]
    """Small, usual and ten times the usual, or one size where there is no input."""
    cost: Callable[[int], Cost]


def report(run: Run) -> Any:
    return json.loads(run.output)


def listed(urls: list[str]) -> Path:
    return inputs.write(fresh(), "\n".join(urls) + "\n")


def copy_of(folder: Path) -> Path:
    return Path(shutil.copytree(folder, fresh()))


def says(text: str, *arguments: str) -> Callable[[int], Cost]:
    def cost(_: int) -> Cost:
        run = adab(*arguments)
        return run.proving(text in run.output)

    return cost


def demo(_: int) -> Cost:
    run = adab("demo", "--out", fresh())
    return run.proving("Every promise was kept" in run.output)


def policy(_: int) -> Cost:
    out = fresh()
    run = adab("policy", "--out", out, "--contact", "bench@example.org")
    return run.proving((out / "index.ar.html").exists())


def home_pages(pages: int) -> Path:
    return listed(inputs.page_urls(pages)[:: inputs.PAGES_A_HOST])


@cache
def crawled(pages: int) -> tuple[Path, Cost]:
    out = fresh()
    run = adab("crawl", "--input", home_pages(pages), "--out", out, *CRAWLING)
    return out, run.proving(report(run)["outcomes"] == {"stored": pages})


def refresh(pages: int) -> Cost:
    out, seeds = copy_of(crawled(pages)[0]), home_pages(pages)
    run = adab("crawl", "--refresh", "--input", seeds, "--out", out, *CRAWLING)
    return run.proving(report(run)["outcomes"] == {"not_modified": pages})


def render(pages: int) -> Cost:
    out, seeds = fresh(), listed(inputs.app_urls(pages))
    adopt_orphans()
    run = adab("crawl", "--render", "--input", seeds, "--out", out, *CRAWLING)
    log = (out / "signals.jsonl").read_text()
    cost = run.proving(log.count('"title":"rendered"') == pages)
    return cost._replace(cpu=cost.cpu + cpu_of_orphans())


def fetch(pages: int) -> Cost:
    urls = listed(inputs.page_urls(pages))
    run = adab("fetch", "--input", urls, "--out", fresh(), *CRAWLING)
    return run.proving(report(run)["outcomes"] == {"stored": pages})


def download(files: int, size: int) -> Cost:
    out, urls = fresh(), inputs.file_urls(files, size)
    listing: list[str | Path] = ["--input", listed(urls), "--offered-by", urls[0]]
    run = adab("download", *listing, "--out", out, *CRAWLING)
    saved = [out / json.loads(line)["file"] for line in run.output.splitlines()]
    cost = run.proving([file.stat().st_size for file in saved] == [size] * files)
    shutil.rmtree(out)
    return cost


def get(_: int) -> Cost:
    run = adab("get", inputs.page_urls(10)[1], "--out", fresh(), *CRAWLING)
    return run.proving(report(run)["text"])


def mcp(pages: int) -> Cost:
    client = {"name": "bench", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, object]] = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
    ]
    for number, url in enumerate(inputs.page_urls(max(pages, 10))[:pages], 1):
        call = {"name": "fetch", "arguments": {"url": url}}
        messages.append({"id": number, "method": "tools/call", "params": call})
    lines = [json.dumps({"jsonrpc": "2.0", **message}) for message in messages]
    options = [*ADAB_OPTIONS, "--delay", "0"]
    run = adab("mcp", "--out", fresh(), *options, stdin=listed(lines))
    return run.proving(run.output.count('"isError":false') == pages)


def key(_: int) -> Cost:
    file = fresh()
    return adab("key", file).proving(file.exists())


def rebuild(pages: int) -> Cost:
    out = copy_of(crawled(pages)[0])
    for file in out.glob("state.sqlite*"):
        file.unlink()
    return adab("rebuild", out).proving((out / "state.sqlite").exists())


def release(pages: int) -> Cost:
    run = adab("release", crawled(pages)[0], "--out", fresh(), *JSON)
    return run.proving(report(run)["rows"] == pages)


def takedown(pages: int) -> Cost:
    """Of one page in ten."""
    urls = inputs.page_urls(pages)[1::10]
    out = copy_of(crawled(pages)[0])
    run = adab("takedown", out, "--input", listed(urls))
    log = (out / "signals.jsonl").read_text()
    return run.proving(log.count("skip.takedown") == len(urls))


def takedown_by_query(pages: int) -> Cost:
    """Of one page in ten, on a site where only the query tells them apart."""
    site = inputs.write_site(1, "")
    urls = [f"{site}/index.php?id={number}" for number in range(pages)]
    out = fresh()
    adab("fetch", "--input", listed(urls), "--out", out, *CRAWLING)
    run = adab("takedown", out, "--input", listed(urls[::10]), *JSON)
    return run.proving(report(run)["records"] == len(urls[::10]))


def cdxj(pages: int) -> Cost:
    run = adab("cdxj", crawled(pages)[0], *JSON)
    return run.proving(report(run)["captures"] >= pages)


@cache
def rechecked(rows: int) -> tuple[Path, Cost]:
    out = fresh()
    run = adab("recheck", inputs.table(rows), "--out", out, *CRAWLING)
    counts = report(run)
    return out, run.proving(0 < counts["kept"] == rows - counts["refused"])


def verify(folder: Callable[[int], tuple[Path, Cost]], size: int) -> Cost:
    run = adab("verify", folder(size)[0], *JSON)
    return run.proving(report(run)["ok"])


def status(lines: int) -> Cost:
    run = adab("status", rechecked(lines)[0], "--html", fresh(), *JSON)
    return run.proving(report(run)["lines"] >= lines)


def explain(lines: int) -> Cost:
    with inputs.table(lines).open() as table:
        _, url = (next(table).split(",")[1] for _ in range(2))
    run = adab("explain", rechecked(lines)[0], url, *JSON)
    return run.proving(report(run)["url"] == url)


@cache
def indexed(pages: int) -> tuple[list[str | Path], Cost]:
    """The arguments that name the crawl and its index."""
    location: list[str | Path] = ["--index", fresh(), crawled(pages)[0]]
    run = adab("index", *location, *JSON)
    return location, run.proving(report(run)["pages"] == pages)


def search(pages: int) -> Cost:
    run = adab("search", *indexed(pages)[0], inputs.QUERY, "--limit", "5", *JSON)
    return run.proving(len(run.output.splitlines()) == 5)


def ask(server: HTTPConnection, path: str, question: object = None) -> Any:
    body = None if question is None else json.dumps(question).encode()
    server.request("POST" if body else "GET", path, body)
    return json.load(server.getresponse())


def serve(pages: int) -> Cost:
    def client(server: HTTPConnection) -> None:
        for sentence in inputs.sentences("ar")[:50] + inputs.sentences("en")[:50]:
            words = " ".join(sentence.split()[:4])
            assert "hits" in ask(server, f"/api/search?q={quote(words)}")
        assert ask(server, f"/api/search?q={inputs.QUERY}")["total"] >= pages // 2

    return adab("serve", *indexed(pages)[0], "--port", "0", client=client).cost


def check_table(rules: int) -> Cost:
    file = inputs.robots_file(rules)
    run = adab("robots", "check", file, "/checkout/1", statuses=[1])
    return run.proving("GPTBot" in run.output)


def check_paths(paths: int) -> Cost:
    command: list[str | Path] = ["robots", "check", inputs.robots_file(1000)]
    given = inputs.path_list(paths)
    run = adab(*command, "--agent", "ShopBot", stdin=given, statuses=[1])
    return run.proving(run.output.count("\n") == paths)


def lint(rules: int) -> Cost:
    run = adab("robots", "lint", inputs.robots_file(rules), statuses=[0, 1])
    return run.proving(" --> " in run.output)


def fix(rules: int) -> Cost:
    run = adab("robots", "fix", inputs.robots_file(rules), *INTENT)
    return run.proving("+User-agent: Google-Extended" in run.output)


def diff(rules: int) -> Cost:
    files = inputs.robots_file(rules), inputs.edited_robots_file(rules)
    run = adab("robots", "diff", *files, *JSON, statuses=[1])
    return run.proving(report(run)["changes"] and not report(run)["incomplete"])


def tester(rules: int) -> Cost:
    question = {"robots": inputs.robots_text(rules), "block": ["training"]}

    def client(server: HTTPConnection) -> None:
        for _ in range(10):
            assert ask(server, "/answer", question)["fix"]["state"] == "changed"

    return adab("tester", "--port", "0", client=client).cost


def audit(urls: int) -> Cost:
    site = inputs.audited_site(urls)
    run = adab("audit", site, "--delay", "0", *INTENT, *JSON, statuses=[0, 1])
    return run.proving(report(run)["diff"] and "sitemap.xml" in run.output)


def survey(hosts: int) -> Cost:
    out, sites = fresh(), listed(inputs.small_sites(hosts))
    run = adab("survey", "--input", sites, "--out", out, *CRAWLING)
    rows = (out / "survey.jsonl").read_text()
    return run.proving(rows.count('"home_read":true') == hosts)


def logs(form: str, lines: int) -> Cost:
    log, ranges = inputs.access_log(lines, form), inputs.address_list(1000)[0]
    lists = ["--ranges", f"Googlebot={ranges}"]
    run = adab("logs", log, "--robots", inputs.robots_file(100), *lists, *JSON)
    return run.proving(report(run)["files"][0]["requests"] == lines)


def bots_verify(ranges: int) -> Cost:
    claim = ["66.249.0.1", "--agent", "Googlebot", "--no-dns"]
    run = adab("bots", "verify", *claim, "--ranges", inputs.address_list(ranges)[0])
    return run.proving(run.output.startswith("verified"))


def bots_update(ranges: int) -> Cost:
    os.environ["ADAB_RANGES"] = str(fresh())
    source = ["--source", f"Googlebot={inputs.address_list(ranges)[1]}"]
    options = ["--contact", "bench@example.org", "--delay", "0", *JSON]
    run = adab("bots", "update", *source, *options)
    return run.proving(report(run)["ranges"] == ranges)


NO_INPUT = (0,)
PAGES = RULES = RANGES = (10, 1000, 10_000)
ROWS = (100, 100_000, 1_000_000)

CASES = [
    Case("demo", "", NO_INPUT, demo),
    Case("crawl", "pages", PAGES, lambda pages: crawled(pages)[1]),
    Case("crawl --refresh", "pages", PAGES, refresh),
    Case("crawl --render", "pages", (1, 2, 20), render),
    Case("fetch", "pages", PAGES, fetch),
    Case("download", "MB", (1, 50, 500), lambda size: download(1, size * 10**6)),
    Case("download", "files", (1, 20, 200), lambda files: download(files, 10_000)),
    Case("get", "", NO_INPUT, get),
    Case("mcp", "pages", (1, 20, 200), mcp),
    Case("rebuild", "pages", PAGES, rebuild),
    Case("key", "", NO_INPUT, key),
    Case("release", "pages", PAGES, release),
    Case("takedown", "pages, a tenth erased", PAGES, takedown),
    Case("takedown --input", "`?id=N` pages", (10, 10_000, 100_000), takedown_by_query),
    Case("cdxj", "pages", PAGES, cdxj),
    Case("recheck", "rows of CSV", ROWS, lambda rows: rechecked(rows)[1]),
    Case("verify", "pages", PAGES, partial(verify, crawled)),
    Case("verify", "log lines", ROWS, partial(verify, rechecked)),
    Case("status --html", "log lines", ROWS, status),
    Case("explain", "log lines", ROWS, explain),
    Case("policy", "", NO_INPUT, policy),
    Case("index", "pages", PAGES, lambda pages: indexed(pages)[1]),
    Case("search", "pages", PAGES, search),
    Case("serve", "pages, 100 queries", PAGES, serve),
    Case("robots check", "rules", RULES, check_table),
    Case("robots check --agent", "paths", ROWS, check_paths),
    Case("robots lint", "rules", RULES, lint),
    Case("robots fix", "rules", RULES, fix),
    Case("robots diff", "rules", RULES, diff),
    Case("tester", "rules, 10 answers with a fix", RULES, tester),
    Case("audit", "URLs in the sitemap", (100, 5000, 50_000), audit),
    Case("survey", "hosts", (10, 200, 2000), survey),
    Case("bots list", "", NO_INPUT, says("GPTBot", "bots", "list")),
    Case("bots verify", "ranges", RANGES, bots_verify),
    Case("bots update", "ranges", RANGES, bots_update),
    Case("logs", "combined lines", ROWS, partial(logs, "combined")),
    Case("logs", "Caddy lines", ROWS, partial(logs, "caddy")),
    Case("completions", "", NO_INPUT, says("recheck", "completions", "bash")),
    Case("man", "", NO_INPUT, says(".TH", "man")),
    Case("help", "", NO_INPUT, says("Usage", "help", "crawl")),
]

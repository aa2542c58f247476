"""Seeded inputs: a bilingual shop and magazine, its robots.txt, its logs, and lists of its URLs.

Each is written once, into the current folder, when a command first needs it.
"""

import gzip
import ipaddress
import json
import random
import time
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, count, islice
from pathlib import Path
from urllib.parse import quote

from rig import PORT, host

WEB = Path("web")
PAGES_A_HOST = 100
# A word of every English page.
QUERY = "harvest"

ALPHABETS = {"ar": "ابتثجحخدرزسشصطعغفقكلمنهوية", "en": "aaeeiioubcdfghklmnprstvw"}
COMMON_WORDS = {
    "ar": "في من على إلى أن التي عن مع هذا كان بعد بين قد كل ذلك",
    "en": f"the of and to in that with for is was from which {QUERY}",
}
CRAWLERS = ["Googlebot", "bingbot", "GPTBot", "ClaudeBot", "Applebot", "CCBot"]

unused_hosts = map(host, count())


def origin(address: str) -> str:
    return f"http://{address}:{PORT}"


def write(path: Path, content: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path.absolute()


@cache
def sentences(language: str) -> list[str]:
    """Of 30,000 made-up words under Zipf's law, with real words as the most common."""
    rng = random.Random(language)
    words = COMMON_WORDS[language].split() + [
        "".join(rng.choices(ALPHABETS[language], k=rng.randint(3, 9)))
        for _ in range(30_000)
    ]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [
        " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(6, 22))) + "."
        for _ in range(20_000)
    ]


def path_of(number: int) -> str:
    section = "مقالات" if number % 2 else "journal"
    return f"/{section}/{number}.html" if number else "/"


def page(rng: random.Random, number: int, pages: int) -> str:
    """About 20 kB: menus, an article, a table, teasers and JSON-LD. Odd pages are Arabic."""
    language, direction = ("ar", "rtl") if number % 2 else ("en", "ltr")

    def text(length: int) -> str:
        return " ".join(rng.choices(sentences(language), k=length))

    def links(numbers: list[int]) -> str:
        items = (
            f'<li class="menu-item"><a href="{path_of(n % pages)}">{text(1)[:24]}</a></li>'
            for n in numbers
        )
        return f"<ul>{''.join(items)}</ul>"

    title = text(1)
    facts = json.dumps({"@type": "Article", "headline": title, "abstract": text(3)})
    sections = "".join(
        f"<h2>{text(1)}</h2><p>{text(5)} <em>{text(1)}</em></p><p>{text(6)}</p>"
        for _ in range(rng.randint(3, 12))
    )
    rows = "".join(f"<tr><td>{text(1)[:16]}<td>{n * number}" for n in range(12))
    return (
        f'<!doctype html><html lang="{language}" dir="{direction}"><head><meta charset="utf-8">'
        f'<title>{title}</title><meta name="viewport" content="width=device-width">'
        f'<script type="application/ld+json">{facts}</script></head><body>'
        f"<header><nav>{links(list(range(25)))}</nav></header>"
        f"<main><article><h1>{title}</h1>{sections}<table>{rows}</table></article>"
        f'<aside class="related">{links([2 * number + n for n in range(1, 13)])}</aside></main>'
        f"<footer><p>{text(2)}</p></footer></body></html>"
    )


def write_site(pages: int, robots: str) -> str:
    """Returns its origin. Pages are stored gzipped, which is how they are sent."""
    address = next(unused_hosts)
    root, rng = WEB / address, random.Random(address)
    write(root / "robots.txt", robots)
    for number in range(pages):
        file = root / ((path_of(number)[1:] or "index.html") + ".gz")
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(gzip.compress(page(rng, number, pages).encode(), 1))
    return origin(address)


@cache
def page_urls(pages: int) -> list[str]:
    """Of sites that have this many pages together."""
    each = min(pages, PAGES_A_HOST)
    sites = [write_site(each, robots_text(20)) for _ in range(pages // each)]
    return [site + path_of(number) for site in sites for number in range(each)]


@cache
def small_sites(hosts: int) -> list[str]:
    return [write_site(1, robots_text(10 + n % 90, seed=n)) for n in range(hosts)]


@cache
def audited_site(urls: int) -> str:
    """Its sitemap has this many URLs, and its robots.txt a tenth as many rules."""
    site = write_site(30, "")
    root = WEB / site.removeprefix("http://").split(":")[0]
    sitemap = f"Sitemap: {site}/sitemap.xml\n"
    write(root / "robots.txt", robots_text(urls // 10) + sitemap)
    entries = (f"<url><loc>{site}{quote(path_of(n))}</loc></url>" for n in range(urls))
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    xml = f'<urlset xmlns="{namespace}">{"".join(entries)}</urlset>'
    write(root / "sitemap.xml", xml)
    return site


@cache
def app_urls(pages: int) -> list[str]:
    """Of pages whose text and title come from a script and its data."""
    address, rng = next(unused_hosts), random.Random(pages)
    script = """fetch(location.pathname + ".json").then(it => it.json()).then(lines => {
        document.title = "rendered";
        document.body.innerHTML = lines.map(line => `<p>${line}</p>`).join("");
    });"""
    write(WEB / address / "app.js", script)
    for number in range(pages):
        shell = (
            '<!doctype html><meta charset="utf-8"><body><script src="/app.js"></script>'
        )
        write(WEB / address / f"{number}.html", shell)
        lines = rng.choices(sentences("ar"), k=100)
        write(WEB / address / f"{number}.html.json", json.dumps(lines))
    return [f"{origin(address)}/{number}.html" for number in range(pages)]


@cache
def file_urls(files: int, size: int) -> list[str]:
    address, rng = next(unused_hosts), random.Random(size)
    (WEB / address).mkdir()
    for number in range(files):
        with (WEB / address / f"{number}.bin").open("wb") as file:
            block = rng.randbytes(min(size, 1_000_000))
            file.writelines([block] * (size // len(block)))
    return [f"{origin(address)}/{number}.bin" for number in range(files)]


def robots_text(rules: int, seed: int = 0) -> str:
    """A shop's: a third of the rules have wildcards, and one in fifty is a slip."""
    rng = random.Random(f"{rules} {seed}")
    shapes = [
        "Disallow: /shop/{}/cart",
        "Disallow: /متجر/{}/",
        "Disallow: /shop/{}/",
        "Allow: /shop/{}/photos/",
        "Disallow: /*?facet{}=",
        "Disallow: /shop/{}/*.pdf$",
    ]
    slips = ["Dissallow: /old/{}", "Disallow: drafts/{}", "Disallow /tmp/{}"]
    lines = ["User-agent: *", "Disallow: /checkout/"]
    for number in range(rules):
        if number >= rules * 0.8 and number % (rules // 20 + 1) == 0:
            lines += ["", f"User-agent: {rng.choice(CRAWLERS)}"]
        shape = rng.choice(slips if number % 50 == 7 else shapes)
        lines.append(shape.format(rng.randrange(rules * 4)))
    return "\n".join(lines) + "\n"


@cache
def robots_file(rules: int) -> Path:
    return write(Path(f"robots-{rules}.txt"), robots_text(rules))


@cache
def edited_robots_file(rules: int) -> Path:
    """With one line in twenty gone."""
    lines = robots_text(rules).splitlines(keepends=True)
    del lines[1::20]
    return write(Path(f"edited-{rules}.txt"), "".join(lines))


def shop_paths() -> Iterator[str]:
    rng = random.Random("paths")
    shapes = ["/shop/{}/", "/shop/{}/photos/1.jpg", "/?facet{}=2", "/checkout/{}"]
    shapes += [quote("/متجر/") + "{}/", "/journal/{}.html"]
    while True:
        yield rng.choice(shapes).format(rng.randrange(4000))


@cache
def path_list(paths: int) -> Path:
    lines = "\n".join(islice(shop_paths(), paths))
    return write(Path(f"paths-{paths}.txt"), lines + "\n")


@cache
def table(rows: int) -> Path:
    """A CSV file of images and captions, with 500 rows a host."""
    sites, captions = small_sites(max(1, rows // 500)), sentences("ar")
    lines = (
        f"{n},{sites[n % len(sites)]}{path},{captions[n % len(captions)]}\n"
        for n, path in enumerate(islice(shop_paths(), rows))
    )
    return write(Path(f"table-{rows}.csv"), "id,url,caption\n" + "".join(lines))


@cache
def access_log(lines: int, form: str) -> Path:
    """In the `combined` or the `caddy` form. A third of the requests are crawlers'."""
    rng = random.Random(lines)
    agents = [f"Mozilla/5.0 (compatible; {name}/2.1)" for name in CRAWLERS] * 20 + [
        f"Mozilla/5.0 (Linux; Android 14; SM-A{n}) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0 Mobile Safari/537.36"
        for n in range(240)
    ]
    file = Path(f"{form}-{lines}.log")
    with file.open("w") as log:
        for number, path in enumerate(islice(shop_paths(), lines)):
            visitor, second = rng.randrange(50_000), 1_780_000_000 + number // 5
            address = f"198.18.{visitor >> 8}.{visitor & 255}"
            agent = agents[visitor % len(agents)]
            if form == "combined":
                when = time.strftime("%d/%b/%Y:%H:%M:%S +0000", time.gmtime(second))
                line = f'{address} - - [{when}] "GET {path} HTTP/2.0" 200 {visitor} "-" "{agent}"'
            else:
                line = (
                    f'{{"level":"info","ts":{second}.{visitor:07},"logger":"http.log.access.log0","msg":"handled request",'
                    f'"request":{{"remote_ip":"{address}","remote_port":"{visitor}","client_ip":"{address}",'
                    f'"proto":"HTTP/2.0","method":"GET","host":"shop.example","uri":"{path}",'
                    f'"headers":{{"Accept-Encoding":["gzip, br"],"User-Agent":["{agent}"],"Accept":["text/html"]}},'
                    f'"tls":{{"resumed":false,"version":772,"proto":"h2","server_name":"shop.example"}}}},'
                    f'"bytes_read":0,"user_id":"","duration":0.0041,"size":{visitor},"status":200,'
                    f'"resp_headers":{{"Server":["Caddy"],"Content-Type":["text/html; charset=utf-8"]}}}}'
                )
            log.write(line + "\n")
    return file.absolute()


@cache
def address_list(ranges: int) -> tuple[Path, str]:
    """An operator's list that starts at 66.249.0.0, as a file and as a URL."""
    first, address = ipaddress.ip_address("66.249.0.0"), next(unused_hosts)
    prefixes = [{"ipv4Prefix": f"{first + 32 * n}/28"} for n in range(ranges)]
    today = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime())
    content = json.dumps({"creationTime": today, "prefixes": prefixes})
    file = write(WEB / address / "ranges.json", content)
    return file, f"{origin(address)}/ranges.json"

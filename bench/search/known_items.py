"""Measures search on the Debian handbook and the Rust documentation; prints Markdown.

    cargo build --release -p adab
    unshare -rn python bench/search/known_items.py WORK --seed 2

It needs nginx, Debian's debian-handbook and rustup's rust-docs. Every HTML file of both
is served on loopback and crawled into one index. WORK keeps the crawl for later runs.

Queries are drawn at random from the files, which a parser other than adab's reads:

- title: the page's title, without its section number or the site's name;
- phrase: six consecutive words of one of its paragraphs;
- keywords: four words of a paragraph, shuffled, each drawn with a probability in
  proportion to its inverse document frequency.

Punctuation is dropped. A paragraph has 20 words or more. A title or paragraph is used
only if all the pages that have it share one file name: those are copies of one page,
such as an untranslated section or a re-exported type, and any of them is right.
Each Arabic query is asked again respelt: with no diacritics, bare alefs, ha for
ta marbuta, and the article removed from or added to half of its words.

The baseline is tantivy's own BM25 over the title and the text of <main> or the page,
with its English stemmer, or its Arabic one for Arabic pages and queries.
adab's weights were tuned on seed 1, over a part of these pages.
"""

import argparse
import http.client
import json
import math
import pickle
import random
import re
import resource
import shutil
import socket
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import quantiles
from urllib.parse import quote, urlencode

import lxml.html
import tantivy

ADAB = Path(__file__).resolve().parents[2] / "target/release/adab"
HANDBOOK = Path("/usr/share/doc/debian-handbook/html")
PORT = 8080
PARSER = lxml.html.HTMLParser(encoding="utf-8")
WORD = re.compile(r"[\w\u064B-\u0652]+")
ARABIC = re.compile(r"[\u0621-\u064A]")
SETS = {
    "Handbook, English": ("/handbook/en-US/", False),
    "Rust documentation": ("/rust/", False),
    "Handbook, Arabic": ("/handbook/ar-MA/", True),
}

Search = Callable[[str], list[str]]


@dataclass
class Page:
    url: str
    title: str
    paragraphs: list[str]
    text: str


@dataclass
class KnownItem:
    query: str
    right: set[str]


def files() -> dict[str, Path]:
    """Every page's file, by its URL."""
    return {
        f"http://127.0.0.1:{PORT}/{name}/{quote(str(path.relative_to(root)), '/!')}": path
        for name, root in roots().items()
        for path in sorted(root.rglob("*.html"))
    }


def roots() -> dict[str, Path]:
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True)
    return {"handbook": HANDBOOK, "rust": Path(sysroot.strip()) / "share/doc/rust/html"}


@contextmanager
def running(command: list[str], port: int) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


def crawl(adab: str, work: Path) -> None:
    places = "".join(f"location /{n}/ {{ alias {p}/; }}" for n, p in roots().items())
    (work / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {work}/nginx.pid; events {{}} http {{"
        "access_log off; log_not_found off; gzip on; types { text/html html; }"
        f"server {{ listen 127.0.0.1:{PORT}; {places} }} }}"
    )
    (work / "urls.txt").write_text("\n".join(files()))
    with running(["nginx", "-e", "stderr", "-c", f"{work}/nginx.conf"], PORT):
        options = ["--purpose", "search", "--delay", "0", "--contact", "a@example.org"]
        options += ["--allow-network", "127.0.0.1/32"]
        paths = ["--input", f"{work}/urls.txt", "--out", f"{work}/crawl"]
        subprocess.run([adab, "fetch", *paths, *options], check=True, stdout=2)


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report_indexing(adab: str, work: Path) -> None:
    shutil.rmtree(work / "crawl/index", ignore_errors=True)
    for name in ["First index", "Update with nothing changed"]:
        before = children_cpu()
        command = [adab, "index", f"{work}/crawl", "--format", "json"]
        pages = json.loads(subprocess.check_output(command))["pages"]
        cpu = children_cpu() - before
        print(f"{name}: {pages:,} pages, {cpu:.1f} CPU s, {pages / cpu:,.0f} pages/s")
    size = sum(path.stat().st_size for path in (work / "crawl/index").rglob("*"))
    html = sum(path.stat().st_size for path in files().values())
    print(f"Index: {size / 1e6:.0f} MB, for {html / 1e6:.0f} MB of HTML\n")


def words(text: str) -> str:
    return " ".join(WORD.findall(text.lower()))


def read_page(url: str, path: Path) -> Page:
    tree = lxml.html.document_fromstring(path.read_bytes() or b"<p>", PARSER)
    title = tree.findtext(".//title") or ""
    blocks = [
        it for it in tree.iter("p", "div") if it.tag == "p" or it.get("class") == "para"
    ]
    paragraphs = [words(it) for block in blocks if len(it := block.text_content()) > 80]
    long = [it for it in paragraphs if it.count(" ") >= 19]
    text = " ".join(next(tree.iter("main"), tree).itertext())
    name = re.sub(r"^(\w+\s)?([\dA-Z]+\.)+\s", "", title.rsplit(" - ", 1)[0])
    return Page(url, words(name), long, f"{title}\n{text}")


def read_pages(work: Path) -> list[Page]:
    cache = work / "pages.pickle"
    if not cache.exists():
        cache.write_bytes(pickle.dumps([read_page(*it) for it in files().items()]))
    pages: list[Page] = pickle.loads(cache.read_bytes())
    return pages


def is_arabic(text: str) -> bool:
    return len(ARABIC.findall(text)) > len(text) / 2


def respell(query: str, chance: random.Random) -> str:
    bare = re.sub("[\u064b-\u0652]", "", query).translate(str.maketrans("أإآة", "اااه"))

    def toggle_article(word: str) -> str:
        if len(word) < 4 or not is_arabic(word) or chance.random() < 0.5:
            return word
        return word[2:] if word.startswith("ال") else "ال" + word

    return " ".join(map(toggle_article, bare.split()))


def known_items(
    pages: list[Page], seed: int, count: int
) -> Iterator[tuple[str, str, list[KnownItem]]]:
    holders: defaultdict[str, set[str]] = defaultdict(set)
    frequency: Counter[str] = Counter()
    for page in pages:
        for text in [page.title, *page.paragraphs]:
            holders[text].add(page.url)
        frequency.update(set(" ".join(page.paragraphs).split()))
    usable = {
        text
        for text, urls in holders.items()
        if text and len({url.rsplit("/", 1)[1] for url in urls}) == 1
    }
    chance = random.Random(seed)

    def phrase(text: str) -> str:
        start = chance.randrange(text.count(" ") - 4)
        return " ".join(text.split()[start : start + 6])

    def keywords(text: str) -> str:
        def draw(word: str) -> float:
            return chance.expovariate(math.log(len(pages) / frequency[word]))

        return " ".join(sorted(sorted(set(text.split())), key=draw)[:4])

    makers: dict[str, Callable[[str], str]]
    makers = {"title": str, "phrase": phrase, "keywords": keywords}
    for name, (folder, arabic) in SETS.items():
        for kind, make in makers.items():
            sources = [
                [it for it in texts if it in usable and is_arabic(it) == arabic]
                for page in pages
                if folder in page.url
                for texts in [[page.title] if kind == "title" else page.paragraphs]
            ]
            sources = [texts for texts in sources if texts]
            if kind == "title":
                drawn = chance.sample(sources, min(count, len(sources)))
            else:
                drawn = chance.choices(sources, k=count)
            texts = [chance.choice(texts) for texts in drawn]
            items = [KnownItem(make(text), holders[text]) for text in texts]
            yield name, kind, items
            if arabic:
                respelt = [
                    KnownItem(respell(it.query, chance), it.right) for it in items
                ]
                yield name, f"{kind}, respelt", respelt


def plain_bm25(pages: list[Page], work: Path) -> Search:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("url", stored=True, tokenizer_name="raw")
    builder.add_text_field("text", tokenizer_name="space", index_option="freq")
    schema = builder.build()
    (work / "bm25").mkdir(exist_ok=True)
    index = tantivy.Index(schema, str(work / "bm25"))
    spaces = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace()).build()
    index.register_tokenizer("space", spaces)
    english, arabic = (
        tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
        .filter(tantivy.Filter.lowercase())
        .filter(tantivy.Filter.stemmer(language))
        .build()
        for language in ["english", "arabic"]
    )
    if index.searcher().num_docs == 0:
        writer = index.writer()
        for page in pages:
            terms = (arabic if "/ar-MA/" in page.url else english).analyze(page.text)
            writer.add_document(tantivy.Document(url=page.url, text=" ".join(terms)))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
    searcher = index.searcher()

    def search(query: str) -> list[str]:
        terms = (arabic if ARABIC.search(query) else english).analyze(query)
        clauses = [tantivy.Query.term_query(schema, "text", it, "freq") for it in terms]
        any_term = [(tantivy.Occur.Should, clause) for clause in clauses]
        hits = searcher.search(tantivy.Query.boolean_query(any_term), 10).hits
        return [searcher.doc(address)["url"][0] for _, address in hits]

    return search


def served(port: int, seconds: list[float]) -> Search:
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def search(query: str) -> list[str]:
        start = time.perf_counter()
        connection.request("GET", "/api/search?" + urlencode({"q": query}))
        answer = connection.getresponse().read()
        seconds.append(time.perf_counter() - start)
        return [hit["url"] for hit in json.loads(answer)["hits"]]

    return search


def first(search: Search, items: list[KnownItem]) -> int:
    return sum(not it.right.isdisjoint(search(it.query)[:1]) for it in items)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("--adab", default=str(ADAB))
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--queries", type=int, default=200, help="of each kind")
    parser.add_argument("--keep-index", action="store_true", help="don't time indexing")
    options = parser.parse_args()
    adab, work = options.adab, options.work
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
        parser.error("these pages name outside hosts: run it under `unshare -rn`")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "crawl").exists():
        crawl(adab, work)
    if not options.keep_index:
        report_indexing(adab, work)
    pages = read_pages(work)
    baseline = plain_bm25(pages, work)
    seconds: list[float] = []
    with running([adab, "serve", f"{work}/crawl", "--port", "9310"], 9310):
        search = served(9310, seconds)
        rows = [
            (name, kind, len(items), first(search, items), first(baseline, items))
            for name, kind, items in known_items(pages, options.seed, options.queries)
        ]
    total, ours, theirs = (sum(column) for column in list(zip(*rows))[2:])
    print(
        "| Pages | Queries | Number | adab first | BM25 first |\n|---|---|--:|--:|--:|"
    )
    for name, kind, count, a, b in [*rows, ("All", "", total, ours, theirs)]:
        print(f"| {name} | {kind} | {count} | {a / count:.1%} | {b / count:.1%} |")
    ms = [1000 * it for it in quantiles(seconds, n=100)]
    print(f"\nTen hits with snippets, over HTTP: median {ms[49]:.1f} ms, ", end="")
    print(f"95th percentile {ms[94]:.1f} ms, 99th {ms[98]:.1f} ms")


if __name__ == "__main__":
    main()

"""Measures search on the Debian handbook and the Rust documentation; prints Markdown.

    cargo build --release -p adab
    unshare -rn python bench/search/known_items.py WORK --seed 2

It needs nginx, Debian's debian-handbook and rustup's rust-docs. Every HTML file of both
is served on loopback and crawled into one index. WORK keeps the crawl for later runs,
and the queries for latency.py.

queries.py says how the queries are drawn, and which of them are ambiguous. A query is
answered when a right page comes first. The last column counts the queries whose first
page holds them, which is all that an ambiguous one can ask.

The baseline is tantivy's own BM25 over the title and the text of <main> or the page,
with its English stemmer, or its Arabic one for Arabic pages and queries.
adab's weights were tuned on seed 1.
"""

import argparse
import json
import pickle
import resource
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import tantivy
from queries import ARABIC, KnownItem, Page, known_items, read_page
from rig import ADAB, Search, crawl, files, require_private_network, running, served

HANDBOOK = Path("/usr/share/doc/debian-handbook/html")


def roots() -> dict[str, Path]:
    sysroot = subprocess.check_output(["rustc", "--print", "sysroot"], text=True)
    return {"handbook": HANDBOOK, "rust": Path(sysroot.strip()) / "share/doc/rust/html"}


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
    html = sum(path.stat().st_size for path in files(roots()).values())
    print(f"Index: {size / 1e6:.0f} MB, for {html / 1e6:.0f} MB of HTML\n")


def read_pages(work: Path) -> list[Page]:
    cache = work / "texts.pickle"
    if not cache.exists():
        read = [page for it in files(roots()).items() if (page := read_page(*it))]
        cache.write_bytes(pickle.dumps(read))
    pages: list[Page] = pickle.loads(cache.read_bytes())
    return pages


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


@dataclass
class Answer:
    item: KnownItem
    ours: str | None
    """The first hit."""
    baseline: str | None


def answer(item: KnownItem, *searches: Search) -> Answer:
    return Answer(item, *(next(iter(search(item.query)), None) for search in searches))


def percent(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%}" if outcomes else "none"


def report_ranking(rows: list[tuple[str, str, list[Answer]]]) -> None:
    def both(answers: list[Answer], wanted: Callable[[KnownItem], set[str]]) -> str:
        ours = percent([it.ours in wanted(it.item) for it in answers])
        return f"{ours}, {percent([it.baseline in wanted(it.item) for it in answers])}"

    print("Each pair is adab, then BM25.\n")
    print("| Pages | Queries | Drawn | Ambiguous | Right, of the unambiguous ", end="")
    print("| Right, of all | Holds the query, of all |\n|---|---|--:|--:|--:|--:|--:|")
    everything = [it for _, _, answers in rows for it in answers]
    for name, kind, answers in [*rows, ("All", "", everything)]:
        clear = [it for it in answers if not it.item.is_ambiguous]
        cells = [name, kind, str(len(answers))]
        cells.append(percent([it.item.is_ambiguous for it in answers]))
        cells += [both(some, lambda it: it.right) for some in [clear, answers]]
        cells.append(both(answers, lambda it: it.holders))
        print(f"| {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("--adab", default=str(ADAB))
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--queries", type=int, default=1000, help="of each kind")
    parser.add_argument("--keep-index", action="store_true", help="don't time indexing")
    options = parser.parse_args()
    adab, work = options.adab, options.work
    require_private_network()
    work.mkdir(parents=True, exist_ok=True)
    if not (work / "crawl").exists():
        crawl(adab, work, roots(), files(roots()))
    if not options.keep_index:
        report_indexing(adab, work)
    pages = read_pages(work)
    baseline = plain_bm25(pages, work)
    drawn = list(known_items(pages, options.seed, options.queries))
    texts = [it.query for _, _, items in drawn for it in items]
    (work / "queries.txt").write_text("\n".join(texts))
    with running([adab, "serve", f"{work}/crawl", "--port", "9310"], 9310):
        search = served(9310)
        rows = [
            (name, kind, [answer(it, search, baseline) for it in items])
            for name, kind, items in drawn
        ]
    report_ranking(rows)


if __name__ == "__main__":
    main()

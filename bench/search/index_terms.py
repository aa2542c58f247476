"""Judges ranking by queries that people wrote: the terms of a manual's alphabetical index.

    cargo build --release -p adab
    unshare -rn python bench/search/index_terms.py WORK postgresql

It needs nginx, and the Debian package that MANUALS names. The manual is crawled without
its index. A query is a top-level entry that has a link of its own, as it is written but
for a remark in brackets at its end. The right pages are those that the entry and its
sub-entries link to. Up to 2,000 entries are drawn at random.

PostgreSQL's and Octave's manuals are held out: never read their terms or misses. Ranking
is tuned on the others.
"""

import argparse
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import lxml.html
from rig import ADAB, crawl, files, require_private_network, running, served


@dataclass
class Manual:
    package: str
    root: str
    """Under /usr/share."""
    index: str
    left_out: str
    """A pattern for the pages of the index."""
    entries: str
    """An XPath for its top-level entries."""


DOCBOOK = "//dt[@id][a]"
SPHINX = "//td/ul/li[a]"
TEXINFO = "//tr/td[2][a[contains(@href, '#index-')]]"

MANUALS = {
    "postgresql": Manual(
        "postgresql-doc-15",
        "doc/postgresql-doc-15/html",
        "bookindex.html",
        "bookindex",
        DOCBOOK,
    ),
    # The XREF files only redirect, and no page links to them.
    "octave": Manual(
        "octave-doc",
        "doc/octave/octave.html",
        "Concept-Index.html",
        r"-Index\.html|XREF",
        TEXINFO,
    ),
    "python": Manual(
        "python3.11-doc",
        "doc/python3.11/html",
        "genindex-all.html",
        "genindex|py-modindex",
        SPHINX,
    ),
    "sqlite": Manual(
        "sqlite3-doc",
        "doc/sqlite3",
        "keyword_index.html",
        "keyword_index|crossref",
        "//ul[@class='lessindent']/li[a]",
    ),
    "django": Manual(
        "python-django-doc",
        "doc/python-django-doc/html",
        "genindex.html",
        "genindex|py-modindex",
        SPHINX,
    ),
    "gimp": Manual(
        "gimp-help-en",
        "gimp/2.0/help/en",
        "gimp-help-index.html",
        "gimp-help-index",
        DOCBOOK,
    ),
    "slony": Manual(
        "slony1-2-doc",
        "doc/slony1-2-doc/adminguide",
        "bookindex.html",
        "bookindex",
        "//div[@class='INDEXDIV']/dl/dt[a]",
    ),
    "asymptote": Manual(
        "asymptote-doc", "doc/asymptote/html", "Index.html", r"/Index\.html", TEXINFO
    ),
    "zsh": Manual(
        "zsh-doc",
        "doc/zsh-common/html",
        "Concept-Index.html",
        r"-Index\.html|zsh_\d",
        TEXINFO,
    ),
}


def terms(manual: Manual, index: Path, url: str) -> dict[str, set[str]]:
    """The right pages for each term."""
    right: defaultdict[str, set[str]] = defaultdict(set)
    for entry in lxml.html.parse(index).xpath(manual.entries):
        text = (entry.text or "").strip(", \n") or entry.find("a").text_content()
        term = re.sub(r"\s+\(.*\)$", "", " ".join(text.split()))
        links = entry.xpath(".//a/@href | following-sibling::*[1][self::dd]//a/@href")
        if re.search("[A-Za-z]", term):
            right[term].update(urldefrag(urljoin(url, link)).url for link in links)
    return right


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("manual", choices=MANUALS)
    parser.add_argument("--adab", default=str(ADAB))
    parser.add_argument("--share", type=Path, default="/usr/share")
    parser.add_argument("--terms", type=int, default=2000)
    parser.add_argument(
        "--misses", action="store_true", help="list the terms that missed"
    )
    options = parser.parse_args()
    require_private_network()
    manual, work = MANUALS[options.manual], options.work / options.manual
    roots = {"manual": options.share.resolve() / manual.root}
    if not roots["manual"].exists():
        raise SystemExit(f"install {manual.package}")
    pages = files(roots)
    crawled = {url for url in pages if not re.search(manual.left_out, url)}
    if not work.exists():
        work.mkdir(parents=True)
        crawl(options.adab, work, roots, sorted(crawled))

    index = next(url for url in pages if url.endswith(f"/manual/{manual.index}"))
    right = terms(manual, pages[index], index)
    usable = sorted(term for term in right if right[term] & crawled)
    drawn = random.Random(1).sample(usable, min(options.terms, len(usable)))
    first = in_three = 0
    with running([options.adab, "serve", f"{work}/crawl", "--port", "9310"], 9310):
        search = served(9310)
        for term in drawn:
            hits = search(term)[:3]
            is_first = bool(right[term].intersection(hits[:1]))
            first += is_first
            in_three += bool(right[term].intersection(hits))
            if options.misses and not is_first:
                names = [
                    " ".join(Path(it).stem for it in urls)
                    for urls in (right[term], hits)
                ]
                print(f"{term}: wanted {names[0]}; got {names[1]}")
    print(f"{options.manual}: {len(crawled):,} pages, {len(drawn):,} terms; ", end="")
    print(
        f"first {first / len(drawn):.1%}, in the first three {in_three / len(drawn):.1%}"
    )


if __name__ == "__main__":
    main()

"""Draws known-item queries from HTML files, which a parser other than adab's reads.

- title: the page's title, without its section number or the site's name;
- phrase: six consecutive words of one of its paragraphs;
- keywords: four words of a paragraph, shuffled, each drawn with a probability in
  proportion to its inverse document frequency.

Punctuation is dropped, and so are `noindex` pages. A paragraph has 20 words or more.
A title or paragraph is used only if all the pages that have it share one file name:
those are copies of one page, such as an untranslated section or a re-exported type,
and any of them is right. Each Arabic query is asked again respelt: with no diacritics,
bare alefs, ha for ta marbuta, and the article removed from or added to half of its words.

A page *holds* a title that is its own, a phrase that is in its text word for word, and
keywords that are all in its text. A query is *ambiguous* if a page that is not right
holds it. No ranker has a say in that. Rust's source listings repeat its documentation,
so they make no query ambiguous, and a listing that comes first is a miss.
"""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import lxml.html

PARSER = lxml.html.HTMLParser(encoding="utf-8")
WORD = re.compile(r"[\w\u064B-\u0652]+")
ARABIC = re.compile(r"[\u0621-\u064A]")
SETS = {
    "Handbook, English": ("/handbook/en-US/", False),
    "Rust documentation": ("/rust/", False),
    "Handbook, Arabic": ("/handbook/ar-MA/", True),
}
LISTINGS = "/rust/src/"


@dataclass
class Page:
    url: str
    title: str
    paragraphs: list[str]
    text: str
    words: str
    """Those of its text and its paragraphs, with a space on each side of each."""


@dataclass
class KnownItem:
    query: str
    right: set[str]
    holders: set[str]

    @property
    def is_ambiguous(self) -> bool:
        return any(LISTINGS not in url for url in self.holders - self.right)


def words(text: str) -> str:
    return " ".join(WORD.findall(text.lower()))


def read_page(url: str, path: Path) -> Page | None:
    tree = lxml.html.document_fromstring(path.read_bytes() or b"<p>", PARSER)
    if tree.xpath("//meta[@name='robots'][contains(@content, 'noindex')]"):
        return None
    title = tree.findtext(".//title") or ""
    blocks = [
        it for it in tree.iter("p", "div") if it.tag == "p" or it.get("class") == "para"
    ]
    paragraphs = [words(it) for block in blocks if len(it := block.text_content()) > 80]
    long = [it for it in paragraphs if it.count(" ") >= 19]
    text = f"{title}\n" + " ".join(next(tree.iter("main"), tree).itertext())
    name = re.sub(r"^(\w+\s)?([\dA-Z]+\.)+\s", "", title.rsplit(" - ", 1)[0])
    whole = words(text)
    # Markup inside a word parts it in the text, and not in its paragraph.
    whole = " | ".join([whole, *(it for it in long if it not in whole)])
    return Page(url, words(name), long, text, f" {whole} ")


def is_arabic(text: str) -> bool:
    return len(ARABIC.findall(text)) > len(text) / 2


def respell(query: str, chance: random.Random) -> str:
    bare = re.sub("[\u064b-\u0652]", "", query).translate(str.maketrans("أإآة", "اااه"))

    def toggle_article(word: str) -> str:
        if len(word) < 4 or not is_arabic(word) or chance.random() < 0.5:
            return word
        return word[2:] if word.startswith("ال") else "ال" + word

    return " ".join(map(toggle_article, bare.split()))


class Texts:
    """Tells which pages hold a query."""

    def __init__(self, pages: list[Page]) -> None:
        self.pages = pages
        self.having: defaultdict[str, list[int]] = defaultdict(list)
        for number, page in enumerate(pages):
            for word in set(page.words.split()):
                self.having[word].append(number)

    def holders(self, query: str, in_order: bool) -> set[str]:
        rarest, *others = sorted((self.having[it] for it in query.split()), key=len)
        pages = (self.pages[it] for it in set(rarest).intersection(*others))
        return {it.url for it in pages if not in_order or f" {query} " in it.words}


def known_items(
    pages: list[Page], seed: int, count: int
) -> Iterator[tuple[str, str, list[KnownItem]]]:
    copies: defaultdict[str, set[str]] = defaultdict(set)
    frequency: Counter[str] = Counter()
    for page in pages:
        for text in [page.title, *page.paragraphs]:
            copies[text].add(page.url)
        frequency.update(set(" ".join(page.paragraphs).split()))
    usable = {
        text
        for text, urls in copies.items()
        if text and len({url.rsplit("/", 1)[1] for url in urls}) == 1
    }
    chance, corpus = random.Random(seed), Texts(pages)

    def phrase(text: str) -> str:
        start = chance.randrange(text.count(" ") - 4)
        return " ".join(text.split()[start : start + 6])

    def keywords(text: str) -> str:
        def draw(word: str) -> float:
            return chance.expovariate(math.log(len(pages) / frequency[word]))

        return " ".join(sorted(sorted(set(text.split())), key=draw)[:4])

    def item(kind: str, query: str, right: set[str]) -> KnownItem:
        if kind == "title":
            return KnownItem(query, right, right)
        return KnownItem(query, right, corpus.holders(query, kind == "phrase"))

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
            items = [item(kind, make(text), copies[text]) for text in texts]
            yield name, kind, items
            if arabic:
                respelt = [replace(it, query=respell(it.query, chance)) for it in items]
                yield name, f"{kind}, respelt", respelt

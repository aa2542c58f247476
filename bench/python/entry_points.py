"""Times each Python entry point on an input and on ten times as much.

    pip install '.[datatrove]'
    python bench/python/entry_points.py

The site is another process on loopback, so the times are this process's own CPU time,
the least of three rounds. A ratio near 10 means that the cost grows with the input.
"""

import asyncio
import contextlib
import multiprocessing
import socketserver
import tempfile
import time
from collections.abc import Callable
from typing import Any, cast

from datatrove.data import Document, DocumentsPipeline

import adab
from adab.datatrove import RecheckFilter

OPTIONS: dict[str, Any] = {
    "contact": "bench@example.org",
    "delay": 0,
    "allow_network": "127.0.0.1",
}
PARAGRAPH = "<p>هذه فقرة قصيرة من مقالة عربية، <a href=/>وفيها رابط</a>.</p>\n"
PAGE = (PARAGRAPH * 500).encode()

# Given a size, prepares the input and returns the work to time.
Job = Callable[[int], Callable[[], object]]


def robots_text(rules: int) -> str:
    return "User-agent: *\n" + "".join(f"Disallow: /x{n}/*.pdf\n" for n in range(rules))


class Handler(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        head = b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\nContent-Length: %d\r\n\r\n"
        with contextlib.suppress(ConnectionError):
            for line in self.rfile:
                if line.startswith(b"GET /robots.txt"):
                    body = robots_text(100).encode()
                    self.wfile.write(head % (b"text/plain", len(body)) + body)
                elif line.startswith(b"GET "):
                    self.wfile.write(head % (b"text/html", len(PAGE)) + PAGE)


def jobs(site: str) -> list[tuple[str, int, Job]]:
    robots = adab.Robots(robots_text(100))

    def on(prepare: Callable[[int], Any], work: Callable[[Any], object]) -> Job:
        def job(size: int) -> Callable[[], object]:
            given = prepare(size)
            return lambda: work(given)

        return job

    def urls(count: int) -> list[str]:
        return [f"{site}/x{n % 200}/{n}.html" for n in range(count)]

    def documents(count: int) -> list[Document]:
        return [Document("text", url, metadata={"url": url}) for url in urls(count)]

    def get(urls: list[str]) -> None:
        with adab.Client(**OPTIONS) as client:
            assert all(map(client.get, urls))

    def decide(urls: list[str]) -> None:
        with adab.Client(**OPTIONS) as client:
            assert all(client.decide(url, (), PAGE) for url in urls)

    async def gather(urls: list[str]) -> None:
        async with adab.AsyncClient(**OPTIONS) as client:

            async def has_body(url: str) -> bool:
                # Keeping every body would time the kernel's supply of fresh memory.
                return bool(await client.get(url))

            assert all(await asyncio.gather(*map(has_body, urls)))

    def crawl(urls: list[str]) -> None:
        with tempfile.TemporaryDirectory() as out:
            assert all(adab.crawl(urls, out=out, depth=0, **OPTIONS))

    def recheck(documents: list[Document]) -> None:
        with tempfile.TemporaryDirectory() as out:
            kept = RecheckFilter(out=out, **OPTIONS).run(
                cast(DocumentsPipeline, documents)
            )
            assert len(list(kept)) == len(documents)

    def each_allowed(urls: list[str]) -> list[bool]:
        return [robots.allowed(url, "bot") for url in urls]

    def page(paragraphs: int) -> bytes:
        return (PARAGRAPH * paragraphs).encode()

    return [
        ("Robots, rules", 1000, on(robots_text, adab.Robots)),
        ("Robots.allowed, URLs", 10_000, on(urls, each_allowed)),
        (
            "Robots.allowed_many, URLs",
            10_000,
            on(urls, lambda urls: robots.allowed_many(urls, "bot")),
        ),
        (
            "decide, paragraphs",
            1000,
            on(page, lambda body: adab.decide(site, (), body)),
        ),
        ("Client.get, pages", 200, on(urls, get)),
        ("Client.decide, pages", 200, on(urls, decide)),
        (
            "AsyncClient.get, pages",
            200,
            on(urls, lambda urls: asyncio.run(gather(urls))),
        ),
        ("crawl, pages", 200, on(urls, crawl)),
        ("RecheckFilter, documents", 10_000, on(documents, recheck)),
    ]


def milliseconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return (time.process_time() - began) * 1000


def main() -> None:
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    fork = multiprocessing.get_context("fork")
    fork.Process(target=server.serve_forever, daemon=True).start()
    print(f"Pages are {len(PAGE) // 1000} kB.\n")
    print("| Entry point, unit | Size | CPU ms | At ten times the size | Ratio |")
    print("|---|--:|--:|--:|--:|")
    for name, size, job in jobs(f"http://127.0.0.1:{server.server_address[1]}"):
        small, large = (
            min(milliseconds(work) for _ in range(3))
            for work in (job(size), job(size * 10))
        )
        print(
            f"| {name} | {size:,} | {small:.2f} | {large:.2f} | {large / small:.1f} |"
        )


if __name__ == "__main__":
    main()

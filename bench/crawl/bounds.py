#!/usr/bin/env python3
"""Peak memory against sites that send as much as they may, and what slow hosts cost the healthy ones.

bench/crawl/bounds.py --adab target/release/adab [--times 10] [--cap BYTES] [CASE...]
"""

import argparse
import gzip
import json
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import rig

SLOW_NETWORK = "127.2."
TIMED_OUT = 124


class Load(NamedTuple):
    """What every host serves. Hosts are added `--times` over."""

    title: str
    hosts: int
    write: Callable[[Path], None]
    directives: str = ""


def write_sitemap(root: Path) -> None:
    entries = "".join(f"<url><loc>/article/{n}</loc></url>\n" for n in range(50_000))
    rig.write_page(root / "map.xml", f"<urlset>{entries}</urlset>".encode())
    (root / "robots.txt").write_text("Sitemap: /map.xml\n")


def write_links(root: Path) -> None:
    links = "".join(f'<a href="/article/{n}">Story {n}</a>\n' for n in range(50_000))
    rig.write_page(root / "index.html", links.encode())


def write_varied_text(root: Path) -> None:
    """Enough different paragraphs to fill the memory of what a host has shown."""
    letters = str.maketrans("0123456789", "abcdefghij")
    for page in range(20):
        numbers = range(page * 3000, (page + 1) * 3000)
        text = "".join(f"<p>{str(n).translate(letters)}" for n in numbers)
        html = f'{text}<a href="/{page + 1}.html">Next</a>'
        rig.write_page(root / f"{page or 'index'}.html", html.encode())


def write_robots(root: Path) -> None:
    rules = "".join(f"Disallow: /private/{n}/\n" for n in range(19_500))
    rig.write_page(root / "robots.txt", f"User-agent: *\n{rules}".encode())


def write_tdmrep(root: Path) -> None:
    entries = [{"location": f"/p/{n}", "tdm-reservation": 1} for n in range(830_000)]
    rig.write_page(root / ".well-known/tdmrep.json", json.dumps(entries).encode())


def write_huge_page(root: Path) -> None:
    (root / "index.html.gz").unlink()
    (root / "index.html").write_bytes(b"<p>Some words of a long page.\n" * 1_700_000)


def write_bomb(root: Path) -> None:
    (root / "index.html.gz").write_bytes(gzip.compress(b"<p>a" * 15_000_000))


WAITS_FOR_POLICY = """
    add_header tdm-reservation 1; add_header tdm-policy /policy.json;
    location = /policy.json { echo_sleep 5; echo '{}'; }"""

LOADS = {
    "sitemaps": Load("A sitemap of 50,000 URLs", 600, write_sitemap),
    "links": Load("A page of 50,000 links", 300, write_links),
    "text": Load("Pages of 3,000 new paragraphs", 1000, write_varied_text),
    "robots": Load("A 500 kB robots.txt", 3000, write_robots),
    "tdmrep": Load("A 39 MB tdmrep.json", 100, write_tdmrep),
    "policy": Load(
        "A 50 MB page that waits for its policy", 60, write_huge_page, WAITS_FOR_POLICY
    ),
    "bombs": Load("A 60 MB page in 60 kB of gzip", 100, write_bomb),
}


class Drag(NamedTuple):
    """Slow hosts, beside 20 healthy ones whose pages have this size."""

    title: str
    hosts: int
    page_bytes: int
    script: str


DRAGS = {
    "stall": Drag(
        "4 hosts that stall after 4 MB",
        4,
        5_000_000,
        "limit_rate_after 4400000; limit_rate 1; try_files /page =404;",
    ),
    "stalls": Drag(
        "100 hosts that stall after 4 MB",
        100,
        5_000_000,
        "limit_rate_after 4400000; limit_rate 1; try_files /page =404;",
    ),
    "drip": Drag(
        "600 hosts that drip a byte a second",
        600,
        20_000,
        "echo -n a; echo_flush; echo_sleep 1; " * 100,
    ),
}


def crawl(
    adab: rig.Command, folder: Path, hosts: list[str], seconds: float
) -> rig.Cost:
    shutil.rmtree(folder / "out", ignore_errors=True)
    seeds = "".join(f"http://{host}:{rig.PORT}/\n" for host in hosts)
    (folder / "seeds.txt").write_text(seeds)
    command: rig.Command = [*adab, "crawl", "--input", "seeds.txt", "--out", "out"]
    cost = rig.run([*command, *rig.ADAB_OPTIONS], folder, seconds)
    if cost.status not in (0, TIMED_OUT):
        said = (folder / "said.txt").read_text()
        raise SystemExit(f"adab ended with {cost}:\n{said[-2000:]}")
    return cost


def measure_load(
    adab: rig.Command, folder: Path, load: Load, times: float, seconds: float
) -> None:
    root = folder / "site"
    rig.write_page(root / "index.html", b"<p>Home")
    load.write(root)
    hosts = [rig.host(number) for number in range(int(load.hosts * times))]
    with rig.nginx(folder, root, f"gzip_static on; {load.directives}") as server:
        cost = crawl(adab, folder, hosts, seconds)
        requests = len(server.take_hits())
    rig.row(
        load.title, len(hosts), requests, f"{cost.cpu:.0f}", f"{cost.megabytes:.0f}"
    )


def measure_drag(adab: rig.Command, folder: Path, drag: Drag, seconds: float) -> None:
    root = folder / "site"
    links = "".join(f'<a href="/{n}.html">Story {n}</a>' for n in range(200))
    rig.write_page(root / "index.html", links.encode())
    # Refused for training, so that the disk takes no part.
    (root / "page").write_bytes(
        b"<meta name=robots content=noai>".ljust(drag.page_bytes)
    )
    slow = [f"{SLOW_NETWORK}{n // 250}.{1 + n % 250}" for n in range(drag.hosts)]
    healthy = [rig.host(number) for number in range(20)]
    directives = f"""default_type text/html;
        location = / {{ if ($host ~ ^{SLOW_NETWORK}) {{ rewrite ^ /slow last; }} }}
        location = /slow {{ {drag.script} }}
        location ~ ^/[0-9]+.html {{ try_files /page =404; }}"""
    pages = []
    with rig.nginx(folder, root, directives) as server:
        for hosts in (healthy, slow + healthy):
            crawl(adab, folder, hosts, seconds)
            hits = server.take_hits()
            pages.append(sum(hit.is_page() and hit.host in healthy for hit in hits))
    rig.row(drag.title, *pages, f"{pages[1] / pages[0]:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=[*LOADS, *DRAGS])
    parser.add_argument("--adab", type=Path, required=True)
    parser.add_argument("--times", type=float, default=1, help="more or fewer hosts")
    parser.add_argument("--seconds", type=float, default=30, help="for each crawl")
    parser.add_argument("--cap", type=int, help="the bytes that adab can allocate")
    arguments = parser.parse_args()
    rig.enter_private_network()
    cap = ["prlimit", f"--data={arguments.cap}"] if arguments.cap else []
    adab: rig.Command = [*cap, arguments.adab.resolve()]

    rig.table("Each host serves", "Hosts", "Requests", "CPU-seconds", "Peak MB")
    for load in (LOADS[case] for case in arguments.cases if case in LOADS):
        with tempfile.TemporaryDirectory() as folder:
            measure_load(adab, Path(folder), load, arguments.times, arguments.seconds)
    rig.table("Beside 20 healthy hosts", "Their pages alone", "Beside them", "Kept")
    for drag in (DRAGS[case] for case in arguments.cases if case in DRAGS):
        with tempfile.TemporaryDirectory() as folder:
            measure_drag(adab, Path(folder), drag, arguments.seconds)


if __name__ == "__main__":
    main()

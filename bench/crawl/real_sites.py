"""Crawls the Debian handbook over HTTPS and the Rust documentation over HTTP, and checks nginx's own log."""

import html
import json
import shutil
import subprocess
from pathlib import Path

from peers import HANDBOOK
from rig import (
    ADAB_OPTIONS,
    PORT,
    TLS_PORT,
    Command,
    host,
    nginx,
    row,
    run,
    shortest_gap,
    table,
    write_certificate,
)

DELAY = 0.005


def check(adab: Path, work: Path) -> None:
    authority = write_certificate(work, [host(0)])
    sysroot = subprocess.run(
        ["rustc", "--print", "sysroot"], check=True, capture_output=True, text=True
    )
    rust = Path(sysroot.stdout.strip()) / "share/doc/rust/html"
    closed = ("/fr-FR/", "/book/first-edition/", "/book/second-edition/")
    handbook = "location = /robots.txt { return 200 'User-agent: *\\nDisallow: /fr-FR/\\n'; } gzip on; autoindex on;"
    sites = [
        ("Handbook", HANDBOOK, handbook, f"https://{host(0)}:{TLS_PORT}/", []),
        (
            "Handbook, refreshed",
            HANDBOOK,
            handbook,
            f"https://{host(0)}:{TLS_PORT}/",
            ["--refresh"],
        ),
        (
            "Rust documentation",
            rust,
            "gzip on;",
            f"http://{host(1)}:{PORT}/",
            ["--max-pages", "5500"],
        ),
    ]
    table(
        "Site",
        "Pages kept",
        "Bytes received",
        "Disallowed: met, requested",
        "Shortest gap",
        "Arabic titles right",
        "warcio check",
        "verify",
        "CPU: crawl, verify",
    )
    for name, root, directives, seed, options in sites:
        out = work / root.parent.name
        with nginx(work, root, directives) as server:
            # The Rust documentation's robots.txt names a sitemap outside, which must not be looked up.
            crawl: Command = [
                adab,
                "crawl",
                seed,
                "--out",
                out,
                "--delay",
                str(DELAY),
                "--ca-file",
                authority,
                "--no-sitemaps",
                "--format",
                "json",
            ]
            cost = run([*crawl, *options, *ADAB_OPTIONS], work / "run")
            hits = server.take_hits()
        summary = json.loads((work / "run/said.txt").read_text().splitlines()[-1])
        kept = [
            line
            for line in map(json.loads, (out / "signals.jsonl").open())
            if line["kind"] == "page" and "warc" in line
        ]
        paths = {line["url"].removeprefix(seed): line for line in kept}
        if root == HANDBOOK:
            allowed = {
                str(page.relative_to(root))
                for page in root.rglob("*.html")
                if "fr-FR" not in page.parts
            }
            if (
                missed := allowed
                - paths.keys()
                - {path + "index.html" for path in paths}
            ):
                raise SystemExit(f"not crawled: {sorted(missed)[:5]}")
        arabic = {
            path: line
            for path, line in paths.items()
            if path.startswith("ar-MA/") and path.endswith(".html")
        }
        right = sum(
            line["title"].split() == title_of(root / path).split()
            for path, line in arabic.items()
        )
        warcio = subprocess.run(
            ["warcio", "check", *(out / "warc").iterdir()], check=False
        )
        verified = run([adab, "verify", out, "--format", "json"], work / "run")
        verify = subprocess.run([adab, "verify", out], check=False, capture_output=True)
        row(
            name,
            f"{len(paths):,}",
            f"{summary['bytes']:,}",
            f"{summary['decisions'].get('skip', {}).get('robots.disallow', 0)}, {sum(hit.path.startswith(closed) for hit in hits)}",
            f"{shortest_gap(hits) * 1000:.0f} ms of {DELAY * 1000:.0f}",
            f"{right} of {len(arabic)}",
            "fails" if warcio.returncode else "passes",
            "fails" if verify.returncode else "passes",
            f"{cost.cpu:.1f} s, {verified.cpu:.1f} s",
        )
    shutil.rmtree(work / "run")


def title_of(page: Path) -> str:
    return html.unescape(
        page.read_text().split("<title", 1)[1].split(">", 1)[1].split("</title>")[0]
    )

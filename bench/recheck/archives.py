"""Times the way from Common Crawl-style archives to a release, beside the peers.

    cargo build --release -p adab
    python bench/recheck/archives.py --pages HTML_FOLDER --configs FINEWEB2_CONFIGS
    python bench/recheck/archives.py --records 1000000 --hosts 10000

With --pages, each real page is one record, and datatrove (WarcReader, Trafilatura,
FineWeb-2's filters, MinHash and masking) is timed on a sample of them, and resiliparse's
extraction on all. Without it, the records are small generated pages, which shows how
memory grows. Hosts are loopback addresses, in a network namespace without a way out, so
it needs Linux. All times are CPU times.
"""

import argparse
import filecmp
import gzip
import json
import os
import random
import resource
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
OPTIONS = ["--contact=bench@example.org", "--delay=0", "--allow-network=127.0.0.0/8"]
PORT = 8080
FILES = 8
SAMPLE = 100


class Sites(socketserver.StreamRequestHandler):
    """Every host allows all but /private/, and has no other file."""

    asked: Counter[tuple[str, bytes]] = Counter()  # noqa: RUF012

    def handle(self) -> None:
        path = self.rfile.readline().split()[1]
        while self.rfile.readline().strip():
            pass
        self.asked[self.connection.getsockname()[0], path] += 1
        robots = b"200 OK", b"User-agent: *\nDisallow: /private/\n"
        status, body = robots if path == b"/robots.txt" else (b"404 Not Found", b"")
        head = b"HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"
        self.wfile.write(head % (status, len(body)) + body)


class Server(socketserver.TCPServer):
    request_queue_size = 8192


def record(kind: str, url: str, number: int, block: bytes) -> bytes:
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Date: 2024-05-31T12:00:00Z\r\n"
        f"WARC-Record-ID: <urn:x:{kind}{number}>\r\nWARC-Target-URI: {url}\r\n"
        "WARC-Identified-Payload-Type: text/html\r\n"
        f"Content-Type: application/http; msgtype={kind}\r\n"
        f"Content-Length: {len(block)}\r\n\r\n"
    )
    return gzip.compress(head.encode() + block + b"\r\n\r\n", 1)


def write_archives(folder: Path, pages: Iterable[bytes], hosts: int) -> int:
    folder.mkdir()
    files = [(folder / f"{index}.warc.gz").open("wb") for index in range(FILES)]
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n\r\n"
    count = 0
    for count, page in enumerate(pages, 1):
        high, low = divmod(count % hosts, 250)
        url = f"http://127.1.{high}.{low + 1}:{PORT}/articles/page-{count}"
        files[count % FILES].write(record("response", url, count, head + page))
    for file in files:
        file.close()
    return count


def small_pages(count: int) -> Iterator[bytes]:
    chance = random.Random(1)
    words = ["".join(chance.choices("الميهونتربسدع", k=5)) for _ in range(5000)]
    for number in range(count):
        text = " ".join(chance.choices(words, k=30))
        yield f"<title>Page {number}</title><p>{text}.</p>".encode()


def measure(*command: str | Path) -> tuple[float, int]:
    """The CPU seconds and the peak megabytes of a command."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1000


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def datatrove_rate(archives: Path, configs: Path) -> float:
    from datatrove.pipeline.extractors.trafilatura import Trafilatura
    from datatrove.pipeline.readers.warc import WarcReader

    sys.path.insert(0, str(ROOT / "bench/refine"))
    from compare import flaw_by_datatrove  # type: ignore[import-not-found]

    extractor = Trafilatura(favour_precision=True)
    extractor.extract("<p>Load the libraries first.</p>")
    flaw_by_datatrove(configs, "Load the tokenizer first.", "eng_Latn")
    start = cpu_seconds()
    for document in WarcReader(str(archives), limit=SAMPLE)():
        if text := extractor.extract(document.text):
            flaw_by_datatrove(configs, text, "eng_Latn")
    return SAMPLE / (cpu_seconds() - start)


def resiliparse_rate(pages: list[Path]) -> float:
    from resiliparse.extract.html2text import extract_plain_text

    seconds = 0.0
    for page in pages:
        html, start = page.read_text("utf-8", "replace"), time.process_time()
        extract_plain_text(html, main_content=True)
        seconds += time.process_time() - start
    return len(pages) / seconds


def compare(options: argparse.Namespace, work: Path) -> None:
    real = sorted(options.pages.iterdir()) if options.pages else []
    pages = map(Path.read_bytes, real) if real else small_pages(options.records)
    archives, rules, shards = work / "archives", work / "rules", work / "shards"
    count = write_archives(archives, pages, options.hosts)

    recheck = [options.adab, "recheck", archives, *OPTIONS, "--out"]
    stages = {"`--rules-only`": measure(*recheck, rules, "--rules-only")}
    tasks = [
        measure(*recheck, shards / str(n), "--rules", rules, f"--shard={n}/{FILES}")
        for n in range(FILES)
    ]
    stages["eight shards"] = sum(it[0] for it in tasks), max(it[1] for it in tasks)
    release = [options.adab, "release", shards, "--out"]
    stages["`release`"] = measure(*release, work / "release")
    if real:
        refined = measure(*release, work / "refined", "--filter-quality")
        stages["`release --filter-quality`"] = refined
        alone = measure(*recheck, work / "alone")
        stages["`recheck` on one machine"] = alone
        measure(*release, work / "again")
        first, again = (work / name / "manifest.json" for name in ("release", "again"))
        print("The same bytes twice:", filecmp.cmp(first, again, shallow=False))

    rows = json.loads((work / "release/manifest.json").read_bytes())["rows"]
    logs = sum(log.stat().st_size for log in shards.glob("*/signals.jsonl*"))
    print(f"{count} records, {rows} rows, {logs // count} bytes of log a record.")
    print("Most requests for one file:", max(Sites.asked.values()), "\n")
    print("| Stage | Pages per CPU-second | Peak MB |\n|---|--:|--:|")
    for name, (seconds, megabytes) in stages.items():
        print(f"| {name} | {count / seconds:.0f} | {megabytes} |")
    if real:
        print(f"| resiliparse, extraction alone | {resiliparse_rate(real):.0f} | |")
        print(f"| datatrove | {datatrove_rate(archives, options.configs):.1f} | |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pages", type=Path)
    parser.add_argument("--configs", type=Path)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--hosts", type=int, default=150)
    parser.add_argument("--adab", type=Path, default=ROOT / "target/release/adab")
    options = parser.parse_args()
    if "ADAB_BENCH_ISOLATED" not in os.environ:
        start = 'ip link set lo up && ADAB_BENCH_ISOLATED=1 exec "$@"'
        command = ["unshare", "-rn", "sh", "-c", start, "sh", sys.executable]
        os.execvp("unshare", command + sys.argv)
    with Server(("", PORT), Sites) as server, tempfile.TemporaryDirectory() as work:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        compare(options, Path(work))


if __name__ == "__main__":
    main()

"""Times the way from Common Crawl-style archives to refined rows, beside datatrove.

    cargo build --release -p adab && python bench/lab/lab.py crawl
    python bench/recheck/archives.py --wcxb WCXB_HTML --configs FINEWEB2_CONFIGS
    python bench/recheck/archives.py --records 1000000
    python bench/recheck/archives.py --origins 50000000

With --wcxb, the records are real pages (see snapshot.py), and datatrove's WarcReader,
Trafilatura, FineWeb-2 filters, MinHash and masking are timed on a sample of them. Without
it, they are small generated pages, which shows how memory grows. The archives are written
once, and kept in --work. Hosts are loopback addresses, in a network namespace without a
way out, so it needs Linux, and `deflate` and `warcio` from PyPI. All times are CPU times.
"""

import argparse
import filecmp
import json
import os
import re
import resource
import shutil
import socketserver
import subprocess
import sys
import threading
import time
from collections import Counter
from multiprocessing import Pool
from pathlib import Path

from snapshot import FILES, PORT, Snapshot, robots

ROOT = Path(__file__).resolve().parents[2]
OPTIONS = ["--contact=bench@example.org", "--delay=0", "--allow-network=127.0.0.0/8"]

# CPU seconds and peak megabytes.
Cost = tuple[float, int]


class Sites(socketserver.StreamRequestHandler):
    """Every host has a robots.txt, and no other file."""

    asked: Counter[tuple[str, bytes]] = Counter()  # noqa: RUF012

    def handle(self) -> None:
        address, path = (
            self.connection.getsockname()[0],
            self.rfile.readline().split()[1],
        )
        while self.rfile.readline().strip():
            pass
        self.asked[address, path] += 1
        found = b"200 OK", robots(address)
        status, body = found if path == b"/robots.txt" else (b"404 Not Found", b"")
        head = b"HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"
        self.wfile.write(head % (status, len(body)) + body)


class Server(socketserver.TCPServer):
    request_queue_size = 8192


def measure(*command: str | Path) -> Cost:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1000


def together(costs: list[Cost]) -> Cost:
    return sum(seconds for seconds, _ in costs), max(peak for _, peak in costs)


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def datatrove_rate(archives: Path, configs: Path, sample: int) -> float:
    from datatrove.pipeline.extractors.trafilatura import Trafilatura
    from datatrove.pipeline.readers.warc import WarcReader

    sys.path.insert(0, str(ROOT / "bench/refine"))
    from compare import flaw_by_datatrove  # type: ignore[import-not-found]

    extractor = Trafilatura(favour_precision=True)
    extractor.extract("<p>Load the libraries first.</p>")
    for language in "eng_Latn", "arb_Arab":
        flaw_by_datatrove(configs, "Load the tokenizer first.", language)
    pages = WarcReader(str(archives), limit=sample + 1)()
    next(pages)
    start = cpu_seconds()
    for document in pages:
        if text := extractor.extract(document.text):
            # datatrove is spared a language model.
            language = "arb_Arab" if re.search("[ا-ي]", text[:200]) else "eng_Latn"
            flaw_by_datatrove(configs, text, language)
    return sample / (cpu_seconds() - start)


def add_origins(rules: Path, count: int) -> None:
    """Fills the rules' index with the hashes of other origins, which a look-up must pass."""
    import numpy

    with rules.open("r+b") as file:
        file.seek(-32, os.SEEK_END)
        footer = file.read()
        start = int.from_bytes(footer[:8], "little")
        file.seek(start)
        own = numpy.frombuffer(file.read()[:-32], "<u8").reshape(-1, 3)
        hashes = numpy.random.default_rng(0).integers(2**64, size=count, dtype="u8")
        hashes = numpy.sort(numpy.concatenate([hashes, own[:, 0]]))
        index = numpy.zeros((len(hashes), 3), "<u8")
        index[:, 0] = hashes
        index[numpy.searchsorted(hashes, own[:, 0])] = own
        file.seek(start)
        file.write(index.data)
        file.write(footer)


def compare(options: argparse.Namespace, archives: Path, out: Path) -> None:
    recheck = [options.adab.resolve(), "recheck", archives, *OPTIONS, "--out"]
    release = [options.adab.resolve(), "release", "--out"]
    quality = ["--filter-quality"] if options.wcxb else []
    rules, shards, count = out / "rules", out / "shards", options.records

    costs = {"`recheck --rules-only`": measure(*recheck, rules, "--rules-only")}
    if options.origins:
        # A command's peak memory starts from that of the process that runs it.
        with Pool(1) as other_process:
            other_process.apply(add_origins, (rules / "rules.bin", options.origins))
    costs["`recheck --rules`, eight shards"] = together(
        [
            measure(*recheck, shards / str(n), "--rules", rules, f"--shard={n}/{FILES}")
            for n in range(FILES)
        ]
    )
    costs["`release` of the shards"] = measure(*release, out / "many", shards, *quality)
    costs["In stages"] = together(list(costs.values()))
    rows = json.loads((out / "many/manifest.json").read_bytes())["rows"]
    logs = sum(log.stat().st_size for log in shards.glob("*/signals.jsonl*"))
    print(f"{count} records, {rows} rows, {logs // count} bytes of log a record.")
    print("Most requests for one file:", max(Sites.asked.values()))

    if options.wcxb:
        shutil.rmtree(shards)
        costs["`recheck`"] = measure(*recheck, out / "alone")
        costs["`release`"] = measure(*release, out / "one", out / "alone", *quality)
        costs["On one machine"] = together([costs["`recheck`"], costs["`release`"]])
        lists = out / "one/fingerprints.txt", out / "many/fingerprints.txt"
        print("The same rows both ways:", filecmp.cmp(*lists, shallow=False))
    peer = options.configs and datatrove_rate(archives, options.configs, options.sample)

    print("\n| Stage | Pages per CPU-second | Ratio | Peak MB |\n|---|--:|--:|--:|")
    for name, (seconds, megabytes) in costs.items():
        is_whole = peer and not name.startswith("`")
        ratio = f"{count / seconds / peer:.1f}x" if is_whole else ""
        print(f"| {name} | {count / seconds:.0f} | {ratio} | {megabytes} |")
    if peer:
        print(f"| datatrove | {peer:.1f} | 1x | |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--wcxb", type=Path)
    parser.add_argument("--lab", type=Path, default=ROOT / "target/lab-out")
    parser.add_argument("--configs", type=Path)
    parser.add_argument("--records", type=int, default=100_000)
    parser.add_argument("--origins", type=int, help="add so many origins to the rules")
    parser.add_argument("--sample", type=int, default=1000, help="datatrove's pages")
    parser.add_argument("--work", type=Path, default=ROOT / "target/bench-archives")
    parser.add_argument("--adab", type=Path, default=ROOT / "target/release/adab")
    options = parser.parse_args()
    if "ADAB_BENCH_ISOLATED" not in os.environ:
        start = 'ip link set lo up && ADAB_BENCH_ISOLATED=1 exec "$@"'
        command = ["unshare", "-rn", "sh", "-c", start, "sh", sys.executable]
        os.execvp("unshare", command + sys.argv)

    kind = "real" if options.wcxb else "small"
    archives, out = options.work / f"{kind}-{options.records}", options.work / "out"
    if not archives.exists():
        Snapshot(archives, options.records, options.wcxb, options.lab).write()
    shutil.rmtree(out, ignore_errors=True)
    with Server(("", PORT), Sites) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        compare(options, archives, out)
    shutil.rmtree(out)


if __name__ == "__main__":
    main()

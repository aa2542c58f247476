"""Times `adab recheck` on generated rows, and prints a Markdown table.

    cargo build --release -p adab
    python bench/recheck/measure.py CORPUS [--rows N] [--hosts N] [--formats parquet]

CORPUS is a folder of real robots.txt files. Each host is a loopback address that serves
one of them, without its Crawl-delay and License lines, so nothing waits and no request
leaves the machine. Hosts are mixed through the rows, and their sizes are skewed. A first
run over one row a host fetches the rules. Each timed run then decides, logs and copies
every row, and a last one resumes the finished folder. It needs Linux and DuckDB.
"""

import argparse
import json
import os
import re
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

ADAB = Path(__file__).resolve().parents[2] / "target/release/adab"
OPTIONS = "--contact bench@example.org --delay 0 --allow-network 127.0.0.0/8 -q"
FOLDERS = ["news", "wiki", "search", "2024/05", "tag", "%D8%A3%D8%AE%D8%A8%D8%A7%D8%B1"]


class Server(socketserver.TCPServer):
    request_queue_size = 4096
    files: list[bytes]

    def server_bind(self) -> None:
        # Every address of the loopback device, and no other.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, b"lo")
        super().server_bind()


class Handler(socketserver.BaseRequestHandler):
    server: Server

    def handle(self) -> None:
        host = int.from_bytes(socket.inet_aton(self.request.getsockname()[0]), "big")
        status, body = b"404 Not Found", b""
        if self.request.recv(4096).startswith(b"GET /robots.txt"):
            status, body = b"200 OK", self.server.files[host % len(self.server.files)]
        head = b"HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"
        self.request.sendall(head % (status, len(body)) + body)


class Run(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    report: dict[str, Any]


def generate(path: Path, rows: int, host: str, port: int) -> None:
    """`host` is an SQL expression of the row's number, i."""
    duckdb.sql(f"""
        COPY (
            SELECT i AS id, format('http://127.{{}}.{{}}.{{}}:{port}/{{}}/{{}}-{{}}.html',
                    1 + h // 65536, h // 256 % 256, h % 256,
                    {FOLDERS}[1 + i % {len(FOLDERS)}], md5(i::TEXT), i) AS url,
                'نص قصير من صفحة عربية، رقمها ' || i AS text, 'ar' AS language
            FROM (SELECT i, ({host})::BIGINT AS h FROM range({rows}) AS numbers(i))
        ) TO '{path}' (FORMAT {path.suffix[1:].replace("jsonl", "json")})""")


def recheck(adab: Path, rows: Path, out: Path) -> Run:
    usage = out.with_suffix(".usage")
    command: list[str | Path] = [
        adab,
        "recheck",
        rows,
        "--out",
        out,
        "--format",
        "json",
    ]
    began = time.monotonic()
    # A child of this process would inherit its peak memory.
    ran = subprocess.run(
        ["/usr/bin/time", "-o", usage, "-f", "%U %S %M", *command, *OPTIONS.split()],
        check=True,
        stdout=subprocess.PIPE,
    )
    wall = time.monotonic() - began
    user, system, kilobytes = map(float, usage.read_text().split())
    return Run(wall, user + system, kilobytes / 1000, json.loads(ran.stdout))


def show(name: str, runs: list[Run]) -> None:
    """The median run, and the range of all."""
    runs = sorted(runs, key=lambda run: run.wall)
    median = runs[len(runs) // 2]
    rows, kept = median.report["rows"], median.report["kept"]
    spread = f"{rows / runs[-1].wall:,.0f} to {rows / runs[0].wall:,.0f}"
    speeds = f"{rows / median.wall:,.0f} | {spread} | {rows / median.cpu:,.0f}"
    memory = max(run.megabytes for run in runs)
    print(f"| {name} | {kept:,} | {speeds} | {memory:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--hosts", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--formats", nargs="+", default=["parquet", "jsonl", "csv"])
    parser.add_argument("--adab", type=Path, default=ADAB)
    given = parser.parse_args()

    server = Server(("", 0), Handler)
    unwanted = re.compile(rb"(?i)(crawl.?delay|licen[sc]e)[^\r\n]*")
    files = sorted(given.corpus.glob("*.txt"))
    server.files = [unwanted.sub(b"", file.read_bytes()) for file in files]
    threading.Thread(target=server.serve_forever, daemon=True).start()
    port = server.server_address[1]

    print("| Run | Kept | Rows a second | Range | Rows a CPU-second | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        hosts, rules, out = (Path(folder, name) for name in ("h.csv", "rules", "out"))
        generate(hosts, given.hosts, "i", port)
        show("one row a host, with its requests", [recheck(given.adab, hosts, rules)])
        for suffix in given.formats:
            rows = Path(folder, f"rows.{suffix}")
            skewed = f"floor({given.hosts} * pow(hash(i) % 1000000 / 1e6, 3))"
            generate(rows, given.rows, skewed, port)
            runs = []
            for _ in range(given.rounds):
                shutil.rmtree(out, ignore_errors=True)
                shutil.copytree(rules, out, ignore=shutil.ignore_patterns("data"))
                # What was just written must not still be on its way to the disk.
                os.sync()
                runs.append(recheck(given.adab, rows, out))
            resumed = recheck(given.adab, rows, out)
            for run in [*runs, resumed]:
                if run.report["requests"] or run.report["rows"] != given.rows:
                    raise SystemExit(f"{suffix}: not a run over fetched rules alone")
            show(suffix, runs)
            show(f"{suffix}, resumed", [resumed])
            shutil.rmtree(out)
            rows.unlink()


if __name__ == "__main__":
    main()

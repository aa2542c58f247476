"""What the crawl benchmarks share: a private network, nginx with its log, and a process's cost."""

import gzip
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

Command = list[str | Path]

PORT, TLS_PORT = 8080, 8443
ADAB_OPTIONS = [
    "--contact",
    "bench@example.org",
    "--allow-network",
    "127.0.0.0/8",
    "--quiet",
]


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    status: int


class Hit(NamedTuple):
    """A line of nginx's log. It has milliseconds, so a gap may read up to 2 ms short."""

    host: str
    path: str
    status: int
    began: float
    ended: float

    def is_page(self) -> bool:
        return self.status == 200 and self.path.endswith((".html", "/"))


def is_in_private_network() -> bool:
    return "ADAB_BENCH_PRIVATE" in os.environ


def enter_private_network() -> None:
    """Runs this script again where there is only loopback, since real pages name outside hosts."""
    if is_in_private_network():
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        return
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    command = ["unshare", "--net", *as_root, sys.executable, *sys.argv]
    os.execvpe("unshare", command, os.environ | {"ADAB_BENCH_PRIVATE": "1"})


def host(number: int) -> str:
    return f"127.{1 + number // 62500}.{number // 250 % 250}.{1 + number % 250}"


def write_page(path: Path, html: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(html)
    path.with_name(path.name + ".gz").write_bytes(gzip.compress(html, 6))


def write_synthetic_site(root: Path, pages: int = 100) -> None:
    """Pages of 80 KB, 17 KB gzipped, each with 100 links."""
    rng = random.Random(9309)
    words = [
        "".join(rng.choices("etaoinshrdlucmfwyp", k=rng.randint(2, 9)))
        for _ in range(250)
    ]
    weights = [1 / (rank + 1) for rank in range(len(words))]
    for page in range(pages):
        html = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Page {page}</title><body>'
        for link in range(100):
            text = [
                " ".join(rng.choices(words, weights, k=count)) for count in (55, 37, 3)
            ]
            target = (page + link + 1) % pages
            href = f"/page-{target}.html" if target else "/"
            html += (
                f'<div class="block block-{link % 7}" data-role="section"><p class="text">{text[0]}</p>'
                f'<p class="text"><span class="lead">{text[1]}</span> <a class="more" href="{href}">{text[2]}</a></p></div>\n'
            )
        write_page(
            root / (f"page-{page}.html" if page else "index.html"), html.encode()
        )
    (root / "robots.txt").write_text("User-agent: *\nDisallow: /private/\n")


def write_certificate(folder: Path, hosts: Sequence[str]) -> Path:
    """A certificate for these addresses, and the file of its authority."""

    def openssl(*arguments: str) -> None:
        key = [
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
            "-days",
            "2",
        ]
        command = ["openssl", "req", "-x509", *key, *arguments]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    openssl("-subj", "/CN=Benchmark", "-keyout", "ca.key", "-out", "ca.pem")
    names = "subjectAltName=" + ",".join(f"IP:{address}" for address in hosts)
    leaf = [
        "-addext",
        names,
        "-addext",
        "basicConstraints=critical,CA:FALSE",
        "-subj",
        "/CN=site",
    ]
    openssl(
        "-CA",
        "ca.pem",
        "-CAkey",
        "ca.key",
        *leaf,
        "-keyout",
        "site.key",
        "-out",
        "site.pem",
    )
    return folder / "ca.pem"


class Nginx:
    def __init__(self, folder: Path) -> None:
        self.log = folder / "access.log"

    def take_hits(self) -> list[Hit]:
        """The requests since the last call."""
        time.sleep(0.3)
        fields = [
            line.split("\t")
            for line in self.log.read_text(errors="replace").splitlines()
        ]
        self.log.write_text("")
        return [
            Hit(f[0], f[1], int(f[2]), float(f[3]) - float(f[4]), float(f[3]))
            for f in fields
        ]


@contextmanager
def nginx(
    folder: Path, root: Path, directives: str, address: str = "0.0.0.0"
) -> Iterator[Nginx]:
    """Serves a folder on every loopback address. Use it only in the private network, or with one `address`."""
    tls = f"listen {address}:{TLS_PORT} ssl; ssl_certificate site.pem; ssl_certificate_key site.key;"
    (folder / "nginx.conf").write_text(f"""
        load_module /usr/lib/nginx/modules/ngx_http_echo_module.so;
        daemon off; master_process off; pid nginx.pid; error_log error.log;
        events {{ worker_connections 16000; }}
        http {{
            include /etc/nginx/mime.types;
            log_format timed '$host\t$request_uri\t$status\t$msec\t$request_time';
            access_log access.log timed;
            client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
            sendfile on; keepalive_requests 1000000; ssl_protocols TLSv1.2 TLSv1.3;
            server {{
                listen {address}:{PORT} backlog=8192; {tls if (folder / "site.pem").exists() else ""}
                root {root}; log_not_found off; {directives}
            }}
        }}""")
    command = (
        f"ulimit -n $(ulimit -Hn); exec nginx -p {folder} -c nginx.conf -e error.log"
    )
    with subprocess.Popen(["bash", "-c", command]) as server:
        try:
            time.sleep(0.5)
            if server.poll() is not None:
                raise SystemExit((folder / "error.log").read_text())
            (folder / "access.log").write_text("")
            yield Nginx(folder)
        finally:
            server.terminate()


def run(command: Sequence[str | Path], folder: Path, seconds: float = 900) -> Cost:
    """Runs a command in a folder, and ends it with SIGTERM after this long."""
    folder.mkdir(parents=True, exist_ok=True)
    report = folder / "cost.txt"
    timed: Command = ["/usr/bin/time", "--quiet", "-o", report, "-f", "%U %S %e %M"]
    limit = ["timeout", "--foreground", str(seconds)]
    with (folder / "said.txt").open("w") as said:
        ended = subprocess.run(
            [*timed, *limit, *command],
            cwd=folder,
            stdout=said,
            stderr=said,
            check=False,
        )
    user, system, wall, kilobytes = map(float, report.read_text().split())
    return Cost(user + system, wall, kilobytes / 1000, ended.returncode)


def shortest_gap(hits: Sequence[Hit]) -> float:
    by_host: defaultdict[str, list[Hit]] = defaultdict(list)
    for hit in hits:
        by_host[hit.host].append(hit)
    pairs = (pair for each in by_host.values() for pair in pairwise(each))
    return min(after.began - before.ended for before, after in pairs)


def table(*headings: str) -> None:
    print()
    row(*headings)
    row(*("---" for _ in headings))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

"""Crawls folders of HTML through nginx on loopback, and asks `adab serve` about them."""

import http.client
import json
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urldefrag, urlencode

ADAB = Path(__file__).resolve().parents[2] / "target/release/adab"
PORT = 8080

Search = Callable[[str], list[str]]


def require_private_network() -> None:
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
        raise SystemExit("these pages name outside hosts: run it under `unshare -rn`")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def files(roots: dict[str, Path]) -> dict[str, Path]:
    """Every page's file, by its URL."""
    return {
        f"http://127.0.0.1:{PORT}/{name}/{quote(str(path.relative_to(root)), '/!')}": path
        for name, root in roots.items()
        for path in sorted(root.rglob("*.html"))
    }


@contextmanager
def running(command: list[str], port: int) -> Iterator[int]:
    """Gives the process's id, once it listens."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                if process.poll() is not None:
                    raise SystemExit(f"{command[0]} ended before it listened")
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield process.pid
        finally:
            process.terminate()


def crawl(adab: str, work: Path, roots: dict[str, Path], urls: Iterable[str]) -> None:
    places = "".join(f"location /{n}/ {{ alias {p}/; }}" for n, p in roots.items())
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    temporary = "".join(f"{kind}_temp_path {work};" for kind in kinds)
    (work / "nginx.conf").write_text(
        f"daemon off; master_process off; user root; pid {work}/nginx.pid;"
        f"events {{}} http {{ {temporary}"
        "access_log off; log_not_found off; gzip on; types { text/html html; }"
        f"server {{ listen 127.0.0.1:{PORT}; {places} }} }}"
    )
    (work / "urls.txt").write_text("\n".join(urls))
    with running(["nginx", "-e", "stderr", "-c", f"{work}/nginx.conf"], PORT):
        options = ["--purpose", "search", "--delay", "0", "--contact", "a@example.org"]
        options += ["--allow-network", "127.0.0.1/32"]
        paths = ["--input", f"{work}/urls.txt", "--out", f"{work}/crawl"]
        subprocess.run([adab, "fetch", *paths, *options], check=True, stdout=2)


def served(port: int) -> Search:
    connection = http.client.HTTPConnection("127.0.0.1", port)

    def search(query: str) -> list[str]:
        connection.request("GET", "/api/search?" + urlencode({"q": query}))
        answer = connection.getresponse().read()
        return [urldefrag(hit["url"]).url for hit in json.loads(answer)["hits"]]

    return search

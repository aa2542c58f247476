import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler

import pytest


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, time.monotonic(), self.headers))
        if self.path == "/silent":
            self.server.reached.set()
            self.server.ending.wait(30)
            return
        status, headers, body = self.server.replies.get(self.path, (404, {}, b""))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


# http.server's own class would look its address up in DNS.
class Site(socketserver.ThreadingTCPServer):
    """A site on loopback that disallows /private/, and never answers /silent."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests = {}, []
        self.reached, self.ending = threading.Event(), threading.Event()
        self.robots("User-agent: *\nDisallow: /private/\n")

    def url(self, path):
        return f"http://127.0.0.1:{self.server_address[1]}{path}"

    def serve(self, path, body="", headers=(), status=200):
        body = body.encode() if isinstance(body, str) else body
        headers = {"Content-Type": "text/html", **dict(headers)}
        self.replies[path] = status, headers, body

    def robots(self, text):
        self.serve("/robots.txt", text, {"Content-Type": "text/plain"})

    def paths(self):
        return [path for path, *_ in self.requests]


@pytest.fixture
def site():
    with Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        site.ending.set()
        site.shutdown()


@pytest.fixture
def options():
    return {"contact": "team@example.org", "delay": 0, "allow_network": "127.0.0.1"}

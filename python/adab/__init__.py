"""A web crawler that keeps its promises to site owners, and can prove it."""

from adab._client import AsyncClient, Client
from adab._crawl import Crawl, crawl
from adab._decide import decide
from adab._extract import Extract, Section, extract
from adab._native import VERSION, Error, Robots
from adab._results import Response, Verdict

__version__ = VERSION
__all__ = [
    "AsyncClient",
    "Client",
    "Crawl",
    "Error",
    "Extract",
    "Response",
    "Robots",
    "Section",
    "Verdict",
    "crawl",
    "decide",
    "extract",
]

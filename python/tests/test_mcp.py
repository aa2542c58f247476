"""`adab mcp`, through the official MCP client."""

import asyncio
import subprocess
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client

ADAB = [sys.executable, "-m", "adab"]
IDENTITY = ["--contact", "team@example.org", "--delay", "0"]
LOOPBACK = ["--allow-network", "127.0.0.1"]
PROSE = "Tea is best made with water that has only just boiled. " * 40


def serve(arguments, *calls):
    """The server's tools, and the result of each call."""

    async def talk():
        command, *rest = [*ADAB, "mcp", *IDENTITY, *map(str, arguments)]
        server = StdioServerParameters(command=command, args=rest)
        async with stdio_client(server) as streams, ClientSession(*streams) as session:
            await session.initialize()
            tools = [tool.name for tool in (await session.list_tools()).tools]
            return tools, [await session.call_tool(*call) for call in calls]

    return asyncio.run(talk())


def text(result):
    assert not result.is_error, result
    return result.content[0].text


def test_a_client_fetches_in_pieces_is_refused_checks_and_searches(site, tmp_path):
    site.robots("User-agent: *\nContent-Signal: ai-train=no\n")
    site.serve("/", f"<title>Tea</title><main><p>{PROSE}<p>Serve it with dates.</main>")
    site.serve(
        "/noai", "<title>Mine</title><meta name=robots content=noai>Secret dates"
    )
    seeds, crawl = [site.url("/"), site.url("/noai")], tmp_path / "crawl"
    fetch = ["fetch", *seeds, "--purpose", "search", "--out", crawl, *IDENTITY]
    subprocess.run([*ADAB, *fetch], check=True)
    site.requests.clear()

    tools, results = serve(
        [crawl, "--out", tmp_path / "log", *LOOPBACK],
        ("fetch", {"url": seeds[0], "max_length": 100}),
        ("fetch", {"url": seeds[0], "start_index": 100}),
        ("fetch", {"url": seeds[1]}),
        ("search", {"query": "dates"}),
        ("check", {"url": site.url("/") + "?other"}),
    )
    first, rest, refused, found, checked = map(text, results)
    assert tools == ["fetch", "check", "search"]
    assert PROSE[:100] + "\n" in first and "start_index=100" in first
    assert rest.endswith("Serve it with dates.") and site.paths().count("/") == 1
    assert "robots_tag.noai" in refused and "work around" in refused
    assert f"URL: {seeds[0]}\n" in found and "Serve it with dates." in found
    assert "Secret" not in refused + found
    assert (
        "index_only for train" in checked and "Content-Signal: ai-train=no" in checked
    )
    verdicts = results[-1].structured_content["verdicts"]
    assert [it["decision"] for it in verdicts] == ["index_only", "fetch", "fetch"]


def test_u12_a_page_that_was_taken_down_from_the_crawl_is_not_fetched(site, tmp_path):
    site.serve("/", PROSE)
    crawl = tmp_path / "crawl"
    subprocess.run([*ADAB, "fetch", site.url("/"), "-o", crawl, *IDENTITY], check=True)
    subprocess.run([*ADAB, "takedown", crawl, site.url("/")], check=True)
    call = ("fetch", {"url": site.url("/")})
    _, [result] = serve([crawl, "--out", tmp_path / "log", *LOOPBACK], call)
    assert "skip.takedown" in text(result) and site.paths().count("/") == 1


def test_i6_a_url_from_a_model_opens_no_private_address(site, tmp_path):
    site.serve("/", PROSE)
    calls = [(tool, {"url": site.url("/")}) for tool in ("fetch", "check")]
    tools, results = serve(["--out", tmp_path], *calls)
    assert tools == ["fetch", "check"]
    assert all("skip.address" in text(result) for result in results)
    assert site.requests == []

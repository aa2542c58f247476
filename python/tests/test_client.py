import asyncio
import json
import multiprocessing
from itertools import pairwise

import pytest

import adab


def test_a_response_comes_with_its_decision_and_only_permitted_content(site, options):
    arabic = {"Content-Type": "text/html; charset=windows-1256"}
    site.serve("/old", status=302, headers={"Location": "/"})
    site.serve("/", "<title>أدب</title>".encode("cp1256"), arabic)
    site.serve("/noai", "<title>Mine</title><meta name=robots content=noai>")
    with adab.Client(**options) as client:
        page, noai, private, gone = (
            client.get(site.url(path)) for path in ("/old", "/noai", "/private/", "/x")
        )
    assert (page.text, page.redirects) == ("<title>أدب</title>", (site.url("/old"),))
    assert (noai.decision, noai.title, noai.body) == ("index_only", "Mine", None)
    assert (private.rule, private.status) == ("robots.disallow", None)
    assert (gone.status, bool(gone)) == (404, False)
    assert "/private/" not in site.paths()
    with pytest.raises(ValueError, match="closed"):
        client.get(site.url("/"))


def test_markdown_keeps_to_the_snippet_limit(site, options):
    body = "<main><p>Tea is made with boiling water.<h2>Steps</h2><ul><li>Warm the pot.</ul>"
    site.serve("/", body)
    site.serve("/limited", body, {"X-Robots-Tag": "max-snippet:6"})
    with adab.Client(**options, purpose="ai-input") as client:
        page, limited, private = (
            client.get(site.url(path)) for path in ("/", "/limited", "/private/")
        )
    assert page.markdown.endswith("## Steps\n\n- Warm the pot.")
    assert (limited.markdown, private.markdown) == ("Tea is", None)


def test_deciding_fetches_the_sites_rules_and_not_the_page(site, options):
    site.robots("User-agent: *\nContent-Signal: /news/ ai-train=no")
    with adab.Client(**options) as client:
        assert client.decide(site.url("/news/1")).rule == "content_signal.ai_train"
        assert client.decide(site.url("/"), {"X-Robots-Tag": "none"}).decision == "skip"
    assert site.paths() == ["/robots.txt", "/.well-known/tdmrep.json"]


def test_loopback_is_closed_unless_it_is_allowed(site):
    with adab.Client("team@example.org") as client:
        assert client.get(site.url("/")).rule == "skip.address"
    assert site.paths() == []


def test_bad_input_is_a_value_error_and_a_busy_folder_an_adab_error(options, tmp_path):
    with pytest.raises(ValueError, match="needs a contact"):
        adab.Client("")
    with adab.Client(out=tmp_path, **options) as client:
        with pytest.raises(ValueError, match="only http and https"):
            client.get("ftp://example.org/")
        with pytest.raises(adab.Error, match="another adab process"):
            adab.Client(out=tmp_path, **options)


def test_concurrent_tasks_share_one_pace_and_one_log(site, options, tmp_path):
    paths = ["/1", "/2", "/3"]
    for path in paths:
        site.serve(path, path)

    async def main():
        async with adab.AsyncClient(
            out=tmp_path, **options | {"delay": 0.05}
        ) as client:
            return await asyncio.gather(*(client.get(site.url(path)) for path in paths))

    assert [page.text for page in asyncio.run(main())] == paths
    assert all(b[1] - a[1] >= 0.05 for a, b in pairwise(site.requests))
    log = (tmp_path / "signals.jsonl").read_text().splitlines()
    assert [json.loads(line)["kind"] for line in log].count("page") == 3


def test_a_cancelled_request_frees_its_host(site, options):
    site.serve("/", "home")

    async def main():
        async with adab.AsyncClient(**options) as client:
            waiting = asyncio.create_task(client.get(site.url("/silent")))
            assert await asyncio.to_thread(site.reached.wait, 10)
            waiting.cancel()
            return await asyncio.wait_for(client.get(site.url("/")), 10)

    assert asyncio.run(main()).text == "home"


def test_a_forked_child_is_told_to_make_its_own_client_and_can(site, options):
    site.serve("/", "home")

    def child():
        with pytest.raises(adab.Error, match="before a fork"):
            inherited.get(site.url("/"))
        assert adab.Client(**options).get(site.url("/")).text == "home"

    with adab.Client(**options) as inherited:
        inherited.get(site.url("/"))
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(20)
    assert process.exitcode == 0

import signal
import subprocess
import sys

import pytest

import adab


def test_a_crawl_yields_every_page_with_its_decision(site, options, tmp_path):
    site.serve("/", "<a href=/a>.</a><a href=/private/b>.</a>")
    site.serve("/a", "<meta name=robots content=noai>")
    crawl = adab.crawl(site.url("/"), out=tmp_path, **options)
    assert {(page.url, page.rule, bool(page.body)) for page in crawl} == {
        (site.url("/"), "allowed", True),
        (site.url("/a"), "robots_tag.noai", False),
        (site.url("/private/b"), "robots.disallow", False),
    }
    assert crawl.summary["finished"]


def test_leaving_the_loop_ends_the_crawl_and_it_resumes(site, options, tmp_path):
    paths = [f"/{n}" for n in range(40)]
    for path in paths:
        site.serve(path, path)
    urls = [site.url(path) for path in paths]
    for _ in adab.crawl(urls, out=tmp_path, **options):
        break
    assert len(site.paths()) < 40
    assert list(adab.crawl(urls, out=tmp_path, **options))
    assert sorted(site.paths()[2:]) == sorted(paths)


def test_a_lists_bad_lines_are_logged(site, options, tmp_path, caplog):
    seeds = tmp_path / "seeds.txt"
    seeds.write_text(site.url("/") + "\nftp://example.org/\n")
    assert len(list(adab.crawl(input=seeds, out=tmp_path / "out", **options))) == 1
    assert "line 2" in caplog.text


def test_a_crawl_that_cannot_start_raises(options, tmp_path):
    with pytest.raises(ValueError, match="nothing to crawl"):
        list(adab.crawl(out=tmp_path, **options))


@pytest.mark.parametrize(
    "wait", ["adab.Client(**options).get(url)", "list(adab.crawl(url, **options))"]
)
def test_ctrl_c_ends_a_wait(site, options, tmp_path, wait):
    script = f"""
import adab, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
url, options = {site.url("/silent")!r}, {options | {"out": str(tmp_path)}!r}
{wait}"""
    child = subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE)
    try:
        assert site.reached.wait(20)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=10)[1]
    finally:
        child.kill()


def test_the_command_comes_with_the_package(tmp_path):
    robots = tmp_path / "robots.txt"
    robots.write_text("User-agent: *\nDisallow: /a")
    words = ["robots", "check", robots, "--agent", "bot", "/a"]
    ran = subprocess.run(
        [sys.executable, "-m", "adab", *words], capture_output=True, check=False
    )
    assert (ran.returncode, b"Disallow: /a" in ran.stdout) == (1, True)

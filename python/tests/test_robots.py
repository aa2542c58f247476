import pickle

import pytest

import adab

TEXT = """User-agent: *
Disallow: /خاص/

User-agent: ExampleBot
Disallow: /drafts/
Crawl-delay: 2.5
Sitemap: https://example.org/map.xml
"""


@pytest.mark.parametrize("body", [TEXT, TEXT.encode(), TEXT.encode("utf-16")])
def test_a_verdict_names_its_line_however_the_file_is_given(body):
    robots = adab.Robots(body)
    assert not robots.allowed(b"https://example.org/%D8%AE%D8%A7%D8%B5/1", "other")
    assert robots.rule("/خاص/1", "other") == (2, "Disallow: /خاص/")
    assert robots.allowed("/خاص/1", "ExampleBot")
    assert robots.rule("/", "ExampleBot") is None
    assert [robots.crawl_delay(name) for name in ("ExampleBot", "other")] == [2.5, None]
    assert robots.sitemaps() == ["https://example.org/map.xml"]


@pytest.mark.parametrize(
    ("agent", "is_addressed"),
    [
        (b"examplebot/2.1 (+https://example.org/bot)", True),
        ("Mozilla/5.0 (compatible; ExampleBot/1.0; +https://example.org/)", True),
        ("Mozilla/5.0 (X11; Linux) Gecko/2010 ExampleBot/1 (+http://a.example/)", True),
        ("OtherBot/1.0 (like ExampleBot)", False),
        ("", False),
    ],
)
def test_a_whole_user_agent_counts_as_its_own_token(agent, is_addressed):
    assert adab.Robots(TEXT).allowed("/drafts/1", agent) is not is_addressed


def test_a_batch_of_any_length_gives_a_verdict_for_each_url():
    urls = (f"/{'drafts' if n % 2 else 'news'}/{n}" for n in range(40_000))
    assert adab.Robots(TEXT).allowed_many(urls, "ExampleBot") == [True, False] * 20_000


def test_a_pickled_file_keeps_its_rules():
    robots = pickle.loads(pickle.dumps(adab.Robots(TEXT, "google")))
    assert robots.rule("/drafts/", "ExampleBot") == (5, "Disallow: /drafts/")


def test_wrong_arguments_are_explained():
    with pytest.raises(TypeError, match="str or bytes, not NoneType"):
        adab.Robots(None)
    with pytest.raises(ValueError, match='"rfc" or "google"'):
        adab.Robots("", "bing")
    with pytest.raises(TypeError, match="several URLs"):
        adab.Robots("").allowed_many("/one", "bot")

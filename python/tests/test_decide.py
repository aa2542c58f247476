import pytest

import adab

URL = "https://example.org/news/1"
RESERVED = '[{"location": "/news/", "tdm-reservation": 1}]'


@pytest.mark.parametrize(
    ("given", "rule"),
    [
        ({"body": "<p>نص"}, "allowed"),
        ({"body": "<meta name=robots content=noai>"}, "robots_tag.noai"),
        ({"headers": {"X-Robots-Tag": "noindex"}}, "robots_tag.noindex"),
        ({"headers": {b"x-robots-tag": [b"a: all", b"noai"]}}, "robots_tag.noai"),
        ({"headers": [(":status", "200"), ("TDM-Reservation", "1")]}, "tdm.reserved"),
        ({"robots": "User-agent: *\nDisallow: /news"}, "robots.disallow"),
        ({"robots": "License: https://example.org/rsl.xml"}, "rsl.restricted"),
        ({"tdmrep": RESERVED}, "tdm.reserved"),
        ({"tdmrep": RESERVED, "purpose": "search"}, "allowed"),
        ({"headers": {"X-Robots-Tag": "ours: noai"}}, "allowed"),
        (
            {"headers": {"X-Robots-Tag": "ours: noai"}, "token": "ours"},
            "robots_tag.noai",
        ),
    ],
)
def test_each_source_of_signals_counts(given, rule):
    verdict = adab.decide(URL, **given)
    assert (verdict.rule, bool(verdict)) == (rule, rule == "allowed")


def test_text_that_is_already_decoded_is_read_whatever_its_charset_was():
    headers = {"Content-Type": "text/html; charset=utf-16"}
    assert not adab.decide(URL, headers, "<meta name=robots content=noai>")


@pytest.mark.parametrize(
    ("wrong", "error", "message"),
    [
        ({"max_page": 1}, TypeError, "did you mean 'max_pages'"),
        ({"purpose": "fun"}, ValueError, "for 'purpose'.*train, search, ai-input"),
        ({"max_pages": 0}, ValueError, "^max_pages must be at least 1"),
        ({"delay": [1, 2]}, ValueError, "'delay' cannot be used multiple times"),
        ({"resolve": {"a.test": "10.0.0.1"}}, TypeError, "not dict"),
    ],
)
def test_a_wrong_option_is_named_as_a_keyword(wrong, error, message):
    with pytest.raises(error, match=message):
        adab.decide(URL, **wrong)

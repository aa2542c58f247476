use std::time::Duration;

use adab_robots::{Entry, Robots, parse_delay};

fn lines(entries: &[Entry]) -> Vec<u32> {
    entries.iter().map(|entry| entry.line).collect()
}

#[test]
fn p3_the_longest_delay_of_the_merged_groups_counts() {
    let robots = Robots::parse(b"Crawl-delay: 99\nUser-agent: a\nCrawl-delay: 9\nAllow: /\nUser-agent: a\nCrawl-delay: 4\n");
    assert_eq!(robots.rules_for(&["a"]).crawl_delay(), Some((Duration::from_secs(9), 3)));
    assert_eq!(robots.rules_for(&["b"]).crawl_delay(), None);
}

#[test]
fn p3_delays_are_read_as_people_write_them_and_saturate() {
    for (value, seconds) in
        [("10", 10.0), (".5", 0.5), ("1,5", 1.5), ("10s", 10.0), ("2 Seconds", 2.0), ("١٢", 12.0)]
    {
        assert_eq!(parse_delay(value), Some(Duration::from_secs_f64(seconds)), "{value}");
    }
    assert_eq!(["-1", "nan", "inf", "", "soon"].map(parse_delay), [None; 5]);
    assert_eq!([&"9".repeat(400), "1e30"].map(parse_delay), [Some(Duration::MAX); 2]);
}

#[test]
fn u2_usage_lines_count_in_their_group_and_before_the_first_group() {
    let robots = Robots::parse(
        b"Content-Signal: search=yes\nUser-agent: *\nContent-Signal: ai-train=no\nAllow: /\n\
          User-agent: a\nAllow: /\ncontent-signals: ai-input=no # why\nContent-Usage: /x train-ai=n\n",
    );
    let (named, other) = (robots.rules_for(&["a"]), robots.rules_for(&["b"]));
    assert_eq!(
        (lines(named.content_signals()), lines(other.content_signals())),
        (vec![1, 7], vec![1, 3])
    );
    assert_eq!(named.content_signals()[1].value, "ai-input=no");
    assert_eq!((lines(named.content_usages()), lines(other.content_usages())), (vec![8], vec![]));
    assert_eq!(
        lines(Robots::parse(b"Content-Usage: train-ai=n").rules_for(&["a"]).content_usages()),
        [1]
    );
}

#[test]
fn u2_a_groups_licences_replace_those_for_everyone() {
    let robots = Robots::parse(
        b"License: https://a.example/1\nUser-agent: a\nLicense: https://a.example/2\nAllow: /\n",
    );
    assert_eq!(lines(robots.rules_for(&["a"]).licenses()), [3]);
    assert_eq!(lines(robots.rules_for(&["b"]).licenses()), [1]);
}

#[test]
fn u14_a_licence_at_the_files_end_or_set_apart_is_for_everyone() {
    for (text, expected) in [
        ("User-agent: a\nDisallow: /\nLicense: /l.xml\nSitemap: /s.xml", &[3][..]),
        ("User-agent: a\nDisallow: /\n\nLicense: /l.xml\nUser-agent: *\nAllow: /", &[4]),
        ("User-agent: a\nDisallow: /\nLicense: /l.xml\nUser-agent: *\nAllow: /", &[]),
        ("User-agent: *\nAllow: /\nUser-agent: a\nLicense: /l.xml", &[]),
    ] {
        let robots = Robots::parse(text.as_bytes());
        assert_eq!(lines(robots.rules_for(&["b"]).licenses()), expected, "{text}");
        assert_eq!(robots.rules_for(&["a"]).licenses().len(), 1, "{text}");
    }
}

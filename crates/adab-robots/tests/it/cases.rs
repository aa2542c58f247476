//! Mistakes that other parsers have made. `cases.jsonl` links each to its report.

use adab_robots::Robots;
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    what: String,
    robots: String,
    agent: String,
    url: String,
    allowed: bool,
    crawl_delay: Option<f64>,
    sitemaps: Option<Vec<String>>,
}

#[test]
fn r1_r2_the_known_faults_of_other_parsers_are_avoided() {
    let cases: Vec<Case> = include_str!("cases.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(cases.len() >= 50);
    for case in cases {
        let robots = Robots::parse(case.robots.as_bytes());
        let rules = robots.rules_for(&[&case.agent]);
        assert_eq!(rules.check(&case.url).allowed, case.allowed, "{}", case.what);
        if let Some(seconds) = case.crawl_delay {
            assert_eq!(rules.crawl_delay().unwrap().0.as_secs_f64(), seconds, "{}", case.what);
        }
        if let Some(sitemaps) = case.sitemaps {
            assert_eq!(
                robots.sitemaps().into_iter().map(|entry| entry.value).collect::<Vec<_>>(),
                sitemaps
            );
        }
    }
}

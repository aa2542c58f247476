//! Other projects' test suites. Every difference from them must be of a kind that docs/robots.md lists.

use std::collections::BTreeMap;
use std::fs;

use adab_robots::{Dialect, Robots};
use adab_testkit::shared_data;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    #[serde(alias = "file")]
    id: String,
    robots_b64: Option<String>,
    agent: String,
    url: String,
    allowed: bool,
    rfc_conflict: Option<String>,
}

/// The rows of a suite on which the engine differs, and how many rows there are.
fn differences(suite: &str, dialect: Dialect) -> (Vec<Row>, usize) {
    let rows = fs::read_to_string(shared_data("robots-suites").join(suite)).unwrap();
    let rows: Vec<Row> = rows.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (count, corpus) = (rows.len(), shared_data("robots-corpus"));
    let mut parsed = BTreeMap::new();
    let differs = |row: &Row| {
        let rules = parsed.entry((row.id.clone(), row.agent.clone())).or_insert_with(|| {
            let bytes = match &row.robots_b64 {
                Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap(),
                None => fs::read(corpus.join(&row.id)).unwrap(),
            };
            Robots::parse_as(&bytes, dialect).rules_for(&[&row.agent])
        });
        let allowed = rules.check(&row.url).allowed;
        assert_eq!(rules.check(&row.url).allowed, allowed, "the index disagrees on {}", row.id);
        allowed != row.allowed
    };
    (rows.into_iter().filter(differs).collect(), count)
}

fn kind_of_difference(row: &Row) -> &'static str {
    let of = |tests: &[&str]| tests.iter().any(|test| row.id.contains(test));
    match &row.rfc_conflict {
        Some(conflict) if conflict.contains("implicitly allowed") => "/robots.txt is allowed",
        Some(_) => "percent-encoding is normalised",
        None if row.agent.contains(['/', ',', '!', ' ']) => "the caller gives a bare token",
        None if of(&["BOM-characters#4"]) => "invisible characters around a key",
        None if of(&["index-page", "IndexHTMLisDirectory", "PrecedenceOfRules#0"]) => {
            "index.html is not its folder"
        }
        None if of(&["stress/369883"]) => "digits belong to a token",
        None if of(&["LineTooLong"]) => "long lines are read whole",
        None if of(&["NutchCases2", "MultiAgentNames", "SpacesInMultiple"]) => "one token a line",
        None if of(&["BigCrawlDelay"]) => "a long Crawl-delay disallows nothing",
        None => panic!("an undocumented difference: {} for {} on {}", row.id, row.agent, row.url),
    }
}

fn kinds(suite: &str) -> Vec<(&'static str, usize)> {
    let mut kinds = BTreeMap::new();
    for row in differences(suite, Dialect::Rfc).0 {
        *kinds.entry(kind_of_difference(&row)).or_default() += 1;
    }
    kinds.into_iter().collect()
}

#[test]
#[ignore = "needs ../shared"]
fn the_google_dialect_passes_googles_own_suites() {
    for (suite, rows) in [("google-spec.jsonl", 400), ("google-unit.jsonl", 145)] {
        let (differences, count) = differences(suite, Dialect::Google);
        assert_eq!(
            (differences.iter().map(|row| &row.id).collect::<Vec<_>>(), count),
            (vec![], rows)
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn r1_r2_both_dialects_give_every_agreed_verdict_on_real_files() {
    for dialect in [Dialect::Rfc, Dialect::Google] {
        let (differences, count) = differences("corpus-verdicts.jsonl", dialect);
        assert_eq!(
            (differences.iter().map(|row| &row.id).collect::<Vec<_>>(), count),
            (vec![], 64_904)
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_default_dialect_differs_from_other_suites_only_in_the_documented_ways() {
    let (digits, encoding) = ("digits belong to a token", "percent-encoding is normalised");
    let index = "index.html is not its folder";
    let marks = "invisible characters around a key";
    assert_eq!(
        kinds("google-spec.jsonl"),
        [("/robots.txt is allowed", 4), (digits, 3), (index, 1), (marks, 1), (encoding, 3)]
    );
    assert_eq!(
        kinds("google-unit.jsonl"),
        [(index, 1), ("long lines are read whole", 2), (encoding, 3)]
    );
    assert_eq!(
        kinds("crawler-commons.jsonl"),
        [
            ("a long Crawl-delay disallows nothing", 1),
            (index, 2),
            ("one token a line", 7),
            ("the caller gives a bare token", 34)
        ]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn u13_real_files_keep_their_rules_when_reduced_to_recognised_lines() {
    for file in fs::read_dir(shared_data("robots-corpus")).unwrap() {
        let path = file.unwrap().path();
        let bytes = fs::read(&path).unwrap();
        let kept = adab_robots::recognised_lines(&bytes);
        for token in ["adab", "Googlebot"] {
            let [whole, reduced] = [&bytes, &kept].map(|bytes| {
                let rules = Robots::parse(bytes).rules_for(&[token]);
                let lines = rules
                    .iter()
                    .map(|rule| (rule.line(), rule.to_string()))
                    .filter(|(_, rule)| !rule.contains('<'));
                (lines.collect::<Vec<_>>(), rules.crawl_delay())
            });
            assert_eq!(whole, reduced, "{}", path.display());
        }
    }
}

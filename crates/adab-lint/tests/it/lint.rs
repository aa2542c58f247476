use std::collections::BTreeSet;

use adab_i18n::Language;
use adab_lint::{Check, File, Finding, Needs, findings_as_sarif, findings_as_text, lint};

use crate::intent;

/// A file (`|` ends a line; `UA` is `User-agent:`), an intent, and every finding as `id:severity:line`.
const CASES: &[(&str, &str, &str)] = &[
    ("<!DOCTYPE html>|<p>Disallow: x</p>", "", "served-as-html:error:1"),
    ("# <html> is only mentioned|UA *|Disallow: /a", "", ""),
    ("\u{FEFF}UA *|Disallow: /a", "", "bad-encoding:note:1"),
    ("UA *|\u{200F}Disallow: /a", "", "bad-encoding:error:2"),
    ("UA *|Disallow:\u{A0}/a", "", "bad-encoding:error:2"),
    ("User\u{2011}agent: *", "", "bad-encoding:error:1"),
    ("UA Claude\u{2013}User|Disallow: /a", "", "bad-encoding:error:1"),
    ("UA *|Disallow: /می\u{200C}رود # تعليق\u{200F}", "", ""),
    (
        "UA *|Dissallow: /a|Disallow /b|Dsiallwo: /c",
        "",
        "malformed-line:error:2 malformed-line:error:3 malformed-line:error:4",
    ),
    ("UA * Disallow: /a", "", "malformed-line:error:1"),
    ("UA *|عدم السماح: /a|/b", "", "malformed-line:error:2 malformed-line:error:3"),
    ("Welcome, robots!|Be nice.|UA *|Disallow: /wiki/Sitemap:Help", "", "malformed-line:warning:1"),
    ("Disallow: /a|Disallow: /b|UA *|Allow: /", "", "rule-outside-group:error:1"),
    ("UA *|Disallow: /cart|UA Bingbot|Allow: /", "", "named-group-drops-rules:warning:3"),
    ("UA *|Disallow: /cart|UA Bingbot|Allow: /cart", "", ""),
    ("UA Bingbot|Crawl-delay: 5||UA BadBot|Disallow: /x", "", "groups-run-together:error:1"),
    ("UA a||UA b|Disallow: /x", "", "groups-run-together:error:1"),
    ("UA a|# and|UA b|Disallow: /x", "", ""),
    ("UA a||UA b||Disallow: /x", "", ""),
    ("UA a|Disallow: /x|UA A|Disallow: /x", "", "repeated-group:note:3"),
    ("UA *|Disallow: /x|UA *|Disallow: /y", "", "repeated-group:warning:3"),
    (
        "UA a, b|UA c/1.0|UA d*|UA Google Bot|Disallow: /x",
        "",
        "agent-not-a-token:error:1 agent-not-a-token:error:2 agent-not-a-token:error:3 agent-not-a-token:error:4",
    ),
    (
        "UA Offline Explorer|UA MJ12bot|UA archive.org_bot|Disallow: /x",
        "",
        "agent-not-a-token:warning:1",
    ),
    (
        "UA GPT-Bot|UA Anthropic|UA Gooogle-Extended|UA Pingbot|Disallow: /",
        "",
        "misspelt-token:warning:1 misspelt-token:warning:2 misspelt-token:warning:3",
    ),
    ("UA anthropic-ai|Disallow: /", "", "retired-token:warning:1"),
    ("UA anthropic-ai|UA ClaudeBot|Disallow: /x", "", ""),
    (
        "UA *|Noindex: /a|Noindex: /b|Host: a.example|Clean-param: s|License: https://a.example/l",
        "",
        "unsupported-field:warning:2 unsupported-field:warning:4",
    ),
    (
        "UA *|Crawl-delay: 10s|Crawl-delay: 60|Crawl-delay: 2.5",
        "",
        "crawl-delay-ineffective:warning:2 crawl-delay-ineffective:warning:3",
    ),
    ("UA Yandex|Crawl-delay: 2", "", "crawl-delay-ineffective:warning:2"),
    (
        "Sitemap: /s.xml|Sitemap: http://localhost:3000/s.xml|Sitemap: https://a.example/x/s.xml|Sitemap: https://dev.to/s.xml|UA *|Disallow: /x/",
        "",
        "bad-sitemap:warning:1 bad-sitemap:warning:2 bad-sitemap:warning:3",
    ),
    ("UA *|Disallow: /", "", "whole-site-blocked:warning:2 star-does-not-apply:note:2"),
    ("UA *|Disallow: /", "+search", "whole-site-blocked:error:2 star-does-not-apply:note:2"),
    ("UA *|Disallow: /", "-search", "star-does-not-apply:note:2"),
    ("UA Claude-User|Disallow:", "", "empty-disallow:note:2"),
    ("UA Claude-User|Disallow:", "-user-fetch", "empty-disallow:error:2"),
    ("UA Claude-User|Disallow:|UA *|Disallow:", "+user-fetch", ""),
    (
        "UA *|Disallow: a/|Disallow: https://a.example/b|Allow: \"/c\"|Disallow: /d, /e|Disallow: *.gif$",
        "",
        "not-a-path:error:2 not-a-path:error:3 not-a-path:error:4 not-a-path:error:5",
    ),
    (
        "UA *|Disallow: /a/[0-9]|Disallow: /b/.*|Disallow: /c$d|Disallow: /e#top|Disallow: /*.*$ # ok|Disallow: /?a[]=",
        "",
        "regex-or-fragment:warning:2 regex-or-fragment:warning:3 regex-or-fragment:warning:4 regex-or-fragment:warning:5",
    ),
    (
        "UA *|Disallow: /a b|Disallow: /5%x|Disallow: /%25D8|Disallow: /%E3%D5x|Disallow: /%D8%B9|Disallow: /*%",
        "",
        "bad-percent-encoding:warning:2 bad-percent-encoding:warning:3 bad-percent-encoding:warning:4 bad-percent-encoding:warning:5",
    ),
    ("UA *|Disallow: /a|Allow: /a", "", "rule-never-wins:warning:2"),
    ("UA *|Disallow: /old/|Allow: /*.html", "", "rule-never-wins:warning:2"),
    ("UA *|Disallow: /old/|Allow: /*.css|Allow: /old/a|Allow: /", "", ""),
    (
        "UA *|Disallow: /backup/|Disallow: /db.sql|Disallow: /*.sql$|Disallow: ?",
        "",
        "secret-listed:note:2 secret-listed:note:3 not-a-path:error:5",
    ),
    ("UA PerplexityBot|Disallow: /", "+ai-search", "search-blocked-for-training:warning:1"),
    ("UA PerplexityBot|Disallow: /", "-ai-search", ""),
    (
        "UA GPTBot|UA OAI-SearchBot|Disallow: /",
        "",
        "training-opt-out-incomplete:note:1 search-blocked-for-training:note:2",
    ),
    ("UA GPTBot|Disallow: /", "-training", "training-opt-out-incomplete:warning:1"),
    ("UA Google-Extended|Disallow: /", "-ai-search +training", "control-token-misread:warning:1"),
    (
        "UA ChatGPT-User|UA iTMS|UA Claude-User|Disallow: /",
        "",
        "user-fetcher-not-bound:note:1 user-fetcher-not-bound:note:2",
    ),
    ("UA Googlebot|Disallow: /x", "", "borrowed-group:warning:1"),
    (
        "UA *|Content-Signal: ai-train=n|Content-Usage: train-ai=no|Content-Usage: Search=y|Content-Signal: new=yes",
        "",
        "usage-signal-malformed:error:2 usage-signal-out-of-reach:warning:2 usage-signal-malformed:error:3 usage-signal-malformed:error:4 usage-signal-malformed:note:5",
    ),
    (
        "UA *|Content-Signal: /a Search=Yes,ai-input=no, use=reference|Content-Usage: search=y;p=1, ai-use=n",
        "",
        "",
    ),
    (
        "UA *|Content-Signal: search=no|Allow: /|UA a|Allow: /",
        "",
        "usage-signal-out-of-reach:warning:2",
    ),
    ("UA *|Content-Signal: ai-train=no|Allow: /", "", "usage-signal-out-of-reach:warning:2"),
    (
        "UA *|Disallow: //example.com/a/|Disallow: /example.com/a/|Disallow: //a/",
        "",
        "not-a-path:error:2 not-a-path:note:3",
    ),
    (
        "UA *|Disallow: /https://example.com/a/|Disallow: *.example.com/a/|Disallow: /var/www/html/a/|Disallow: /http://",
        "",
        "not-a-path:note:2 not-a-path:note:3 not-a-path:note:4",
    ),
    (
        "UA *|Disallow: /a/../b/|Disallow: /c/,|Disallow: /d/;|Disallow: /*/;|Disallow: /e?to=/../",
        "",
        "not-a-path:warning:2 not-a-path:warning:3 not-a-path:warning:4",
    ),
    ("UA a|Disallow: /a||Content-Signal: ai-train=no", "", "usage-signal-out-of-reach:warning:4"),
    ("UA a|Disallow: /a|Content-Signal: ai-train=no", "", ""),
    ("", "", ""),
];

fn findings(bytes: &[u8], wanted: &str) -> Vec<Finding> {
    let findings = lint(&File::read(bytes), &intent(wanted));
    for text in findings.iter().flat_map(|it| [&it.message, &it.help]) {
        assert!(text.is_translated(), "{text:?}");
    }
    findings
}

fn summary(bytes: &[u8], wanted: &str) -> String {
    let each = findings(bytes, wanted)
        .into_iter()
        .map(|it| format!("{}:{}:{}", it.check.id(), it.severity, it.line.unwrap_or(0)));
    each.collect::<Vec<_>>().join(" ")
}

#[test]
fn each_mistake_is_found_on_its_line_and_correct_lines_are_left_alone() {
    for ending in ["\n", "\r\n", "\r"] {
        for (file, wanted, expected) in CASES {
            assert_eq!(
                summary(file.replace('|', ending).replace("UA", "User-agent:").as_bytes(), wanted),
                *expected,
                "{file}"
            );
        }
    }
}

#[test]
fn every_check_that_needs_no_site_has_a_case_and_a_row_in_the_manual() {
    let tried: BTreeSet<&str> =
        CASES.iter().flat_map(|case| case.2.split([' ', ':'])).chain(["too-large"]).collect();
    let manual = std::fs::read_to_string(adab_testkit::workspace().join("docs/lint.md")).unwrap();
    assert_eq!(Check::ALL.len(), 40);
    for check in Check::ALL {
        assert!(check.advice().is_translated(), "{}", check.id());
        assert!(check.needs() == Needs::Site || tried.contains(check.id()), "{}", check.id());
        assert!(
            manual.contains(&format!("| `{}` | {} |", check.id(), check.severity())),
            "{}",
            check.id()
        );
    }
}

#[test]
fn a_large_file_is_reported_at_the_first_rule_that_is_lost() {
    let file = format!(
        "User-agent: *\n#{}\nUser-agent: GPTBot\nDisallow: /\n",
        "x".repeat(adab_robots::MAX_BYTES)
    );
    assert_eq!(summary(file.as_bytes(), ""), "too-large:error:4");
}

#[test]
fn other_encodings_are_named() {
    let utf16: Vec<u8> =
        "\u{FEFF}User-agent: *\nDisallow: /a".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(summary(&utf16, ""), "bad-encoding:error:1");
    assert_eq!(summary(&utf16[2..], ""), "bad-encoding:error:1");
    assert_eq!(
        summary(b"User-agent: * # caf\xE9\nDisallow: /caf\xE9", ""),
        "bad-encoding:warning:1 bad-encoding:error:2"
    );
}

#[test]
fn a_message_points_at_the_place_and_shows_what_is_invisible() {
    let found = findings("User-agent: *\nDisallow\u{200F}: /a # \x1b[2J\n".as_bytes(), "");
    let expected = "\
error[bad-encoding]: an invisible character (U+200F) keeps some crawlers from reading this as it looks
 --> robots.txt:2:9
  |
2 | Disallow<U+200F>: /a # <U+001B>[2J
  |         ^^^^^^^^
  |
  = help: delete it, or retype the line

";
    assert_eq!(findings_as_text("robots.txt", &found, false, Language::English), expected);
}

#[test]
fn sarif_results_refer_to_their_rule_and_line() {
    let log = findings_as_sarif([(
        "my site/robots.txt",
        &findings(b"User-agent: *\nDisallow: a", "")[..],
    )]);
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    assert_eq!(
        run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
        "not-a-path"
    );
    assert_eq!(result["level"], "error");
    let place = serde_json::json!({"artifactLocation": {"uri": "my%20site/robots.txt"}, "region": {"startLine": 2}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn a_losing_rule_is_found_after_many_wildcard_rules_for_other_folders() {
    let rules: String = (0..2_000).map(|number| format!("Disallow: /{number}/*.pdf\n")).collect();
    let text = format!("User-agent: *\n{rules}Disallow: /tie\nAllow: /tie\n");
    let findings = lint(&File::read(text.as_bytes()), &intent(""));
    assert!(findings.iter().any(|it| (it.check, it.line) == (Check::RuleNeverWins, Some(2_002))));
}

#[test]
fn the_last_rule_of_a_long_group_is_compared_too() {
    let rules: String = (0..1_500).map(|number| format!("Disallow: /*?facet{number}=\n")).collect();
    let file = format!("User-agent: Googlebot\n{rules}User-agent: *\n{rules}Disallow: /new/\n");
    assert_eq!(
        summary(file.as_bytes(), ""),
        "named-group-drops-rules:warning:1 borrowed-group:warning:1"
    );
    let file = format!("User-agent: *\n{rules}Allow: /a\nDisallow: /a\n");
    assert_eq!(summary(file.as_bytes(), ""), "rule-never-wins:warning:1503");
}

#[test]
fn a_file_whose_rules_cannot_all_be_compared_is_not_without_findings() {
    let rules: String = (0..6_000).map(|number| format!("Disallow: /*?facet{number}=\n")).collect();
    let file = format!("User-agent: *\nAllow: /a\n{rules}");
    assert!(summary(file.as_bytes(), "").starts_with("rule-never-wins:note:"));
}

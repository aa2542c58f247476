use adab_bots::registry;
use adab_lint::{File, FixOptions, Intent, Refusal, Role, Severity, lint};

use crate::{checked_fix, intent};

const SHARED: &str = "User-agent: __usage_ai-training\nDisallow: /\n";

fn fixed_with(robots: &str, wanted: &str, options: FixOptions) -> String {
    String::from_utf8(checked_fix(robots.as_bytes(), &intent(wanted), options).unwrap().bytes)
        .unwrap()
}

fn fixed(robots: &str, wanted: &str) -> String {
    fixed_with(robots, wanted, FixOptions::default())
}

fn agents(purpose: Role) -> String {
    registry()
        .for_purpose(purpose)
        .map(|crawler| format!("User-agent: {}\n", crawler.token))
        .collect()
}

#[test]
fn blocking_training_adds_a_group_for_the_trainers_and_one_for_all_and_leaves_nothing_to_lint() {
    let old = "# ours\nUser-agent: *\nDisallow: /cart";
    let new = fixed(old, "-training +ai-search +search");
    assert_eq!(new, format!("{old}\n\n{}Disallow: /\n\n{SHARED}", agents(Role::Training)));
    assert_eq!(lint(&File::read(new.as_bytes()), &intent("-training +ai-search")), []);
}

#[test]
fn a_file_that_already_says_it_is_left_alone() {
    let closed = format!("{SHARED}User-agent: *\nDisallow: /");
    assert_eq!(fixed(&closed, "-training -search"), closed);
    assert_eq!(fixed("", "+search"), "");
}

#[test]
fn a_new_group_carries_the_rules_for_everyone() {
    let old = "User-agent: *\nCrawl-delay: 5\nContent-Signal: ai-train=no\nDisallow: /\nDisallow: /cart\n";
    let group = "Crawl-delay: 5\nContent-Signal: ai-train=no\nDisallow: /cart\n";
    assert_eq!(fixed(old, "+ai-search"), format!("{old}\n{}{group}", agents(Role::AiSearch)));
}

#[test]
fn a_crawler_is_taken_off_a_block_list_and_its_comment_stays() {
    let old = "User-agent: *\nDisallow: /cart\n\nUser-agent: GPTBot\nUser-agent: PerplexityBot # pasted\nDisallow: /\n";
    assert_eq!(fixed(old, "+ai-search"), old.replace("User-agent: PerplexityBot ", ""));
}

#[test]
fn a_crawlers_own_group_is_edited_in_place() {
    let star = "User-agent: *\nDisallow: /cart\n\n";
    let new = fixed(&format!("{star}User-agent: PerplexityBot\nDisallow: / # no\n"), "+ai-search");
    assert_eq!(new, format!("{star}User-agent: PerplexityBot\nAllow: / # no\nDisallow: /cart\n"));
    assert!(
        fixed("User-agent: GPTBot\nDisallow: # none\nAllow: /blog\n", "-training")
            .starts_with("User-agent: GPTBot\nDisallow: / # none\n\n")
    );
}

#[test]
fn crawlers_that_would_borrow_a_new_group_keep_their_rules() {
    let new = fixed("User-agent: *\nDisallow: /cart\n", "-search");
    assert!(new.contains("User-agent: ImagesiftBot\nDisallow: /cart\n"), "{new}");
}

#[test]
fn a_last_group_without_rules_does_not_run_into_the_new_one() {
    assert!(
        fixed("User-agent: *\nCrawl-delay: 5", "-training")
            .starts_with("User-agent: *\nCrawl-delay: 5\nDisallow:\n\nUser-agent: ")
    );
}

#[test]
fn a_control_token_is_named_wherever_its_crawler_is_admitted() {
    let new = fixed("User-agent: *\nDisallow: /\n", "-training +search");
    assert!(new.contains("User-agent: Google-Extended\nUser-agent: Applebot-Extended\n"), "{new}");
}

#[test]
fn line_endings_the_mark_and_legacy_bytes_are_kept() {
    for ending in ["\r\n", "\r"] {
        let old = [
            b"\xEF\xBB\xBF# caf\xE9",
            ending.as_bytes(),
            b"User-agent: *",
            ending.as_bytes(),
            b"Disallow: /\xDA",
        ]
        .concat();
        let new = checked_fix(&old, &intent("-training"), FixOptions::default()).unwrap().bytes;
        let added =
            format!("\n\n{}Disallow: /\n\n{SHARED}", agents(Role::Training)).replace('\n', ending);
        assert_eq!(new, [&old[..], added.as_bytes()].concat());
    }
}

#[test]
fn the_signal_is_stated_in_each_group_that_admits_a_crawler() {
    let old = "User-agent: a\nAllow: /\nUser-agent: b\nDisallow: /\nUser-agent: c\nContent-Signal: use=full,search=no\nAllow: /\n";
    let new =
        fixed_with(old, "+search +ai-search", FixOptions { signal: true, ..FixOptions::default() });
    let line = "Content-Signal: search=yes, ai-input=yes\n";
    let expected = old
        .replace("a\nAllow", &format!("a\n{line}Allow"))
        .replace("search=no", "search=yes, ai-input=yes");
    assert_eq!(new, format!("{expected}\nUser-agent: *\n{line}Disallow:\n"));
}

#[test]
fn repairs_that_move_a_verdict_are_made_only_when_asked_for() {
    let old = "User agent Googlebot/2.1\nDissallow: /a\nDisallow: b/ # c\n\u{200F}Allow: /d /e\nContent-Signal: train-ai=n\n";
    let safe = checked_fix(
        old.replace("agent ", "agent: ").as_bytes(),
        &Intent::default(),
        FixOptions::default(),
    )
    .unwrap();
    assert!(safe.bytes.starts_with(b"User-agent: Googlebot\nDisallow: /a\nDisallow: b/ # c\n\xE2"));
    assert_eq!((safe.repaired, safe.withheld), (3, 4));
    let all = fixed_with(old, "", FixOptions { unsafe_fixes: true, ..FixOptions::default() });
    assert_eq!(
        all,
        "User-agent: Googlebot\nDisallow: /a\nDisallow: /b/ # c\nAllow: /d\nAllow: /e\nContent-Signal: ai-train=no\n"
    );
    assert!(
        lint(&File::read(all.as_bytes()), &Intent::default())
            .iter()
            .all(|finding| finding.severity < Severity::Error)
    );
}

#[test]
fn files_that_cannot_be_added_to_are_refused() {
    let refusal =
        |bytes: &[u8]| checked_fix(bytes, &intent("-training"), FixOptions::default()).unwrap_err();
    assert_eq!(refusal(b"\n<!doctype html>"), Refusal::Markup);
    assert_eq!(refusal(b"User-agent: *\0"), Refusal::Nul);
    assert_eq!(refusal(b"\xFF\xFEU\0"), Refusal::Utf16);
    assert_eq!(refusal("#".repeat(adab_robots::MAX_BYTES - 10).as_bytes()), Refusal::TooLarge);
    assert!(Intent::new([Role::Search], [Role::Search]).is_err());
}

#[test]
fn the_diff_is_in_unified_form() {
    let diff = |old: &str, new: &str| {
        String::from_utf8(adab_lint::unified_diff("r", old.as_bytes(), new.as_bytes())).unwrap()
    };
    assert_eq!(diff("", "a\n"), "--- r\n+++ r\n@@ -0,0 +1,1 @@\n+a\n");
    let hunks = "@@ -1,4 +1,3 @@\n-a\n 1\n 2\n 3\n@@ -6,4 +5,4 @@\n 5\n 6\n 7\n-z\n\\ No newline at end of file\n+z\n";
    assert_eq!(
        diff("a\n1\n2\n3\n4\n5\n6\n7\nz", "1\n2\n3\n4\n5\n6\n7\nz\n"),
        format!("--- r\n+++ r\n{hunks}")
    );
    assert_eq!(diff("a", "a"), "");
}

#[test]
fn a_repair_gives_the_path_that_was_meant_or_leaves_the_error_standing() {
    for (value, repaired) in [
        ("example.com/private/", Some("/private/")),
        ("//example.com/private/", Some("/private/")),
        ("https://example.com/a/ https://example.com/b/", Some("/a/\nDisallow: /b/")),
        ("/a/, https://example.com/b/", Some("/a/\nDisallow: /b/")),
        ("backup.zip", Some("/backup.zip")),
        ("/a/;/b/", Some("/a/\nDisallow: /b/")),
        ("/a/|/b/", Some("/a/\nDisallow: /b/")),
        ("../private/", None),
        ("all", None),
        ("example.com", None),
        ("https://example.com/ https://example.com/b/", None),
        ("example.com/a/ example.com/b/", Some("/a/\nDisallow: /b/")),
    ] {
        let old = format!("User-agent: *\nDisallow: {value}\n");
        let new = fixed_with(&old, "", FixOptions { unsafe_fixes: true, ..FixOptions::default() });
        assert_eq!(new, format!("User-agent: *\nDisallow: {}\n", repaired.unwrap_or(value)));
        let findings = lint(&File::read(new.as_bytes()), &Intent::default());
        assert_eq!(
            findings.iter().any(|it| it.severity == Severity::Error),
            repaired.is_none(),
            "{value}"
        );
    }
}

use serde_json::json;

use crate::{Desk, published};

#[test]
fn the_list_shows_quirks_and_keeps_the_unknown_unknown() {
    let desk = Desk::new();
    let all = desk.run("bots list").out;
    let row = |token| all.lines().find(|line| line.split(' ').next() == Some(token)).unwrap();
    assert!(row("Applebot").ends_with("falls back to Googlebot"));
    assert!(row("Baiduspider").contains("unknown"));
    assert!(
        desk.run("bots list applebot")
            .out
            .contains("training (refused by the token Applebot-Extended)")
    );
    assert_eq!(desk.run("bots list GPTBot --format json").json()["obeys_crawl_delay"], json!(null));
    assert!(!desk.run("bots list --purpose training").out.contains("OAI-SearchBot"));
    assert_eq!(desk.run("bots list NoSuchBot").status, 2);
}

#[test]
fn each_verdict_has_its_own_exit_status() {
    let desk = (Desk::new())
        .with("new.json", &published(&jiff::Timestamp::now().to_string()))
        .with("old.json", &published("2020-01-01T00:00:00"));
    for (address, file, verdict, status) in [
        ("192.0.2.1", "old.json", "verified", 0),
        ("198.51.100.1", "new.json", "spoofed", 1),
        ("198.51.100.1", "old.json", "unknown", 3),
    ] {
        let outcome = desk.run(&format!(
            "bots verify {address} --agent GPTBot/1.3 --ranges {file} --no-dns --format json"
        ));
        assert_eq!((&outcome.json()["verdict"], outcome.status), (&json!(verdict), status));
    }
}

#[test]
fn one_operators_list_does_not_verify_anothers_crawler() {
    let desk = Desk::new().with("gptbot.json", &published("2026-05-01"));
    for ranges in ["gptbot.json", ".", "GPTBot=gptbot.json"] {
        let verify = |agent| {
            desk.run(&format!("bots verify 192.0.2.1 --agent {agent} --ranges {ranges} --no-dns"))
                .out
        };
        assert!(verify("GPTBot").starts_with("verified GPTBot: 192.0.2.1 is in 192.0.2.0/24"));
        assert!(verify("ClaudeBot").starts_with("unknown ClaudeBot: there is no copy of the list"));
    }
}

#[test]
fn an_operators_name_lists_its_crawlers() {
    let listed = Desk::new().run("bots list openai").out;
    assert!(listed.contains("GPTBot") && listed.contains("OAI-SearchBot"), "{listed}");
}

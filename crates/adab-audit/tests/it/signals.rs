//! One verdict across robots.txt, headers, tags and TDMRep.

use adab_audit::Report;
use adab_audit::UseStatus::{self, Asked, Conflicting, Open, PartlyRefused, Refused};
use adab_lint::{Answer, Column, Intent, Purpose, Role};
use adab_testweb::Reply;

use crate::{Scene, answer, faults, only};

const BANS: &str = "User-agent: GPTBot\nDisallow: /\n";
const TDMREP: &str = "/.well-known/tdmrep.json";

fn with_header(robots: &str, name: &str, value: &str) -> Scene {
    let scene = Scene::new(robots, "");
    scene.site.on("/", Reply::html("home").header(name, value));
    scene
}

/// Search, AI answers and training.
fn verdicts(report: &Report) -> Vec<UseStatus> {
    report.uses.iter().map(|it| it.verdict).collect()
}

#[tokio::test]
async fn signals_that_disagree_about_a_use_are_named() {
    let says = |line: &str| format!("User-agent: *\nAllow: /\n{line}\n\n{BANS}");
    let all_banned = "User-agent: GPTBot\nUser-agent: ClaudeBot\nUser-agent: CCBot\nUser-agent: Bytespider\n\
                      User-agent: Amazonbot\nUser-agent: Google-Extended\nDisallow: /\n";
    for (robots, name, value) in [
        (says("Content-Signal: ai-train=no"), "Content-Signal", "search=yes, AI-Train=Yes"),
        (says("Content-Signal: ai-train=yes"), "tdm-reservation", "1"),
        (says("Content-Usage: train-ai=y"), "X-Robots-Tag", "noai"),
        (says("Content-Usage: train-ai=n"), "tdm-reservation", "0"),
        (all_banned.to_owned(), "Content-Usage", "train-ai=y"),
    ] {
        let report = with_header(&robots, name, value).run().await;
        assert!(only(&report, "signals-conflict").message.en.contains(value));
        assert_eq!(verdicts(&report)[2], Conflicting);
    }

    let scene = with_header(BANS, "tdm-reservation", "0");
    scene.site.on(TDMREP, Reply::text(r#"[{"location": "/", "tdm-reservation": 1}]"#));
    assert!(only(&scene.run().await, "signals-conflict").message.en.contains("in tdmrep.json"));
}

#[tokio::test]
async fn a_paywall_mark_contradicts_consent_to_answers() {
    let home = r#"<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>"#;
    let report =
        Scene::new("User-agent: *\nAllow: /\nContent-Signal: ai-input=yes\n", home).run().await;
    assert!(only(&report, "signals-conflict").message.en.contains("isAccessibleForFree"));
}

#[tokio::test]
async fn a_signal_against_the_stated_intent_is_a_conflict() {
    let mut scene = with_header("", "X-Robots-Tag", "noindex");
    assert!(only(&scene.run().await, "whole-site-blocked").message.en.contains("front page"));
    scene.audit.intent = Intent::new([Role::Search], []).unwrap();
    let report = scene.run().await;
    assert!(only(&report, "signals-conflict").message.en.starts_with("you allow search"));
    assert_eq!(verdicts(&report)[0], Refused);
}

#[tokio::test]
async fn a_tag_binds_the_crawlers_whose_operators_say_so_and_asks_the_rest() {
    let report = Scene::new("", "<meta name=robots content=noarchive>").run().await;
    let training = ["Bingbot", "GPTBot"].map(|it| answer(&report, it, Column::Use(Purpose::Train)));
    assert_eq!(
        (training, verdicts(&report)),
        ([Answer::No, Answer::Asked], vec![Open, Asked, Asked])
    );
    let report = Scene::new("User-agent: *\nDisallow: /\n", "").run().await;
    assert_eq!(verdicts(&report), [Refused; 3]);

    let report = Scene::new("", "<meta name=googlebot content=noindex>").run().await;
    let search =
        ["Googlebot", "Bingbot"].map(|it| answer(&report, it, Column::Use(Purpose::Search)));
    assert_eq!((search, verdicts(&report)[0]), ([Answer::No, Answer::Yes], PartlyRefused));
}

#[tokio::test]
async fn an_opt_out_that_few_honour_must_not_be_the_only_one() {
    let report = Scene::new("", "<meta name=robots content=noai>").run().await;
    only(&report, "usage-signal-out-of-reach");
    assert_eq!(verdicts(&report), [Open, Asked, Asked]);

    let scene = Scene::new("", "home");
    scene.site.on("/llms.txt", Reply::text("# Our site\n\n- [Guide](/guide)\n"));
    assert!(faults(&scene.run().await).is_empty());
    scene.site.on("/ai.txt", Reply::text("User-Agent: *\nDisallow: *\n"));
    assert!(only(&scene.run().await, "usage-signal-out-of-reach").message.en.contains("ai.txt"));
}

#[tokio::test]
async fn unreadable_headers_tags_and_tdmrep_files_are_errors() {
    for (name, value) in [
        ("Content-Signal", "train-ai=n"),
        ("Content-Usage", "train-ai=no"),
        ("tdm-reservation", "true"),
    ] {
        only(&with_header(BANS, name, value).run().await, "usage-signal-malformed");
    }
    for tag in ["<meta name=“robots” content=“noai”>", "<meta name=robots content='”noai”'>"]
    {
        only(&Scene::new(BANS, tag).run().await, "usage-signal-malformed");
    }
    for (body, is_wrong) in [
        (r#"{"location": "/", "tdm-reservation": 1}"#, true),
        (r#"[{"location": "/", "tdm-reservation": true}]"#, true),
        (r#"[{"location": "/", "tdm-reservation": 1},]"#, true),
        ("\u{feff}[{\"location\": \"/\", \"tdm-reservation\": 1}]", false),
        (r#"{"error": "not found"}"#, false),
    ] {
        let scene = Scene::new(BANS, "home");
        scene.site.on(TDMREP, Reply::of("application/json", body));
        let expected = Vec::from_iter(is_wrong.then_some("usage-signal-malformed"));
        assert_eq!(faults(&scene.run().await), expected, "{body}");
    }
}

#[tokio::test]
async fn a_tdmrep_file_that_fails_is_reported_as_unchecked() {
    let scene = Scene::new(BANS, "home");
    scene.site.on(TDMREP, Reply::status(502));
    let report = scene.run().await;
    assert!(faults(&report).is_empty() && report.unchecked[0].en.starts_with("tdmrep.json"));
}

#[tokio::test]
async fn a_tag_that_says_index_conflicts_with_a_header_that_says_noindex() {
    let page = "<meta name=robots content='index, follow'>";
    let scene = Scene::new("User-agent: *\nDisallow:\n", page);
    assert!(faults(&scene.run().await).is_empty());
    for header in ["noindex", "googlebot: noindex"] {
        scene.site.on("/", Reply::html(page).header("x-robots-tag", header));
        let report = scene.run().await;
        assert!(
            only(&report, "signals-conflict").message.en.contains("in a meta tag allows search")
        );
    }
}

#[tokio::test]
async fn a_wish_is_met_only_by_what_the_page_really_carries() {
    let mut scene = Scene::new("", "home");
    scene.audit.intent = Intent::new([Role::AiSearch], [Role::Training]).unwrap();
    let points = |report: &adab_audit::Report| serde_json::to_string(&report.wishes).unwrap();
    let report = scene.run().await;
    assert!(
        points(&report).contains("Still open to Bingbot")
            && points(&report).contains("Not met for Google-Extended")
    );
    scene
        .site
        .on("/", Reply::html("home").header("x-robots-tag", "noarchive, ai-training:disallow"));
    assert!(!points(&scene.run().await).contains("Still open to Bingbot"));
}

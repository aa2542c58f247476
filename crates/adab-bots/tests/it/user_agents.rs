use adab_bots::{Visitor, registry};
use proptest::prelude::*;

const ADDED: [&str; 8] = [
    "Ai2Bot-Dolma",
    "TikTokSpider",
    "img2dataset",
    "FirecrawlAgent",
    "SemrushBot-OCOB",
    "Gemini-Deep-Research",
    "ICC-Crawler",
    "Sogou",
];

#[test]
fn smaller_ai_crawlers_are_known_and_an_audits_probe_is_adabs_own() {
    for token in ADDED {
        let crawler =
            registry().identify(format!("Mozilla/5.0 (compatible; {token}/1.0)")).unwrap();
        assert_eq!((&*crawler.token, crawler.is_ai()), (token, token != "Sogou"));
    }
    assert_eq!(named("adab/0.1.0 (site audit) GPTBot"), Some("adab"));
    assert_eq!(named("adab/0.1.0 (+ops@example.org)"), Some("adab"));
    assert!(!registry().get("FeedFetcher-Google").unwrap().is_ai());
}

fn named(user_agent: &str) -> Option<&'static str> {
    registry().identify(user_agent).map(|crawler| crawler.token.as_str())
}

#[test]
fn every_example_in_the_registry_names_its_own_crawler() {
    for crawler in registry().all() {
        if let Some(example) = &crawler.user_agent {
            assert_eq!(named(example), Some(crawler.token.as_str()));
        }
    }
}

#[test]
fn a_comparison_a_link_or_a_part_of_a_word_is_no_claim() {
    for user_agent in [
        "Reader/1.0 (like Googlebot)",
        "Reader/1.0 (+https://reader.example/about/gptbot)",
        "NotGooglebot/1.0",
        "Reader (yeti@reader.example)",
        "Google-Extended",
    ] {
        assert_eq!(named(user_agent), None, "{user_agent}");
    }
}

#[test]
fn unlisted_programs_are_named_and_browsers_are_not() {
    for (user_agent, name) in [
        ("Mozilla/5.0 (compatible; NewBot/1.0)", Some("NewBot")),
        ("Mozilla/5.0 (compatible; Gleaner/2; +https://gleaner.example)", Some("Gleaner")),
        ("Gleaner web spider/4.0", Some("Gleaner")),
        ("Mozilla/5.0 (X11; +https://gleaner.example/about)", Some("gleaner.example")),
        ("gleaner/0.1.0 (+ops@example.org)", Some("gleaner")),
        ("Shop/2.0 (iPhone; Shop@2.0.1)", None),
        ("curl/8.5.0", Some("curl")),
        ("Mozilla/5.0 (Linux; Android 9; CUBOT X19) Chrome/120.0 Mobile", None),
    ] {
        let found = match registry().classify(user_agent.as_bytes()) {
            Visitor::Unlisted(name) => Some(name),
            _ => None,
        };
        assert_eq!(found, name.map(str::as_bytes), "{user_agent}");
    }
}

proptest! {
    #![proptest_config(adab_testkit::seeded(256))]

    #[test]
    fn a_leading_token_is_found_whatever_follows(tail: Vec<u8>) {
        registry().classify(&tail);
        let user_agent = [b"gptbot/1.0 ", &tail[..]].concat();
        prop_assert_eq!(&registry().identify(user_agent).unwrap().token, "GPTBot");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn public_lists_of_user_agents_name_the_expected_crawlers() {
    let path = adab_testkit::shared_data("bots").join("user-agents.jsonl");
    let rows = std::fs::read_to_string(path).unwrap();
    let mut wrong = Vec::new();
    for line in rows.lines() {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        let user_agent = row["ua"].as_str().unwrap();
        // The lists were labelled before these crawlers were in the registry.
        let label = row["source_label"].as_str().filter(|label| ADDED.contains(label));
        if named(user_agent) != row["expected"].as_str().or(label) {
            wrong.push(user_agent.to_owned());
        }
    }
    assert_eq!((rows.lines().count(), wrong), (2600, Vec::new()));
}

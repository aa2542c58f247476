use adab_bots::{Kind, Obedience, Role, registry};

#[test]
fn every_name_is_unique_and_every_reference_leads_to_an_entry() {
    for crawler in registry().all() {
        for name in crawler.aliases.iter().chain([&crawler.token]) {
            assert_eq!(registry().get(name.to_uppercase()).unwrap().index, crawler.index, "{name}");
        }
        let references = (crawler.fallbacks().iter())
            .chain(&crawler.reported_fallback_tokens)
            .chain(&crawler.controls)
            .chain(&crawler.successor)
            .chain(crawler.control_tokens.values());
        for token in references {
            assert!(registry().get(token).is_some(), "{} names {token}", crawler.token);
        }
        for purpose in crawler.control_tokens.keys().chain(crawler.page_opt_outs.keys()) {
            assert!(crawler.purposes.contains(purpose), "{} lacks {purpose}", crawler.token);
        }
        assert!(crawler.range_lists.iter().all(|url| url.starts_with("https://")));
    }
}

#[test]
fn documented_quirks_are_there_and_the_unknown_stays_unknown() {
    let get = |token| registry().get(token).unwrap();
    assert_eq!(get("Applebot").fallbacks(), ["Googlebot"]);
    assert_eq!(get("Applebot").obeys_crawl_delay, Some(false));
    assert_eq!(get("Google-Extended").crawls, Some(false));
    assert_eq!(get("iTMS").obeys_robots_txt, Some(Obedience::No));
    assert_eq!(get("AdsBot-Google").skips_star, Some(true));
    assert_eq!(get("omgilibot").successor.as_deref(), Some("Webzio"));
    assert_eq!(get("GPTBot").obeys_crawl_delay, None);
    assert_eq!(get("Baiduspider").obeys_robots_txt, None);
}

#[test]
fn a_use_is_governed_by_its_control_token_or_else_by_the_crawler_itself() {
    let token = |name, purpose| registry().get(name).unwrap().governing_token(purpose);
    assert_eq!(token("Googlebot", Role::Training), Some("Google-Extended"));
    assert_eq!(token("Googlebot", Role::AiSearch), Some("Googlebot"));
    assert_eq!(token("GPTBot", Role::Search), None);
}

#[test]
fn blocking_training_takes_in_the_control_tokens_and_no_search_engine() {
    let training: Vec<_> = registry().for_purpose(Role::Training).collect();
    for token in ["GPTBot", "CCBot", "Google-Extended", "Applebot-Extended"] {
        assert!(training.iter().any(|crawler| crawler.token == token), "{token}");
    }
    assert!(training.iter().all(|crawler| crawler.kind != Kind::Search));
}

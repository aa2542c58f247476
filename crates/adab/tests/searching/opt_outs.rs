use adab_folder::{Output, Takedowns};
use adab_search::{Index, Query};
use adab_testweb::Reply;
use jiff::Timestamp;
use serde_json::json;

use crate::{Fixture, NOTHING, page, robots};

const AI_INPUT: &[&str] = &["--for", "ai-input"];

#[test]
fn u8_noindex_pages_never_appear_and_nosnippet_pages_show_a_title_only() {
    let mut it = Fixture::new();
    it.page("/open", "Open falcon", "", "It hunts. <a href=/quiet>kestrel</a>");
    it.page("/hidden", "Hidden falcon", &robots("noindex"), "It hides.");
    it.page("/quiet", "Quiet falcon", &robots("nosnippet"), "It whispers.");
    it.page("/other", "Other falcon", "<meta name=otherbot content=noindex>", "It soars.");
    it.crawl();
    let mut found = it.found("falcon", &[]);
    found.sort();
    assert_eq!(found, ["/open", "/other", "/quiet"]);
    let quiet = it.hits("quiet", &[]).remove(0);
    assert_eq!((&quiet["title"], &quiet["snippet"]), (&json!("Quiet falcon"), &json!(null)));
    assert_eq!(it.found("whispers hides hidden", &[]), NOTHING);
    assert_eq!(it.found("kestrel", &[]), ["/open"]);
}

#[test]
fn u8_max_snippet_bounds_snippets_and_passages_and_data_nosnippet_is_never_shown() {
    let mut it = Fixture::new();
    let long = "القهوة العربية تقدم في فنجان صغير مع التمر. ".repeat(60);
    it.page("/short", "قصير", &robots("max-snippet:30"), &long);
    it.page("/long", "طويل", "", &format!("القهوة <span data-nosnippet>Zq7Wx9Kv</span> {long}"));
    it.crawl();
    for (options, usual) in [(&[][..], 200..=240), (AI_INPUT, 1100..=1200)] {
        let length = |title| {
            it.hits(&format!("{title} قهوة"), options)[0]["snippet"]
                .as_str()
                .unwrap()
                .chars()
                .count()
        };
        assert!((15..=30).contains(&length("قصير")));
        assert!(usual.contains(&length("طويل")));
    }
    assert!(!it.index_holds("Zq7Wx9Kv"));
    assert_eq!(it.found("Zq7Wx9Kv", &[]), NOTHING);
}

#[test]
fn u8_a_description_does_not_bring_back_what_data_nosnippet_withholds() {
    let mut it = Fixture::new();
    let description = "<meta name=description content='Figs cost Zq7Wx9Kv'>";
    it.page("/", "Figs", description, "Figs cost <span DATA-NOSNIPPET>Zq7Wx9Kv</span>");
    it.page("/plain", "Plums", "<meta name=description content='From Taif'>", "Plums.").crawl();
    assert_eq!(it.hits("figs", AI_INPUT)[0]["snippet"], "Figs cost");
    assert!(!it.index_holds("Zq7Wx9Kv"));
    assert_eq!(it.found("taif", &[]), ["/plain"]);
}

#[test]
fn u11_passages_come_only_from_pages_that_allow_ai_input() {
    let mut it = Fixture::new();
    let paywall = r#"<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>"#;
    it.site.robots(
        "User-agent: *\nContent-Signal: /signal ai-input=no\nContent-Signal: ai-train=no\n",
    );
    for (path, head) in
        [("/free", ""), ("/paid", paywall), ("/signal", ""), ("/noai", &robots("noai"))]
    {
        it.page(path, "Dates", head, "Dates ripen in summer.");
    }
    it.page("/quiet", "Dates", &robots("nosnippet"), "Dates ripen in summer.").crawl();
    assert_eq!(it.found("dates", &[]).len(), 5);
    assert_eq!(it.found("dates", AI_INPUT), ["/free"]);
    assert_eq!(it.hits("dates", AI_INPUT)[0]["snippet"], "Dates ripen in summer.");
}

#[test]
fn u11_the_index_takes_the_search_verdict_whatever_the_purpose_was() {
    let mut it = Fixture::new();
    it.site.robots("User-agent: *\nContent-Signal: /unlisted search=no\nContent-Signal: /untrained ai-train=no\n");
    it.page("/unlisted", "Unlisted dhow", "", "Zq7Wx9Kv sails. <a href=/open>mooring</a>");
    it.page("/untrained", "Untrained dhow", "", "It sails.").page("/open", "Open", "", "It sails.");
    it.crawl_with(&["--out", "crawl"]);
    assert_eq!(it.found("sails mooring", &[]), ["/open"]);
    assert_eq!(it.found("mooring", &[]), NOTHING);
    assert_eq!(it.found("dhow", &[]), ["/untrained"]);
    assert_eq!(it.hits("dhow", &[])[0]["snippet"], json!(null));
    assert_eq!(it.found("dhow", AI_INPUT), NOTHING);
    assert!(!it.index_holds("Zq7Wx9Kv"));
}

#[test]
fn u9_anchor_text_counts_only_from_links_that_may_be_followed() {
    let mut it = Fixture::new();
    it.page("/target", "Target", "", "Plain words.");
    it.page("/a", "A", "", "<a href=/target>saffron</a> <a rel=nofollow href=/target>cumin</a>");
    it.page("/b", "B", &robots("nofollow"), "<a href=/target>cardamom</a>");
    it.page("/c", "C", "", "Text <span data-nosnippet><a href=/target>sumac</a></span>").crawl();
    let leads_there = |word| it.found(word, &[]).contains(&"/target".to_owned());
    assert_eq!(
        ["saffron", "cumin", "cardamom", "sumac"].map(leads_there),
        [true, false, false, false]
    );
}

#[test]
fn u11_a_search_obeys_a_refresh_that_the_index_has_not_seen() {
    let mut it = Fixture::new();
    it.page("/stays", "Stays", "", "An oryx.").page("/gone", "Gone", "", "An oryx, Jm3Yp8Rt.");
    it.page("/opts", "Opts", "", "An oryx, Zq7Wx9Kv.").crawl().index();
    assert!(it.index_holds("Zq7Wx9Kv") && it.index_holds("Jm3Yp8Rt"));
    it.site
        .on("/gone", Reply::status(410))
        .page("/opts", page("Opts", &robots("noindex"), "An oryx."));
    it.refresh();
    assert_eq!(it.found("oryx", &[]), ["/stays"]);
    assert!(!it.index_holds("Zq7Wx9Kv") && !it.index_holds("Jm3Yp8Rt"));
}

#[test]
fn u11_an_unchanged_page_takes_its_latest_verdict() {
    let mut it = Fixture::new();
    let unchanged = |tag| Reply::status(304).header("X-Robots-Tag", tag);
    let whole =
        Reply::html(page("Oasis", "", "Palms and springs, Zq7Wx9Kv.")).header("ETag", "\"1\"");
    // Once a header has refused something, the page is asked for whole.
    let last = whole.clone().header("X-Robots-Tag", "nosnippet");
    it.site.in_turn("/", [whole, unchanged("noarchive, max-snippet:9"), last]);
    it.seed("/").crawl().index();
    assert_eq!(it.found("palms", AI_INPUT), ["/"]);
    assert_eq!(it.refresh().index(), [0, 0, 0]);
    assert_eq!(it.found("palms", AI_INPUT), NOTHING);
    assert_eq!(it.hits("palms", &[])[0]["snippet"], "Palms and");
    it.refresh();
    assert_eq!(it.found("palms", &[]), NOTHING);
    assert_eq!(it.hits("oasis", &[])[0]["snippet"], json!(null));
    assert!(!it.index_holds("Zq7Wx9Kv"));
}

#[test]
fn u8_a_page_and_its_anchor_text_leave_when_its_unavailable_after_passes() {
    let mut it = Fixture::new();
    it.page(
        "/offer",
        "Offer",
        &robots("unavailable_after: 2200-01-01"),
        "Zq7Wx9Kv <a href=/shop>bargain</a>",
    );
    it.page("/shop", "Shop", "", "Lamps.").crawl();
    let (crawl, index) = (Output::open([it.path("crawl")]).unwrap(), Index::of(&it.path("crawl")));
    let total = |now: &str| {
        let now: Timestamp = now.parse().unwrap();
        index.search(&crawl, &Query::new("bargain"), now).unwrap().total
    };
    assert_eq!(total("2199-12-31T23:59:59Z"), 2);
    assert_eq!(total("2200-01-01T00:00:00Z"), 0);
    assert!(!it.index_holds("Zq7Wx9Kv"));
}

fn with_a_page_to_take_down() -> Fixture {
    let mut it = Fixture::new();
    it.page("/Hd5Ln2Bc", "Jm3Yp8Rt", "", "Zq7Wx9Kv and <a href=/kept>Gs4Fu6Ne</a>");
    it.page("/kept", "Kept", "", "A lantern, and <a href=/Hd5Ln2Bc>more</a>.").crawl();
    it
}

const TRACES: [&str; 4] = ["Hd5Ln2Bc", "Jm3Yp8Rt", "Zq7Wx9Kv", "Gs4Fu6Ne"];

#[test]
fn u12_erasing_leaves_no_text_title_url_or_anchor_text_in_the_files() {
    let it = with_a_page_to_take_down();
    let takedowns = Takedowns::from_iter([&adab_folder::Target::Url(
        it.site.url("/Hd5Ln2Bc").parse().unwrap(),
    )]);
    let erase = || adab_search::erase(&it.path("crawl"), &takedowns).unwrap();
    assert_eq!((erase(), it.path("crawl/index").exists()), (0, false));
    it.index();
    assert_eq!(TRACES.map(|trace| it.index_holds(trace)), [true; 4]);
    assert_eq!([erase(), erase()], [1, 0]);
    assert_eq!(TRACES.map(|trace| it.index_holds(trace)), [false; 4]);
    assert_eq!(it.found(&TRACES.join(" "), &[]), NOTHING);
    assert_eq!(it.found("lantern", &[]), ["/kept"]);
}

#[test]
fn u12_a_search_obeys_a_takedown_that_the_index_has_not_seen() {
    let it = with_a_page_to_take_down();
    assert_eq!(it.found("Gs4Fu6Ne", &[]).len(), 2);
    it.record_takedown("/Hd5Ln2Bc");
    assert_eq!(it.found(&TRACES.join(" "), &[]), NOTHING);
    assert_eq!(TRACES.map(|trace| it.index_holds(trace)), [false; 4]);
}

#[test]
fn u8_a_limited_or_paywalled_page_always_shows_the_same_snippet() {
    let mut it = Fixture::new();
    let filler = "Boats come and go in the harbour all day. ".repeat(20);
    let text =
        format!("Alpha opens it. {filler}<h2 id=end>Omega at last</h2><p>Omega ends it. {filler}");
    let paywall = r#"<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>"#;
    it.page("/limited", "One", &robots("max-snippet:50"), &text);
    it.page("/paid", "Two", paywall, &format!("{text} Paid.")).crawl();
    for title in ["one", "two"] {
        let [first, last] =
            ["alpha", "omega"].map(|word| it.hits(&format!("{title} {word}"), &[]).remove(0));
        assert_eq!((&first["snippet"], &first["url"]), (&last["snippet"], &last["url"]));
        assert!(!last.to_string().contains("Omega"), "{last}");
    }
}

#[test]
fn u8_a_heading_that_stands_in_for_a_title_obeys_the_snippet_limit() {
    let mut it = Fixture::new();
    let heading = "Falcons hunt ".repeat(30);
    it.site.page("/", format!("{}<h1>{heading}</h1><p>They soar.", robots("max-snippet:20")));
    let best = it.seed("/").crawl().hits("falcons", &[]).remove(0);
    assert!(best["title"].as_str().unwrap().chars().count() <= 20, "{best}");
}

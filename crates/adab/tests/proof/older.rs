//! `crawl-0.1.0` is a crawl by release 0.1.0. It kept `/open`, and eight URLs whose opt-outs it did not know.

use std::fs;

use crate::Desk;

fn desk() -> Desk {
    let desk = Desk::new();
    let from = adab_testkit::workspace().join("crates/adab/tests/proof/crawl-0.1.0");
    fs::create_dir_all(desk.0.path().join("crawl/warc")).unwrap();
    for name in ["settings.jsonl", "signals.jsonl", "state.sqlite", "warc/adab-00000-old.warc.gz"] {
        fs::copy(from.join(name), desk.0.path().join("crawl").join(name)).unwrap();
    }
    desk
}

#[test]
fn u11_a_later_signal_makes_an_old_crawls_release_and_index_stricter() {
    let desk = desk();
    let manifest = desk.json("release crawl --out release --as jsonl");
    assert_eq!([&manifest["rows_with_text"], &manifest["rows_with_file"]], [1, 0]);
    for rule in [
        "shared_token.ai_training",
        "tdm.reserved",
        "robots_tag.ai_training",
        "content_usage.train",
        "rsl.restricted",
        "embedded.reserved",
    ] {
        assert_eq!(manifest["index_only"][rule], 1, "{rule}");
    }
    // One was marked plainly, and one with a quote missing.
    assert_eq!(manifest["index_only"]["robots_tag.noai"], 2);

    let is_found =
        |page: &str| desk.run(&format!("search crawl marker{page}"), 0).contains("http://");
    assert_eq!(["open", "token", "key", "rsl"].map(is_found), [true, true, false, false]);
}

#[test]
fn a_later_signal_does_not_fail_an_old_crawls_verification() {
    let desk = desk();
    assert!(desk.run("verify crawl", 0).contains("an earlier adab collected"));

    // It is still held to the signals that it knew.
    let log = desk.read("crawl/signals.jsonl");
    desk.write(
        "crawl/signals.jsonl",
        &log.replace(r#""ai-input":"index_only""#, r#""ai-input":"fetch""#),
    );
    assert!(desk.run("verify crawl", 1).contains("but its signals give index_only"));
}

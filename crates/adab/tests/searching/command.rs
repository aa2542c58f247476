use std::fs;

use crate::{Fixture, NOTHING};

#[test]
fn a_query_is_never_a_syntax_error() {
    let mut it = Fixture::new();
    it.page("/", "Home", "", "Salt \u{202E}and pepper.").crawl();
    for query in ["\"salt", "title:(salt AND", "salt^ ~* [1 TO", "NOT salt", "salt \\"] {
        assert_eq!(it.found(query, &[]), ["/"], "{query}");
    }
    for query in ["", " *:* ", "\u{64E}"] {
        assert_eq!(it.found(query, &[]), NOTHING);
    }
    let text = it.run(&["search", "crawl", "salt", "--explain"]).stdout;
    assert!(
        text.starts_with("1. Home\n") && text.contains("body ") && !text.contains('\u{202E}'),
        "{text}"
    );
}

#[test]
fn options_may_stand_between_the_folder_and_the_query() {
    let mut it = Fixture::new();
    it.page("/", "Home", "", "Salt.").crawl();
    assert_eq!(it.json(&["search", "crawl", "--for", "ai-input", "salt"])[0]["snippet"], "Salt.");
}

#[test]
fn mistakes_are_named_and_other_files_are_left_alone() {
    let mut it = Fixture::new();
    it.page("/", "Home", "", "Salt.").crawl();
    fs::write(it.path("views.csv"), "url,views\nhttps://example.org/,3\n").unwrap();
    let long = "salt ".repeat(4000);
    for (arguments, cause) in [
        (&["index", "missing"][..], "not a crawl's folder"),
        (&["index", "crawl", "--index", "crawl"], "is not a search index"),
        (&["search", "crawl", "two", "words"], "quotes"),
        (&["search", "crawl", "salt", "--clicks", "views.csv"], "no column named clicks"),
        (&["search", "crawl", "salt", "--region", "Egypt"], "two-letter code"),
        (&["search", "crawl", "salt", "--for", "train"], "ai-input"),
        (&["search", "crawl", &long], "too long"),
    ] {
        let ran = it.run(arguments);
        assert!(ran.status == 2 && ran.stderr.contains(cause), "{cause}: {}", ran.stderr);
    }
    assert!(!it.path("missing").exists() && !it.path("crawl/lock").exists());
}

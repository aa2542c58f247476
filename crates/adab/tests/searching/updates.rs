use std::fs;

use adab_testweb::Reply;

use crate::{Fixture, NOTHING, page};

#[test]
fn only_changed_pages_are_read_again_and_the_result_equals_a_fresh_index() {
    let mut it = Fixture::new();
    it.page("/same", "Same", "", "Wadi and dunes. <a href=/edited>canyon</a>");
    it.page("/edited", "Edited", "", "Wadi, Zq7Wx9Kv.").page("/gone", "Gone", "", "Wadi.");
    assert_eq!(it.crawl().index(), [3, 0, 0]);
    assert_eq!(it.index(), [0, 0, 0]);
    it.site.page("/edited", page("Edited", "", "Wadi in flood.")).on("/gone", Reply::status(404));
    it.page("/new", "New", "", "Wadi. <a href=/same>gorge</a>");
    assert_eq!(it.refresh().index(), [1, 1, 1]);
    assert!(!it.index_holds("Zq7Wx9Kv"));
    assert!(it.found("gorge", &[]).contains(&"/same".to_owned()));
    let query = "wadi flood canyon gorge";
    assert_eq!(it.found(query, &[]), it.found(query, &["--index", "fresh"]));
}

#[test]
fn several_crawls_share_an_index_elsewhere_and_the_latest_verdict_wins() {
    let mut it = Fixture::new();
    it.page("/a", "A", "", "Mint tea.").page("/b", "B", "", "Mint tea.").crawl();
    it.site.on("/b", Reply::status(410));
    it.paths.remove(0);
    it.page("/c", "C", "", "Mint tea.").crawl_with(&["--out", "second"]);
    assert_eq!(it.run(&["index", "crawl", "second"]).status, 2);
    let hits = it.json(&["search", "crawl", "second", "mint", "--index", "both"]);
    let mut found: Vec<_> = hits.iter().map(|hit| it.path_of(hit)).collect();
    found.sort();
    assert_eq!(found, ["/a", "/c"]);
    assert!(!it.path("crawl/index").exists());
}

#[test]
fn an_index_in_another_format_is_made_again() {
    let mut it = Fixture::new();
    it.page("/", "Home", "", "Jasmine.").crawl().index();
    fs::write(it.path("crawl/index/format"), "adab search index 0\n").unwrap();
    assert_eq!(it.index(), [1, 0, 0]);
    assert_eq!(it.found("jasmine", &[]), ["/"]);
}

#[test]
fn a_record_that_cannot_be_read_is_named_and_tried_again() {
    let mut it = Fixture::new();
    it.page("/", "Home", "", "Jasmine.").crawl();
    fs::rename(it.path("crawl/warc"), it.path("aside")).unwrap();
    let ran = it.run(&["index", "crawl"]);
    assert!(ran.status == 1 && ran.stderr.contains(".warc.gz"), "{}", ran.stderr);
    assert_eq!(it.found("home", &[]), ["/"]);
    assert_eq!(it.found("jasmine", &[]), NOTHING);
    fs::rename(it.path("aside"), it.path("crawl/warc")).unwrap();
    assert_eq!(it.index(), [0, 1, 0]);
    assert_eq!(it.found("jasmine", &[]), ["/"]);
}

#[test]
#[ignore = "needs Chromium"]
fn v2_marked_text_that_a_script_writes_again_is_not_indexed() {
    let mut it = Fixture::new();
    let body =
        "<span data-nosnippet>Myrrh is dear.</span><script>const p = document.querySelector('p');
        p.innerHTML = '<b>Frankincense</b> ' + p.firstChild.textContent</script>";
    it.page("/", "App", "", body).crawl_with(&["--out", "crawl", "--render"]);
    assert_eq!(it.hits("frankincense myrrh", &[])[0]["snippet"], "Frankincense");
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_whose_text_exists_only_after_scripts_run_is_found() {
    let mut it = Fixture::new();
    let script = "<script>document.querySelector('p').textContent = 'Frank' + 'incense burns slowly.'</script>";
    it.page("/", "App", "", script).crawl_with(&["--out", "crawl", "--render"]);
    assert_eq!(it.hits("frankincense", &[])[0]["snippet"], "Frankincense burns slowly.");
}

//! A release that follows another, and one that fails.

use std::fs;

use adab_folder::Folder;
use adab_policy::record_id;
use serde_json::json;

use crate::release::varied;
use crate::{Desk, article, files, paths};

#[test]
fn a_release_tells_what_changed_and_the_same_rows_stay_the_same_release() {
    let desk = Desk::with_pages("/a /b");
    desk.release("");
    desk.run("release crawl --out first --as jsonl");
    desk.site.page("/b", article("", "EDITED")).page("/c", article("", "NEW"));
    desk.fetch("/c", "--out crawl --refresh");

    desk.release("");
    assert_eq!(desk.manifest()["version"], "2.0.0");
    let changes = desk.read("out/changes.tsv");
    assert_eq!(changes.lines().count(), 3);
    for (path, change) in [("/b", "changed"), ("/c", "added")] {
        assert!(changes.contains(&format!("{}\t{change}\t\n", record_id(&desk.site.url(path)))));
    }
    let second = files(&desk.path("out"));
    desk.release("");
    assert!(files(&desk.path("out")) == second);
    desk.run("release crawl --out beside --as jsonl --previous first");
    assert!(files(&desk.path("beside")) == second);
    desk.refuses("release crawl --out other --previous crawl", "crawl is not a release");
}

#[test]
fn nothing_that_a_release_did_not_write_is_replaced() {
    let desk = Desk::with_pages("/a");
    desk.write("mine/manifest.json", "{}");
    desk.refuses("release crawl --out mine", "neither empty nor a release");
    desk.refuses("release crawl --out crawl", "neither empty nor a release");
    desk.refuses("release crawl --out mine/manifest.json", "is a file");

    desk.write("out/.git/HEAD", "main");
    desk.run("release crawl --out out");
    desk.write("out/LICENSE", "terms");
    desk.release("");
    assert_eq!([desk.read("out/.git/HEAD"), desk.read("out/LICENSE")], ["main", "terms"]);
    assert!(!desk.path("out/data/train-00000.parquet").exists());

    for name in ["out/data/mine.csv", "out/README.md"] {
        desk.write(name, "mine");
        desk.refuses("release crawl --out out", name);
        assert_eq!(desk.read(name), "mine");
        fs::remove_file(desk.path(name)).unwrap();
    }
    desk.release("");
}

#[test]
fn bad_input_names_the_file_and_leaves_the_earlier_release_whole() {
    let desk = Desk::with_pages("/a /b");
    desk.release("");
    let earlier = files(&desk.path("out"));

    let warc = Folder::at(desk.path("crawl")).warc_files().unwrap().remove(0);
    let last = desk.log("crawl").pop().unwrap().warc.unwrap();
    fs::write(&warc, &fs::read(&warc).unwrap()[..last.offset as usize + 40]).unwrap();
    desk.refuses("release crawl --out out", &format!("{} is damaged", last.file));
    desk.refuses("release crawl --out new", &last.file);
    desk.refuses("cdxj crawl", &last.file);

    desk.write("crawl/settings.jsonl", "{\"format\": 99}\n");
    desk.refuses("release crawl --out out", "settings.jsonl is in format 99");
    desk.refuses("release nowhere --out out", "nowhere is not a crawl");
    assert!(files(&desk.path("out")) == earlier && !desk.path("new").exists());
}

#[test]
fn content_that_is_not_what_the_log_names_is_never_released() {
    let desk = Desk::with_pages("/a");
    desk.site.on("/f.bin", adab_testweb::Reply::of("application/zip", "allowed"));
    desk.download("/f.bin", "--out crawl");
    desk.write("crawl/files/127.0.0.1/f.bin", "something else");
    desk.refuses("release crawl --out out", "f.bin is damaged");

    desk.write(
        "crawl/signals.jsonl",
        desk.read("crawl/signals.jsonl").replace("files/127.0.0.1", "files/../../../"),
    );
    desk.refuses("release crawl --out out", "outside files/");
}

#[test]
fn a_move_that_a_crash_cut_short_is_finished_by_the_next_release() {
    let desk = Desk::with_pages("/a /b");
    desk.release("--exclude /b");
    let whole = files(&desk.path("out"));
    desk.write("out/.adab-writing/data/train-00007.jsonl", "torn");
    desk.write("out/.adab-whole/old-data/train-00000.jsonl", "the earlier release");
    for part in ["README.md", "manifest.json"] {
        fs::rename(desk.path("out").join(part), desk.path("out/.adab-whole").join(part)).unwrap();
    }
    desk.release("");
    assert!(files(&desk.path("out")) == whole);
}

#[test]
fn a_forgotten_option_keeps_its_value_and_exclusions_add_up() {
    let desk = varied();
    desk.write("a.csv", format!("url,topic\n{},sea\n", desk.urls("/en")));
    desk.write("first.toml", "name = 'tides'\nlicense = ['CC-BY', 'CC-BY-NC']\n");
    desk.release("--config first.toml --creator Lab --annotations a.csv --exclude /ar");
    let printed = desk.run("release crawl --out out --exclude /photo");
    assert!(printed.contains("--exclude /ar --license CC-BY --license CC-BY-NC"), "{printed}");
    assert_eq!(paths(&desk.rows("out")), "/en");
    assert_eq!(desk.rows("out")["/en"]["topic"], "sea");
    let expected = json!({
        "annotations": ["../a.csv"], "as": "jsonl", "creator": "Lab", "exclude": ["/ar", "/photo"],
        "license": ["CC-BY", "CC-BY-NC"], "name": "tides",
    });
    assert_eq!(desk.manifest()["options"], expected);

    assert_eq!(paths(&desk.release("--license none")), "/plain /refused");
    assert_eq!(desk.release("--reset license --reset exclude").len(), 5);
    desk.run("release crawl --out out --as parquet");
    assert_eq!(desk.manifest()["data_format"], "parquet");
    desk.refuses("release out --out other", "it is a release");
}

#[test]
fn a_filter_that_is_unknown_or_matches_nothing_leaves_the_last_release_whole() {
    let desk = varied();
    desk.release("");
    let earlier = files(&desk.path("out"));
    for (options, cause) in [
        ("--license CC-BI", "not a licence"),
        ("--license MIT", "--license omits 5"),
        ("--language qq", "not a language"),
        ("--language ary_Arab", "--language-model"),
        ("--exclude (", "--exclude"),
        ("--min-words 500", "--min-words omits"),
        ("--site-license example.org,CC-BY-4.0", "the page that states it"),
        ("--language-model crawl/signals.jsonl", "not a whole fastText model"),
        ("--reset licnese", "no such option"),
    ] {
        desk.refuses(&format!("release crawl --out out {options}"), cause);
    }
    assert!(files(&desk.path("out")) == earlier);
}

#[test]
fn another_crawl_with_no_pages_leaves_the_last_release_whole() {
    let desk = varied();
    desk.release("");
    let earlier = files(&desk.path("out"));
    desk.site.robots("User-agent: *\nDisallow: /");
    desk.fetch("/elsewhere", "--out empty");
    desk.refuses("release empty --out out", "holds no pages");
    assert!(files(&desk.path("out")) == earlier);
}

#[test]
fn the_last_row_that_a_remembered_filter_took_can_still_be_taken_down() {
    let desk = varied();
    desk.release("--license open");
    desk.run(&format!("takedown crawl {}", desk.urls("/ar")));
    assert!(desk.release("").is_empty());
    assert!(!desk.everything_in("out").contains(&desk.urls("/ar")));
}

#[test]
fn a_row_whose_text_is_the_same_has_not_changed() {
    let desk = Desk::with_pages("/a");
    desk.release("");
    desk.site.page("/a", article("<meta name=nonce content=2>", "MARKER/A"));
    desk.site.page("/b", article("", "MARKER/B"));
    desk.fetch("/a /b", "--out crawl --refresh");
    desk.release("");
    let changes = &desk.manifest()["changes"];
    assert_eq!([&changes["added"], &changes["changed"]], [1, 0]);
}

#[test]
fn the_publishers_own_section_of_the_card_is_kept() {
    let desk = Desk::with_pages("/a");
    desk.release("");
    let edited = desk.read("out/README.md") + "\n## Thanks\n\nTo the sea.\n";
    desk.write("out/README.md", edited.replace('\n', "\r\n"));
    desk.release("--name tides");
    desk.release("");
    let card = desk.read("out/README.md");
    assert!(
        card.contains("# tides") && card.ends_with(")\n\n## Thanks\n\nTo the sea.\n"),
        "{card}"
    );
}

#[test]
fn a_log_that_has_lost_its_end_is_not_released_since_a_refusal_may_have_gone_with_it() {
    let desk = Desk::with_pages("/a");
    let before = desk.read("crawl/signals.jsonl");
    desk.site.page("/a", article("<meta name=robots content=noai>", "MARKER/A"));
    desk.fetch("/a", "--out crawl --refresh");
    desk.release("");
    let earlier = files(&desk.path("out"));
    for log in [&*before, ""] {
        desk.write("crawl/signals.jsonl", log);
        desk.refuses("release crawl --out out", "signals.jsonl is damaged");
        desk.refuses("search crawl marker", "is damaged");
        desk.refuses(&format!("recheck crawl --out again {}", crate::CRAWLER), "is damaged");
    }
    assert!(files(&desk.path("out")) == earlier);
}

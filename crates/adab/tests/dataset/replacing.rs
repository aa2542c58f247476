//! A release that follows another, and one that fails.

use std::fs;

use adab_folder::Folder;
use adab_policy::record_id;

use crate::{Desk, article, files};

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
    desk.release("");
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
fn a_release_keeps_the_last_ones_name_and_says_when_it_drops_a_filter() {
    let desk = Desk::with_pages("/a");
    let first = "release crawl --out out --name tides --creator Lab --url lab.example/tides";
    assert!(desk.run(&format!("{first} --license MIT")).contains("`--license none` keeps those"));
    assert!(desk.run("release crawl --out out").contains("give --license again"));
    let manifest = desk.manifest();
    let described = ["name", "creator", "url"].map(|key| manifest[key].as_str().unwrap());
    assert_eq!(described, ["tides", "Lab", "https://lab.example/tides"]);
    assert!(!desk.run("release crawl --out out").contains("again"));
    assert!(desk.run("release crawl --out out --language eng").contains("such as ar and not ara"));
    desk.refuses("release out --out other", "it is a release");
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

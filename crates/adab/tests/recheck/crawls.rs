use std::fs;

use adab_folder::Output;
use adab_testweb::Reply;
use adab_warc::Reader;

use crate::{Desk, counts, site};

#[test]
fn a_crawl_becomes_a_crawl_of_the_pages_that_may_still_be_used() {
    let (desk, site) = (Desk::new(), site());
    site.page("/", "<a href=/withdrawn>.</a><a href=/noai>.</a><a href=/last>.</a>");
    site.page("/withdrawn", "marker").page("/noai", "<meta name=robots content=noai>marker");
    site.page("/last", "<title>Last</title>");
    desk.run(&format!("crawl {} --out crawl --purpose search", site.url("/")));
    site.robots("User-agent: *\nDisallow: /withdrawn\n");

    assert_eq!(counts(&desk.recheck("crawl")), [2, 2, 0, 0]);
    desk.recheck("crawl");
    assert_eq!((desk.logged().len(), site.count("/last")), (4, 1));
    let output = Output::open([desk.path("out")]).unwrap();
    let mut records =
        output.latest().unwrap().map(|entry| entry.unwrap().line).filter(|line| line.is_record());
    let last = records.find(|line| line.url == site.url("/last")).unwrap();
    let content = output.archive().content(&last.warc.unwrap()).unwrap().unwrap();
    assert_eq!((content.body, last.title), ("<title>Last</title>".into(), Some("Last".into())));
    for path in output.folders()[0].warc_files().unwrap() {
        for record in Reader::new(&fs::read(path).unwrap()[..]).unwrap() {
            assert!(!String::from_utf8_lossy(&record.unwrap().block).contains("marker"));
        }
    }
    assert!(desk.run_offline("verify out").contains("Every promise was kept"));
    assert!(desk.refusal("out --out crawl").contains("holds a crawl"));
}

#[test]
fn a_listed_file_keeps_its_exception_and_goes_once_it_is_ruled_out() {
    let (desk, site) = (Desk::new(), site());
    site.on("/private/dump.txt", Reply::text("rows"));
    desk.run(&format!(
        "download {} --offered-by {} --out crawl",
        site.url("/private/dump.txt"),
        site.url("/")
    ));
    let report = desk.recheck("crawl");
    let copy = format!("out/{}", report["files"][0].as_str().unwrap());
    assert_eq!((&*desk.read(&copy), &*desk.logged()[0].1), ("rows", "listed_file"));
    desk.recheck("crawl --exclude dump");
    assert!(!desk.path(&copy).exists());
}

#[test]
fn a_later_takedown_in_the_crawl_reaches_the_release_of_its_recheck() {
    let (desk, site) = (Desk::new(), site());
    site.page("/", "<p>The first page.</p><a href=/b>b</a>").page("/b", "<p>The second.</p>");
    desk.run(&format!("crawl {} --out crawl", site.url("/")));
    desk.recheck("crawl");
    desk.run_offline(&format!("takedown crawl {}", site.url("/b")));
    desk.recheck("crawl");
    assert_eq!(desk.rule_of(&site.url("/b")), "skip.takedown");

    desk.run_offline("release out --out release --as jsonl");
    let shard = fs::read_dir(desk.path("release/data")).unwrap().next().unwrap().unwrap();
    let rows = fs::read_to_string(shard.path()).unwrap();
    assert!(rows.lines().count() == 1 && rows.contains("The first page."), "{rows}");
}

#[test]
fn u11_a_copy_of_a_refused_or_erased_page_does_not_come_back_through_a_recheck() {
    for purpose in ["train", "search"] {
        let (desk, site) = (Desk::new(), site());
        site.page("/", "<a href=/a>.</a><a href=/a2>.</a><a href=/b>.</a><a href=/b2>.</a>");
        site.on("/a", Reply::html("<p>marker a").header("X-Robots-Tag", "noai"));
        site.page("/a2", "<p>marker a").page("/b", "<p>marker b").page("/b2", "<p>marker b");
        desk.run(&format!("crawl {} --out crawl --purpose {purpose}", site.url("/")));
        desk.run_offline(&format!("takedown crawl {}", site.url("/b")));
        assert_eq!(desk.recheck("crawl")["kept"], 1);
        desk.run_offline("verify out");
        desk.run_offline("release out --out release --as jsonl");
        assert!(!desk.read("release/data/train-00000.jsonl").contains("marker"));
    }
}

#[test]
fn u17_refused_text_does_not_come_back_through_a_recheck() {
    let (desk, site) = (Desk::new(), site());
    let prose = |name: &str, words| (0..words).map(|n| format!("{name}{n} ")).collect::<String>();
    let (noai, later) = (prose("noai", 40), prose("later", 40));
    site.page("/noai", format!("<meta name=robots content=noai><p>{noai}"));
    site.page("/later", format!("<p>{later}"));
    site.page("/quotes", format!("<p>{}<p>{noai}<p>{later}", prose("own", 120)));
    let urls = ["/quotes", "/noai", "/later"].map(|path| site.url(path)).join(" ");
    desk.run(&format!("fetch {urls} --out crawl"));
    site.robots("User-agent: *\nDisallow: /later\n");

    desk.recheck("crawl");
    let logged = desk.logged().len();
    desk.recheck("crawl");
    assert_eq!(desk.logged().len(), logged);
    desk.run_offline("verify out");
    desk.run_offline("release out --out release --as jsonl");
    let rows = desk.read("release/data/train-00000.jsonl");
    assert!(
        rows.contains("own7 ") && !rows.contains("noai7") && !rows.contains("later7"),
        "{rows}"
    );
}

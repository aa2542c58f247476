//! No release holds what a site refused.

use std::collections::BTreeSet;

use adab_dataset::{DataFormat, Release, ReleaseOptions};
use adab_folder::Output;
use adab_policy::{Decision, Purpose, Rule};
use adab_testweb::{Reply, Web};

use crate::{CRAWLER, Desk, ENGLISH, article, page, paths};

const ROBOTS: &str = "User-agent: *
Disallow: /disallowed
Content-Signal: /signal-train ai-train=no
Content-Signal: /signal-reference use=reference
Content-Signal: /signal-immediate use=immediate
Content-Usage: /usage-train train-ai=n

User-agent: adab-Extended
Disallow: /extended

User-agent: __usage_ai-training
Disallow: /shared

User-agent: GPTBot
Disallow: /others-blocked
";
const BY_PATH: &str = "/disallowed /signal-train /signal-reference /signal-immediate /usage-train /extended \
    /others-blocked /shared /tdm-file";
const DIRECTIVES: &str = "noindex none noai nosnippet max-snippet:0 noarchive nocache ai-training:disallow unavailable_after:2001-01-01";
const HEADERS: [(&str, &str); 4] = [
    ("tdm-reservation", "1"),
    ("Content-Signal", "ai-train=no"),
    ("Content-Usage", "train-ai=n"),
    ("Link", "</licence.xml>; rel=\"license\"; type=\"application/rsl+xml\""),
];
const TAGS: [&str; 2] = [
    "<meta name=tdm-reservation content=1>",
    r#"<script type=application/ld+json>{"@type": "NewsArticle", "isAccessibleForFree": false}</script>"#,
];
const RSL: &str = r#"<rsl xmlns="https://rslstandard.org/rsl"><content url="/"><license>
    <permits type="usage">search ai-input</permits></license></content></rsl>"#;
const XMP: &str = "http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF><rdf:Description \
    xmlns:p='http://ns.useplus.org/ldf/xmp/1.0/' p:DataMining='http://ns.useplus.org/ldf/vocab/DMI-PROHIBITED-AIMLTRAINING'/>\
    </rdf:RDF></x:xmpmeta>";

fn jpeg(metadata: &str, marker: &str) -> Reply {
    let length = (metadata.len() as u16 + 2).to_be_bytes();
    let parts = [
        b"\xff\xd8\xff\xe1",
        &length[..],
        metadata.as_bytes(),
        b"\xff\xda\0\x02",
        marker.as_bytes(),
    ];
    Reply::of("image/jpeg", parts.concat())
}

/// Plants `REFUSED` under every signal that refuses training. Returns the pages' paths and the downloads'.
fn plant(desk: &Desk) -> (String, String) {
    let site = &desk.site;
    site.robots(ROBOTS).on("/licence.xml", Reply::of("application/rsl+xml", RSL));
    let reserved = r#"[{"location": "/tdm-file", "tdm-reservation": 1}]"#;
    site.on("/.well-known/tdmrep.json", Reply::of("application/json", reserved));
    let (mut pages, mut downloads) = (Vec::new(), Vec::new());
    let mut serve = |path: &str, reply: Reply| {
        site.on(path, reply);
        if path.contains("/download") { &mut downloads } else { &mut pages }.push(path.to_owned());
    };
    let in_robots = BY_PATH.split_whitespace().map(|path| (path.to_owned(), ("Age", "0")));
    let in_headers =
        DIRECTIVES.split(' ').map(|directive| ("X-Robots-Tag", directive)).chain(HEADERS);
    let in_headers = in_headers.enumerate().map(|(n, header)| (format!("/header-{n}"), header));
    for (path, (name, value)) in in_robots.chain(in_headers) {
        let marker = format!("REFUSED{path}");
        serve(&path, Reply::html(article("", &marker)).header(name, value));
        serve(&format!("{path}/photo.jpg"), jpeg("", &marker).header(name, value));
        // A listed file may be fetched in spite of the `*` group (B1).
        if path != "/disallowed" {
            serve(&format!("{path}/download.txt"), Reply::text(marker).header(name, value));
        }
    }
    let metas = DIRECTIVES.split(' ').map(|it| format!("<meta name=robots content='{it}'>"));
    for (n, tag) in metas.chain(TAGS.map(String::from)).enumerate() {
        serve(&format!("/tag-{n}"), Reply::html(article(&tag, &format!("REFUSED{n}"))));
    }
    serve("/embedded.jpg", jpeg(XMP, "REFUSED in a photo"));
    serve("/download/embedded.jpg", jpeg(XMP, "REFUSED in a download"));
    serve("/noimageai.jpg", jpeg("", "REFUSED image").header("X-Robots-Tag", "noimageai"));
    for path in ["/part", "/download/part.html"] {
        let text = format!("{ENGLISH} OPEN{path} <span data-nosnippet>REFUSED</span>");
        serve(path, Reply::html(page("", &text)));
    }
    serve("/open", Reply::html(article("", "OPEN/page")));
    serve("/open.jpg", jpeg("", "OPEN/photo"));
    serve("/download/open.bin", Reply::of("application/octet-stream", "OPEN/binary"));
    (pages.join(" "), downloads.join(" "))
}

fn nothing_refused_is_released(purpose: Purpose) {
    let desk = Desk::new();
    let (pages, downloads) = plant(&desk);
    let options = format!("--out crawl --purpose {purpose}");
    let unanswered = Web::new().site("127.0.0.1");
    unanswered.on("/.well-known/tdmrep.json", Reply::status(500)).page("/", article("", "REFUSED"));
    desk.fetch(&pages, &format!("{} {options}", unanswered.url("/")));
    desk.download(&downloads, &options);
    let is_kept = desk.everything_in("crawl").contains("REFUSED/signal-train");
    assert_eq!(is_kept, purpose != Purpose::Train, "other purposes keep what training may not use");

    for format in ["parquet", "jsonl"] {
        desk.run(&format!("release crawl --out {format} --as {format} --keep-duplicates"));
        let release = desk.everything_in(format);
        assert!(!release.contains("REFUSED"), "{format}: {release}");
        for open in ["/page", "/photo", "/binary", "/part", "/download/part.html"] {
            assert!(release.contains(&format!("OPEN{open}")), "{format} lacks {open}");
        }
    }
    let mut rules = BTreeSet::new();
    for row in desk.rows("jsonl").values().filter(|row| row["decision"] != "fetch") {
        assert!(row["decision"] == "index_only" && row["sha256"].is_string(), "{row}");
        let content = ["text", "description", "language", "license", "license_url", "file"];
        assert!(content.iter().all(|column| row[column].is_null()), "{row}");
        rules.insert(row["rule"].as_str().unwrap().parse::<Rule>().unwrap());
    }
    // A new rule fails here until it has a marker. A crawl that skips a page leaves no row to list.
    let listed = Rule::ALL
        .iter()
        .copied()
        .filter(|rule| rule.effect(Purpose::Train) == Some(Decision::IndexOnly));
    assert_eq!(rules, listed.collect());
}

#[test]
fn u11_no_refused_marker_is_in_a_release_of_a_crawl_for_training() {
    nothing_refused_is_released(Purpose::Train);
}

#[test]
fn u11_no_refused_marker_is_in_a_release_of_a_crawl_for_search() {
    nothing_refused_is_released(Purpose::Search);
}

#[test]
fn u11_no_refused_marker_is_in_a_release_of_a_crawl_for_ai_input() {
    nothing_refused_is_released(Purpose::AiInput);
}

#[test]
fn u11_a_page_that_the_crawl_could_not_keep_is_listed_without_text() {
    let desk = Desk::new();
    desk.site.on("/a", Reply::html(article("", "A")).header("Content-Signal", "ai-input=no"));
    desk.fetch("/a", "--out crawl --purpose ai-input");
    let row = &desk.release("")["/a"];
    assert!(row["text"].is_null() && row["title"] == "A title");
    assert!(row["decision"] == "index_only" && row["rule"] == "content_signal.ai_input");
}

#[test]
fn u11_the_latest_verdict_stands_and_an_unchanged_page_keeps_its_text() {
    let desk = Desk::with_pages("/same /refused /hidden /gone");
    let first = desk.release("");
    desk.site
        .on("/refused", Reply::html(article("", "MARKER/REFUSED")).header("X-Robots-Tag", "noai"));
    desk.site.page("/hidden", article("<meta name=robots content=noindex>", "MARKER/HIDDEN"));
    desk.site.on("/gone", Reply::status(410));
    desk.fetch("/same", "--out crawl --refresh");

    let rows = desk.release("");
    assert_eq!(paths(&rows), "/refused /same");
    assert!(rows["/refused"]["text"].is_null());
    for column in ["text", "fetched_at"] {
        assert_eq!(rows["/same"][column], first["/same"][column]);
    }
    assert_ne!(rows["/same"]["checked_at"], first["/same"]["checked_at"]);
    let changes = serde_json::json!({"since": "1.0.0", "added": 0, "changed": 1, "removed": 2});
    assert_eq!(desk.manifest()["changes"], changes);
}

#[test]
fn u11_a_page_whose_date_has_passed_since_the_crawl_has_no_row() {
    let desk = Desk::new();
    let tag = "<meta name=robots content='unavailable_after: 2200-01-01'>";
    desk.site.page("/dated", article(tag, "DATED")).page("/open", article("", "OPEN"));
    desk.fetch("/dated /open", "--out crawl");
    assert_eq!(paths(&desk.release("")), "/dated /open");

    let now = "2200-01-03T00:00:00Z".parse().unwrap();
    let options = ReleaseOptions { format: DataFormat::Jsonl, ..Default::default() };
    let later = Release { now, options, ..Release::default() };
    later.write(&Output::open([desk.path("crawl")]).unwrap(), &desk.path("out")).unwrap();
    assert_eq!(paths(&desk.rows("out")), "/open");
}

#[test]
fn u11_bytes_that_are_refused_at_one_url_are_not_released_under_another() {
    for purpose in ["train", "search"] {
        let desk = Desk::new();
        let same = Reply::html(article("", "REFUSED"));
        desk.site.on("/a", same.clone()).on("/refused", same.header("X-Robots-Tag", "noai"));
        desk.fetch("/a /refused", &format!("--out crawl --purpose {purpose}"));
        assert_eq!(paths(&desk.release("--keep-duplicates")), "/refused");
        assert!(!desk.everything_in("out").contains("REFUSED"));
        assert_eq!(desk.manifest()["left_out"]["copy_of_refused"], 1);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn u12_rendered_pages_give_their_own_text_and_are_erased_with_their_page() {
    let desk = Desk::new();
    let script =
        "<script>document.querySelector('p').append(' REND' + 'ERED' + location.pathname)</script>";
    desk.site.page("*", page("", "The tide rises.") + script).robots("");
    desk.run(&format!("fetch {} --render --out crawl {CRAWLER}", desk.urls("/a /b")));
    for (path, row) in desk.release("") {
        assert_eq!(row["text"], format!("The tide rises. RENDERED{path}"));
    }
    assert_eq!(desk.manifest()["rows"], 2);

    assert_eq!(desk.json(&format!("takedown crawl {}", desk.urls("/a")))["records"], 2);
    assert!(!desk.everything_in("crawl").contains("RENDERED/a"));
    desk.run("verify crawl");
    assert_eq!(paths(&desk.release("")), "/b");
}
